"""An edit that an admin can make in Okta's designer, as data; and the edits that kinds share.

No edit removes a card that has an effect, catches an error, or touches anything but the flows.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, dataclass_transform

from workflowsedu.model import cards, edits
from workflowsedu.model.cards import Card
from workflowsedu.model.flow import Flow, reachable_calls
from workflowsedu.model.positions import Place, Position, at, put, walk
from workflowsedu.model.scenario import Scenario
from workflowsedu.model.triggers import Helper
from workflowsedu.words import quoted

CONCURRENCIES = (1, 5, 10)
SHOWS_IN_HELPER = "An error then shows in the helper's Execution History, not in the main flow's."


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
@dataclass(frozen=True)
class Edit:
    """One step of a fix. A subclass is a frozen dataclass."""

    def __init_subclass__(cls) -> None:
        dataclass(frozen=True)(cls)

    @property
    def subject(self) -> object:
        """What it sets. A later edit with an equal subject takes this one's place."""
        return object()

    @property
    def side_effect(self) -> str:
        """What else it changes, if anything."""
        return ""

    def applied_to(self, scenario: Scenario) -> Scenario:
        """The scenario after the edit."""
        raise NotImplementedError

    def step(self, scenario: Scenario) -> str:
        """What to do, to the scenario as it is before the edit."""
        raise NotImplementedError


Repair = tuple[Edit, ...]
"""Edits that only help together."""


def named(scenario: Scenario, place: Place) -> str:
    """The card's title, with its app, number and flow wherever that tells it from another."""
    card = place.card
    alike = {p: c for p, c in scenario.flows_by_name[place.flow].walk() if c.title == card.title}
    twins = [position for position, each in alike.items() if each.uses_service == card.uses_service]
    details = [card.uses_service] if card.uses_service and len(twins) < len(alike) else []
    if len(twins) > 1:
        details.append(f"number {twins.index(place.position) + 1} of {len(twins)}")
    title = quoted(card.title) + (f" ({', '.join(details)})" if details else "")
    return f"{title} in {quoted(place.flow)}" if len(scenario.flows) > 1 else title


def cards_above(scenario: Scenario, flow: str) -> list[Place]:
    """The cards whose helpers lead to this flow."""
    above = reachable_calls(scenario.flows).above([flow])
    return [v.place for each in scenario.flows for v in each.visits if v.card.calls in above]


def started_above(scenario: Scenario, flow: str) -> list[Flow]:
    """The flows with a trigger of their own that lead to this one, or are it."""
    above = reachable_calls(scenario.flows).above([flow])
    return [f for f in scenario.flows if f.name in above and not isinstance(f.trigger, Helper)]


def with_fields(scenario: Scenario, place: Place, **changes: Any) -> Scenario:
    """The scenario with other fields on a card."""
    return edits.change(scenario, edits.address_of(scenario, place), **changes)


class _SmallEdit(Edit):
    """An edit of a card, or of the flow with this name. In its `words`, {} stands for that."""

    target: Place | str
    words: str
    side_effect: str = field(default="", kw_only=True)

    def step(self, scenario: Scenario) -> str:
        name = quoted(self.target) if isinstance(self.target, str) else named(scenario, self.target)
        return self.words.format(name)


class SetFields(_SmallEdit):
    """Other values in some fields of a card, or of a flow's trigger."""

    changes: Mapping[str, Any]

    @property
    def subject(self) -> object:
        return self.target, *self.changes

    def applied_to(self, scenario: Scenario) -> Scenario:
        if isinstance(self.target, Place):
            return with_fields(scenario, self.target, **self.changes)
        flow = edits.card_address(scenario, self.target, ())[:2]
        return edits.change(scenario, (*flow, "trigger"), **self.changes)


class AddCard(_SmallEdit):
    """A new card before another, or at the start of a flow."""

    card: Card

    def applied_to(self, scenario: Scenario) -> Scenario:
        if isinstance(self.target, Place):
            return edits.insert(scenario, edits.address_of(scenario, self.target), self.card)
        return edits.insert(scenario, edits.card_address(scenario, self.target, (0,)), self.card)


class WaitForHelper(Edit):
    """Call Flow in the place of Call Flow Async."""

    call: Place

    def applied_to(self, scenario: Scenario) -> Scenario:
        waiting = cards.CallFlow(self.call.card.calls or "")
        return put(scenario, edits.address_of(scenario, self.call), waiting)

    def step(self, scenario: Scenario) -> str:
        return f"Replace {named(scenario, self.call)} with Call Flow, which waits for its helper."


def set_concurrency(loop: Place, n: int, caveat: str = "") -> Repair:
    """How many helpers a loop runs at a time. `caveat` is its side effect."""
    words = f"On {{}}, set concurrency to {n}."
    return (SetFields(loop, words, {"concurrency": n}, side_effect=caveat),)


def fewer_at_once(scenario: Scenario, flow: str, caveat: str = "") -> Iterator[Repair]:
    """The ways to have fewer executions of a flow under way at one time."""
    for place in cards_above(scenario, flow):
        if isinstance(place.card, cards.ForEach):
            lower = [n for n in CONCURRENCIES if n < place.card.concurrency]
            yield from (set_concurrency(place, n, caveat) for n in reversed(lower))
        elif isinstance(place.card, cards.CallFlowAsync):
            yield (WaitForHelper(place),)


class MoveIntoHelper(Edit):
    """Moves `n` cards, from `first` on, into a new helper, which `call` runs in their place."""

    first: Place
    n: int
    call: Card
    ending: str
    """The end of its step, which says how the helper is run."""
    side_effect: str = ""

    def applied_to(self, scenario: Scenario) -> Scenario:
        address = edits.address_of(scenario, self.first)
        return edits.move_into_helper(scenario, address, self.n, self.call)

    def step(self, scenario: Scenario) -> str:
        *within, start = edits.address_of(scenario, self.first)
        first, last = self.first.title, at(scenario, (*within, start + self.n - 1)).title
        moved = f"the cards from {quoted(first)} to {quoted(last)}" if self.n > 1 else quoted(first)
        flow, helper = quoted(self.first.flow), quoted(self.call.calls)
        return f"In {flow}, move {moved} into a new helper flow, {helper}, and {self.ending}"


def move_into_loop(scenario: Scenario, first: Place, n: int, advice: str = "") -> Edit:
    """Runs some cards for each event of a batch. Any `advice` follows its step."""
    loop = cards.ForEach(edits.free_name("One event", scenario.flows), ignore_errors=True)
    ending = f"run that for each event with For Each - Ignore Errors. {advice}".strip()
    return MoveIntoHelper(first, n, loop, ending, SHOWS_IN_HELPER)


def work_of(flow: Flow, within: Position = ()) -> tuple[Place, int] | None:
    """The cards that hold all of a flow's work and none of its answers: the first, and how many.

    In a loop's helper, Close and Return Raw would not answer a call that has no list.
    """
    steps = at(flow.cards, within)
    work = _indexes(steps, _does_work)
    answers = _indexes(steps, lambda card: isinstance(card, cards.Close | cards.ReturnRaw))
    first, last = (work[0], work[-1]) if work else (len(steps) - 1, 0)
    if not any(first <= n <= last for n in answers):
        start = max((n + 1 for n in answers if n <= first), default=0)
        stop = min((n for n in answers if n >= start), default=len(steps))
        n = stop - start - (stop > start and steps[stop - 1].exits == ("return",))
        return (Place(flow.name, (*within, start), steps[start]), n) if n else None
    busy = [n for n, branch in enumerate(steps[first].branches) if _indexes(branch, _does_work)]
    return work_of(flow, (*within, first, busy[0])) if first == last and len(busy) == 1 else None


def _does_work(card: Card) -> object:
    return card.effect or card.calls or card.uses_service


def _indexes(steps: Sequence[Card], is_wanted: Callable[[Card], object]) -> list[int]:
    """The index of each of these cards that is wanted, or has a wanted one inside."""
    return [position[0] for position, card in walk(steps) if is_wanted(card)]
