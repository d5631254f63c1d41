"""What held executions up: limits, queues, demotions and waits."""

from collections.abc import Iterator

import numpy as np

from workflowsedu.engine.trace import NONE
from workflowsedu.model.terms import Demotion, Mode, State
from workflowsedu.model.triggers import OktaEvent
from workflowsedu.results.explain.phrases import tally
from workflowsedu.results.history import History, code
from workflowsedu.words import count, duration, listing, quoted

DEMOTED_BECAUSE = {
    Demotion.RESOURCES: "it used too many resources",
    Demotion.RATE_LIMIT: "a call hit a rate limit",
    Demotion.WAIT: "it reached a card that waits",
    Demotion.TIMEOUT: "it ran for too long",
    Demotion.STREAM: "it reached a streaming card",
    Demotion.CLOSE: "Close had answered the caller",
}


def refusals(history: History) -> Iterator[str]:
    """Each service that refused calls."""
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


def backoffs(history: History) -> Iterator[str]:
    """Each card that backed off."""
    spans = history.own_spans(State.BACKING_OFF)
    for (card,), _ in tally(spans["card"]):
        rows = spans[spans["card"] == card]
        _, execution = np.unique(rows["execution"], return_inverse=True)
        waited = np.bincount(execution, rows["end"] - rows["start"])
        yield (
            f"{quoted(history.card_title(card))} waited to try again in "
            f"{count(len(waited), 'execution')}, for up to {duration(waited.max())}."
        )


def queues(history: History) -> Iterator[str]:
    """The lines, and any capacity that was added."""
    if others := len(history.executions) - len(history.own_executions):
        yield f"Other tenants put {count(others, 'execution')} in the standard queue."
    spans = history.own_spans(State.QUEUED)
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


def demotions(history: History) -> Iterator[str]:
    """Each flow that lost low-latency mode, and why."""
    rows = history.executions[history.executions["demoted_by"] != NONE]
    for (flow, reason), n in tally(rows["flow"], rows["demoted_by"]):
        mine = (rows["flow"] == flow) & (rows["demoted_by"] == reason)
        cards = np.unique(rows["demoted_on"][mine])
        at = f" That was at {quoted(history.card_title(cards[0]))}." if len(cards) == 1 else ""
        yield (
            f"{quoted(history.flow_name(flow))} lost low-latency mode in "
            f"{count(n, 'execution')}, because {DEMOTED_BECAUSE[list(Demotion)[reason]]}.{at}"
        )


def waits(history: History) -> Iterator[str]:
    """Executions of one batch that began only once an earlier one had waited and ended."""
    rows, items = history.executions, history.items
    waited = np.isin(rows["id"], history.own_spans(State.WAITING)["execution"])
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
