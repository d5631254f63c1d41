"""What happened in a run, to how many, and why, in plain sentences."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workflowsedu.engine.trace import NONE, Happening
from workflowsedu.model.terms import Demotion, Fate, Mode, Reply, Start, State, Status
from workflowsedu.model.traffic import HOOK_KINDS, Calls, EventHook, InlineHook, OtherTenants
from workflowsedu.results.history import History, Table, code
from workflowsedu.words import count, duration, listing, number, quoted

MOST_OF_A_KIND = 5
"""Past this many sentences on one subject, the rest are only counted."""

DEMOTED_BECAUSE = {
    Demotion.RESOURCES: "it used too many resources",
    Demotion.RATE_LIMIT: "a call hit a rate limit",
    Demotion.WAIT: "it reached a card that waits",
    Demotion.TIMEOUT: "it ran for too long",
    Demotion.STREAM: "it reached a streaming card",
    Demotion.CLOSE: "Close had answered the caller",
}


def explain(history: History) -> list[str]:
    """The sentences, most important first."""
    sentences = []
    for subject in (
        _overview, _fates, _downstream, _senders, _services, _queues, _demotions, _async_helpers,
        _waits, _paging, _notes, _tables,
    ):  # fmt: skip
        found = list(subject(history))
        sentences += found[:MOST_OF_A_KIND]
        if len(found) > MOST_OF_A_KIND:
            sentences.append(
                f"The run's tables hold {len(found) - MOST_OF_A_KIND:,} more like these."
            )
    return sentences


def tally(*columns: NDArray[Any]) -> list[tuple[tuple[int, ...], int]]:
    """Each combination of codes that occurs, with how often, the commonest first."""
    if not len(columns[0]):
        return []
    shape = [int(column.max()) + 1 for column in columns]
    keys, counts = np.unique(np.ravel_multi_index(columns, shape), return_counts=True)
    combinations = zip(*(axis.tolist() for axis in np.unravel_index(keys, shape)), strict=True)
    return sorted(zip(combinations, counts.tolist(), strict=True), key=lambda pair: -pair[1])


def _was(n: int) -> str:
    return "was" if n == 1 else "were"


def _own(history: History) -> Table:
    """The executions of the scenario's own flows, not those of other tenants."""
    rows = history.executions
    if not any(isinstance(entry, OtherTenants) for entry in history.scenario.traffic):
        return rows
    return rows[rows["flow"] < len(history.scenario.flows)]


def _overview(history: History) -> Iterator[str]:
    rows = _own(history)
    if not len(rows):
        yield "No flow ran."
        return
    verbs = {
        Status.SUCCESS: "succeeded",
        Status.ERROR: "ended in an error",
        Status.CANCELED: "canceled",
        Status.IN_PROGRESS: "still in progress",
    }
    counts = np.bincount(rows["status"], minlength=len(Status)).tolist()
    parts = [f"{n:,} {verbs[status]}" for status, n in zip(Status, counts, strict=True) if n]
    outcome = listing(parts)
    if counts[code(Status.SUCCESS)] == len(rows):
        outcome = "it succeeded" if len(rows) == 1 else "all succeeded"
    span = f" in {duration(history.duration)}" if history.duration else ""
    yield f"Execution History shows {count(len(rows), 'execution')}{span}: {outcome}."


def _fates(history: History) -> Iterator[str]:
    items = history.items
    is_record = np.array([lot.kind == "record" for lot in items.lots], int)[items.lot]
    totals = np.bincount(is_record, minlength=2).tolist()
    groups = tally(is_record, items.verdict)
    for (kind, verdict), n in sorted(groups, key=lambda g: items.verdicts[g[0][1]][0] is Fate.DONE):
        fate, reason = items.verdicts[verdict]
        noun = ("event", "record")[kind]
        who = f"{n:,} of {count(totals[kind], noun)}"
        if n == totals[kind]:
            who = f"The {noun}" if n == 1 else f"All {count(n, noun)}"
        verb = fate if fate in (Fate.FAILED, Fate.NEVER_STARTED) else f"{_was(n)} {fate}"
        yield f"{who} {verb}: {reason}."


def wrong_downstream(history: History) -> int:
    """How many users ended up in another state downstream than in Okta."""
    ledger = history.trace.ledger
    return sum(
        ledger.downstream.get(user) != states[-1][1] for user, states in ledger.history.items()
    )


def _downstream(history: History) -> Iterator[str]:
    if users := len(history.trace.ledger.history):
        if wrong := wrong_downstream(history):
            yield (
                f"{wrong:,} of {count(users, 'user')} ended up wrong downstream: the last state "
                "written there is not the state in Okta."
            )
        else:
            yield "Every user ended up in the same state downstream as in Okta."


def _senders(history: History) -> Iterator[str]:
    for index in np.unique(history.requests["traffic"]).tolist():
        source = history.scenario.traffic[index]
        assert isinstance(source, Calls | EventHook | InlineHook)
        rows = history.requests[history.requests["traffic"] == index]
        if isinstance(source, Calls):
            yield from _caller(source, rows)
            continue
        if isinstance(source, EventHook):
            yield from _deliveries(rows)
        yield from _hook_failures(source, rows)
        if isinstance(source, InlineHook):
            last = history.last_requests[history.last_requests["traffic"] == index]
            failed = ~np.isin(last["outcome"], [code(Reply.SUCCESS), code(Reply.IN_PROGRESS)])
            if failed.any():
                yield (
                    f"For {failed.sum():,} of {count(len(last), 'user')} the {source.kind} hook "
                    f"failed, so {HOOK_KINDS[source.kind].on_failure}."
                )
            elif (last["outcome"] == code(Reply.SUCCESS)).all():
                yield f"The {source.kind} hook got an answer in time for every user."


def _with(rows: Table, reply: Reply) -> Table:
    return np.compress(rows["outcome"] == code(reply), rows)


def _patience(rows: Table) -> str:
    return duration(rows["deadline"][0] - rows["sent"][0])


def _caller(source: Calls, rows: Table) -> Iterator[str]:
    calls = f"of {count(len(rows), 'call')} to {quoted(source.flow)}"
    if n := len(_with(rows, Reply.TIMEOUT)):
        yield f"{n:,} {calls} got no answer within {_patience(rows)}. The flow went on regardless."
    if n := np.sum((rows["status"] == 429) & (rows["execution"] == NONE)):
        yield f"{n:,} {calls} {_was(n)} refused with 429, for coming too fast."
    if n := np.sum((rows["status"] == 404) & (rows["execution"] == NONE)):
        yield f"{n:,} {calls} {_was(n)} refused, as the flow was switched off."
    if n := np.sum((rows["status"] >= 400) & (rows["execution"] != NONE)):
        yield f"{n:,} {calls} got an error status from the flow."


def _deliveries(rows: Table) -> Iterator[str]:
    first = rows[(rows["attempt"] == 1) & ~rows["duplicate"]]
    if first["events"].max(initial=0) > 1:
        sent = count(len(first), "delivery", "deliveries")
        yield f"Okta sent {count(first['events'].sum(), 'event')} in {sent}."
    if n := int(np.sum(rows["duplicate"] & (rows["attempt"] == 1))):
        yield f"{count(n, 'delivery', 'deliveries')} came a second time, as any delivery may."
    if n := int(np.sum(np.diff(first["delivery"]) < 0)):
        yield f"Deliveries overtook each other {count(n, 'time')}: Okta promises no order."


def _hook_failures(source: EventHook | InlineHook, rows: Table) -> Iterator[str]:
    problems = [
        f"{count(n, 'attempt')} {what}"
        for reply, what in (
            (Reply.TIMEOUT, f"got no answer within {_patience(rows)}"),
            (Reply.ERROR, "got a 5xx error"),
            (Reply.REFUSED, "got a 4xx status, which is never retried"),
        )
        if (n := len(_with(rows, reply)))
    ]
    if problems:
        retries = int(np.sum(rows["attempt"] > 1))
        then = (
            f"Okta made {count(retries, 'retry', 'retries')}" if retries else "Okta did not retry"
        )
        went_on = ", and no timeout stopped the flow" if len(_with(rows, Reply.TIMEOUT)) else ""
        yield f"Calling {quoted(source.flow)}, {listing(problems)}. {then}{went_on}."


def _services(history: History) -> Iterator[str]:
    calls = history.calls
    totals = np.bincount(calls["service"])
    for (index,), n in tally(calls["service"][calls["limited"]]):
        service = history.scenario.services[index]
        sequel = ""
        if service.waits_for_reset:
            sequel = " Its connector waited for the reset, so the cards only looked slow."
        elif service.refuses_with != 429:
            sequel = " A card retries only after a 429."
        yield (
            f"{service.name} refused {n:,} of {count(totals[index], 'call')} with "
            f"{service.refuses_with}: it allows {listing(map(str, service.limits))}.{sequel}"
        )


def _queues(history: History) -> Iterator[str]:
    spans = history.spans[history.spans["state"] == code(State.QUEUED)]
    spans = spans[history.executions["flow"][spans["execution"] - 1] < len(history.scenario.flows)]
    is_fast = spans["mode"] == code(Mode.LOW_LATENCY)
    for queue, rows in ((Mode.LOW_LATENCY, spans[is_fast]), (Mode.STANDARD, spans[~is_fast])):
        if len(rows):
            yield (
                f"{count(len(np.unique(rows['execution'])), 'execution')} stood in the {queue} "
                f"queue, for up to {duration((rows['end'] - rows['start']).max())}, because "
                "every worker was busy."
            )
    for time, queue, workers in history.trace.workers:
        if time:
            yield f"At {duration(time)} Okta raised the {queue} queue to {workers:,} workers."


def _demotions(history: History) -> Iterator[str]:
    rows = history.executions[history.executions["demoted_by"] != NONE]
    for (flow, reason), n in tally(rows["flow"], rows["demoted_by"]):
        yield (
            f"{quoted(history.flow_name(flow))} lost low-latency mode in "
            f"{count(n, 'execution')}, because {DEMOTED_BECAUSE[list(Demotion)[reason]]}."
        )


def _async_helpers(history: History) -> Iterator[str]:
    rows = history.executions
    for (flow,), n in tally(rows["flow"][rows["start"] == code(Start.ASYNC)]):
        yield (
            f"Call Flow Async started {quoted(history.flow_name(flow))} {count(n, 'time')}, "
            "outside low-latency mode. The caller did not wait to see how it ended."
        )


def longest_wait_in_batch(history: History) -> float:
    """The longest time from an event happening to the first execution that has it alone."""
    rows, items = history.executions, history.items
    rows = rows[(rows["size"] == 1) & np.isin(rows["ticket"], items.ticket[items.delivery > 0])]
    tickets, first = np.unique(rows["ticket"][::-1], return_index=True)
    happened = items.happened[np.searchsorted(items.ticket, tickets)]
    return float((rows["created"][::-1][first] - happened).max(initial=0))


def _waits(history: History) -> Iterator[str]:
    spans = history.spans[history.spans["state"] == code(State.WAITING)]
    if len(spans):
        longest = float((spans["end"] - spans["start"]).max())
        if (delay := longest_wait_in_batch(history)) >= longest:
            yield (
                f"Each wait held up the events behind it in the batch: the last began "
                f"{duration(delay)} after it happened."
            )


def _paging(history: History) -> Iterator[str]:
    pages = history.pages
    for (card,), n in tally(pages["card"]):
        rows = pages[pages["card"] == card]
        if n > len(np.unique(rows["ticket"])):
            empty = np.sum(rows["rows"] == 0)
            yield (
                f"{quoted(history.card_title(card))} fetched {count(rows['rows'].sum(), 'record')} "
                f"in {count(n, 'call')}{f', {empty:,} of them empty' if empty else ''}."
            )


def _notes(history: History) -> Iterator[str]:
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
                fault = "set to true, not removed" if detail == "set to true" else "never removed"
                rounds = count(platform.paginate_rounds, "round")
                yield f"Paginate ran all {rounds}: the break key was {fault}."
            case Happening.ERROR if not any(reason.startswith(detail) for reason in explained):
                yield f"{name} failed {count(note.count, 'time')}: {detail}."


def _tables(history: History) -> Iterator[str]:
    for name, table in history.trace.tables.items():
        rows = [value for values in table.values() for value in values]
        if len(rows) > len(table):
            yield (
                f"Table {quoted(name)} holds {count(len(rows), 'row')} for only "
                f"{count(len(table), 'key')}: nothing locks a key between a read and a write."
            )
        elif len(rows) == 1:
            shown = number(rows[0]) if type(rows[0]) in (int, float) else rows[0]  # type: ignore[arg-type]
            yield f"Table {quoted(name)} ends with one row, which holds {shown}."
        elif rows:
            yield f"Table {quoted(name)} ends with {count(len(rows), 'row')}."
