"""The form for what is selected, worked out from the fields of its part."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, Literal, NamedTuple, get_args

import workflowsedu as wf
from workflowsedu.labs.playground import commands, wording
from workflowsedu.labs.playground.rows import PLATFORM
from workflowsedu.model import edits
from workflowsedu.model.facts import FACTS, PRESETS, Fact
from workflowsedu.model.part import Part
from workflowsedu.model.positions import Address, at, field_at, put
from workflowsedu.model.schema import fields_of, kinds_of
from workflowsedu.model.values import CONTEXT_FIELDS, ITEM_FIELDS

_NO_LIMIT = "no limit"


class FormEntry(NamedTuple):
    """One input of a form.

    It is a choice if it has `options`, a switch if its value is a bool, and otherwise a line of
    text. `apply` takes the new value and returns the scenario with it,
    or raises `ScenarioError`.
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
    entries: list[FormEntry]


def form(scenario: wf.Scenario, address: Address) -> Form:
    """What can be changed in the row at this address."""
    if address == PLATFORM:
        about = "Ideal keeps Okta's published limits and drops our assumptions, such as workers."
        return Form("Platform", about, [_assumptions(scenario), _until(scenario)])
    if address[:1] == PLATFORM:
        figures = [_figure(scenario, fact) for fact in FACTS.values() if fact.topic == address[1]]
        return Form(address[1], "Empty a box to put its figure back.", figures)
    part = at(scenario, address)
    if not isinstance(part, Part):
        title = wording.branch_label(at(scenario, address[:-1]), address[-1])
        return Form(title, "Press Add to put a card in this branch.", [])
    entries = list(_entries(scenario, address))
    if isinstance(part, wf.Service):
        entries.insert(0, _preset(scenario, address))
    elif not isinstance(part, wf.Flow):
        what = "Card" if address[0] == "flows" else "Kind"
        entries.insert(0, _kind(scenario, address, what, field_at(scenario, address[:-1]).lists))
    elif isinstance(part.trigger, wf.Scheduled):
        entries.append(_until(scenario))
    described = type(part.trigger if isinstance(part, wf.Flow) else part)
    return Form(wording.kind_name(type(part)), wording.about(described), entries)


def _entries(scenario: wf.Scenario, address: Address) -> Iterator[FormEntry]:
    for name, field in fields_of(type(at(scenario, address))).items():
        if field.lists or field.is_hidden:
            continue
        place, label = (*address, name), wording.label(field)
        if field.holds and len(field.types) == 1:
            yield _kind(scenario, place, label, field.holds)
        if isinstance(at(scenario, place), Part):
            yield from _entries(scenario, place)
        else:
            yield _plain(scenario, place)._replace(rare=field.qualified_name in wording.RARE)
        if field.holds and len(field.types) > 1:
            yield _kind(scenario, place, f"{label}: kind", field.holds, fixed=True)


def _kind(
    scenario: wf.Scenario, address: Address, label: str, base: Any, fixed: bool = False
) -> FormEntry:
    """The choice of a part's kind. With `fixed`, a plain value will do as well."""
    value = at(scenario, address)
    options: dict[str, Any] = {"Fixed": None} if fixed else {}
    options |= {wording.kind_name(kind): kind for kind in kinds_of(base)}

    def apply(kind: type[Part] | None) -> wf.Scenario:
        if kind is None:
            return put(scenario, address, getattr(value, "mean", 1))
        return commands.convert(scenario, address, kind)

    chosen = type(value) if isinstance(value, Part) else None
    return FormEntry(label, chosen, apply, options, rare=fixed)


def _plain(scenario: wf.Scenario, address: Address) -> FormEntry:
    field, value = field_at(scenario, address), at(scenario, address)
    owner, label = at(scenario, address[:-1]), wording.label(field)
    store = partial(put, scenario, address)
    if field.reference:
        names = [part.name for part in getattr(scenario, field.reference.among)]
        options = {"(none)": None} if field.nullable else {}
        return FormEntry(label, value, store, options | _choices(names, value))
    if field.name == "name" and isinstance(owner, wf.Compare | wf.Value):
        names = [name for flow in scenario.flows for _, card in flow.walk() for name in card.sets]
        known = [*ITEM_FIELDS, *CONTEXT_FIELDS, *names]
        return FormEntry("Value", value, store, _choices(known, value))
    if field.name == "name" and isinstance(owner, wf.Flow | wf.Service):
        return FormEntry(label, value, partial(edits.rename, scenario, address[:-1]))
    if field.origins == {Literal}:
        allowed = {wording.OPTIONS.get(each, each): each for each in get_args(field.types[0])}
        return FormEntry(label, value, store, allowed)
    if field.types in ((bool,), (str,)):
        return FormEntry(label, value, store, hint=wording.hint(field))

    def apply(text: str) -> wf.Scenario:
        if not text.strip() and field.nullable:
            return store(None)
        if not text.strip() and not field.required:
            others = {name: each for name, each in owner.given().items() if name != field.name}
            return put(scenario, address[:-1], type(owner)(**others))
        read = wording.collection if field.is_mapping or field.is_list else wording.constant
        return store(read(text))

    return FormEntry(label, wording.written(value), apply, hint=wording.hint(field))


def _choices(names: Sequence[str], chosen: str | None) -> dict[str, Any]:
    """The names, with the chosen one even if nothing has that name."""
    return {name: name for name in (*names, chosen) if name}


def _preset(scenario: wf.Scenario, address: Address) -> FormEntry:
    service = at(scenario, address)
    same = [name for name in PRESETS if wf.Service.preset(name, name=service.name) == service]

    def apply(name: str | None) -> wf.Scenario:
        if name is None:
            return put(scenario, address, wf.Service(service.name))
        return commands.use_preset(scenario, address, name)

    own = "Your own limits" if service.limits and not same else "No limits"
    options = {own: None} | {name: name for name in PRESETS}
    return FormEntry("Preset", same[0] if same else None, apply, options)


def _until(scenario: wf.Scenario) -> FormEntry:
    return _plain(scenario, ("until",))._replace(label="Run until (seconds)", hint="all is over")


def _assumptions(scenario: wf.Scenario) -> FormEntry:
    ideal = "ideal" in scenario.platform.given()
    store = partial(put, scenario, (*PLATFORM, "ideal"))
    return FormEntry("Assumptions", ideal, store, {"Realistic": False, "Ideal": True})


def _figure(scenario: wf.Scenario, fact: Fact) -> FormEntry:
    address = (*PLATFORM, fact.name)
    value = at(scenario, address)
    if isinstance(value, bool):
        label = f"{fact.meaning} ({fact.standing})"
        return FormEntry(label, value, partial(put, scenario, address))
    usual = getattr(wf.Platform(ideal="ideal" in scenario.platform.given()), fact.name)

    def apply(text: str) -> wf.Scenario:
        typed = None if text.strip().lower() == _NO_LIMIT else wording.constant(text)
        return put(scenario, address, typed if text.strip() else usual)

    shown = wording.written(value).replace("inf", _NO_LIMIT)
    return FormEntry(f"{fact.meaning} ({fact.unit}, {fact.standing})", shown, apply)
