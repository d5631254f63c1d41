"""Cards that take an execution out of the low-latency queue."""

from collections.abc import Iterator

from workflowsedu.model.cards import CallFlow
from workflowsedu.model.flow import Flow
from workflowsedu.model.terms import Demotion, Mode
from workflowsedu.review.design import Design, Spot, sync_call
from workflowsedu.review.finding import Finding

_FIXES = {
    Demotion.WAIT: "If speed matters, move the wait and what follows it to a helper, and start "
    "that with Call Flow Async.",
    Demotion.STREAM: "If speed matters, stream in a helper that Call Flow Async starts. For a few "
    "records, use a plain search.",
    Demotion.CLOSE: "That is the price of answering early. Put anything urgent before Close.",
}


def demotions(design: Design, flow: Flow) -> Iterator[Finding]:
    """`demoted-by-wait`, `demoted-by-stream` and `demoted-by-close`."""
    if design.starts(flow) is not Mode.LOW_LATENCY:
        return

    def still_fast(spot: Spot) -> bool:
        """No card before this one in its flow is certain to have demoted the execution."""
        outer = (each for each in design.own(spot.flow) if not each.holders)
        first = next((each for each in outer if each.card.demotes and each.certain), spot)
        return spot.position <= first.position

    def fast_call(spot: Spot) -> bool:
        return sync_call(spot) and not spot.card.demotes and still_fast(spot)

    def certain_call(spot: Spot) -> bool:
        return spot.certain and isinstance(spot.card, CallFlow) and still_fast(spot)

    always_run = {spot.flow.name for spot in design.below(flow.name, certain_call)}
    for spot in design.below(flow.name, fast_call):
        if (reason := spot.card.demotes) and still_fast(spot):
            always = spot.certain and spot.flow.name in always_run
            yield spot.finding(
                flow,
                f"demoted-by-{reason}",
                "note" if reason is Demotion.CLOSE else "warning",
                _consequence(design, spot, always, own=spot.flow is flow),
                _FIXES[reason],
                always,
            )


def _consequence(design: Design, spot: Spot, always: bool, own: bool) -> str:
    if always:
        when = "always demoted here"
    elif own and not spot.holders:
        when = "demoted here, unless a branch or a Continue If has ended it"
    else:
        when = "demoted here, only on a branch that reaches this card"
    if own:
        return f"The flow itself is {when}. What follows waits its turn in the standard queue."
    caller = "is demoted with it" if design.platform.helper_demotes_caller else "keeps its mode"
    return (
        f"A sync helper is {when}. The flow {caller}, and waits while the helper goes through "
        "the standard queue."
    )
