"""Rate limit: each flow's calls filling one limit, with the refusals and backing off above it."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

from workflowsedu.charts.marks import ALWAYS
from workflowsedu.charts.panel import Panel
from workflowsedu.charts.scene import Scene, Stage, passed, stretches, under_way
from workflowsedu.charts.views.counts import HEIGHT, Tally, frame, plot_width, verdicts
from workflowsedu.charts.views.plots import Bar, Pin, PlotMark, Remark, Rule, datasets
from workflowsedu.charts.views.squeeze import Squeeze
from workflowsedu.model.services import FixedWindow
from workflowsedu.model.terms import Fate, State
from workflowsedu.results.history import History
from workflowsedu.results.limit_use import LimitUse, tightest_limit
from workflowsedu.results.rows import CallRow
from workflowsedu.results.table import Floats, Table
from workflowsedu.words import count, duration, listing, quoted, shortened

_TITLE, _OTHERS, _BACKING_OFF = "Rate limit", "other flows", "backing off"
_FLOW_TONES = ("flow 1", "flow 2", "flow 3", "flow 4")
_COLUMNS, _MOST_RESETS, _CROSS_GAP = 120, 20, 12
_CALLS_SHARE, _REFUSALS_SHARE = 0.58, 0.74
"""How far up the plot the calls may reach, and where the refusals stand."""


def draw(history: History, stage: Stage) -> Panel:
    """The view, of the limit that refused the most calls, or else of the fullest."""
    use = tightest_limit(history)
    if use is None:
        return Scene(stage, _TITLE).empty("No service with a rate limit was called.")
    sides = [
        (run, each)
        for run in stage.runs
        if (each := use if run is history else tightest_limit(run))
    ]
    made = [calls for _, each in sides for calls in (each.counted, each.refused)]
    starts, ends = (np.concatenate([calls[name] for calls in made]) for name in ("time", "ended"))
    end = stage.clock.end
    axis = Squeeze(starts, ends, end, plot_width(stage))
    top = max(max(each.peak, each.limit.calls) for _, each in sides) / _CALLS_SHARE

    tones = _tones([each for _, each in sides])
    counted, refused = (_by_flow(calls, tones) for calls in (use.counted, use.refused))
    refusals = {name: use.refused["time"][rows] for name, rows in refused.items()}
    above, limit = top * _REFUSALS_SHARE, use.limit.calls
    names = {tone: name for name, tone in tones.items() if name in counted | refused}
    if backing_off := list(_backing_off(history, use, axis, above)):
        names[State.BACKING_OFF] = _BACKING_OFF
    marks = [
        *_in_use(use, counted, tones, axis, end),
        *_idle(axis, top * _CALLS_SHARE),
        *_resets(use, end),
        Rule(axis.times[0], axis.times[-1], limit, limit, "ink", width=2),
        *backing_off,
        *_refusals(use, refusals, axis, above),
    ]
    data = datasets(marks) | {"verdicts": _verdicts(stage, use, refusals)}
    subtitle = _subtitle(history, use)
    options = frame(stage, _TITLE, subtitle, names) | _time_axis(axis) | _calls_axis(use, top)
    options |= {"cursor_top": above, "cursor_end": end}
    return Panel("rate limit", data, HEIGHT, f"{subtitle} {_outcome(use, refusals)}", options)


def _entry(flow: str) -> str:
    """A flow's name in the legend, apart from our own entries."""
    return quoted(flow) if flow in (_OTHERS, _BACKING_OFF) else flow


def _tones(uses: list[LimitUse]) -> dict[str, str]:
    """A tone for each of the started flows that called the most, and one for the rest."""
    made = Counter[str]()
    for calls in (calls for use in uses for calls in (use.counted, use.refused)):
        made.update({_entry(flow): len(own) for flow, own in calls.join().join("root").by("flow")})
    busiest = dict(made.most_common(len(_FLOW_TONES)))
    names = [name for name in made if name in busiest]
    return dict(zip(names, _FLOW_TONES, strict=False)) | {_OTHERS: State.IN_HELPER}


def _by_flow(calls: Table[CallRow], tones: dict[str, str]) -> dict[str, Any]:
    """For each name in `tones` that made some of the calls, a mask of those."""
    roots = calls.join().join("root")
    masks = {name: roots.has(flow=lambda flow, name=name: _entry(flow) == name) for name in tones}
    masks[_OTHERS] = roots.has(flow=lambda flow: _entry(flow) not in tones)
    return {name: mask for name, mask in masks.items() if mask.any()}


def _in_use(
    use: LimitUse, flows: dict[str, Any], tones: dict[str, str], axis: Squeeze, end: float
) -> Iterator[Bar]:
    """Each change; or, if those are too many, the fullest moment of each column."""
    times = use.counted["time"]
    edges = np.unique(np.append(times, use.released))
    edges = np.unique((edges if len(edges) <= _COLUMNS else axis.evenly(_COLUMNS)).clip(0))
    moments, firsts = edges.copy(), np.searchsorted(times, edges).tolist()
    at_edges = under_way(times, use.released, edges)
    for column, (first, last) in enumerate(zip(firsts, [*firsts[1:], len(times)], strict=True)):
        if first < last and use.levels[first:last].max() > at_edges[column]:
            moments[column] = times[first + use.levels[first:last].argmax()]
    below = np.zeros(len(edges), int)
    for name, rows in flows.items():
        above = below + under_way(times[rows], use.released[rows], moments)
        heights = zip(below.tolist(), above.tolist(), strict=True)
        for (low, high), start, stop in stretches(edges.tolist(), heights):
            if low < high and start <= end:
                tip = f"{name}: {high - low:,} of {use.limit.calls:,} in use"
                yield Bar(start, min(stop, axis.times[-1]), high, low, tones[name], tip, pad=0.8)
        below = above


def _idle(axis: Squeeze, height: float) -> Iterator[PlotMark]:
    """A veil over each squeezed stretch, which says how long that was."""
    between, angle = ("\n", 0) if axis.gap_width >= 50 else (" ", 270)
    for start, stop in axis.gaps:
        veil = Bar(start, stop, height, 0, "panel", alpha=0.8, grows=False)
        yield veil._replace(outline="muted", is_dashed=True)
        words = f"{duration(stop - start)}{between}idle"
        yield Remark((start + stop) / 2, height / 2, words, "ink", ALWAYS, dx=0, angle=angle)


def _refusals(use: LimitUse, refusals: dict[str, Floats], axis: Squeeze, y: float) -> Iterator[Pin]:
    """A mark for each refusal, or for each few that are too close to tell apart."""
    times, first = use.refused["time"], 0
    pixels = axis.pixels(times)
    while first < len(times):
        last = int(np.searchsorted(pixels, pixels[first] + _CROSS_GAP))
        start, stop = float(times[first]), times[last - 1]
        whose = listing(
            f"{count(n, 'call')} of {name}"
            for name, each in refusals.items()
            if (n := int(each.searchsorted(stop, "right") - each.searchsorted(start)))
        )
        when = f"{'at' if start == stop else 'from'} {duration(start)}"
        tip = f"{whose} got {use.service.refuses_with} {when}"
        yield Pin(start, y, Fate.FAILED, Fate.FAILED, 20, tip, outline="paper")
        first = last


def _backing_off(history: History, use: LimitUse, axis: Squeeze, y: float) -> Iterator[Rule]:
    """The stretches in which a card that the limit had refused was waiting to try again."""
    if not len(use.refused):
        return
    places = [place for place, _ in use.refused.most_common("place")]
    spans = history.own_spans(State.BACKING_OFF).where(
        execution=use.refused["execution"], place=places
    )
    moments = np.unique(np.append(spans["start"], spans["end"]))
    if not len(moments):
        return
    if len(moments) > _COLUMNS:
        moments = np.append(axis.evenly(_COLUMNS)[:-1].clip(moments[0], moments[-1]), moments[-1])
    waiting = under_way(spans["start"], spans["end"], moments)
    for n, start, stop in stretches(moments.tolist(), waiting.tolist()):
        if n:
            tip = f"{count(n, 'execution')} backing off"
            yield Rule(start, stop, y, y, State.BACKING_OFF, tip, width=5, grows=True)


def _resets(use: LimitUse, end: float) -> Iterator[PlotMark]:
    """When the windows reset, if that is not too often to draw. The first is labelled."""
    if not isinstance(use.limit, FixedWindow):
        return
    times, limit = np.unique(use.released[use.released <= end]).tolist(), use.limit.calls
    if 0 < len(times) <= _MOST_RESETS:
        yield from (Rule(t, t, limit, 0, "ink", width=1, since=t, is_dashed=True) for t in times)
        yield Remark(times[0], limit, "reset", "muted", times[0], dx=-1, dy=-8)


def _verdicts(stage: Stage, use: LimitUse, refusals: dict[str, Floats]) -> list[Tally]:
    """A running count of each flow's refused calls."""
    moments = stage.clock.moments(use.refused["time"] if refusals else use.counted["time"][-1:])
    if not refusals:
        is_over = moments >= use.counted["time"][-1]
        return verdicts(stage, moments, [("None refused" if n else "", "muted") for n in is_over])
    counts = {name: passed(times, moments).tolist() for name, times in refusals.items()}
    said = []
    for now in zip(*counts.values(), strict=True):
        whose = Counter({shortened(name, 18): n for name, n in zip(counts, now, strict=True) if n})
        ranked = sorted(whose.most_common(), key=lambda each: each[0] == _OTHERS)
        if len(ranked) > (2 if stage.narrow else 3):
            ranked[1:] = [("others", sum(now) - ranked[0][1])]
        parts = [f"{name} {n:,}" for name, n in ranked]
        text = f"{sum(now):,} refused: {', '.join(parts if parts[1:] else whose)}"
        said.append((text if whose else "", Fate.FAILED))
    return verdicts(stage, moments, said)


def _subtitle(history: History, use: LimitUse) -> str:
    """Which limit this is, and what else refused calls."""
    refused = dict(history.calls.where(limited=True).most_common("service"))
    refused[use.service] = refused.get(use.service, 0) - len(use.refused)
    others = [
        f"{service.name} refused {n:,}{' more' if service is use.service else ''}"
        for service, n in refused.items()
        if n
    ]
    method = f", here {quoted(use.method)}" if use.method else ""
    text = f"{use.service.name} allows {use.limit}{method}."
    return f"{text} Not drawn: {listing(others)}." if others else text


def _outcome(use: LimitUse, refusals: dict[str, Floats]) -> str:
    whose = listing(f"{count(len(times), 'call')} of {name}" for name, times in refusals.items())
    return f"It refused {whose or 'none'}, with at most {use.peak:,} in use."


def _time_axis(axis: Squeeze) -> dict[str, Any]:
    """The options of the x scale. Without gaps it is a plain one, with Vega's own ticks.

    A zoom replaces the domain with two values, which Vega maps to the first two of the range.
    So a squeezed scale begins with a piece of no duration that spans the whole width.
    """
    if not axis.gaps:
        return {"times": axis.times}
    times, shares = [axis.times[0], axis.times[0], *axis.times], [0, 1, *axis.shares]
    ticks = axis.ticks()
    return {"times": times, "shares": shares, "ticks": ticks, "tick_count": len(ticks) + 1}


def _calls_axis(use: LimitUse, top: float) -> dict[str, Any]:
    """The options of the y scale: a tick at the limit, and at 0 and the peak if there is room."""
    limit = use.limit.calls
    apart = [n for n in (0, max(use.peak, limit)) if abs(n - limit) > top * 14 / HEIGHT]
    return {"limit": limit, "calls": [0, top], "calls_ticks": sorted([limit, *apart])}
