"""Ways in which the later events of a batch are lost or held up."""

from collections.abc import Iterator

from workflowsedu.model import cards
from workflowsedu.model.flow import Flow
from workflowsedu.model.terms import Demotion
from workflowsedu.model.triggers import OktaEvent
from workflowsedu.review.design import Design, Spot, sync_call
from workflowsedu.review.finding import Finding
from workflowsedu.words import quoted

_EACH_RECORD = OktaEvent("each")


def first_event_only(design: Design, flow: Flow) -> Iterator[Finding]:
    """A flow that gets a whole batch, and has no loop over it."""
    if flow.name not in design.batched or any(design.batch_loops(flow)):
        return
    consequence = (
        f"Okta sends up to {design.platform.events_per_delivery:,} events in one delivery, and "
        "the flow handles one of them. The rest are skipped, and the execution shows green."
    )
    fix = "Pass the list of events to For Each - Ignore Errors, and do the work in its helper."
    if design.imported:
        if card := design.takes_one.get(flow.name):
            yield Finding("first-event-only", "error", flow.name, card, consequence, fix)
    elif acts := [s for s in design.below(flow.name) if isinstance(s.card, cards.Action)]:
        yield acts[0].finding(flow, "first-event-only", "error", consequence, fix)


def wait_blocks_batch(design: Design, flow: Flow) -> Iterator[Finding]:
    """A wait that each event must sit out before the next gets its turn."""
    if flow.trigger == _EACH_RECORD:
        in_turn = {flow.name: "In Each Record mode, events run in turn"}
    else:
        in_turn = {
            loop.helper: f"{quoted(loop.title)} takes events {loop.concurrency:,} at a time"
            for loop in _loops(design, flow)
            if loop.concurrency < design.platform.events_per_delivery
        }
    for name, reason in in_turn.items():
        for spot in design.below(name, sync_call):
            if spot.card.demotes is Demotion.WAIT:
                yield spot.finding(
                    flow,
                    "wait-blocks-batch",
                    "warning",
                    f"{reason}, so every later event of the batch waits behind this card.",
                    "Move the wait and what follows it to a helper, and start that with Call "
                    "Flow Async.",
                )


def failure_drops_batch(design: Design, flow: Flow) -> Iterator[Finding]:
    """An error that nothing catches, on one event, before the others have had their turn."""

    def passes_errors_up(spot: Spot) -> bool:
        card = spot.card
        ignores = isinstance(card, cards.ForEach) and card.ignore_errors
        ignores |= isinstance(card, cards.Stream) and not design.platform.stream_stops_on_error
        return sync_call(spot) and not ignores and not spot.in_if_error(0)

    if flow.trigger == _EACH_RECORD:
        starts = [flow.name]
        fix = (
            "Put the work inside If Error. Or set the run mode to List of Records, and use For "
            "Each - Ignore Errors."
        )
    else:
        starts = [loop.helper for loop in _loops(design, flow) if not loop.ignore_errors]
        fix = "Walk the events with For Each - Ignore Errors, or put the work inside If Error."
    reached = (spot for name in starts for spot in design.below(name, passes_errors_up))
    if risks := [spot for spot in reached if _can_fail(spot)]:
        spot = max(risks, key=lambda spot: _is_made_to_fail(spot.card))
        yield spot.finding(
            flow,
            "failure-drops-batch",
            "warning" if _is_made_to_fail(spot.card) else "note",
            "If this card ends one event in an error, the later events of its batch never start.",
            fix,
        )


def _loops(design: Design, flow: Flow) -> list[cards.ForEach]:
    return [s.card for s in design.batch_loops(flow) if isinstance(s.card, cards.ForEach)]


def _can_fail(spot: Spot) -> bool:
    """A call in a handler can fail as well, but its author has done what we would advise."""
    calls = isinstance(spot.card, cards.Connector) and not spot.in_if_error(1)
    return (calls or _is_made_to_fail(spot.card)) and not spot.in_if_error(0)


def _is_made_to_fail(card: cards.Card) -> bool:
    return isinstance(card, cards.ReturnError) or bool(getattr(card, "fails_on", None))
