"""A block of Markdown for a runbook: what happened, the settings, the fates and the sources."""

import re
from collections.abc import Iterable, Iterator
from urllib.parse import quote

from workflowsedu.charts.export.exhibit import Exhibit
from workflowsedu.charts.sources import STANDINGS, facts_of
from workflowsedu.model.cards import Card
from workflowsedu.model.terms import Fate
from workflowsedu.model.traffic import Traffic
from workflowsedu.results.run import Run

# Numeric entities are the one escape that every dialect of Markdown reads, inside tables too.
_MARKUP = re.compile(r"[\\`*_\[\]<>&|~${}#@]|:(?=//)|(?<=www)\.|^[-+=]|(?<=\d)[.)](?= .)")


def markdown(exhibit: Exhibit, picture: str | None) -> bytes:
    """The block. `picture` is the name of an image beside the file."""
    return ("\n\n".join(_blocks(exhibit, picture)) + "\n").encode()


def _blocks(exhibit: Exhibit, picture: str | None) -> Iterator[str]:
    runs = exhibit.runs
    yield f"## {_text(exhibit.title)}"
    yield f"*{exhibit.footer}*"
    if picture:
        summary = " ".join(side.summary for side in exhibit.picture.sides)
        yield f"![{_text(summary)}]({quote(picture)})"
    for name, run in runs.items():
        yield f"### What happened{_of(name)}"
        yield "\n".join(f"- {_text(sentence)}" for sentence in run.explain().splitlines())
    fates = [run.fates() for run in runs.values()]
    if any(fates):
        yield "### Fates"
        rows = (
            [fate, *(f"{each.get(fate, 0):,}" for each in fates)]
            for fate in Fate
            if any(fate in each for each in fates)
        )
        yield _table(["Fate", *(_text(name) or "Count" for name in runs)], rows)
    if exhibit.settings:
        yield "### Settings"
        yield _table(["Setting", "Value"], (map(_text, pair) for pair in exhibit.settings.items()))
    else:
        for name, run in runs.items():
            yield f"### Settings{_of(name)}"
            yield _table(["What", "Set up as"], (map(_text, pair) for pair in _design(run)))
    yield "### Sources and assumptions"
    yield STANDINGS
    yield _table(
        ["What", "Value", "Source", "Date"],
        (
            [
                _text(fact.meaning),
                _text(fact.text),
                f"[{fact.standing}]({fact.source})",
                str(fact.date),
            ]
            for fact in facts_of(runs.values())
        ),
    )


def _design(run: Run) -> Iterator[tuple[str, str]]:
    """The settings of a run that came from no lab: its flows, services and traffic."""
    for flow in run.scenario.flows:
        cards = (_card(card) for _, card in flow.walk())
        yield f"Flow: {flow.name}", " → ".join([flow.trigger.title, *cards])
    for service in run.scenario.services:
        yield f"Service: {service.name}", "; ".join(map(str, service.limits)) or "no limit"
    yield from (("Traffic", _traffic(entry)) for entry in run.scenario.traffic)


def _card(card: Card) -> str:
    return f"{card.title} ({card.calls})" if card.calls else card.title


def _traffic(entry: Traffic) -> str:
    fields = (f"{name}: {value}" for name, value in entry.given().items())
    return f"{type(entry).__name__} ({'; '.join(fields)})"


def _of(side: str) -> str:
    return f": {_text(side)}" if side else ""


def _table(heading: list[str], rows: Iterable[Iterable[str]]) -> str:
    lines = [heading, ["---"] * len(heading), *rows]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def _text(text: str) -> str:
    """Text that stays text."""
    return _MARKUP.sub(lambda match: f"&#{ord(match[0])};", " ".join(text.split()))
