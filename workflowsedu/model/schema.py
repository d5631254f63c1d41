"""What each field of a part may hold, read from the field's type."""

import dataclasses
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, NamedTuple, Union, get_args, get_origin, get_type_hints

from workflowsedu.model.fields import Example, Reference, Unit
from workflowsedu.model.part import Part


class FieldSpec(NamedTuple):
    """A field of a kind of part."""

    name: str
    qualified_name: str
    """The name with the class that first declares it, as "Connector.retries"."""
    types: tuple[Any, ...]
    """The members of its union."""
    required: bool
    is_hidden: bool
    """Whether only our own code sets it."""
    reference: Reference | None
    unit: Unit | None
    example: Example | None

    @property
    def nullable(self) -> bool:
        """Whether it can be None."""
        return NoneType in self.types

    @property
    def origins(self) -> set[Any]:
        """The generic type behind each of its types, such as `Literal`, or else None."""
        return {get_origin(each) for each in self.types}

    @property
    def is_mapping(self) -> bool:
        """Whether it can be a mapping."""
        return Mapping in self.origins

    @property
    def is_list(self) -> bool:
        """Whether it can be a list, of parts or of plain values."""
        return Sequence in self.origins

    @property
    def holds(self) -> type[Part] | None:
        """The kind of part that it can hold, if any."""
        return next(filter(_is_part, self.types), None)

    @property
    def lists(self) -> type[Part] | None:
        """The kind of part that it is a list of, if any."""
        members = (get_args(each)[0] for each in self.types if get_origin(each) is Sequence)
        return next(filter(_is_part, members), None)


def fields_of(kind: type) -> Mapping[str, FieldSpec]:
    """Each field of a kind of part, by name."""
    return _fields_of(kind)


@cache
def _fields_of(kind: Any) -> Mapping[str, FieldSpec]:
    plain, annotated = get_type_hints(kind), get_type_hints(kind, include_extras=True)
    specs = {}
    for field in dataclasses.fields(kind):
        name, hint = field.name, plain[field.name]
        owners = [base for base in kind.__mro__ if name in getattr(base, "__annotations__", ())]
        markers = {type(marker): marker for marker in _markers(annotated[name])}
        specs[name] = FieldSpec(
            name,
            f"{owners[-1].__name__}.{name}",
            get_args(hint) if get_origin(hint) in (Union, UnionType) else (hint,),
            required=field.default is field.default_factory is dataclasses.MISSING,
            is_hidden="hidden" in field.metadata,
            reference=markers.get(Reference),
            unit=markers.get(Unit),
            example=markers.get(Example),
        )
    return specs


def kinds_of(base: type[Part]) -> list[type[Part]]:
    """The kinds of part that can stand where `base` is asked for."""
    return [kind for kind in Part.kinds.values() if issubclass(kind, base)]


def _markers(annotation: Any) -> Iterator[Any]:
    """What annotates a type or a member of its union, innermost first."""
    if get_origin(annotation) in (Annotated, Union, UnionType):
        for argument in get_args(annotation):
            yield argument
            yield from _markers(argument)


def _is_part(annotation: Any) -> bool:
    return isinstance(annotation, type) and issubclass(annotation, Part)
