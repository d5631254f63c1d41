"""Scenarios as JSON: each part is an object with its `type` and the fields that were given."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeVar

from workflowsedu.model.part import Part, ScenarioError
from workflowsedu.model.schema import fields_of
from workflowsedu.words import suggestion

FORMAT = "workflowsedu scenario"
VERSION = 3
_CHANGED_DEFAULTS = {3: {"Stream": {"concurrency": 1}}}
"""A file leaves defaults out. Under each version are the ones that it changed, as they were."""
MOST_MEGABYTES = 20

_P = TypeVar("_P", bound=Part)


def dumps(scenario: Part, playground: Part | None = None) -> bytes:
    """The content of a scenario file, with anything else that the playground must keep."""
    fields = _fields_as_data(scenario)
    if playground:
        fields["playground"] = _fields_as_data(playground)
    document = {"format": FORMAT, "version": VERSION, **fields}
    return (json.dumps(document, indent=2, ensure_ascii=False) + "\n").encode()


def loads(kind: type[_P], content: bytes, name: str) -> _P:
    """The scenario in the content of the file called `name`."""
    with _in_file(name):
        fields, _, version = _fields(content)
        return _build(kind, fields, "", version)


def loads_playground(kind: type[_P], content: bytes, name: str) -> _P | None:
    """What the playground saved beside the scenario, if it wrote the file."""
    with _in_file(name):
        _, saved, version = _fields(content)
        return _build(kind, saved, "playground", version) if isinstance(saved, dict) else None


@contextmanager
def _in_file(name: str) -> Iterator[None]:
    try:
        yield
    except RecursionError:
        raise ScenarioError(f"{name}: it is nested too deeply to be a scenario.") from None
    except ScenarioError as error:
        raise ScenarioError(f"{name}: {error}") from None


def _fields(content: bytes) -> tuple[dict[str, Any], Any, int]:
    """The scenario's fields, the playground's, and the format's version."""
    cure = "Give a file that Scenario.save or the playground wrote."
    if len(content) > MOST_MEGABYTES * 10**6:
        raise ScenarioError(f"it is larger than a scenario's limit of {MOST_MEGABYTES} MB. {cure}")
    try:
        document = json.loads(content, object_pairs_hook=_without_repeats)
    except ScenarioError:
        raise
    except ValueError as error:
        raise ScenarioError(f"it is not a scenario, as it is not JSON ({error}). {cure}") from None
    if not isinstance(document, dict) or document.pop("format", None) != FORMAT:
        raise ScenarioError(f'it is not a scenario, as it lacks "format": "{FORMAT}". {cure}')
    if (version := document.pop("version", None)) not in range(1, VERSION + 1):
        raise ScenarioError(
            f"its format version is {version!r}, and this release reads up to version {VERSION}. "
            "Upgrade workflowsedu, or correct the number."
        )
    playground = document.pop("playground", None)
    return document, playground, version


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise ScenarioError(f"the key {key!r} stands twice in one object. Remove one.")
        found[key] = value
    return found


def _fields_as_data(part: Part) -> dict[str, Any]:
    return {name: _to_data(value) for name, value in part.given().items()}


def _to_data(value: Any) -> Any:
    if isinstance(value, Part):
        return {"type": type(value).__name__, **_fields_as_data(value)}
    if isinstance(value, tuple):
        return [_to_data(inner) for inner in value]
    return dict(value) if isinstance(value, Mapping) else value


def _from_data(data: Any, place: str, version: int) -> Any:
    if isinstance(data, list):
        return [_from_data(inner, f"{place}[{index}]", version) for index, inner in enumerate(data)]
    if not isinstance(data, dict):
        return data
    if "type" not in data:
        raise ScenarioError(f'at {place}: the key "type" is missing. Add it, as in "type": "Flow".')
    if (kind := Part.kinds.get(str(data["type"]))) is None:
        cure = suggestion(data["type"], Part.kinds)
        raise ScenarioError(f"at {place}: there is no type {data['type']!r}. {cure}")
    return _build(kind, {key: data[key] for key in data if key != "type"}, place, version)


def _build(kind: type[_P], data: dict[str, Any], place: str, version: int) -> _P:
    for changed_in, defaults in _CHANGED_DEFAULTS.items():
        if version < changed_in:
            data = defaults.get(kind.__name__, {}) | data
    with _at(place):
        kind.check_names(data)
    # The user chooses a mapping's keys, so "type" means nothing in it.
    mappings = {name for name, field in fields_of(kind).items() if field.is_mapping}
    fields = {
        key: value if key in mappings else _from_data(value, f"{place}.{key}".lstrip("."), version)
        for key, value in data.items()
    }
    with _at(place):
        return kind(**fields)


@contextmanager
def _at(place: str) -> Iterator[None]:
    try:
        yield
    except ScenarioError as error:
        raise ScenarioError(f"at {place}: {error}" if place else str(error)) from None
