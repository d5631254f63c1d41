"""What became of the executions, the items and the users."""

from collections.abc import Iterator

import numpy as np

from workflowsedu.model.terms import Fate, Reply, Status
from workflowsedu.model.traffic import BrokenConnection, Deactivate, InlineHook, Outage
from workflowsedu.results.explain.phrases import ending_in, share, tally, was_or_were
from workflowsedu.results.history import History, code
from workflowsedu.words import count, duration, listing, number, quoted


def overview(history: History) -> Iterator[str]:
    """How many executions there were, and how they ended."""
    rows = history.own_executions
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
        f"{everyone.get(n, number(n))} {verbs[status].format(was=was_or_were(n))}"
        for status, n in zip(Status, counts, strict=True)
        if n
    )
    last = history.duration if counts[code(Status.IN_PROGRESS)] else float(rows["ended"].max())
    span = f" in {duration(last)}" if last else ""
    yield f"Execution History shows {count(len(rows), 'execution')}{span}: {outcome}."


def item_fates(history: History) -> Iterator[str]:
    """Each fate with its reason, faults first."""
    items = history.items
    is_record = np.array([lot.kind == "record" for lot in items.lots], int)[items.lot]
    totals = np.bincount(is_record, minlength=2).tolist()
    groups = tally(is_record, items.verdict)
    traffic, timeouts = history.scenario.traffic, ending_in(history.requests, Reply.TIMEOUT)
    hook_failed = any(isinstance(traffic[i], InlineHook) for i in np.unique(timeouts["traffic"]))
    for (kind, verdict), n in sorted(groups, key=lambda g: items.verdicts[g[0][1]][0] is Fate.DONE):
        fate, reason = items.verdicts[verdict]
        who = share(n, totals[kind], ("event", "record")[kind])
        verb = fate if fate in (Fate.FAILED, Fate.NEVER_STARTED) else f"{was_or_were(n)} {fate}"
        if fate is Fate.DONE and not kind and hook_failed:
            reason += ", whether or not Okta was still waiting for it"
        yield f"{who} {verb}: {reason}."


def wrong_downstream(history: History) -> int:
    """How many users ended up in another state downstream than in Okta."""
    ledger = history.trace.ledger
    return sum(
        ledger.downstream.get(user) != states[-1][1] for user, states in ledger.history.items()
    )


def downstream(history: History) -> Iterator[str]:
    """Whether users ended up right downstream."""
    if users := len(history.trace.ledger.history):
        if wrong := wrong_downstream(history):
            yield (
                f"{share(wrong, users, 'user')} ended up wrong downstream: the state there is "
                "not the state in Okta."
            )
        else:
            yield "Every user ended up in the same state downstream as in Okta."


def incidents(history: History) -> Iterator[str]:
    """Each outage."""
    for entry in history.scenario.traffic:
        if not isinstance(entry, Outage) or entry.at >= (history.scenario.until or np.inf):
            continue
        end = "on" if entry.until is None else f"to {duration(entry.until)}"
        period = f"From {duration(entry.at)} {end},"
        if isinstance(entry, BrokenConnection):
            yield f"{period} the connection to {entry.service} was broken: every call got 401."
        elif isinstance(entry, Deactivate):
            rows = history.own_executions
            rows = rows[rows["flow"] == list(history.scenario.flows_by_name).index(entry.flow)]
            n = int(np.sum((rows["created"] < entry.at) & ~(rows["ended"] <= entry.at)))
            went_on = (
                f" That does not stop what was under way: {count(n, 'execution')}." if n else ""
            )
            yield (
                f"{period} {quoted(entry.flow)} was switched off, so its trigger started "
                f"nothing.{went_on}"
            )
