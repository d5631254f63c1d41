"""A flow, and what can be told from its cards without running them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Annotated

from pydantic import InstanceOf

from workflowsedu.model.cards import Card, Cards, If, Position, walk
from workflowsedu.model.fields import Name, expects
from workflowsedu.model.part import Part, ScenarioError
from workflowsedu.model.terms import Start
from workflowsedu.model.triggers import Trigger

MOST_NESTING = 20


class Flow(Part):
    """A trigger and the cards that follow it."""

    name: Name
    trigger: Annotated[InstanceOf[Trigger], expects("a trigger, such as ApiEndpoint()")]
    cards: Cards = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        if any(len(position) // 2 > MOST_NESTING for position, _ in self.walk()):
            raise ScenarioError(
                f"Flow {self.name!r} nests cards more than {MOST_NESTING} deep. "
                "Move the inner ones to a helper flow."
            )

    def walk(self) -> Iterator[tuple[Position, Card]]:
        """Every card with its position, those inside others included."""
        return walk(self.cards)

    def certain_cards(self) -> Iterator[Card]:
        """The cards that every execution reaches, unless an error ends it first."""
        for card in self.cards:
            yield card
            if _may_end_flow([card]):
                return


def _may_end_flow(cards: Sequence[Card]) -> bool:
    return any(
        card.ends_flow
        or (isinstance(card, If) and not card.block and any(map(_may_end_flow, card.branches)))
        for card in cards
    )


def helpers_of(flows: Sequence[Flow], roots: Iterable[str], *, sync: bool = False) -> set[str]:
    """The roots and every helper below them; with `sync`, only helpers that are waited for."""
    return _closure(roots, _calls(flows, sync))


def callers_of(flows: Sequence[Flow], kind: type[Card]) -> set[str]:
    """The flows that have a card of this kind, themselves or in a helper below them."""
    holders = (f.name for f in flows if any(isinstance(card, kind) for _, card in f.walk()))
    return _closure(holders, ((helper, caller) for caller, helper in _calls(flows, sync=False)))


def _calls(flows: Sequence[Flow], sync: bool) -> Iterator[tuple[str, str]]:
    for flow in flows:
        for _, card in flow.walk():
            if card.calls and not (sync and card.starts_helper is Start.ASYNC):
                yield flow.name, card.calls


def _closure(roots: Iterable[str], edges: Iterable[tuple[str, str]]) -> set[str]:
    """networkx would do, but every run needs this and should not wait for its import."""
    targets = defaultdict(set)
    for source, target in edges:
        targets[source].add(target)
    found = set(roots)
    pending = list(found)
    while pending:
        fresh = targets[pending.pop()] - found
        found |= fresh
        pending += fresh
    return found
