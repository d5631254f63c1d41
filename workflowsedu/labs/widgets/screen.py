"""The part of a lab that shows a run: the player, a line for messages, and what it rests on."""

import time
from collections.abc import Callable, Mapping, Sequence
from html import escape
from typing import Any, NamedTuple

import ipywidgets as widgets

from workflowsedu.charts.widget import Player
from workflowsedu.labs.widgets.frame import note, set_class
from workflowsedu.model.facts import Fact
from workflowsedu.model.part import ScenarioError
from workflowsedu.results.run import Run

Progress = Callable[[int], object]

_MOMENT = 0.4
"""Seconds of work after which the learner is told of progress."""


class Drawer(NamedTuple):
    """A section that opens under the picture. `fill` brings it up to date while it is open."""

    title: str
    widget: Any
    fill: Callable[[], object] = lambda: None


class Screen:
    """Shows whatever was last simulated, which it keeps in `runs`."""

    def __init__(self, drawers: Sequence[Drawer] = ()) -> None:
        self.runs: Mapping[str, Run] = {}
        self.message, self.player, self._facts = widgets.HTML(), Player(), widgets.HTML()
        facts = Drawer("The numbers that this run rests on", self._facts, self._list_facts)
        self._drawers = [*drawers, facts]
        titles, sections, _ = zip(*self._drawers, strict=True)
        self.accordion = widgets.Accordion(sections, titles=titles)
        self.accordion.observe(lambda _: self._fill_drawer(), "selected_index")
        self.children = [self.message, self.player, self.accordion]

    def show(self, simulate: Callable[[Progress], Mapping[str, Run]], views: Sequence[str]) -> None:
        """Run and draw. What cannot run is told in a sentence, over the last picture dimmed."""
        due = time.monotonic() + _MOMENT

        def progress(executions: int) -> None:
            nonlocal due
            if time.monotonic() > due:
                due = time.monotonic() + _MOMENT
                self.say(f"Simulating: {executions:,} executions so far.")

        try:
            self.runs = simulate(progress)
            self.player.show(self.runs, views)
        except ScenarioError as error:
            self.runs = {}
            self.say(str(error))
        else:
            self.say("")
        self._fill_drawer()

    def say(self, text: str) -> None:
        """Dim the picture under a sentence on why it is out of date; or, with no text, undim it."""
        self.message.value = text and note(text)
        set_class(self.player, "wfe-stale", bool(text))

    def _fill_drawer(self) -> None:
        if self.runs and self.accordion.selected_index is not None:
            try:
                self._drawers[self.accordion.selected_index].fill()
            except ScenarioError as error:
                self.say(str(error))

    def _list_facts(self) -> None:
        facts = dict.fromkeys(fact for run in self.runs.values() for fact in run.facts())
        self._facts.value = _table(list(facts))


def _table(facts: list[Fact]) -> str:
    rows = "".join(
        f"<tr><td>{escape(fact.meaning)}</td><td>{escape(fact.text)}</td>"
        f'<td><a href="{escape(fact.source)}" target="_blank">{fact.standing}</a></td></tr>'
        for fact in facts
    )
    return (
        "<p><b>Documented</b> is in the vendor's own pages, <b>reported</b> comes from someone "
        "else, on <b>disputed</b> the sources differ, <b>assumed</b> is our guess, and "
        "<b>set here</b> is this lab's choice. So are the times of its cards.</p>"
        '<table class="wfe-facts"><tr><th>What</th><th>Value</th><th>Source</th></tr>'
        f"{rows}</table>"
    )
