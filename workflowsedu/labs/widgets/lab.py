"""A lab in a notebook: its steps on one stage, with the controls, the marking and the picture."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from html import escape

import ipywidgets as widgets

from workflowsedu.charts.files.sweeps import SweepIllustration
from workflowsedu.charts.scene import Showing
from workflowsedu.labs import saved_progress
from workflowsedu.labs.lab import Lab
from workflowsedu.labs.pages.grids import usual_controls
from workflowsedu.labs.steps import Step
from workflowsedu.labs.widgets.checklist import checklist
from workflowsedu.labs.widgets.controls import ControlPanel
from workflowsedu.labs.widgets.downloads import Downloads, SweepChart
from workflowsedu.labs.widgets.frame import Frame, button, note, panel, row, set_class
from workflowsedu.labs.widgets.screen import Drawer, Screen
from workflowsedu.labs.widgets.steps import Options, StepTabs
from workflowsedu.runs.run import Run
from workflowsedu.runs.sweep import sweep
from workflowsedu.words import quoted

_OTHER_VIEWS = {
    "History and fates": ("history", "fates"),
    "Timeline": ("timeline",),
    "Queues": ("queues",),
    "Rate limit": ("rate limit",),
    "Pages": ("pages",),
    "Latency": ("latency",),
}
"""What a learner can look at in place of a step's own views: the first two, and the lab's."""


class LabView(Frame):
    """A lab's widget. It simulates again whenever a control moves, or its button is pressed."""

    def __init__(self, lab: Lab, on_answer: Callable[[Step, bool], object] | None = None) -> None:
        """`on_answer` is told whether each answer is right. Such a lab keeps no progress."""
        self.lab, self.steps, self._on_answer = lab, lab.all_steps, on_answer
        self.finished = set(() if on_answer else saved_progress.finished_steps().get(lab.name, ()))
        self.tabs = StepTabs(self.steps, self.go_to)
        self.controls = ControlPanel(lab.controls, self._await_button if lab.button else self._try)
        self.text, self.feedback = widgets.HTML(), widgets.HTML()
        self.options = cache(lambda *options: Options(options, self._choose))
        self._inputs = widgets.VBox()
        self.run_button = button(lab.button, self._try, button_style="primary")
        self._run_row = [row(self.run_button)] if lab.button else []
        self._work = widgets.HBox([self._inputs, self.feedback], _dom_classes=["wfe-work"])

        self.view = widgets.Dropdown(options=self._view_menu(), description="Show")
        self.view.add_class("wfe-view").observe(lambda _: self._draw(), "value")
        downloads = Downloads(
            lab.name,
            lambda: (self._as_set(), self._views()),
            lab.controls,
            usual_controls(lab),
        )
        self.screen = Screen(list(self._drawers()), downloads)
        *picture, drawers = self.screen.children
        self._footer = row(drawers, self.view).add_class("wfe-footer")
        unfinished = (n for n, step in enumerate(self.steps) if step.title not in self.finished)
        self.go_to(next(unfinished, len(self.steps) - 1))
        super().__init__([panel(self.tabs.box, self.text, self._work), *picture, self._footer])

    def go_to(self, index: int) -> None:
        """Start a step afresh."""
        self._index, self._figure, self._last_figure = index, "", ""
        step = self.step
        self._set_asking(bool(step.options))
        self.text.value = f"<p>{escape(step.text)}</p>"
        self.feedback.value = ""
        self.controls.show_only(step.controls)
        if step.options:
            self.options(*step.options).clear()
            self._inputs.children = [self.options(*step.options).box]
        else:
            self._inputs.children = [*self.controls.children, *self._run_row]
        set_class(self._work, "wfe-free", not (step.options or step.goal or self.lab.goals))
        set_class(self._work, "wfe-fix", bool(self.lab.goals) and step is self.steps[-1])
        self.tabs.show(index, self.finished)
        self._is_loading = True
        self.view.index = 0
        self.controls.set(self.lab.settings(step.settings))
        self._is_loading = False
        self._try(afresh=True)

    @property
    def step(self) -> Step:
        """The current step."""
        return self.steps[self._index]

    def _try(self, afresh: bool = False) -> None:
        """Run the settings on screen, and mark the result."""
        if self._is_loading:
            return
        lab, step, settings = self.lab, self.step, self.controls.settings
        self.screen.show(
            lambda progress: lab.runs(settings, progress), self._views(), self._showing(afresh)
        )
        if step.options:
            return
        if lab.goals and step is self.steps[-1]:
            scores = lab.scores(settings, self.screen.runs)
            self.feedback.value = checklist(scores, lab.why)
            self._finish(is_done=all(score.is_met for score in scores))
        elif run := self._run():
            is_met = bool(step.goal and step.goal(run))
            self.feedback.value = self._figures(run) + (note(step.why, "right") if is_met else "")
            self._finish(is_done=is_met)
        else:
            self.feedback.value = ""

    def _choose(self, option: str | None) -> None:
        """Mark the learner's answer, or their choice to skip, and let the picture play."""
        step, run = self.step, self._run()
        if not (self._is_asking and step.outcome and run):
            return
        right, options = step.outcome(run), self.options(*step.options)
        if self._on_answer:
            self._on_answer(step, option == right)
        if option is not None:
            options.mark(option, is_right=option == right)
        if step.is_diagnosis and option is not None and option != right:
            self.feedback.value = note(step.reply_to(option), "wrong")
            return
        options.mark(right, is_right=True)
        if option == right:
            self.feedback.value = note(f"Right. {step.why}", "right")
        else:
            opening = "" if option is None else "Not quite. "
            self.feedback.value = note(
                f"{opening}The answer is {quoted(right)}. {step.why}", "wrong"
            )
        self._finish(is_done=option is not None)
        if step.reveals:
            self._set_asking(False)
            self._draw("playing")

    def _set_asking(self, is_asking: bool) -> None:
        """While a question is open, the drawers and other views would give its answer away."""
        self._is_asking = is_asking
        set_class(self._footer, "wfe-hidden", is_asking)

    def _finish(self, is_done: bool) -> None:
        if is_done and self.step.title not in self.finished:
            self.finished.add(self.step.title)
            self.tabs.show(self._index, self.finished)
            if not self._on_answer:
                saved_progress.finish(self.lab.name, self.step.title)

    def _run(self) -> Run | None:
        """The run on screen; of two, the second."""
        return next(reversed([*self.screen.runs.values()]), None)

    def _figures(self, run: Run) -> str:
        if not (figure := self.step.figure or self.lab.figure):
            return ""
        self._last_figure, self._figure = self._figure, escape(figure(run))
        earlier = f" <span>Last try: {self._last_figure}</span>" if self._last_figure else ""
        return f'<p class="wfe-figure" role="status"><b>Now: {self._figure}</b>{earlier}</p>'

    def _view_menu(self) -> dict[str, Sequence[str]]:
        offered = {*self.lab.all_views, "history", "timeline"}
        others = {text: views for text, views in _OTHER_VIEWS.items() if offered & set(views)}
        return {"This step's picture": (), **others}

    def _views(self) -> Sequence[str]:
        if self._is_asking:
            return self.step.held(self.step.views or self.lab.views)[0]
        return ("flow", *self.view.value) if self.view.value else self.step.views or self.lab.views

    def _showing(self, afresh: bool) -> Showing:
        if self._is_asking:
            return self.step.held(())[1]
        return "afresh" if afresh else "changed"

    def _draw(self, showing: Showing = "as before") -> None:
        if not self._is_loading and self.screen.runs:
            runs = self.screen.runs
            self.screen.show(lambda _: runs, self._views(), showing)

    def _drawers(self) -> Iterator[Drawer]:
        lab = self.lab
        if lab.goals:
            yield Drawer("Hint", widgets.HTML(f"<p>{escape(lab.hint)}</p>"))
        if lab.goals or any(step.goal for step in self.steps):
            answer = widgets.HTML()
            apply = button("Set the controls to this answer", self._give_answer)

            def tell() -> None:
                text = lab.answer_in_words(self.step)
                answer.value = f"<p>{escape(text or 'This step has nothing to solve.')}</p>"
                apply.disabled = not text

            yield Drawer("One answer", widgets.VBox([answer, row(apply)]), tell)
        if lab.sweeps:
            name, *measures = lab.sweeps
            control, chart = lab.control(name), SweepChart(f"{lab.name}-sweep")

            def fill() -> None:
                swept = sweep(self._as_set(), {name: control.values}, replications=1, seed=lab.seed)
                swept = replace(swept, points=[{control.label: v} for v in control.values])
                chart.show(SweepIllustration(swept, lab.title, measures))

            yield Drawer("Try every value", chart, fill)

    def _give_answer(self) -> None:
        self.controls.set(self.lab.settings({**self.step.settings, **self.step.answer}))

    def _as_set(self) -> Lab:
        return self.lab.but(**self.controls.settings)

    def _await_button(self) -> None:
        if not self._is_loading:
            self.screen.say(f"The settings have changed. Press {quoted(self.lab.button)}.")
