"""The Python that makes a scenario."""

from collections.abc import Mapping
from inspect import signature
from typing import Any

from workflowsedu.model.part import Part
from workflowsedu.model.platform import Platform
from workflowsedu.model.scenario import Scenario

_WIDTH, _INDENT = 88, "    "


def python_for(scenario: Scenario, seed: int) -> str:
    """A cell that builds the scenario and plays it."""
    return (
        "import workflowsedu as wf\n\n"
        f"{_code('scenario = ', scenario, '')}\n"
        f"run = wf.simulate(scenario, seed={seed})\n"
        "run\n"
    )


def _code(lead: str, value: Any, indent: str) -> str:
    """On one line if that fits, and otherwise with a line for each thing inside."""
    if isinstance(value, Part):
        opening, inside, closing = *_call(value), ")"
    elif isinstance(value, Mapping):
        opening, inside, closing = "{", [(f"{_literal(k)}: ", v) for k, v in value.items()], "}"
    elif isinstance(value, tuple):
        opening, inside, closing = "[", [("", each) for each in value], "]"
    else:
        return lead + _literal(value)
    pieces = [_code(*each, indent + _INDENT) for each in inside]
    line = f"{lead}{opening}{', '.join(pieces)}{closing}"
    if len(indent + line) < _WIDTH and "\n" not in line:
        return line
    lines = "".join(f"{indent}{_INDENT}{piece},\n" for piece in pieces)
    return f"{lead}{opening}\n{lines}{indent}{closing}"


def _call(part: Part) -> tuple[str, list[tuple[str, Any]]]:
    """The start of the call and its arguments. Only a name and what is required go unnamed."""
    given, name = part.given(), type(part).__name__
    if isinstance(part, Platform) and given.pop("ideal", False):
        name += ".ideal"
    arguments = []
    for parameter in list(signature(type(part).__init__).parameters.values())[1:]:
        plain = parameter.default is parameter.empty or parameter.name == "name"
        positional = parameter.kind is parameter.POSITIONAL_OR_KEYWORD
        if not (plain and positional and parameter.name in given):
            break
        arguments.append(("", given.pop(parameter.name)))
    return f"wf.{name}(", arguments + [(f"{key}=", value) for key, value in given.items()]


def _literal(value: Any) -> str:
    text = repr(value)
    if isinstance(value, str):
        return text if '"' in value else f'"{text[1:-1]}"'
    return text.removesuffix(".0")
