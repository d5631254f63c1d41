"""How large a run may be, and which scenarios plainly pass that before they run."""

import math
from collections.abc import Iterator
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from workflowsedu.model import cards
from workflowsedu.model.flow import Flow
from workflowsedu.model.scenario import Scenario
from workflowsedu.model.terms import Start
from workflowsedu.model.traffic import Calls, EventHook, OtherTenants, Source
from workflowsedu.model.triggers import ApiEndpoint, OktaEvent, Scheduled

# Together these keep a run, and the tables made from it, inside the 2 GB that Binder gives.
LIMITS = {
    "executions": 5_000_000,
    "events and records": 5_000_000,
    "executions under way at one time": 250_000,
    "MB of trace": 600,
}


class Size(NamedTuple):
    """What a run, or one execution with its helpers, comes to if nothing fails."""

    executions: int
    items: int


def too_many(what: str, n: float, verb: str = "would have at least") -> str | None:
    """The refusal, if `n` passes the limit on `what`."""
    if n <= LIMITS[what]:
        return None
    return (
        f"This run {verb} {n:,.0f} {what}, and the limit is {LIMITS[what]:,}. Send less traffic, "
        "match fewer records, set an earlier `until`, or look for a flow that starts itself."
    )


def oversize(scenario: Scenario) -> Iterator[str]:
    """Why the scenario can never end or must pass a limit, if that is plain beforehand."""
    yield from _endless_cycles(scenario)
    size = estimate(scenario)
    executions = too_many("executions", size.executions)
    yield from filter(None, (executions, too_many("events and records", size.items)))


def estimate(scenario: Scenario) -> Size:
    """A lower bound, from the cards that are certain to be reached."""
    # `until` may cut any execution short, so then only the starts themselves are certain.
    sizes = _flow_sizes(scenario) if scenario.until is None else {}
    executions = items = 0
    for entry in scenario.traffic:
        if isinstance(entry, Source | OtherTenants):
            starts = _starts(scenario, entry)
            each = sizes.get(entry.flow, Size(1, 0))
            executions += starts * each.executions
            items += starts * each.items
            # Arrivals are laid out beforehand, so even those that are refused or cut off count.
            executions = max(executions, len(entry.arrivals) * isinstance(entry, Calls))
            items += len(entry.arrivals) * (not isinstance(entry, Calls | OtherTenants))
    for flow in scenario.flows:
        if isinstance(flow.trigger, Scheduled) and flow.trigger.every and scenario.until:
            executions += math.ceil(scenario.until / flow.trigger.every)
    return Size(executions, items)


def _starts(scenario: Scenario, entry: Source | OtherTenants) -> int:
    n, platform = len(entry.arrivals), scenario.platform
    if isinstance(entry, OtherTenants):
        return n
    trigger = scenario.flows_by_name[entry.flow].trigger
    if isinstance(entry, EventHook):
        n = min(n, platform.daily_events)
        return n if trigger == OktaEvent("each") else math.ceil(n / platform.events_per_delivery)
    if isinstance(entry, Calls) and isinstance(trigger, ApiEndpoint):
        return min(n, platform.calls_per_second)
    return n


def _certain_helpers(scenario: Scenario) -> dict[str, list[str]]:
    return {
        flow.name: [card.calls for card in flow.certain_cards() if card.calls]
        for flow in scenario.flows
    }


def _flow_sizes(scenario: Scenario) -> dict[str, Size]:
    """Each flow's size, helpers first. Flows in or above a cycle are left out."""
    order = TopologicalSorter(_certain_helpers(scenario))
    with suppress(CycleError):  # The sorter still hands out every flow that no cycle blocks.
        order.prepare()
    sizes: dict[str, Size] = {}
    while ready := order.get_ready():
        for name in ready:
            sizes[name] = _flow_size(scenario, scenario.flows_by_name[name], sizes)
        order.done(*ready)
    return sizes


def _flow_size(scenario: Scenario, flow: Flow, helpers: dict[str, Size]) -> Size:
    platform = scenario.platform
    executions, items, found = 1, 0, 0
    for card in flow.certain_cards():
        times = 1
        match card:
            case cards.Search():
                found = card.returned(platform.search_records)
            case cards.ForEach():
                times = found
            case cards.Stream():
                times = card.returned(platform.stream_records)
        if isinstance(card, cards.Records):
            items += card.records
        if card.calls:
            executions += times * helpers[card.calls].executions
            items += times * helpers[card.calls].items
    return Size(min(executions, 10**18), min(items, 10**18))


def _endless_cycles(scenario: Scenario) -> Iterator[str]:
    """Flows that always start themselves again, with an async call to escape the depth limit."""
    calls = {
        flow.name: [
            c for c in flow.certain_cards() if isinstance(c, cards.CallFlow | cards.CallFlowAsync)
        ]
        for flow in scenario.flows
    }
    try:
        TopologicalSorter({name: [card.helper for card in calls[name]] for name in calls}).prepare()
    except CycleError as error:
        cycle: list[str] = error.args[1][::-1]
        escapes = any(
            card.starts_helper is Start.ASYNC and card.helper in cycle
            for name in cycle
            for card in calls[name]
        )
        takes_time = any(
            getattr(card, "seconds", None)
            for name in cycle
            for card in scenario.flows_by_name[name].certain_cards()
        )
        if escapes and not (scenario.until and takes_time):
            yield (
                f"Flow {cycle[0]!r} always starts itself again ({' -> '.join(cycle)}), so the run "
                "can never end. Put the Call Flow Async card behind an If or Continue If."
            )
