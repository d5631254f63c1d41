"""Which executions share a row of the Timeline, what each row is called, and how high it is."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from workflowsedu.model.terms import Mode, Reply, State, Status
from workflowsedu.results.history import NONE, History
from workflowsedu.results.rows import ExecutionRow
from workflowsedu.results.table import Table

Ids = NDArray[np.int32]

LABELLED = 13
"""The least height of a row that is sure of its label."""

FIRST_THROTTLED, SLOWEST = "first throttled", "slowest"
"""The reasons that only one execution can have."""

_TALLEST, _THINNEST = 18, 3
_MOST_ROWS, _MOST_MARKED = 50, 24
"""Past this many executions, or this many that matter, they are pooled."""

_MOST_FLOWS, _MOST_SINGLED_OUT = 6, 3
_DEEPEST_INDENT = 4


class Row(NamedTuple):
    """One execution, or a pool of them."""

    ids: Ids
    label: str
    reason: str = ""
    """Why it matters, if it does."""
    height: float = LABELLED


def reasons(history: History) -> dict[str, Ids]:
    """The ids of the executions that matter, under each reason that applies, gravest first."""
    rows, requests = history.own_executions, history.requests
    took = np.nan_to_num(rows["ended"], nan=history.duration) - rows["created"]
    found = {
        "failed": rows.where(status=Status.ERROR)["id"],
        "canceled": rows.where(status=Status.CANCELED)["id"],
        "sent again": requests.without(attempt=1, duplicate=False)["execution"],
        "too late": requests.where(outcome=Reply.TIMEOUT)["execution"],
        "gave a 5xx": requests.where(outcome=Reply.ERROR)["execution"],
        "backed off": history.own_spans(State.BACKING_OFF)["execution"],
        "demoted": rows.without(demoted_by=None)["id"],
        FIRST_THROTTLED: rows.where(mode=Mode.THROTTLED)["id"][:1],
        SLOWEST: rows["id"][[took.argmax()] if np.ptp(took) > 1e-6 else []],
    }
    found = {reason: np.unique(each[each != NONE]) for reason, each in found.items()}
    return {reason: each for reason, each in found.items() if len(each)}


def arrange(history: History, matter: dict[str, Ids], room: float) -> list[Row]:
    """The rows from the top. They take about `room` pixels, or more if that many matter."""
    rows = history.own_executions
    label = partial(_label, history, bool(np.ptp(rows["flow"])))
    if len(rows) <= _MOST_ROWS:
        why = {id_: reason for reason, ids in reversed(matter.items()) for id_ in ids.tolist()}
        if len(why) <= _MOST_MARKED:
            order = (np.array([id_]) for id_ in _under_their_callers(rows))
            return _thinned([Row(ids, label(ids), why.get(ids[0], "")) for ids in order], room)
    marked = list(_singled_out(matter, label))
    pools = list(_pools(rows, max(int(room // LABELLED) - len(marked), 4)))
    alone = {int(row.ids[0]): row for row in marked if len(row.ids) == 1}
    # A pool of one is that execution's own row, and needs no second.
    own = [alone.pop(ids[0], None) if len(ids) == 1 else None for ids in pools]
    marked = [row for row in marked if len(row.ids) > 1 or row.ids[0] in alone]
    return [row or Row(ids, label(ids)) for row, ids in zip(own, pools, strict=True)] + marked


def _label(history: History, has_flows: bool, ids: Ids) -> str:
    """What to call an execution, or several. `has_flows` if the run's are of more than one flow."""
    rows = history.executions.with_ids(ids)
    if np.ptp(rows["flow"]):
        return f"{len(ids):,} others"
    first, high = rows.first(), rows["number"][-1]
    flow, low = first.flow, first.number
    if len(ids) == 1:
        person = first.size == 1 and history.names.get(first.item)
        name = f"{person}, {flow}" if person and has_flows else person or flow
        text = f"#{low} {name}"
    elif high - low + 1 == len(ids):
        text = f"#{low}\N{EN DASH}{high} {flow if has_flows else ''}"
    else:
        text = f"{len(ids):,} \N{MULTIPLICATION SIGN} {flow}"
    depth = 0 if first.parent == NONE else min(max(first.depth, 1), _DEEPEST_INDENT)
    indent = "\N{SINGLE RIGHT-POINTING ANGLE QUOTATION MARK}" * depth
    return f"{indent} {text}".strip()


def _under_their_callers(executions: Table[ExecutionRow]) -> Iterator[int]:
    """Each execution's id, every helper's after that of the execution that started it."""
    helpers = defaultdict(list)
    for each in executions:
        helpers[each.parent].append(each.id)
    pending = helpers[NONE][::-1]
    while pending:
        yield (id_ := pending.pop())
        pending += reversed(helpers[id_])


def _thinned(rows: list[Row], room: float) -> list[Row]:
    """The rows at one height if they fit so. Otherwise the ordinary ones give way."""
    if len(rows) * LABELLED <= room:
        return [row._replace(height=min(room / len(rows), _TALLEST)) for row in rows]
    marked = sum(1 for row in rows if row.reason)
    thin = max((room - marked * LABELLED) / max(len(rows) - marked, 1), _THINNEST)
    return [row if row.reason else row._replace(height=thin) for row in rows]


def _singled_out(matter: dict[str, Ids], label: Callable[[Ids], str]) -> Iterator[Row]:
    """For each reason, a row for each of a few executions, or else one row for them all."""
    seen = set[int]()
    for reason, ids in matter.items():
        if len(ids) > _MOST_SINGLED_OUT:
            yield Row(ids, f"{len(ids):,} {reason}", reason)
            continue
        for one in np.split(ids, len(ids)):
            if one[0] not in seen:
                seen.add(one[0])
                yield Row(one, label(one), reason)


def _pools(executions: Table[ExecutionRow], most: int) -> Iterator[Ids]:
    """Every execution, in about `most` pools: by flow, callers first, and then in order."""
    flows, firsts = np.unique(executions["flow"], return_index=True)
    ordered, ids = flows[np.argsort(firsts)], executions["id"]
    groups = [ids[executions["flow"] == flow] for flow in ordered[:_MOST_FLOWS]]
    if len(ordered) > _MOST_FLOWS:
        groups.append(ids[np.isin(executions["flow"], ordered[_MOST_FLOWS:])])
    spare = max(most - len(groups), 0)
    for group in groups:
        size = math.ceil(len(group) / (1 + spare * len(group) // len(ids)))
        tens = 10 ** (len(str(size)) - 1)
        size = math.ceil(size / tens) * tens
        yield from np.split(group, range(size, len(group), size))
