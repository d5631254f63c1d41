"""The form for a row of the outline, worked out from the fields of its part."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, Literal, NamedTuple, get_args, get_origin

import workflowsedu as wf
from workflowsedu.labs.playground import edits, tree, wording
from workflowsedu.labs.playground.rows import PLATFORM
from workflowsedu.labs.playground.tree import Path
from workflowsedu.model.facts import FACTS, PRESETS, Fact
from workflowsedu.model.part import Part
from workflowsedu.model.values import CONTEXT_FIELDS, ITEM_FIELDS

_RARE = {
    *("block", "checks_inputs", "delays", "inputs", "megabytes", "overhead"),
    *("refuses_with", "retry_after", "states", "subjects"),
}
_EXAMPLES = {"fails_on": "such as 4: 500", "state": "such as count: 0", "name": "optional"}
_NO_LIMIT = "no limit"


class Entry(NamedTuple):
    """A choice if it has `options`, a switch if its value is a bool, and otherwise a line of text.

    `apply` takes the new value and returns the scenario with it, or raises `ScenarioError`.
    """

    label: str
    value: Any
    apply: Callable[[Any], wf.Scenario]
    options: Mapping[str, Any] | None = None
    hint: str = ""
    rare: bool = False


class Form(NamedTuple):
    """A heading, a sentence and the entries."""

    title: str
    about: str
    entries: list[Entry]


def form(scenario: wf.Scenario, path: Path) -> Form:
    """What can be changed in the row at this path."""
    if path == PLATFORM:
        about = "Ideal keeps Okta's published limits and drops our assumptions, such as workers."
        return Form("Platform", about, [_assumptions(scenario), _until(scenario)])
    if path[:1] == PLATFORM:
        figures = [_figure(scenario, fact) for fact in FACTS.values() if fact.topic == path[1]]
        return Form(path[1], "Empty a box to put its figure back.", figures)
    part = tree.at(scenario, path)
    if not isinstance(part, Part):
        return Form(wording.label(path[-1]), "Press Add to put a card in this branch.", [])
    entries = list(_entries(scenario, path))
    if isinstance(part, wf.Service):
        entries.insert(0, _preset(scenario, path))
    elif not isinstance(part, wf.Flow):
        what = "Card" if path[0] == "flows" else "Kind"
        entries.insert(0, _kind(scenario, path, what, tree.field_at(scenario, path[:-1]).lists))
    elif isinstance(part.trigger, wf.Scheduled):
        entries.append(_until(scenario))
    described = type(part.trigger if isinstance(part, wf.Flow) else part)
    return Form(wording.kind_name(type(part)), wording.about(described), entries)


def _entries(scenario: wf.Scenario, path: Path) -> Iterator[Entry]:
    kind: type = type(tree.at(scenario, path))
    for name, field in tree.fields_of(kind).items():
        if field.lists:
            continue
        place, label = (*path, name), wording.label(name)
        if field.holds and len(field.types) == 1:
            yield _kind(scenario, place, label, field.holds)
        if isinstance(tree.at(scenario, place), Part):
            yield from _entries(scenario, place)
        else:
            yield _plain(scenario, place)._replace(rare=name in _RARE)
        if field.holds and len(field.types) > 1:
            yield _kind(scenario, place, f"{label}: kind", field.holds, fixed=True)


def _kind(scenario: wf.Scenario, path: Path, label: str, base: Any, fixed: bool = False) -> Entry:
    """The choice of a part's kind. With `fixed`, a plain value will do as well."""
    value = tree.at(scenario, path)
    options = {wording.kind_name(kind): kind for kind in tree.kinds_of(base)}

    def apply(kind: type[Part] | None) -> wf.Scenario:
        if kind is None:
            return tree.put(scenario, path, getattr(value, "mean", 1))
        return edits.convert(scenario, path, kind)

    chosen = type(value) if isinstance(value, Part) else None
    return Entry(label, chosen, apply, {"Fixed": None, **options} if fixed else options, rare=fixed)


def _plain(scenario: wf.Scenario, path: Path) -> Entry:
    field, value = tree.field_at(scenario, path), tree.at(scenario, path)
    owner, label = tree.at(scenario, path[:-1]), wording.label(field.name)
    put = partial(tree.put, scenario, path)
    origins: set[Any] = set(map(get_origin, field.types))
    if field.name in tree.REFERENCES:
        names = [part.name for part in getattr(scenario, tree.REFERENCES[field.name])]
        options = {"(none)": None} if field.nullable else {}
        return Entry(label, value, put, options | _choices(names, value))
    if field.name == "name" and isinstance(owner, wf.Compare | wf.Value):
        names = [name for flow in scenario.flows for _, card in flow.walk() for name in card.sets]
        return Entry("Value", value, put, _choices([*ITEM_FIELDS, *CONTEXT_FIELDS, *names], value))
    if field.name == "name" and isinstance(owner, wf.Flow | wf.Service):
        return Entry(label, value, partial(edits.rename, scenario, path[:-1]))
    if origins == {Literal}:
        return Entry(label, value, put, {wording.option(v): v for v in get_args(field.types[0])})
    if field.types in ((bool,), (str,)):
        return Entry(label, value, put, hint=_EXAMPLES.get(field.name, ""))

    def apply(text: str) -> wf.Scenario:
        if not text.strip() and field.nullable:
            return put(None)
        if not text.strip() and not field.required:
            others = {name: each for name, each in owner.given().items() if name != field.name}
            return tree.put(scenario, path[:-1], type(owner)(**others))
        return put(
            (wording.collection if origins & {Mapping, Sequence} else wording.constant)(text)
        )

    hint = "such as 1, 2, 3" if Sequence in origins else "default" * (not field.required)
    return Entry(label, wording.written(value), apply, hint=_EXAMPLES.get(field.name, hint))


def _choices(names: Sequence[str], chosen: str | None) -> dict[str, Any]:
    """The names, with the chosen one even if nothing has that name."""
    return {name: name for name in (*names, chosen) if name}


def _preset(scenario: wf.Scenario, path: Path) -> Entry:
    service = tree.at(scenario, path)
    same = [name for name in PRESETS if wf.Service.preset(name, name=service.name) == service]

    def apply(name: str | None) -> wf.Scenario:
        if name is None:
            return tree.put(scenario, path, wf.Service(service.name))
        return edits.use_preset(scenario, path, name)

    own = "Your own limits" if service.limits and not same else "No limits"
    return Entry("Preset", next(iter(same), None), apply, {own: None, **_choices([*PRESETS], None)})


def _until(scenario: wf.Scenario) -> Entry:
    return _plain(scenario, ("until",))._replace(label="Run until (seconds)", hint="all is over")


def _assumptions(scenario: wf.Scenario) -> Entry:
    ideal = "ideal" in scenario.platform.given()
    put = partial(tree.put, scenario, (*PLATFORM, "ideal"))
    return Entry("Assumptions", ideal, put, {"Realistic": False, "Ideal": True})


def _figure(scenario: wf.Scenario, fact: Fact) -> Entry:
    path = (*PLATFORM, fact.name)
    value = tree.at(scenario, path)
    if isinstance(value, bool):
        return Entry(f"{fact.meaning} ({fact.standing})", value, partial(tree.put, scenario, path))
    usual = getattr(wf.Platform(ideal="ideal" in scenario.platform.given()), fact.name)

    def apply(text: str) -> wf.Scenario:
        typed = None if text.strip().lower() == _NO_LIMIT else wording.constant(text)
        return tree.put(scenario, path, typed if text.strip() else usual)

    shown = wording.written(value).replace("inf", _NO_LIMIT)
    return Entry(f"{fact.meaning} ({fact.unit}, {fact.standing})", shown, apply)
