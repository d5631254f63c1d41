"""A scenario as a tree: what each field may hold, and changing the value at a path."""

import dataclasses
from collections.abc import Iterator, Sequence
from functools import cache
from types import NoneType, UnionType
from typing import Any, NamedTuple, TypeVar, Union, get_args, get_origin, get_type_hints

from workflowsedu.model.part import Part

Path = tuple[Any, ...]
"""Field names and indexes from the scenario down, as `("flows", 0, "cards", 2)`."""

REFERENCES = {"helper": "flows", "flow": "flows", "service": "services"}
"""The fields that name another part, each with the scenario's list that holds it."""

_T = TypeVar("_T")


class Field(NamedTuple):
    """A field of a part. `types` are the members of its union."""

    name: str
    types: tuple[Any, ...]
    required: bool

    @property
    def nullable(self) -> bool:
        return NoneType in self.types

    @property
    def holds(self) -> type[Part] | None:
        """The kind of part that the field can hold, if any."""
        return next(filter(_is_part, self.types), None)

    @property
    def lists(self) -> type[Part] | None:
        """The kind of part that the field is a list of, if any."""
        members = (get_args(each)[0] for each in self.types if get_origin(each) is Sequence)
        return next(filter(_is_part, members), None)


def _is_part(annotation: Any) -> bool:
    return isinstance(annotation, type) and issubclass(annotation, Part)


@cache
def fields_of(kind: type) -> dict[str, Field]:
    """Each field of a kind of part, by name."""
    hints = get_type_hints(kind)
    return {
        field.name: Field(
            field.name,
            get_args(hint)
            if get_origin(hint := hints[field.name]) in (Union, UnionType)
            else (hint,),
            field.default is field.default_factory is dataclasses.MISSING,
        )
        for field in dataclasses.fields(kind)
    }


def kinds_of(base: type[Part]) -> list[type[Part]]:
    """The kinds of part that can stand where `base` is asked for."""
    return [kind for kind in Part.kinds.values() if issubclass(kind, base)]


def lists_in(part: Part) -> list[str]:
    """The part's fields that are lists of parts."""
    kind: type = type(part)
    return [name for name, field in fields_of(kind).items() if field.lists]


def at(root: Any, path: Path) -> Any:
    """The value at a path."""
    for step in path:
        root = root[step] if isinstance(step, int) else getattr(root, step)
    return root


def field_at(root: Part, path: Path) -> Field:
    """The field that a path ends in."""
    kind: type = type(at(root, path[:-1]))
    return fields_of(kind)[path[-1]]


def put(root: _T, path: Path, value: Any) -> _T:
    """A copy with another value at a path."""
    changed = value
    for depth, step in reversed(list(enumerate(path))):
        holder = at(root, path[:depth])
        if isinstance(step, int):
            changed = (*holder[:step], changed, *holder[step + 1 :])
        else:
            changed = holder.but(**{step: changed})
    copy: _T = changed
    return copy


def insert(root: _T, path: Path, part: Part) -> _T:
    """A copy in which the part is at this path, before whatever was there."""
    members, index = at(root, path[:-1]), path[-1]
    return put(root, path[:-1], (*members[:index], part, *members[index:]))


def delete(root: _T, path: Path) -> _T:
    """A copy without the member of a list at this path."""
    members, index = at(root, path[:-1]), path[-1]
    return put(root, path[:-1], (*members[:index], *members[index + 1 :]))


def members(part: Part, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    """Every member of a list below the part, with its path, in reading order."""
    for name in lists_in(part):
        for index, member in enumerate(getattr(part, name)):
            yield (*path, name, index), member
            yield from members(member, (*path, name, index))


def gaps(part: Part, kind: type[Part], path: Path = ()) -> Iterator[Path]:
    """Every path below the part at which one of this kind could be inserted, in reading order."""
    for name in lists_in(part):
        base, inside = field_at(part, (name,)).lists, getattr(part, name)
        for index in range(len(inside) + 1):
            if base and issubclass(kind, base):
                yield (*path, name, index)
            if index < len(inside):
                yield from gaps(inside[index], kind, (*path, name, index))
