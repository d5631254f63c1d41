"""Writes the docstrings into reference.md. After changing one: python docs/write_reference.py

It fills each stretch from `<!-- names in MODULE ... -->` to `<!-- end -->`, and keeps the rest.
"""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from inspect import getdoc, isroutine
from pathlib import Path
from textwrap import dedent
from typing import Any

import workflowsedu as wf
from workflowsedu.model.part import Part
from workflowsedu.model.signatures import documented_arguments, plain_signature, with_arguments

PAGE = Path(__file__).with_name("reference.md")
WITH_METHODS = ("Scenario", "Platform", "Service", "Run", "Sweep", "Lab")
_STRETCH = re.compile(r"(<!-- names in (.+?) -->\n).*?(<!-- end -->)", re.DOTALL)
_INTERNAL = {"Platform.field_names", "Platform.given", "Platform.fact"}


def public() -> dict[str, Any]:
    """Each public class and function by name, a class being followed by its methods."""
    found = {}
    for name in wf.__all__:
        found[name] = each = getattr(wf, name)
        for method in vars(each) if name in WITH_METHODS else ():
            member, full = getattr(each, method), f"{name}.{method}"
            is_method = isroutine(member) and not isinstance(member, cached_property)
            if is_method and not method.startswith("_") and full not in _INTERNAL:
                found[full] = member
    return found | {"Scenario.but": Part.but, "Scenario.chart": wf.Scenario.chart}


def _arguments(each: Any) -> list[tuple[str, str]]:
    if each is wf.Platform:  # Its fields have a page of their own.
        return [("ideal", documented_arguments(getdoc(each) or "")["ideal"])]
    found = documented_arguments(getdoc(each) or "")
    return [(name, " ".join(text.split())) for name, text in found.items()]


def _bullets(arguments: list[tuple[str, str]]) -> str:
    return "\n".join(f"- `{name}`: {text}" for name, text in arguments)


def _entry(name: str, each: Any, shared: list[tuple[str, str]]) -> Iterator[str]:
    contract, _, example = with_arguments(getdoc(each) or "", {}).partition("\n\nExample:\n")
    yield f"{'####' if '.' in name else '###'} {name}"
    if each is wf.Platform:
        yield "`Platform(*, ideal=False, **changes)`"
    elif each is not wf.ScenarioError:
        yield f"`{name}{plain_signature(each)}`"
    yield contract
    yield _bullets([argument for argument in _arguments(each) if argument not in shared])
    yield f"```pycon\n{dedent(example)}\n```" if example else ""


def _section(modules: list[str]) -> Iterator[str]:
    """The names of these modules. An argument that three of its parts share is described once."""
    names = {
        name: each
        for module in modules
        for name, each in sorted(public().items())
        if f"{getattr(wf, name.partition('.')[0]).__module__}.".startswith(
            f"workflowsedu.{module}."
        )
    }
    counts = Counter(
        argument for name in names if "." not in name for argument in _arguments(names[name])
    )
    usual: dict[str, str] = {}
    for (name, text), count in counts.most_common():
        if count >= 3:
            usual.setdefault(name, text)
    shared = [*usual.items()]
    if shared:
        yield "Unless an entry says otherwise, these arguments mean:"
        yield _bullets(shared)
    for name, each in names.items():
        yield from _entry(name, each, shared)


def page() -> str:
    """The text of reference.md."""

    def filled(stretch: re.Match[str]) -> str:
        body = "\n\n".join(filter(None, _section(stretch[2].split())))
        return f"{stretch[1]}\n{body}\n\n{stretch[3]}"

    return _STRETCH.sub(filled, PAGE.read_text(encoding="utf-8"))


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
