"""The drawer with a design's findings, and a button for each tested fix."""

from collections.abc import Callable
from functools import partial
from html import escape

import ipywidgets as widgets

import workflowsedu as wf
from workflowsedu.labs.widgets.frame import button, row, set_class
from workflowsedu.review.fixing import MOST_FIXES
from workflowsedu.review.report import as_html


def fix_html(fix: wf.Fix) -> str:
    """A fix's steps, and what else it changes."""
    steps = "".join(f"<li>{escape(step)}</li>" for step in fix.steps)
    return f"<ol>{steps}</ol><p>{escape(' '.join(fix.side_effects))}</p>"


class Advice(widgets.VBox):  # type: ignore[misc]
    """Reviews a scenario. A fix's button calls `take_up` with a function that gives its design."""

    def __init__(self, take_up: Callable[[Callable[[], wf.Scenario]], object]) -> None:
        self._take_up, self._fixes = take_up, wf.Fixes()
        self.findings, self.obstacle = widgets.HTML(), widgets.HTML()
        self.texts = [widgets.HTML() for _ in range(MOST_FIXES)]
        self.buttons = [
            button(f"Apply fix {n + 1}", partial(self._apply, n), button_style="primary")
            for n in range(MOST_FIXES)
        ]
        self._boxes = [
            widgets.VBox([text, row(apply)])
            for text, apply in zip(self.texts, self.buttons, strict=True)
        ]
        super().__init__([self.obstacle, *self._boxes, self.findings])

    def show(self, scenario: wf.Scenario, seed: int) -> None:
        """Review the scenario on this seed, and search for its fixes."""
        self.obstacle.value = '<p role="status">Searching for fixes.</p>'
        self.findings.value = as_html(wf.review(scenario, seed=seed))
        self._fixes = wf.fixes(scenario, seed=seed)
        self.obstacle.value = self._fixes.obstacle and f"<p>{escape(self._fixes.obstacle)}</p>"
        for n, box in enumerate(self._boxes):
            set_class(box, "wfe-hidden", n >= len(self._fixes))
        for text, fix in zip(self.texts, self._fixes, strict=False):
            text.value = fix_html(fix)

    def _apply(self, index: int) -> None:
        self._take_up(lambda: self._fixes[index].scenario)
