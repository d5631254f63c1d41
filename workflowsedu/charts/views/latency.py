"""Latency: a histogram of how long the senders waited, against their deadline."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from workflowsedu.charts.marks import ALWAYS
from workflowsedu.charts.panel import Panel
from workflowsedu.charts.scene import Scene, Stage, passed
from workflowsedu.charts.views.counts import HEIGHT, Tally, frame, plot_width, verdicts
from workflowsedu.charts.views.plots import Bar, PlotMark, Remark, Rule, datasets
from workflowsedu.model.terms import Fate, Reply, Status
from workflowsedu.results.history import NONE, History
from workflowsedu.results.table import Floats
from workflowsedu.words import count, duration

_TITLE = "Latency"
_MOST_BLOCKS, _MOST_BINS, _BIN_WIDTH = 14, 40, 16
_BARS_SHARE = 0.68
"""How far up the plot the bars may reach."""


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

    subtitle, names = "Each execution's time in line plus run time.", {"flow 2": "finished"}
    if deadline:
        subtitle = "How long each sender had to wait."
        names = {Fate.DONE: "in time", Fate.FAILED: "too late"}
    marks: list[PlotMark] = []
    if deadline and deadline < end:
        marks += _deadline(deadline, end, tallest * 1.16)
    elif deadline:
        subtitle += f" The deadline is {duration(deadline)}."
    marks += _blocks(waits, names, edges[0], columns[0], math.ceil(tallest / _MOST_BLOCKS))
    options = frame(stage, _TITLE, subtitle, names) | {
        "times": [0, end],
        "calls": [0, tallest / _BARS_SHARE],
        "calls_ticks": [0, tallest],
    }
    data = datasets(marks) | {"verdicts": _verdicts(stage, waits)}
    return Panel("latency", data, HEIGHT, _summary(waits), options)


def _deadline(time: float, end: float, top: float) -> Iterator[PlotMark]:
    """A line with its words, and a shade from there to the end of the axis."""
    yield Bar(time, end, top, 0, Fate.FAILED, alpha=0.08, grows=False)
    yield Rule(time, time, top, 0, "ink", width=2)
    dx = -5 if time > end / 2 else 5
    yield Remark(time, top, f"{duration(time)} deadline", "ink", ALWAYS, dx, dy=8)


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


def _blocks(
    waits: _Waits, names: dict[str, str], edges: Floats, columns: NDArray[np.intp], size: int
) -> Iterator[Bar]:
    """Each bar in blocks of up to `size` calls. A block appears once its calls have all ended."""
    for column in np.flatnonzero(np.bincount(columns)).tolist():
        start, stop = edges[column : column + 2].tolist()
        in_bin, below = columns == column, 0
        longest = max(stop, float(waits.seconds[in_bin].max()))
        for tone, answer in names.items():
            known = np.sort(waits.known[in_bin & (waits.late == (tone == Fate.FAILED))])
            tip = f"{len(known):,} {answer}, after {duration(start)} to {duration(longest)}"
            block = Bar(start, stop, 0, 0, tone, tip, grows=False, outline="paper")
            for first in range(0, len(known), size):
                last = min(first + size, len(known))
                yield block._replace(top=below + last, bottom=below + first, since=known[last - 1])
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
