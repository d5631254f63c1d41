"""What an explanation says of a run besides its problems. Each sentence lacks its full stop."""

from collections import Counter
from collections.abc import Iterator

from workflowsedu.model.terms import Reply, Start, Status
from workflowsedu.model.traffic import BrokenConnection, Calls, Deactivate
from workflowsedu.results.history import NONE, Happening, History
from workflowsedu.words import count, duration, how_often, listing, number, quoted, was_or_were

_ENDINGS = {
    Status.SUCCESS: "succeeded",
    Status.ERROR: "ended in an error",
    Status.CANCELED: "{was} canceled",
    Status.IN_PROGRESS: "{was} still in progress",
}


def _overview(history: History) -> Iterator[str]:
    if rows := history.own_executions:
        everyone = {len(rows): {1: "it", 2: "both"}.get(len(rows), "all")}
        endings = listing(
            f"{everyone.get(n, number(n))} {_ENDINGS[status].format(was=was_or_were(n))}"
            for status, n in rows.most_common("status")
        )
        yield f"Execution History shows {count(len(rows), 'execution')}: {endings}"
    if others := len(history.executions) - len(rows):
        queue = "the standard queue" if history.platform.low_latency else "the queue"
        yield f"other tenants put {count(others, 'execution')} in {queue}"


def incidents(history: History) -> Iterator[tuple[float, str]]:
    """What befell the run from outside, each with its time."""
    for each in history.scenario.traffic:
        if isinstance(each, Deactivate):
            news = [f"{quoted(each.flow)} was switched {how}" for how in ("off", "on")]
        elif isinstance(each, BrokenConnection):
            news = [f"the connection to {each.service} {how}" for how in ("broke", "was repaired")]
        else:
            continue
        yield each.at, news[0]
        if each.until is not None:
            yield each.until, news[1]
    for time, queue, workers in (each for each in history.workers if each[0]):
        yield time, f"Okta raised the {queue} queue to {count(workers, 'worker')}"
    platform = history.platform
    for note in history.notes(Happening.CANCELED):
        yield note.time, f"{quoted(note.flow)} was canceled, with its callers and helpers"
    for note in history.notes(Happening.QUOTA_WARNING):
        warned = f"warned of the daily quota, at event {platform.daily_events_warning:,}"
        yield note.time, f"the System Log {warned}"
    for note in history.notes(Happening.QUOTA_SPENT):
        resets = f"It resets {duration(platform.quota_seconds)} after its first event"
        yield note.time, f"the quota of {platform.daily_events:,} events was spent. {resets}"


def _incidents(history: History) -> Iterator[str]:
    timed = sorted(incidents(history))
    return (f"at {duration(time)} {text}" for time, text in timed if time <= history.duration)


def _hooks(history: History) -> Iterator[str]:
    for hook, attempts in history.requests.by("traffic"):
        if isinstance(hook, Calls) and not hook.retries:
            continue
        flow, first = quoted(hook.flow), attempts.where(attempt=1, duplicate=False)
        if first["events"].max(initial=0) > 1:
            sent = count(len(first), "delivery", "deliveries")
            yield f"Okta sent {count(first['events'].sum(), 'event')} to {flow} in {sent}"
        if n := len(attempts.where(attempt=1, duplicate=True)):
            again = count(n, "delivery", "deliveries")
            yield f"{again} to {flow} came a second time, as any delivery may"
        replies = {
            Reply.TIMEOUT: f"got no answer within {duration(attempts.first().timeout)}",
            Reply.ERROR: "got a 5xx error",
            Reply.REFUSED: "got a 4xx status"
            + ("" if isinstance(hook, Calls) else ", which is final"),
        }
        counts = [(reply, n) for reply, n in attempts.most_common("outcome") if reply in replies]
        if failed := listing(f"{count(n, 'attempt')} {replies[reply]}" for reply, n in counts):
            retries = count(len(attempts.without(attempt=1)), "retry", "retries")
            yield f"when {hook.sender} called {flow}, {failed}. It made {retries}"


def _refusals(history: History) -> Iterator[str]:
    for service, calls in history.calls.by("service"):
        if refused := calls.where(limited=True):
            limits = listing(str(service.limits[n]) for n, _ in refused.by("limit"))
            remark = "" if service.refuses_with == 429 else ". A card retries only after a 429"
            yield (
                f"{service.name} refused {len(refused):,} of {count(len(calls), 'call')} with "
                f"{service.refuses_with}: it allows {limits}{remark}"
            )


def _helpers(history: History) -> Iterator[str]:
    helpers = history.executions.without(parent=NONE)
    for flow, n in helpers.where(start=Start.ASYNC).most_common("flow"):
        yield f"{quoted(flow)} was started {how_often(n)} in standard mode, and its caller went on"
    for flow, failed in helpers.where(status=Status.ERROR).by("flow"):
        for caller, n in failed.join("parent").where(status=Status.SUCCESS).most_common("flow"):
            yield (
                f"{quoted(caller)} shows success, although its helper {quoted(flow)} failed "
                f"{how_often(n)}"
            )


def _lineage(history: History) -> Iterator[str]:
    """The last helper, if its caller is not the root. With items, their fates matter more."""
    if history.items or not (helpers := history.executions.without(parent=NONE)):
        return
    last = helpers[-1:]
    helper, caller, root = (last.join(column).first().flow for column in ("id", "parent", "root"))
    if helper != caller != root:
        yield (
            f"the Caller of {quoted(helper)} names only {quoted(caller)}. The execution log also "
            f"names the root, {quoted(root)}"
        )


def _paging(history: History) -> Iterator[str]:
    for place, pages in history.pages.by("place"):
        if len(pages) > len(pages.first_of_each("first_match")):
            records, empty = count(pages["rows"].sum(), "record"), len(pages.where(rows=0))
            calls = count(len(pages), "call") + (f", {empty:,} of them empty" if empty else "")
            yield f"{quoted(place.title)} fetched {records} in {calls}"


def _tables(history: History) -> Iterator[str]:
    """What each table ends with. A table whose keys we had to guess is left out."""
    writes = Counter(
        write.table for write in history.writes if "key" not in write.place.card.guessed
    )
    for name, n in writes.items():
        table, after = history.tables[name], f"after {count(n, 'write')}, table {quoted(name)}"
        rows = [value for values in table.values() for value in values]
        if len(rows) > len(table):
            yield (
                f"table {quoted(name)} holds {count(len(rows), 'row')} for only "
                f"{count(len(table), 'key')}: Create Row adds a row even if the key has one"
            )
        elif len(rows) > 1:
            yield f"{after} has {len(rows):,} rows"
        else:
            shown = number(rows[0]) if type(rows[0]) in (int, float) else rows[0]
            yield f"{after} has one row, which holds {shown}"


def _guesses(history: History) -> Iterator[str]:
    if guessed := history.scenario.guesses:
        yield f"this rests on our guesses at what the export does not say: {'; '.join(guessed)}"


SUBJECTS = (
    _overview,
    _incidents,
    _hooks,
    _refusals,
    _helpers,
    _paging,
    _tables,
    _lineage,
    _guesses,
)
