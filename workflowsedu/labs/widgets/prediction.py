"""A prediction in a notebook."""

from html import escape
from typing import Any

import ipywidgets as widgets

from workflowsedu.labs.lab import Prediction
from workflowsedu.labs.widgets.frame import Frame, note, panel


class PredictionView(Frame):
    """A question whose feedback appears once the learner has chosen."""

    def __init__(self, prediction: Prediction) -> None:
        self.prediction = prediction
        self.choice = widgets.RadioButtons(
            options=prediction.options, value=None, layout={"width": "auto"}
        )
        self.choice.observe(self._mark, "value")
        self.feedback = widgets.HTML()
        question = widgets.HTML(f"<p><b>{escape(prediction.question)}</b></p>")
        super().__init__([panel(question, self.choice, self.feedback)])

    def _mark(self, _: Any) -> None:
        outcome, why = self.prediction.outcome(), self.prediction.why
        if self.choice.value == outcome:
            self.feedback.value = note(f"Right. {why}", "right")
        else:
            self.feedback.value = note(f"Not quite. The answer is: {outcome}. {why}", "wrong")
