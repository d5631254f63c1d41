"""Rate limit: each flow's calls filling one limit, with the refusals and backing off above it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from workflowsedu.charts.panel import Panel
from workflowsedu.charts.scene import Scene, Stage, passed, stretches, under_way
from workflowsedu.charts.views.counts import HEIGHT, Tally, frame, plot_width, verdicts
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


class InUse(NamedTuple):
    """A flow's part of the stack of calls in use, which lies between `below` and `calls`."""

    seconds: float
    until: float
    flow: str
    below: int
    calls: int
    tip: str


class Moment(NamedTuple):
    """Something that is marked at one time, at the height of so many calls."""

    seconds: float
    calls: float
    text: str


class Stretch(NamedTuple):
    """Something that is marked from one time to another, at the height of so many calls."""

    seconds: float
    until: float
    calls: float
    text: str


class Allowed(NamedTuple):
    """The limit."""

    calls: int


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
    backing_off = list(_backing_off(history, use, axis, top * _REFUSALS_SHARE))
    legend = {name: tone for name, tone in tones.items() if name in counted | refused}
    if backing_off:
        legend[_BACKING_OFF] = State.BACKING_OFF
    data: dict[str, Sequence[Any]] = {
        "in_use": list(_in_use(use, counted, axis, end)),
        "limit": [Allowed(use.limit.calls)],
        "refusals": list(_refusals(use, refusals, axis, top * _REFUSALS_SHARE)),
        "backing_off": backing_off,
        "resets": _resets(use, end),
        "idle": [
            Stretch(start, stop, top * _CALLS_SHARE, duration(stop - start))
            for start, stop in axis.gaps
        ],
        "cursor": [Stretch(0, end, top * _REFUSALS_SHARE, "")],
        "verdicts": _verdicts(stage, use, refusals),
    }
    subtitle = _subtitle(history, use)
    options = frame(stage, _TITLE, subtitle, legend) | _time_axis(axis) | _calls_axis(use, top)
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


def _in_use(use: LimitUse, flows: dict[str, Any], axis: Squeeze, end: float) -> Iterator[InUse]:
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
                yield InUse(start, min(stop, axis.times[-1]), name, low, high, tip)
        below = above


def _refusals(
    use: LimitUse, refusals: dict[str, Floats], axis: Squeeze, height: float
) -> Iterator[Moment]:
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
        yield Moment(start, height, f"{whose} got {use.service.refuses_with} {when}")
        first = last


def _backing_off(
    history: History, use: LimitUse, axis: Squeeze, height: float
) -> Iterator[Stretch]:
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
            yield Stretch(start, stop, height, f"{count(n, 'execution')} backing off")


def _resets(use: LimitUse, end: float) -> list[Moment]:
    """When the windows reset, if that is not too often to draw. The first is labelled."""
    if not isinstance(use.limit, FixedWindow):
        return []
    times = np.unique(use.released[use.released <= end])
    if len(times) > _MOST_RESETS:
        return []
    return [Moment(t, use.limit.calls, "" if n else "reset") for n, t in enumerate(times.tolist())]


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
        parts = [f"{name} {n:,}" for name, n in whose.most_common()]
        if len(parts) > (2 if stage.narrow else 3):
            parts[1:] = [f"others {sum(now) - max(now):,}"]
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
    options = {"idle_angle": 0 if axis.gap_width >= 50 else 270}
    if not axis.gaps:
        return options | {"times": axis.times, "shares": axis.shares, "ticks": None}
    times, ticks = [axis.times[0], axis.times[0], *axis.times], axis.ticks()
    squeezed = {"times": times, "shares": [0, 1, *axis.shares]}
    return options | squeezed | {"ticks": ticks, "tick_count": len(ticks) + 1}


def _calls_axis(use: LimitUse, top: float) -> dict[str, Any]:
    """The options of the y scale: a tick at the limit, and at 0 and the peak if there is room."""
    limit = use.limit.calls
    ticks = [limit, *(n for n in (0, use.peak) if n == 0 or n > limit)]
    apart = [n for n in ticks if n == limit or abs(n - limit) > top * 14 / HEIGHT]
    return {"limit": limit, "calls": [0, top], "calls_ticks": sorted(apart)}
