"""Latency: a histogram of how long the senders waited, against their deadline."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from workflowsedu.charts.panel import Panel
from workflowsedu.charts.scene import Scene, Stage, passed
from workflowsedu.charts.views.counts import HEIGHT, Tally, frame, plot_width, verdicts
from workflowsedu.model.terms import Fate, Reply, Status
from workflowsedu.results.history import NONE, History
from workflowsedu.results.table import Floats
from workflowsedu.words import count, duration

_TITLE, _IN_TIME, _TOO_LATE, _FINISHED = "Latency", "in time", "too late", "finished"
_MOST_BLOCKS, _MOST_BINS, _BIN_WIDTH = 14, 40, 16
_BARS_SHARE = 0.68
"""How far up the plot the bars may reach."""


class Block(NamedTuple):
    """Part of a bar: the calls from `below` up to `calls`, which had all ended at `known`."""

    seconds: float
    until: float
    below: int
    calls: int
    answer: str
    known: float
    tip: str


class Deadline(NamedTuple):
    """The deadline's line, which is as tall as so many calls."""

    seconds: float
    until: float
    calls: float
    text: str
    is_far_right: bool


class _Waits(NamedTuple):
    """For each caller: how long it waited or would have, when that was known, and if too long."""

    seconds: Floats
    known: Floats
    late: NDArray[np.bool_]
    deadline: float | None


def draw(history: History, stage: Stage) -> Panel:
    """The view."""
    waits = _waits(history)
    if not len(waits.seconds):
        return Scene(stage, _TITLE).empty("Nothing was called, or nothing finished.")
    every = [waits, *(_waits(run) for run in stage.runs if run is not history)]
    span, bins = _span(every), min(plot_width(stage) // _BIN_WIDTH, _MOST_BINS)
    edges = [_edges(span, bins, each.deadline) for each in every]
    columns = [_columns(*pair) for pair in zip(every, edges, strict=True)]
    tallest = max(int(np.bincount(each).max(initial=3)) for each in columns)
    end, deadline = max(float(each[-1]) for each in edges), waits.deadline

    lines = []
    if deadline and deadline < end:
        text = f"{duration(deadline)} deadline"
        lines = [Deadline(deadline, end, tallest * 1.16, text, deadline > end / 2)]
    blocks = _blocks(waits, edges[0], columns[0], math.ceil(tallest / _MOST_BLOCKS))
    data: dict[str, Sequence[Any]] = {
        "blocks": list(blocks),
        "deadline": lines,
        "verdicts": _verdicts(stage, waits),
    }
    if deadline:
        subtitle = "How long each sender had to wait."
        tones: dict[str, str] = {_IN_TIME: Fate.DONE, _TOO_LATE: Fate.FAILED}
        if not lines:
            subtitle += f" The deadline is {duration(deadline)}."
    else:
        subtitle = "Each execution's time in line plus run time."
        tones = {_FINISHED: "flow 2"}
    options = frame(stage, _TITLE, subtitle, tones) | {
        "times": [0, end],
        "calls": [0, tallest / _BARS_SHARE],
        "calls_ticks": [0, tallest],
    }
    return Panel("latency", data, HEIGHT, _summary(waits), options)


def _waits(history: History) -> _Waits:
    """Of the senders' first attempts; with no sender, of each triggered execution."""
    requests = history.requests.where(attempt=1).without(execution=NONE)
    if requests := requests.without(outcome=Reply.IN_PROGRESS):
        late, ended = requests.has(outcome=Reply.TIMEOUT), requests["ended"]
        finished = np.nan_to_num(requests.join()["ended"], nan=history.duration)
        answered = np.where(late, np.maximum(finished, ended), ended)
        soonest = round(float(np.fmin.reduce(requests["deadline"] - requests["sent"])), 6)
        deadline = soonest if math.isfinite(soonest) else None
        return _Waits((answered - requests["sent"]).round(6), ended, late, deadline)
    rows = history.own_executions.where(parent=NONE).without(status=Status.IN_PROGRESS)
    seconds = (rows["ended"] - rows["created"]).round(6)
    return _Waits(seconds, rows["ended"], np.zeros(len(rows), bool), None)


def _span(every: list[_Waits]) -> float:
    """Far enough to show nearly all the waits, and a deadline that was missed or is near them."""
    seconds = np.concatenate([waits.seconds for waits in every])
    longest = float(np.quantile(seconds, 0.99, method="higher")) * 1.05
    near = [
        waits.deadline
        for waits in every
        if waits.deadline and (waits.late.any() or waits.deadline <= max(4 * longest, 3.5))
    ]
    return max(longest, 1.25 * max(near, default=0), 0.01)


def _edges(span: float, bins: int, deadline: float | None) -> Floats:
    """The edges of about so many bins. A deadline within the span is one of them."""
    step = span / bins
    if not deadline or deadline >= span:
        return np.linspace(0, span, bins + 1)
    before = max(round(deadline / step), 1)
    step = deadline / before if deadline > step else step
    after = deadline + step * np.arange(1, math.ceil((span - deadline) / step) + 1)
    return np.append(np.linspace(0, deadline, before + 1), after).round(6)


def _columns(waits: _Waits, edges: Floats) -> NDArray[np.intp]:
    """The bin of each wait. One on an edge is in the bin before it, unless it was too late."""
    inner, seconds = edges[1:-1], waits.seconds
    first_late = np.searchsorted(inner, waits.deadline or 0, "right")
    return np.maximum(np.searchsorted(inner, seconds), np.where(waits.late, first_late, 0))


def _blocks(waits: _Waits, edges: Floats, columns: NDArray[np.intp], size: int) -> Iterator[Block]:
    """Each bar in blocks of up to `size` calls, in the order that they ended."""
    answers = {_IN_TIME if waits.deadline else _FINISHED: ~waits.late, _TOO_LATE: waits.late}
    for column in np.flatnonzero(np.bincount(columns)).tolist():
        start, stop = edges[column : column + 2].tolist()
        in_bin, below = columns == column, 0
        longest = max(stop, float(waits.seconds[in_bin].max()))
        for answer, rows in answers.items():
            known = np.sort(waits.known[in_bin & rows])
            tip = f"{len(known):,} {answer}, after {duration(start)} to {duration(longest)}"
            for first in range(0, len(known), size):
                last = min(first + size, len(known))
                time = float(known[last - 1])
                yield Block(start, stop, below + first, below + last, answer, time, tip)
            below += len(known)


def _share(late: int, calls: int) -> str:
    """A percentage that is 0 or 100 only if that is exact."""
    percent = round(100 * late / calls)
    if late and not percent:
        return "<1%"
    return ">99%" if late < calls and percent == 100 else f"{percent}%"


def _typical(waits: _Waits) -> str:
    middle, slowest = duration(np.median(waits.seconds)), duration(waits.seconds.max())
    return f"Half within {middle}, all within {slowest}"


def _verdicts(stage: Stage, waits: _Waits) -> list[Tally]:
    """The share that has missed the deadline so far; with none, the typical wait at the end."""
    if waits.deadline is None:
        return verdicts(stage, np.array([waits.known.max()]), [(_typical(waits), "ink")])
    moments = stage.clock.moments(waits.known)
    missed, ended = (passed(t, moments).tolist() for t in (waits.known[waits.late], waits.known))
    said = [
        (
            f"{_share(late, n)} too late ({late:,} of {n:,})" if n else "",
            Fate.FAILED if late else "ink",
        )
        for late, n in zip(missed, ended, strict=True)
    ]
    return verdicts(stage, moments, said)


def _summary(waits: _Waits) -> str:
    text = f"{_typical(waits)}."
    if waits.deadline is None:
        return text
    late, calls = int(waits.late.sum()), len(waits.late)
    missed = f"{late:,} of {count(calls, 'call')} missed the {duration(waits.deadline)} deadline"
    return f"{text} {missed} ({_share(late, calls)})."
