"""What happened in a run, to how many, and why, in plain sentences."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workflowsedu.engine.trace import NONE, Happening
from workflowsedu.model.cards import Stream
from workflowsedu.model.terms import Demotion, Fate, Mode, Reply, Start, State, Status
from workflowsedu.model.traffic import (
    HOOK_KINDS,
    BrokenConnection,
    Calls,
    Deactivate,
    EventHook,
    InlineHook,
    OtherTenants,
    Outage,
)
from workflowsedu.model.triggers import OktaEvent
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


_PAGINATE_FAULTS = {
    "never": "the break key was never removed",
    "set to true": "the break key was set to true, not removed",
}


def explain(history: History) -> list[str]:
    """The sentences, most important first."""
    sentences = []
    for subject in (
        _overview, _fates, _downstream, _incidents, _senders, _services, _retries, _queues,
        _demotions, _async_helpers, _hidden_errors, _waits, _paging, _state, _notes, _tables,
    ):  # fmt: skip
        found = list(subject(history))
        sentences += found[:MOST_OF_A_KIND]
        if len(found) > MOST_OF_A_KIND:
            sentences.append(
                f"The run's tables hold {len(found) - MOST_OF_A_KIND:,} more of this kind."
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


def _times(n: int) -> str:
    return {1: "once", 2: "twice"}.get(n, f"{n:,} times")


def _share(n: int, total: int, noun: str) -> str:
    """The start of a sentence about `n` out of `total`."""
    if n < total:
        return f"{n:,} of {count(total, noun)}"
    return {1: f"The {noun}", 2: f"Both {noun}s"}.get(n, f"All {count(n, noun)}")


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
        Status.CANCELED: "{was} canceled",
        Status.IN_PROGRESS: "{was} still in progress",
    }
    counts = np.bincount(rows["status"], minlength=len(Status)).tolist()
    everyone = {len(rows): {1: "it", 2: "both"}.get(len(rows), "all")}
    outcome = listing(
        f"{everyone.get(n, number(n))} {verbs[status].format(was=_was(n))}"
        for status, n in zip(Status, counts, strict=True)
        if n
    )
    last = history.duration if counts[code(Status.IN_PROGRESS)] else float(rows["ended"].max())
    span = f" in {duration(last)}" if last else ""
    yield f"Execution History shows {count(len(rows), 'execution')}{span}: {outcome}."


def _fates(history: History) -> Iterator[str]:
    items = history.items
    is_record = np.array([lot.kind == "record" for lot in items.lots], int)[items.lot]
    totals = np.bincount(is_record, minlength=2).tolist()
    groups = tally(is_record, items.verdict)
    traffic, timeouts = history.scenario.traffic, _with(history.requests, Reply.TIMEOUT)
    hook_failed = any(isinstance(traffic[i], InlineHook) for i in np.unique(timeouts["traffic"]))
    for (kind, verdict), n in sorted(groups, key=lambda g: items.verdicts[g[0][1]][0] is Fate.DONE):
        fate, reason = items.verdicts[verdict]
        who = _share(n, totals[kind], ("event", "record")[kind])
        verb = fate if fate in (Fate.FAILED, Fate.NEVER_STARTED) else f"{_was(n)} {fate}"
        if fate is Fate.DONE and not kind and hook_failed:
            reason += ", whether or not Okta was still waiting for it"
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
                f"{_share(wrong, users, 'user')} ended up wrong downstream: the state there is "
                "not the state in Okta."
            )
        else:
            yield "Every user ended up in the same state downstream as in Okta."


def _incidents(history: History) -> Iterator[str]:
    for entry in history.scenario.traffic:
        if not isinstance(entry, Outage) or entry.at >= (history.scenario.until or np.inf):
            continue
        end = "on" if entry.until is None else f"to {duration(entry.until)}"
        period = f"From {duration(entry.at)} {end},"
        if isinstance(entry, BrokenConnection):
            yield f"{period} the connection to {entry.service} was broken: every call got 401."
        elif isinstance(entry, Deactivate):
            rows = _own(history)
            rows = rows[rows["flow"] == list(history.scenario.flows_by_name).index(entry.flow)]
            n = int(np.sum((rows["created"] < entry.at) & ~(rows["ended"] <= entry.at)))
            went_on = (
                f" That does not stop what was under way: {count(n, 'execution')}." if n else ""
            )
            yield (
                f"{period} {quoted(entry.flow)} was switched off, so its trigger started "
                f"nothing.{went_on}"
            )


def _senders(history: History) -> Iterator[str]:
    for index in np.unique(history.requests["traffic"]).tolist():
        source = history.scenario.traffic[index]
        assert isinstance(source, Calls | EventHook | InlineHook)
        rows = history.requests[history.requests["traffic"] == index]
        if isinstance(source, Calls):
            yield from _caller(history, source, rows)
            continue
        if isinstance(source, EventHook):
            yield from _deliveries(rows)
            yield from _order(history, index, rows)
        yield from _hook_failures(source, rows)
        if isinstance(source, InlineHook):
            kind = source.kind.replace("saml", "SAML")
            last = history.last_requests[history.last_requests["traffic"] == index]
            failed = ~np.isin(last["outcome"], [code(Reply.SUCCESS), code(Reply.IN_PROGRESS)])
            if failed.any():
                yield (
                    f"{_share(failed.sum(), len(last), 'user')} met a failed {kind} hook, "
                    f"in which case {HOOK_KINDS[source.kind].on_failure}."
                )
            elif (last["outcome"] == code(Reply.SUCCESS)).all():
                yield f"The {kind} hook got an answer in time for every user."


def _with(rows: Table, reply: Reply) -> Table:
    return np.compress(rows["outcome"] == code(reply), rows)


def _patience(rows: Table) -> str:
    return duration(rows["deadline"][0] - rows["sent"][0])


def _caller(history: History, source: Calls, rows: Table) -> Iterator[str]:
    def calls(n: int) -> str:
        return f"{_share(n, len(rows), 'call')} to {quoted(source.flow)}"

    if n := len(_with(rows, Reply.TIMEOUT)):
        yield f"{calls(n)} got no answer within {_patience(rows)}. The flow went on regardless."
    if n := np.sum((rows["status"] == 429) & (rows["execution"] == NONE)):
        yield (
            f"{calls(n)} {_was(n)} refused with 429: an endpoint takes "
            f"{count(history.scenario.platform.calls_per_second, 'call')} a second."
        )
    if n := np.sum((rows["status"] == 404) & (rows["execution"] == NONE)):
        yield f"{calls(n)} {_was(n)} refused, as the flow was switched off."
    if n := np.sum((rows["status"] >= 400) & (rows["execution"] != NONE)):
        yield f"{calls(n)} got an error status from the flow."


def _deliveries(rows: Table) -> Iterator[str]:
    first = rows[(rows["attempt"] == 1) & ~rows["duplicate"]]
    if first["events"].max(initial=0) > 1:
        sent = count(len(first), "delivery", "deliveries")
        yield f"Okta sent {count(first['events'].sum(), 'event')} in {sent}."
    if n := int(np.sum(rows["duplicate"] & (rows["attempt"] == 1))):
        yield f"{count(n, 'delivery', 'deliveries')} came a second time, as any delivery may."


def _order(history: History, source: int, rows: Table) -> Iterator[str]:
    lot = next(lot for lot in history.items.lots if (lot.kind, lot.origin) == ("event", source))
    first = rows[(rows["attempt"] == 1) & ~rows["duplicate"]]
    sent = np.full(lot.deliveries[-1] + 1, np.inf)
    sent[first["delivery"]] = first["sent"]
    arrived = sent[np.array(lot.deliveries)]
    happened = np.array(lot.happened)[
        np.argsort(arrived, kind="stable")[: np.isfinite(arrived).sum()]
    ]
    if n := int(np.sum(happened < np.maximum.accumulate(happened))):
        yield f"{count(n, 'event')} arrived after a newer one: Okta promises no order."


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
        went_on = " A timeout does not stop the flow." if len(_with(rows, Reply.TIMEOUT)) else ""
        yield f"When Okta called {quoted(source.flow)}, {listing(problems)}. {then}.{went_on}"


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


def _spans(history: History, state: State) -> Table:
    """The stretches that the scenario's own executions spent in this state."""
    spans = history.spans[history.spans["state"] == code(state)]
    flows = history.executions["flow"][spans["execution"] - 1]
    return np.compress(flows < len(history.scenario.flows), spans)


def _retries(history: History) -> Iterator[str]:
    spans = _spans(history, State.BACKING_OFF)
    for (card,), _ in tally(spans["card"]):
        rows = spans[spans["card"] == card]
        _, execution = np.unique(rows["execution"], return_inverse=True)
        waited = np.bincount(execution, rows["end"] - rows["start"])
        yield (
            f"{quoted(history.card_title(card))} waited to try again in "
            f"{count(len(waited), 'execution')}, for up to {duration(waited.max())}."
        )


def _queues(history: History) -> Iterator[str]:
    if others := len(history.executions) - len(_own(history)):
        yield f"Other tenants put {count(others, 'execution')} in the standard queue."
    spans = _spans(history, State.QUEUED)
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
            f"Call Flow Async started {quoted(history.flow_name(flow))} {_times(n)}, "
            "outside low-latency mode. The caller did not wait to see how it ended."
        )


def _hidden_errors(history: History) -> Iterator[str]:
    rows = history.executions
    failed = rows[(rows["status"] == code(Status.ERROR)) & (rows["parent"] != NONE)]
    callers = rows[failed["parent"] - 1]
    hidden = callers["status"] == code(Status.SUCCESS)
    for (caller, helper), n in tally(callers["flow"][hidden], failed["flow"][hidden]):
        yield (
            f"{quoted(history.flow_name(caller))} shows success, although its helper "
            f"{quoted(history.flow_name(helper))} failed {_times(n)}."
        )


def _waits(history: History) -> Iterator[str]:
    """Executions of one batch that began only once an earlier one had waited and ended."""
    rows, items = history.executions, history.items
    waited = np.isin(rows["id"], _spans(history, State.WAITING)["execution"])
    for index, flow in enumerate(history.scenario.flows):
        if flow.trigger != OktaEvent("each"):
            continue
        mine = (
            (rows["flow"] == index)
            & (rows["parent"] == NONE)
            & np.isin(rows["ticket"], items.ticket)
            & (rows["size"] == 1)
        )
        if not waited[mine].any():
            continue
        item = np.searchsorted(items.ticket, rows["ticket"][mine])
        batch = items.lot[item].astype(np.int64) << 32 | items.delivery[item]
        _, first, of_batch = np.unique(batch, return_index=True, return_inverse=True)
        created = rows["created"][mine]
        if longest := (created - created[first][of_batch]).max():
            yield (
                f"{quoted(flow.name)} takes a batch one event at a time, so each wait held up the "
                f"events behind it, by up to {duration(longest)}."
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


def _state(history: History) -> Iterator[str]:
    changed = {name for _, _, name, _ in history.trace.values}
    for _, _, card in history.trace.cards:
        if isinstance(card, Stream) and (names := [name for name in card.sets if name in changed]):
            yield (
                f"{quoted(card.helper)} changed {listing(names)}, but only in its own copy: each "
                "record starts from the State that the streaming card holds."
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
                fault = _PAGINATE_FAULTS.get(detail, "there were more pages than that")
                rounds = count(platform.paginate_rounds, "round")
                yield f"In {name}, Paginate ran all {rounds}: {fault}."
            case Happening.ERROR if not any(reason.startswith(detail) for reason in explained):
                yield f"{name} failed {_times(note.count)}: {detail}."


def _tables(history: History) -> Iterator[str]:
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
