"""The body of the Timeline: what each execution did, as bars by state, and how it ended."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from workflowsedu.charts.views.plots import Bar, Pin, Remark
from workflowsedu.charts.views.timeline.plot import BARS, DEMOTED, Plot
from workflowsedu.charts.views.timeline.rows import (
    FIRST_THROTTLED,
    LABELLED,
    SLOWEST,
    Row,
    arrange,
    reasons,
)
from workflowsedu.model.terms import Fate, Mode, State, Status
from workflowsedu.problems.reasons import DEMOTED_BECAUSE
from workflowsedu.results.history import History
from workflowsedu.results.rows import SpanRow
from workflowsedu.results.table import Table
from workflowsedu.words import duration, listing

_HEIGHT, _LEAST_ROOM, _MOST_BARS = 160, 104, 500
_TONES: list[str] = [*Mode, *State]
_ENDINGS = {
    Status.SUCCESS: Fate.DONE,
    Status.ERROR: Fate.FAILED,
    Status.CANCELED: Fate.NEVER_STARTED,
}

_Stretch = tuple[int, str, float, float, str]
"""A bar before it has a place: the index of its row, its tone, start and end, and its detail."""


def draw(plot: Plot, history: History) -> str:
    """Draw the executions. Returns those that matter, in words."""
    if not len(history.own_executions):
        return ""
    matter = reasons(history)
    rows = arrange(history, matter, max(_HEIGHT - plot.height, _LEAST_ROOM))
    plot.row(max(LABELLED - rows[0].height, 0) / 2)  # A thin first row's label needs this too.
    middles = [plot.row(row.height) for row in rows]
    firsts = history.executions.with_ids(np.array([row.ids[0] for row in rows]))
    for index in _labelled(rows, middles, firsts["depth"].tolist()):
        plot.label(middles[index], rows[index].label, firsts["created"][index])
    if is_pooled := any(len(row.ids) > 1 for row in rows):
        plot.title = f"Timeline of {len(history.own_executions):,} executions, pooled"
    for row, y in zip(rows, middles, strict=True):
        if len(row.ids) == 1:
            _ending(plot, history, row, y, is_pooled=is_pooled)
        else:
            _pooled_endings(plot, history, row, y)
    for index, tone, start, end, detail in _stretches(plot, history, rows):
        (text, share), row, y = BARS[tone], rows[index], middles[index]
        half = max(row.height * share, 1.2) / 2
        top, bottom = round(y - half, 2), round(y + half, 2)
        plot.add_state(Bar(start, end, top, bottom, tone, f"{row.label}: {text}{detail}"))
    counted = (reason for reason in matter if reason not in (FIRST_THROTTLED, SLOWEST))
    totals = [f"{len(matter[reason]):,} {reason}" for reason in counted]
    return f"Of the executions: {listing(totals)}." if totals else ""


def _labelled(rows: list[Row], middles: list[float], depths: list[int]) -> list[int]:
    """Each row that matters, and as many of the others as have room for a label, callers first."""
    chosen = [index for index, row in enumerate(rows) if row.reason]
    for index in sorted(range(len(rows)), key=depths.__getitem__):
        if all(abs(middles[index] - middles[other]) > LABELLED - 0.1 for other in chosen):
            chosen.append(index)
    return sorted(chosen)


def _stretches(plot: Plot, history: History, rows: list[Row]) -> Iterator[_Stretch]:
    """A stretch for each card if there are few. Otherwise those that touch are joined."""
    spans = history.own_spans()
    if len(spans) <= _MOST_BARS and all(len(row.ids) == 1 for row in rows):
        by_card = history.own_spans(by_card=True)
        if len(by_card) <= _MOST_BARS:
            return _each_card(rows, by_card)
    return _joined(plot, history, rows, spans)


def _each_card(rows: list[Row], spans: Table[SpanRow]) -> Iterator[_Stretch]:
    index_of = {int(row.ids[0]): index for index, row in enumerate(rows)}
    for execution, state, mode, place, start, end in spans:
        where = f" at {place.title}" if place else ""
        tone = mode if state is State.RUNNING else state
        yield index_of[execution], tone, start, end, f"{where} for {duration(end - start)}"


def _joined(
    plot: Plot, history: History, rows: list[Row], spans: Table[SpanRow]
) -> Iterator[_Stretch]:
    """For each row and tone, when any of its executions was in that state, to about a pixel."""
    columns = 2 ** int(np.log2(plot.width) + 1)
    step, end = plot.horizon / columns, history.duration
    firsts = np.minimum((spans["start"] / step).astype(int), columns - 1)
    lasts = np.clip(np.ceil(spans["end"] / step - 1e-6).astype(int), firsts + 1, columns)
    # A span's index in `_TONES` goes by its mode while it runs, and otherwise by its state.
    tones = np.where(spans.has(state=State.RUNNING), spans["mode"], len(Mode) + spans["state"])
    offsets, ids = tones.astype(int) * (columns + 1), spans["execution"].astype(np.intp)
    firsts, lasts, size = firsts + offsets, lasts + offsets, len(_TONES) * (columns + 1)
    busy = np.zeros((len(rows), len(_TONES), columns), bool)
    for index, row in enumerate(rows):
        is_member = np.zeros(len(history.executions) + 1, bool)
        is_member[row.ids] = True
        own = np.flatnonzero(is_member[ids])
        change = np.bincount(firsts[own], minlength=size) - np.bincount(lasts[own], minlength=size)
        busy[index] = change.cumsum().reshape(len(_TONES), -1)[:, :-1] > 0
    while len(edges := _edges(busy)) > 2 * _MOST_BARS and busy.shape[2] > 1:
        busy, step = busy[..., ::2] | busy[..., 1::2], step * 2
    for (index, tone, first), (*_, last) in zip(edges[::2], edges[1::2], strict=True):
        start, stop = first * step, min(last * step, end)
        yield index, _TONES[tone], start, stop, f", about {duration(start)} to {duration(stop)}"


def _edges(busy: NDArray[np.bool_]) -> list[list[int]]:
    """The row, tone and column at which each stretch begins, and then at which it ends."""
    edges: list[list[int]] = np.argwhere(np.diff(busy, prepend=False, append=False)).tolist()
    return edges


def _ending(plot: Plot, history: History, row: Row, y: float, *, is_pooled: bool) -> None:
    """Draw one execution's demotion and end, and why it matters."""
    execution = history.execution(row.ids[0])
    if why := execution.demoted_by:
        time = execution.demoted_at
        tip = f"{row.label}: demoted at {duration(time)}, because {DEMOTED_BECAUSE[why]}"
        plot.add(Pin(time, y - row.height / 2 + 4, DEMOTED, "ink", 9, tip))
    status = execution.status
    if status not in _ENDINGS:
        return
    fate, created, ended = _ENDINGS[status], execution.created, execution.ended
    tip = f"{row.label}: {status} at {duration(ended)}"
    if fate.is_loss:
        half = row.height / 2
        plot.add(Bar(0, plot.horizon, y - half, y + half, fate, alpha=0.13, since=ended))
        plot.add(Pin(ended, y, fate, fate, 13, tip, 11))
    elif row.height >= 9:
        plot.add(Pin(ended, y, fate, "muted", 9, tip, 10))
    # A demotion has its own mark, and among rows that are not pooled the slowest is plain to see.
    if row.reason in ("", "demoted") or (row.reason == SLOWEST and not is_pooled):
        return
    tone = fate if fate.is_loss else "ink"
    if plot.fits(row.reason, ended, spare=21):
        plot.add(Remark(ended, y, row.reason, tone, ended, 21))
    elif plot.fits(row.reason, 0, created, spare=7):
        plot.add(Remark(created, y, row.reason, tone, ended, -7))


def _pooled_endings(plot: Plot, history: History, row: Row, y: float) -> None:
    """Mark when the executions of a pool failed, were canceled or were demoted, if that is why."""
    looks = {
        "failed": ("ended", Fate.FAILED, Fate.FAILED),
        "canceled": ("ended", Fate.NEVER_STARTED, Fate.NEVER_STARTED),
        "demoted": ("demoted_at", DEMOTED, "ink"),
    }
    if row.reason in looks:
        column, shape, tone = looks[row.reason]
        for time, n in plot.clusters(history.executions.with_ids(row.ids)[column]):
            tip = f"{n:,} {row.reason} at about {duration(time)}"
            plot.add(Pin(time, y, shape, tone, 10, tip))
