"""The base of all that a user declares: a frozen dataclass that checks its fields when made."""

import dataclasses
import reprlib
from collections.abc import Callable, Iterable, Iterator
from functools import cache, wraps
from inspect import signature
from types import NoneType
from typing import Any, ClassVar, Self, dataclass_transform, get_args, get_type_hints

from pydantic import TypeAdapter, ValidationError
from pydantic.fields import FieldInfo

from workflowsedu.model.frozen import FrozenDict
from workflowsedu.model.signatures import with_plain_help
from workflowsedu.words import listing, printable, suggestion


class ScenarioError(ValueError):
    """Something that a user described cannot run. The message names the place and the cure.

    Example:
        >>> wf.Burst(-1)
        Traceback (most recent call last):
        workflowsedu.model.part.ScenarioError: Burst: n=-1 is not allowed. Give a whole number...
    """

    in_a_form = ""
    """What to tell someone who fills in a form, if the message speaks Python."""

    def __str__(self) -> str:
        return printable(super().__str__())


def refusal(message: str, in_a_form: str) -> ScenarioError:
    """An error with one message for those who write Python, and one for those who fill in forms."""
    error = ScenarioError(message)
    error.in_a_form = printable(in_a_form)
    return error


@dataclass_transform(frozen_default=True, field_specifiers=(dataclasses.field,))
class Checked:
    """A subclass is a frozen dataclass that checks its arguments against their annotations.

    Its lists and mappings are frozen too, so it can be hashed and shared.
    """

    __dataclass_fields__: ClassVar[dict[str, Any]]

    def __init_subclass__(cls) -> None:
        doc = cls.__doc__
        dataclasses.dataclass(frozen=True, repr=False, init="__init__" not in vars(cls))(cls)
        cls.__init__ = _explaining(cls.__init__)  # type: ignore[method-assign]
        cls.__doc__ = doc  # Where there is none, `dataclass` makes one of the base's signature.
        with_plain_help(cls)

    @classmethod
    def field_names(cls) -> list[str]:
        """The names that the part can be given."""
        return [field.name for field in dataclasses.fields(cls)]

    @classmethod
    def check_names(cls, names: Iterable[str]) -> None:
        """Refuse a misspelt field."""
        known = cls.field_names()
        for name in names:
            if name not in known:
                cure = suggestion(name, known)
                raise ScenarioError(f"{cls.__name__} has no field {name!r}. {cure}")

    def __post_init__(self) -> None:
        kind: type = type(self)
        place, values = self._place(), vars(self)
        for name, check, default in _checks(kind):
            # A default needs no check, but a whole number may have to become a float.
            if (value := getattr(self, name)) is not default or type(value) is int:
                value = check.apply(value, place, name)
            values[name] = FrozenDict(value) if isinstance(value, dict) else value

    def _place(self) -> str:
        name = getattr(self, "name", None) or vars(self).get("title")
        return f"{type(self).__name__} {reprlib.repr(name)}" if name else type(self).__name__

    def _error(self, problem: str) -> ScenarioError:
        return ScenarioError(f"{self._place()}: {problem}")

    def given(self) -> dict[str, Any]:
        """The fields that differ from their defaults: all it takes to make this part again."""
        return {
            field.name: value
            for field in dataclasses.fields(self)
            if field.init and not _is_default(value := getattr(self, field.name), field)
        }

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={value!r}" for name, value in self.given().items())
        return f"{type(self).__name__}({fields})"


def _explaining(init: Callable[..., None]) -> Callable[..., None]:
    """An `__init__` that explains arguments which do not fit it."""

    @wraps(init)
    def explaining(self: Checked, /, *values: Any, **named: Any) -> None:
        try:
            init(self, *values, **named)
        except TypeError:
            self.check_names(named)
            _check_arguments(type(self), values, named)
            raise

    return explaining


def _check_arguments(kind: type[Checked], values: tuple[Any, ...], named: dict[str, Any]) -> None:
    expected = signature(kind)
    try:
        given = expected.bind_partial(*values, **named).arguments
    except TypeError as error:
        first = [p.name for p in expected.parameters.values() if p.kind is p.POSITIONAL_OR_KEYWORD]
        raise ScenarioError(
            f"{kind.__name__} got {error}. Give {listing(first) or 'nothing'} by position, "
            "and any other field by its name."
        ) from None
    for name, parameter in expected.parameters.items():
        optional = parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
        if parameter.default is parameter.empty and not optional and name not in given:
            raise ScenarioError(f"{kind.__name__} lacks {name!r}. Add it.") from None


class Check:
    """Validates a value against an annotation whose description says what is expected."""

    def __init__(self, annotation: Any) -> None:
        self._adapter = _adapter(annotation)
        if NoneType in get_args(annotation):  # `Seconds | None` is described as `Seconds` is.
            annotation = get_args(annotation)[0]
        info = FieldInfo.from_annotation(annotation)
        self._expected, self._in_a_form = info.description, info.title

    def apply(self, value: Any, place: str, name: str) -> Any:
        """The value in its stored form, or a `ScenarioError`."""
        try:
            return self._adapter.validate_python(value)
        except ValidationError as error:
            detail = error.errors()[0]
            cure = f"Give {self._expected}" if self._expected else detail["msg"]
            inner = detail["loc"] and isinstance(detail["loc"][0], int)
            given = detail["input"] if inner else value
            wrong = reprlib.repr(given)
            if isinstance(given, type) and issubclass(given, Part):
                wrong, cure = given.__name__, f"Add brackets, as in {given.__name__}()"
            found = f"{name} holds {wrong}, which" if inner else f"{name}={wrong}"
            plain = f"Give {self._in_a_form}" if self._in_a_form else cure
            raise refusal(f"{place}: {found} is not allowed. {cure}.", f"{plain}.") from None


@cache
def _adapter(annotation: Any) -> TypeAdapter[Any]:
    return TypeAdapter(annotation)


@cache
def _checks(kind: Any) -> list[tuple[str, Check, Any]]:
    """Each field's name, with its check and its default."""
    hints = get_type_hints(kind, include_extras=True)
    return [(f.name, Check(hints[f.name]), f.default) for f in dataclasses.fields(kind)]


def _is_default(value: Any, field: dataclasses.Field[Any]) -> bool:
    """Python holds that 1 equals True, but a card that writes one does not write the other."""
    factory = field.default_factory
    default = field.default if factory is dataclasses.MISSING else factory()
    return bool(value == default) and isinstance(value, bool) == isinstance(default, bool)


class Part(Checked):
    """Anything in a scenario. The name of its class is its `type` in a saved one."""

    kinds: ClassVar[dict[str, type["Part"]]] = {}

    def __init_subclass__(cls, abstract: bool = False) -> None:
        super().__init_subclass__()
        if not abstract:
            Part.kinds[cls.__name__] = cls

    def but(self, **changes: Any) -> Self:
        """A copy with some fields changed.

        Args:
            changes: New values, by field name.

        Example:
            >>> wf.Burst(10).but(at=5)
            Burst(n=10, at=5.0)
        """
        return type(self)(**self.given() | changes)

    def parts(self) -> Iterator["Part"]:
        """This part and every part inside it."""
        yield self
        for value in self.given().values():
            for inner in value if isinstance(value, tuple) else (value,):
                if isinstance(inner, Part):
                    yield from inner.parts()
