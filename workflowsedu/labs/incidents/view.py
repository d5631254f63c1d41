"""The incidents one after another, and then the score."""

from datetime import date
from functools import cache, partial
from html import escape
from random import randrange

import ipywidgets as widgets

from workflowsedu.labs import saved_progress
from workflowsedu.labs.incidents.cases import MAKERS, sitting
from workflowsedu.labs.lab import Lab
from workflowsedu.labs.saved_progress import Sitting
from workflowsedu.labs.steps import Step
from workflowsedu.labs.widgets.frame import Frame, button, panel, row, set_class
from workflowsedu.labs.widgets.lab import LabView
from workflowsedu.labs.widgets.transfer import Download

_QUESTIONS = ("The cause", "The fix")
_MARKS = {True: "✓ right", False: "✗ missed", None: "not answered"}


class Incidents(Frame):
    """A sitting: the one that was saved, unless a seed is given. Only first answers count."""

    def __init__(self, seed: int | None = None) -> None:
        self.tabs = [button("", partial(self.go_to, n)) for n in range(len(MAKERS) + 1)]
        self.next = button("Next incident →", lambda: self.go_to(self._index + 1))
        self.again = button("Start a new sitting", self._begin)
        self.score, self._stage = widgets.HTML(), widgets.VBox()
        self.download = Download("Download the summary", self._summary)
        self._end = panel(self.score, row(self.download, self.again))
        self._begin(saved_progress.saved().sitting if seed is None else Sitting(seed=seed))
        tabs = row(widgets.HTML("<b>Incident</b>"), *self.tabs).add_class("wfe-tabs")
        super().__init__([row(tabs, self.next).add_class("wfe-steps"), self._stage])

    def _begin(self, saved: Sitting | None = None) -> None:
        self._sitting = saved or Sitting(seed=randrange(10**6))
        self.cases, self.labs = zip(*sitting(self._sitting.seed), strict=True)
        self.view = cache(
            lambda n: LabView(self.labs[n], partial(self._answered, n), self._answers(n))
        )
        self._save()
        unfinished = (n for n in range(len(self.cases)) if len(self._answers(n)) < len(_QUESTIONS))
        self.go_to(next(unfinished, len(self.cases)))

    def _answers(self, index: int) -> dict[str, bool]:
        return self._sitting.answers.setdefault(self.labs[index].name, {})

    def _save(self) -> None:
        with saved_progress.changing() as progress:
            progress.sitting = self._sitting

    @staticmethod
    def labs_for_a_page() -> list[Lab]:
        """One fixed sitting."""
        return [lab for _, lab in sitting(seed=0)]

    def go_to(self, index: int) -> None:
        """Show an incident, or after the last the score."""
        self._index, self.next.disabled = index, index == len(self.cases)
        self._stage.children = [self.view(index) if index < len(self.cases) else self._end]
        self._show_marks()

    def _answered(self, index: int, step: Step, is_right: bool) -> None:
        self._answers(index).setdefault(step.title, is_right)
        self._save()
        self._show_marks()

    def _show_marks(self) -> None:
        for n, tab in enumerate(self.tabs):
            is_answered = n < len(self.cases) and len(self._answers(n)) == len(_QUESTIONS)
            tab.description = (
                f"{'●' if is_answered else '○'} {n + 1}" if n < len(self.cases) else "Your score"
            )
            set_class(tab, "wfe-current", n == self._index)
        rows = "".join(
            f"<tr><td>{escape(topic)}</td><td>{cause}</td><td>{fix}</td>"
            f"<td>{', '.join(map(_link, lessons))}</td></tr>"
            for topic, cause, fix, lessons in self._rows()
        )
        heading = "<tr><th>Topic</th><th>The cause</th><th>The fix</th><th>Go back to</th></tr>"
        self.score.value = (
            f'<p><b>{self._total()}</b></p><table class="wfe-facts">{heading}{rows}</table>'
        )

    def _rows(self) -> list[tuple[str, str, str, list[str]]]:
        """Each topic, unless it would give a cause away, its marks and the lessons to revisit."""
        rows = []
        for n, case in enumerate(self.cases):
            cause, fix = map(self._answers(n).get, _QUESTIONS)
            topic = f"Incident {n + 1}" if cause is None else case.topic
            revisit = list(case.lessons) if False in (cause, fix) else []
            rows.append((topic, _MARKS[cause], _MARKS[fix], revisit))
        return rows

    def _total(self) -> str:
        questions = len(_QUESTIONS) * len(self.cases)
        right = sum(sum(each.values()) for each in self._sitting.answers.values())
        return f"{right} of {questions} right at the first try."

    def _summary(self) -> tuple[str, bytes]:
        lines = [f"Okta Workflows incidents, {date.today()}", self._total(), ""]
        for topic, cause, fix, lessons in self._rows():
            revisit = f" Go back to {' and '.join(map(_title, lessons))}." if lessons else ""
            lines.append(f"{topic}: cause {cause}, fix {fix}.{revisit}")
        return "incidents.txt", ("\n".join(lines) + "\n").encode()


def _title(lesson: str) -> str:
    number, _, topic = lesson.partition("-")
    return f"{int(number)} · {topic.replace('-', ' ').capitalize()}"


def _link(lesson: str) -> str:
    return f'<a href="{lesson}.ipynb">{_title(lesson)}</a>'
