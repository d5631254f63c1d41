"""Who is where in the flows, and when.

An execution travels as the first of its items, which is the one that plain cards act on. The
rest of a batch waits before the trigger until a helper takes it, or its fate is settled.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from workflowsedu.charts.marks import ALWAYS, FOREVER
from workflowsedu.charts.views.flow.layout import Where
from workflowsedu.model.terms import Fate, State, Status
from workflowsedu.results.history import NONE, History, once_a_run
from workflowsedu.results.people import Items, once_each
from workflowsedu.results.rows import ExecutionRow, SpanRow
from workflowsedu.results.table import Ints, Table

_MOST_SPANS_TO_SPLIT = 50_000


class Stay(NamedTuple):
    """A traveller in one place. `who` is an item, or minus the id of an execution with none."""

    who: int
    start: float
    end: float


class Stays(NamedTuple):
    """The stays at one place that look alike."""

    where: Where
    look: Fate | State
    """At rest with a fate, running, or queued until it is taken."""
    rows: Table[Stay]
    stopped_by: str = ""
    """If a failure left them there: its status, or else how the execution ended."""


@once_a_run
def stays_of(history: History) -> list[Stays]:
    """Everyone's stays."""
    spans = history.own_spans(by_card=len(history.spans) < _MOST_SPANS_TO_SPLIT)
    stops = [*_stops(history)]
    stopped = [each.rows.where(end=FOREVER)["who"] for each in stops]
    rests = _rests(history, np.concatenate([np.empty(0, np.intp), *stopped]))
    return [each for each in (*_moves(history, spans), *stops, *rests) if each.rows]


def _table(who: Ints, start: Any, end: Any) -> Table[Stay]:
    """The stays that take any time."""
    columns = dict(zip(Stay._fields, np.broadcast_arrays(who, start, end), strict=True))
    return Table(Stay, columns, {})[columns["start"] < columns["end"]]


def _who(executions: Table[ExecutionRow]) -> Ints:
    return np.where(executions["size"] > 0, executions["item"], -executions["id"])


def _moves(history: History, spans: Table[SpanRow]) -> Iterator[Stays]:
    """While an execution waits for a helper, the helper travels in its place."""
    for place, here in spans.without(state=State.IN_HELPER).by("place"):
        executions = here.join()
        is_last = here["end"] >= history.own_duration
        ends = np.where(is_last & executions.has(status=Status.IN_PROGRESS), FOREVER, here["end"])
        for flow in [place.flow] if place else dict(executions.most_common("flow")):
            own = executions.has(flow=flow)
            rows = _table(_who(executions)[own], here["start"][own], ends[own])
            yield Stays((flow, place.position if place else "before"), State.RUNNING, rows)


def _stops(history: History) -> Iterator[Stays]:
    """Each failure on the card where it began, until its event is tried again."""
    rows = history.own_executions
    canceled = rows.where(status=Status.CANCELED).without(ended_on=None)
    canceled = canceled.without(id=canceled["parent"])
    groups = [(place, str(Status.CANCELED), own) for place, own in canceled.by("ended_on")]
    for error, failed in rows.without(error=None).by("error"):
        status = str(error.status or Status.ERROR)
        groups.append((error.place, status, failed.where(ended_on=error.place)))
    retried_at = _next_attempts(history)
    people = (once_each(own)["id"] for _, own in history.items.by("kind"))
    shown = np.concatenate([-rows["id"], *people])
    for place, status, failed in groups:
        failed = failed[np.isin(_who(failed), shown)]
        stays = _table(_who(failed), failed["ended"], retried_at[failed["root"]])
        yield Stays((place.flow, place.position), Fate.FAILED, stays, status)


def _next_attempts(history: History) -> Any:
    """By the id of an execution that a trigger started, when the next for the same item began."""
    roots = history.executions.where(parent=NONE).without(size=0).sorted("item")
    is_again = np.diff(roots["item"]) == 0
    times = np.full(len(history.executions) + 1, FOREVER)
    times[roots["id"][:-1][is_again]] = roots["created"][1:][is_again]
    return times


def _rests(history: History, stopped: Ints) -> Iterator[Stays]:
    """Each item before it is taken, and once its fate is settled; and each run with no items."""
    carriers, homes = history.executions.without(size=0), set()
    taken, left = np.full(len(history.items), FOREVER), np.zeros(len(history.items))
    np.minimum.at(taken, carriers["item"], carriers["created"])
    alone = carriers.where(size=1)
    np.maximum.at(left, alone["item"], np.nan_to_num(alone["ended"], nan=FOREVER))
    for kind, every in history.items.by("kind"):
        # Records rest in the helper that takes them. Those that none is ever given are not drawn.
        if kind.place and not (takers := carriers.where(item=every["id"])):
            continue
        homes.add(home := takers.first().flow if kind.place else kind.flow)
        items = once_each(every)
        settled = np.maximum(np.nan_to_num(items["first_settled"], nan=FOREVER), left[items["id"]])
        since = items["happened"] if kind.place else ALWAYS
        waits = _table(items["id"], since, np.minimum(taken[items["id"]], settled))
        yield Stays((home, "before"), State.QUEUED, waits)
        ends = np.where(np.isin(items["id"], stopped), 0, FOREVER)  # Those have a place already.
        yield from _settled(home, items, settled, ends, has_run=left[items["id"]] > 0)
    without_items = history.own_executions.where(parent=NONE, size=0, status=Status.SUCCESS)
    for flow, rows in without_items.by("flow"):
        if flow not in homes:
            yield Stays((flow, "end"), Fate.DONE, _table(-rows["id"], rows["ended"], FOREVER))


def _settled(flow: str, items: Items, starts: Any, ends: Any, has_run: Any) -> Iterator[Stays]:
    """Those who were missed stay before the trigger. A later repair is drawn where it is made."""
    is_missed = items.has(first_fate=[Fate.NEVER_STARTED, Fate.SKIPPED]) & ~has_run
    places: dict[Where, Any] = {(flow, "before"): is_missed, (flow, "end"): ~is_missed}
    for fate, _ in items.most_common("first_fate"):
        for where, is_there in places.items():
            own = is_there & items.has(first_fate=fate)
            yield Stays(where, fate, _table(items["id"][own], starts[own], ends[own]))
