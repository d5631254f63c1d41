"""Edits of a scenario. Each returns a new one, or raises `ScenarioError`.

An edit does not promise that the result runs, or runs alike: `simulate` tells that.
"""

from collections.abc import Iterable, Sequence
from itertools import count
from typing import Any

from workflowsedu.model.cards import Card
from workflowsedu.model.flow import Flow
from workflowsedu.model.part import Part, ScenarioError
from workflowsedu.model.positions import Address, Place, Position, at, members, put
from workflowsedu.model.scenario import Scenario
from workflowsedu.model.schema import FieldSpec, fields_of
from workflowsedu.model.services import Service
from workflowsedu.model.triggers import Helper
from workflowsedu.words import quoted, suggestion


def card_address(scenario: Scenario, flow: str, position: Position) -> Address:
    """The address in the scenario of a position in the flow of this name."""
    names = [each.name for each in scenario.flows]
    if flow not in names:
        raise ScenarioError(f"There is no flow {quoted(flow)}. {suggestion(flow, names)}")
    return ("flows", names.index(flow), "cards", *position)


def address_of(scenario: Scenario, place: Place) -> Address:
    """The address in the scenario of a card."""
    return card_address(scenario, place.flow, place.position)


def change(scenario: Scenario, address: Address, /, **fields: Any) -> Scenario:
    """Give the part at an address other values in some fields."""
    return put(scenario, address, at(scenario, address).but(**fields))


def insert(scenario: Scenario, address: Address, *parts: Part) -> Scenario:
    """Put parts into a list, so that the first is at this address."""
    return _replace(scenario, address, 0, parts)


def delete(scenario: Scenario, address: Address) -> Scenario:
    """Take a part out of its list, and leave whatever names it as it is."""
    return _replace(scenario, address, 1, ())


def move(scenario: Scenario, address: Address, to: Address) -> Scenario:
    """Move a member of a list. `to` is its address afterwards."""
    return insert(delete(scenario, address), to, at(scenario, address))


def move_into_helper(scenario: Scenario, address: Address, n: int, call: Card) -> Scenario:
    """Make `n` cards, from the address on, a new helper flow, and put `call` in their place.

    The helper is the last flow, and has the name that `call` runs. A Return among the cards now
    ends only the helper, and the values and lists that they make stay there.
    """
    if not call.calls:
        raise ScenarioError(f'{call.kind} runs no helper. Give a card such as CallFlow("Name").')
    _check_free(call.calls, scenario.flows)
    helper = Flow(call.calls, Helper(), _slice(scenario, address, n))
    return insert(_replace(scenario, address, n, [call]), ("flows", len(scenario.flows)), helper)


def remove(scenario: Scenario, address: Address) -> Scenario:
    """Take a part out of its list, with the cards and traffic that cannot do without it."""
    for user, fields in reversed(_references(scenario, address)):
        if all(field.nullable for field in fields):
            scenario = change(scenario, user, **{field.name: None for field in fields})
        else:
            scenario = delete(scenario, user)
    return delete(scenario, address)


def rename(scenario: Scenario, address: Address, name: str) -> Scenario:
    """Give a flow or service another name, wherever it is named."""
    renamed = change(scenario, address, name=name)
    _check_free(at(renamed, address).name, at(delete(scenario, address), address[:-1]))
    for user, fields in _references(scenario, address):
        renamed = change(renamed, user, **{field.name: name for field in fields})
    return renamed


def free_name(name: str, others: Iterable[Flow | Service]) -> str:
    """The name, with a number added if one of the others has it."""
    taken = {other.name for other in others}
    names = (name if n == 1 else f"{name} {n}" for n in count(1))
    return next(each for each in names if each not in taken)


def _check_free(name: str, others: Iterable[Flow | Service]) -> None:
    if free_name(name, others) != name:
        raise ScenarioError(f"The name {quoted(name)} is taken. Choose another.")


def _references(scenario: Scenario, address: Address) -> list[tuple[Address, list[FieldSpec]]]:
    """Each part that names the flow or service at this address, with the fields that do."""
    target, found = at(scenario, address), []
    if not isinstance(target, Flow | Service):
        return []
    for user, part in members(scenario):
        fields = [
            field
            for name, field in fields_of(type(part)).items()
            if field.reference
            and field.reference.among == address[0]
            and getattr(part, name) == target.name
        ]
        if fields:
            found.append((user, fields))
    return found


def _slice(scenario: Scenario, address: Address, n: int) -> Sequence[Any]:
    """`n` members of a list, from the address on."""
    parts, start = at(scenario, address[:-1]), address[-1]
    if not 0 <= start <= start + n <= len(parts):
        raise ScenarioError(
            f"A list of {len(parts)} has no stretch of {n} from index {start}. Stay inside it."
        )
    return tuple(parts[start : start + n])


def _replace(scenario: Scenario, address: Address, n: int, new: Sequence[Part]) -> Scenario:
    """Put other parts in the place of `n` members of a list, from the address on."""
    parts, start = at(scenario, address[:-1]), address[-1]
    end = start + len(_slice(scenario, address, n))
    return put(scenario, address[:-1], (*parts[:start], *new, *parts[end:]))
