"""Helpers, pages, state, and what the engine noted on the way."""

from collections.abc import Iterator

import numpy as np

from workflowsedu.engine.trace import NONE, Happening
from workflowsedu.model.cards import Stream
from workflowsedu.model.terms import Start, Status
from workflowsedu.results.explain.phrases import how_often, tally
from workflowsedu.results.history import History, code
from workflowsedu.words import count, duration, listing, number, quoted

_PAGINATE_FAULTS = {
    "never": "the break key was never removed",
    "set to true": "the break key was set to true, not removed",
}


def async_helpers(history: History) -> Iterator[str]:
    """Each helper that nobody waited for."""
    rows = history.executions
    for (flow,), n in tally(rows["flow"][rows["start"] == code(Start.ASYNC)]):
        yield (
            f"Call Flow Async started {quoted(history.flow_name(flow))} {how_often(n)}, "
            "outside low-latency mode. The caller did not wait to see how it ended."
        )


def hidden_errors(history: History) -> Iterator[str]:
    """Helpers that failed under a caller that shows success."""
    rows = history.executions
    failed = rows[(rows["status"] == code(Status.ERROR)) & (rows["parent"] != NONE)]
    callers = rows[failed["parent"] - 1]
    hidden = callers["status"] == code(Status.SUCCESS)
    for (caller, helper), n in tally(callers["flow"][hidden], failed["flow"][hidden]):
        yield (
            f"{quoted(history.flow_name(caller))} shows success, although its helper "
            f"{quoted(history.flow_name(helper))} failed {how_often(n)}."
        )


def lineage(history: History) -> Iterator[str]:
    """The deepest helper whose caller is not the flow that the trigger started."""
    rows = history.executions
    nested = np.flatnonzero((rows["parent"] != NONE) & (rows["parent"] != rows["root"]))
    flows = rows["flow"]
    nested = nested[flows[rows["parent"][nested] - 1] != flows[rows["root"][nested] - 1]]
    nested = nested[flows[nested] != flows[rows["parent"][nested] - 1]]
    if len(nested):
        row = rows[nested[rows["depth"][nested].argmax()]]
        helper, caller, root = (
            quoted(history.flow_name(flows[row[name] - 1])) for name in ("id", "parent", "root")
        )
        yield (
            f"The Caller of {helper} names only {caller}. The execution log also names the root, "
            f"{root}."
        )


def paging(history: History) -> Iterator[str]:
    """Each card that needed more than one page."""
    pages = history.pages
    for (card,), n in tally(pages["card"]):
        if n == 1:
            return
        rows = pages[pages["card"] == card]
        if n > len(np.unique(rows["ticket"])):
            empty = np.sum(rows["rows"] == 0)
            yield (
                f"{quoted(history.card_title(card))} fetched {count(rows['rows'].sum(), 'record')} "
                f"in {count(n, 'call')}{f', {empty:,} of them empty' if empty else ''}."
            )


def unkept_state(history: History) -> Iterator[str]:
    """Helpers that changed State in vain."""
    changed = {name for _, _, name, _ in history.trace.values}
    for _, _, card in history.trace.cards:
        if isinstance(card, Stream) and (names := [name for name in card.sets if name in changed]):
            yield (
                f"{quoted(card.helper)} changed {listing(names)}, but only in its own copy: each "
                "record starts from the State that the streaming card holds."
            )


def notes(history: History) -> Iterator[str]:
    """Quotas, throttling, cancels, caps, and errors that no fate tells of."""
    platform = history.scenario.platform
    explained = {reason for _, reason in history.items.verdicts}
    for (what, flow, detail), note in history.trace.notes.items():
        at, name = f"At {duration(note.time)}", quoted(flow)
        match what:
            case Happening.QUOTA_WARNING:
                event = platform.daily_events_warning
                yield f"{at} the System Log warned of the daily quota, at event {event:,}."
            case Happening.QUOTA_SPENT:
                yield (
                    f"{at} the quota of {platform.daily_events:,} events was spent. It resets "
                    f"{duration(platform.quota_seconds)} after its first event."
                )
            case Happening.THROTTLED:
                yield (
                    f"{at} Okta throttled {name} for its {detail}: its later executions use the "
                    f"standard queue and take {number(platform.throttle_slowdown)} times as long."
                )
            case Happening.CANCELED:
                yield f"{at} {name} was canceled, with its callers and helpers."
            case Happening.PAGINATE_CAP:
                fault = _PAGINATE_FAULTS.get(detail, "there were more pages than that")
                rounds = count(platform.paginate_rounds, "round")
                yield f"In {name}, Paginate ran all {rounds}: {fault}."
            case Happening.ERROR if not any(reason.startswith(detail) for reason in explained):
                yield f"{name} failed {how_often(note.count)}: {detail}."


def table_rows(history: History) -> Iterator[str]:
    """What each table ends with."""
    for name, table in history.trace.tables.items():
        rows = [value for values in table.values() for value in values]
        writes = sum(written == name for _, written, _, _ in history.trace.writes)
        if len(rows) > len(table):
            yield (
                f"Table {quoted(name)} holds {count(len(rows), 'row')} for only "
                f"{count(len(table), 'key')}: Create Row adds a row even if the key has one."
            )
        elif len(rows) == 1:
            shown = number(rows[0]) if type(rows[0]) in (int, float) else rows[0]  # type: ignore[arg-type]
            after = count(writes, "write")
            yield f"After {after}, table {quoted(name)} has one row, which holds {shown}."
        elif rows:
            yield f"After {count(writes, 'write')}, table {quoted(name)} has {len(rows):,} rows."
