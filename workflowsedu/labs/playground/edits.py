"""Edits of a scenario. Each returns a new one, in which names still refer to the right parts."""

from collections.abc import Iterable
from contextlib import suppress
from itertools import count
from typing import Any, NamedTuple

import workflowsedu as wf
from workflowsedu.labs.playground import tree
from workflowsedu.labs.playground.tree import REFERENCES, Path
from workflowsedu.model.arrivals import Arrivals
from workflowsedu.model.flow import helpers_of
from workflowsedu.model.part import Part, ScenarioError
from workflowsedu.model.services import Limit
from workflowsedu.words import quoted

_NEW_FLOW, _NEW_SERVICE = wf.Flow("Flow", wf.ApiEndpoint()), wf.Service("Service")

_FIRST_VALUES: dict[str, Any] = {
    "arrivals": wf.Burst(10),
    "calls": 50,
    "condition": wf.Compare("item", "<=", 5),
    "key": wf.Value("subject"),
    "name": "item",
    "operator": "<=",
    "probability": 0.5,
    "table": "Table",
    "target": "count",
    "times": (0, 1, 2),
    "to": 5,
}
"""What a new part has in a field with no default. Any other gets its own name, or 1."""


class Edit(NamedTuple):
    """The scenario after an edit, and the path of the part that the user will want next."""

    scenario: wf.Scenario
    path: Path


def add(scenario: wf.Scenario, selected: Path, new: Part | type[Part]) -> Edit:
    """Put a part, or a new one of a kind, below the selected row or else where it belongs."""
    kind = new if isinstance(new, type) else type(new)
    if not any(tree.gaps(scenario, kind)):
        owner = _NEW_SERVICE if issubclass(kind, Limit) else _NEW_FLOW
        scenario, selected = add(scenario, (), owner)
    path = _gap_below(scenario, selected, kind)
    if isinstance(new, type):
        scenario, new = _make(scenario, path, new, {})
    elif isinstance(new, wf.Flow | wf.Service):
        new = new.but(name=_free_name(new.name, tree.at(scenario, path[:1])))
    return Edit(tree.insert(scenario, path, new), path)


def _gap_below(scenario: wf.Scenario, selected: Path, kind: type[Part]) -> Path:
    gaps = list(tree.gaps(scenario, kind))
    wanted = [(*selected, 0)]
    if selected and isinstance(selected[-1], int):
        wanted += [(*selected[:-1], selected[-1] + 1)]
        wanted += [(*selected, name, 0) for name in tree.lists_in(tree.at(scenario, selected))]
    end_of_first_list = (*gaps[0][:-1], len(tree.at(scenario, gaps[0][:-1])))
    return next((path for path in wanted if path in gaps), end_of_first_list)


def convert(scenario: wf.Scenario, path: Path, kind: type[Part]) -> wf.Scenario:
    """Make the value at a path another kind of part, keeping the fields that both have."""
    old = tree.at(scenario, path)
    kept = old.given() if isinstance(old, Part) else {"mean": old} if old else {}
    if isinstance(old, Arrivals):
        kept["n"] = len(old)
    scenario, new = _make(scenario, path, kind, kept)
    return tree.put(scenario, path, new)


def _make(
    scenario: wf.Scenario, path: Path, kind: type, kept: dict[str, Any]
) -> tuple[wf.Scenario, Part]:
    """A part that is ready to run, and the scenario with whatever that part refers to."""
    fields, values = tree.fields_of(kind), {}
    for name, field in fields.items():
        if name in REFERENCES and kept.get(name):
            values[name] = kept[name]
        elif name in REFERENCES and not field.nullable:
            scenario, values[name] = _referent(scenario, path, name)
        elif name == "service":
            values[name] = _first_service(scenario)
        elif field.required:
            values[name] = _FIRST_VALUES.get(name, name if field.types == (str,) else 1)
    part = kind(**values)
    for name in kept.keys() & fields.keys():
        with suppress(ScenarioError):  # The same name may mean something else in this kind.
            part = part.but(**{name: kept[name]})
    return scenario, part


def _referent(scenario: wf.Scenario, path: Path, field: str) -> tuple[wf.Scenario, str]:
    """The name of a part that the field can refer to, which is made if there is none."""
    fitting: list[Any]
    new: Part
    if field == "service":
        fitting, new = list(scenario.services), _NEW_SERVICE
    elif field == "flow":
        fitting = [flow for flow in scenario.flows if not isinstance(flow.trigger, wf.Helper)]
        new = _NEW_FLOW
    else:
        caller = tree.at(scenario, path[:2]).name
        fitting = [
            flow
            for flow in scenario.flows
            if isinstance(flow.trigger, wf.Helper)
            and not flow.trigger.stream_faults()
            and caller not in helpers_of(scenario.flows, [flow.name])
        ]
        new = wf.Flow("Helper", wf.Helper(), [wf.Action(service=_first_service(scenario))])
    if fitting:
        return scenario, fitting[0].name
    scenario, made = add(scenario, (), new)
    return scenario, tree.at(scenario, made).name


def _first_service(scenario: wf.Scenario) -> str | None:
    return next((service.name for service in scenario.services), None)


def _free_name(name: str, others: Iterable[Any]) -> str:
    taken = {other.name for other in others}
    names = (name if n == 1 else f"{name} {n}" for n in count(1))
    return next(each for each in names if each not in taken)


def remove(scenario: wf.Scenario, path: Path) -> Edit:
    """Take a part out, with the cards and traffic that cannot do without it."""
    for reference in reversed(_references(scenario, path)):
        if tree.field_at(scenario, reference).nullable:
            scenario = tree.put(scenario, reference, None)
        else:
            scenario = tree.delete(scenario, reference[:-1])
    scenario, (*within, index) = tree.delete(scenario, path), path
    if tree.at(scenario, tuple(within)):
        return Edit(scenario, (*within, max(index - 1, 0)))
    return Edit(scenario, path[:-2])


def rename(scenario: wf.Scenario, path: Path, name: str) -> wf.Scenario:
    """Give a flow or service another name, wherever it is named."""
    renamed = tree.put(scenario, (*path, "name"), name)
    if sum(part.name == name for part in tree.at(renamed, path[:1])) > 1:
        raise ScenarioError(f"The name {quoted(name)} is taken. Choose another.")
    for reference in _references(scenario, path):
        renamed = tree.put(renamed, reference, name)
    return renamed


def _references(scenario: wf.Scenario, path: Path) -> list[Path]:
    """The fields that name the part at this path."""
    target = tree.at(scenario, path)
    if not isinstance(target, wf.Flow | wf.Service):
        return []
    return [
        (*place, field)
        for place, part in tree.members(scenario)
        for field, among in REFERENCES.items()
        if among == path[0] and vars(part).get(field) == target.name
    ]


def move(scenario: wf.Scenario, path: Path, step: int) -> Edit:
    """Move a part up (-1) or down (1). A card passes through branches, and on to the next flow."""
    part, without = tree.at(scenario, path), tree.delete(scenario, path)
    gaps = list(tree.gaps(without, type(part)))
    goal = gaps[min(max(gaps.index(path) + step, 0), len(gaps) - 1)]
    return Edit(tree.insert(without, goal, part), goal)


def use_preset(scenario: wf.Scenario, path: Path, preset: str) -> wf.Scenario:
    """Give a service a preset's limits, and its name if that is free."""
    if all(service.name != preset for service in scenario.services):
        scenario = rename(scenario, path, preset)
    return tree.put(scenario, path, wf.Service.preset(preset, name=tree.at(scenario, path).name))
