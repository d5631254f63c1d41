"""What `help` and a notebook's `?` show of a public name."""

import dataclasses
import re
from collections.abc import Callable
from inspect import Signature, cleandoc, signature
from typing import Any, TypeVar

_C = TypeVar("_C", bound=Callable[..., Any])
_ARGS = re.compile(r"\n\nArgs:((?:\n {4}.+)+)")


def with_plain_help(public: _C) -> _C:
    """Give a class or function a plain signature, and a class the `Args:` of its bases too."""
    plain = plain_signature(public)
    public.__signature__ = plain  # type: ignore[attr-defined]
    if isinstance(public, type) and public.__doc__:
        known: dict[str, str] = {}
        for base in reversed(public.__mro__):
            known |= documented_arguments(base.__doc__ or "")
        arguments = {name: known[name] for name in plain.parameters if name in known}
        public.__doc__ = with_arguments(public.__doc__, arguments)
    return public


def plain_signature(public: Any) -> Signature:
    """The signature without annotations, `self` or hidden fields, and with plain defaults."""
    fields = dataclasses.fields(public) if dataclasses.is_dataclass(public) else ()
    factories = {field.name: field.default_factory for field in fields}
    hidden, parameters = {"self", *(each.name for each in fields if "hidden" in each.metadata)}, []
    for name, each in signature(
        public.__init__ if isinstance(public, type) else public  # type: ignore[misc]
    ).parameters.items():
        factory = factories.get(name, dataclasses.MISSING)
        default = each.default if factory is dataclasses.MISSING else factory()
        if name not in hidden:
            parameters.append(each.replace(annotation=each.empty, default=default))
    return Signature(parameters)


def documented_arguments(doc: str) -> dict[str, str]:
    """The text of each entry under a docstring's `Args:`, by the argument's name."""
    section = _ARGS.search(cleandoc(doc))
    entries = re.findall(r"^ {4}\**(\w+): (.+(?:\n {5}.+)*)", section[1] if section else "", re.M)
    return dict(entries)


def with_arguments(doc: str, arguments: dict[str, str]) -> str:
    """The docstring with these entries, and no others, under `Args:`."""
    contract, heading, example = _ARGS.sub("", cleandoc(doc)).partition("\n\nExample:")
    entries = "".join(f"\n    {name}: {text}" for name, text in arguments.items())
    return contract + (f"\n\nArgs:{entries}" if entries else "") + heading + example
