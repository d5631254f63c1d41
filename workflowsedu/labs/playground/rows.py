"""The outline of a scenario: a row for each thing that can be selected."""

from collections.abc import Iterator
from typing import NamedTuple

import workflowsedu as wf
from workflowsedu.labs.playground import tree, wording
from workflowsedu.labs.playground.tree import Path
from workflowsedu.model.cards import Card
from workflowsedu.model.facts import FACTS
from workflowsedu.model.part import Part
from workflowsedu.model.services import Limit
from workflowsedu.words import count, shortened

PLATFORM = ("platform",)
"""The path of the platform's row. Each topic's row has the topic added."""

_MOST_CARDS = 40
"""In a scenario with more, only the selected flow shows its cards."""


class Row(NamedTuple):
    """`look` is "part", "card", or "group" for a branch or a topic."""

    path: Path
    depth: int
    look: str
    title: str
    detail: str = ""


def outline(scenario: wf.Scenario, selected: Path) -> list[Row]:
    """The traffic, the flows, the services and the platform."""
    crowded = sum(1 for flow in scenario.flows for _ in flow.walk()) > _MOST_CARDS
    rows: list[Row] = []
    for section in ("traffic", "flows", "services"):
        for index, part in enumerate(getattr(scenario, section)):
            path = (section, index)
            below = _rows(part, path, 0)
            rows += [next(below)] if crowded and selected[:2] != path else below
    changes = scenario.platform.given()
    title = "Ideal" if changes.pop("ideal", False) else "Realistic"
    rows.append(Row(PLATFORM, 0, "part", title, count(len(changes), "change") if changes else ""))
    if selected[:1] == PLATFORM:
        for topic in dict.fromkeys(fact.topic for fact in FACTS.values()):
            changed = any(FACTS[name].topic == topic for name in changes)
            rows.append(Row((*PLATFORM, topic), 1, "group", topic, "changed" * changed))
    return rows


def _rows(part: Part, path: Path, depth: int) -> Iterator[Row]:
    title = getattr(part, "name", "") or wording.kind_name(type(part))
    detail = str(part) if isinstance(part, Limit) else " · ".join(_details(part))
    yield Row(path, depth, "card" if depth else "part", title, shortened(detail, 120))
    branches = isinstance(part, Card)
    for name in tree.lists_in(part):
        if branches:
            yield Row((*path, name), depth + 1, "group", wording.label(name))
        for index, member in enumerate(getattr(part, name)):
            yield from _rows(member, (*path, name, index), depth + 1 + branches)


def _details(part: Part) -> Iterator[str]:
    if isinstance(part, Card) and part.name:
        yield part.kind
    for name, value in (part.shown() if isinstance(part, Card) else part.given()).items():
        if name == "name" or name in tree.lists_in(part):
            continue
        if isinstance(value, wf.Compare | wf.Value):
            yield _comparison(value)
        elif isinstance(value, Part):
            yield from (wording.kind_name(type(value)), *_details(value))
        elif name == "service":
            yield value or "no service"
        elif name in tree.REFERENCES:
            yield f"→ {value}"
        elif name in ("n", "mode", "kind"):
            yield wording.option(str(value))
        elif name == "seconds":
            yield f"{wording.written(value)} s"
        else:
            yield f"{name.replace('_', ' ')} {wording.written(value)}".removesuffix(" true")


def _comparison(value: object) -> str:
    if isinstance(value, wf.Compare):
        return f"{value.name} {wording.option(value.operator)} {_comparison(value.to)}"
    return value.name if isinstance(value, wf.Value) else wording.written(value)
