"""A lab in a notebook: its controls, its goals if it is a challenge, and its picture."""

from html import escape
from typing import Any

import ipywidgets as widgets

from workflowsedu.labs.lab import Lab
from workflowsedu.labs.widgets.controls import ControlPanel
from workflowsedu.labs.widgets.frame import Frame, note, panel
from workflowsedu.labs.widgets.screen import Screen


class LabView(Frame):
    """Simulates again whenever a control moves."""

    def __init__(self, lab: Lab) -> None:
        self.lab = lab
        self.controls = ControlPanel(lab.controls, self._update)
        self.goals = widgets.HTML()
        self.screen = Screen(self._help() if lab.goals else {})
        title = widgets.HTML(f"<p><b>{escape(lab.title)}</b></p>")
        self._update()
        super().__init__([panel(title, self.goals, *self.controls.children), *self.screen.children])

    def _help(self) -> dict[str, Any]:
        lab = self.lab
        settings = "; ".join(f"{label}: {text}" for label, text in lab.describe(lab.answer).items())
        answer = widgets.HTML(f"<p><b>{escape(settings)}.</b></p><p>{escape(lab.why)}</p>")
        apply = widgets.Button(description="Set the controls to this answer")
        apply.on_click(lambda _: self.controls.set(lab.settings(lab.answer)))
        return {
            "Hint": widgets.HTML(f"<p>{escape(lab.hint)}</p>"),
            "One answer": widgets.VBox([answer, widgets.HBox([apply])]),
        }

    def _update(self) -> None:
        settings = self.controls.settings
        self.screen.show(lambda progress: self.lab.runs(settings, progress), self.lab.views)
        if self.lab.goals:
            self.goals.value = self._checklist()

    def _checklist(self) -> str:
        runs = list(self.screen.runs.values())
        marks = {goal.text: bool(runs) and goal.met(runs[-1]) for goal in self.lab.goals}
        met = '<span class="wfe-tick wfe-met" role="img" aria-label="Met:">✓</span>'
        unmet = '<span class="wfe-tick" role="img" aria-label="Not met:"></span>'
        items = "".join(
            f"<li>{met if ok else unmet}{escape(text)}</li>" for text, ok in marks.items()
        )
        solved = note("Solved. Every goal is met.", "right") if all(marks.values()) else ""
        return f'<ul class="wfe-goals">{items}</ul>{solved}'
