"""The sheet that a diagram is drawn on, with the pieces that several views share."""

import math
import textwrap
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from operator import itemgetter
from typing import Any, Literal, TypeVar

import numpy as np
from numpy.typing import NDArray

from workflowsedu.charts.clock import Clock
from workflowsedu.charts.marks import FOREVER, KINDS, Box, Label, Mark
from workflowsedu.charts.panel import Panel, Target
from workflowsedu.problems.problem import Problem
from workflowsedu.results.history import History
from workflowsedu.results.table import Floats

_T = TypeVar("_T")

TOP = 26
"""Where a view's content begins, under its title."""

Showing = Literal["as before", "afresh", "playing", "the start", "the symptom"]
"""How a player opens a picture: at the moment on screen, on its clearest frame, or playing from 0.

The last two hold it back while a question is open. The flow is drawn before anything happens in
it, and for "the symptom" the other views are drawn at their end.
"""

HELD = ("the start", "the symptom")


@dataclass(frozen=True)
class Stage:
    """The room that a view has, and what it shares with the other views of its picture."""

    width: int
    clock: Clock = field(default_factory=Clock)
    runs: Sequence[History] = ()
    """Both runs, when two are compared, so that their scales can match."""
    views: Sequence[str] = ()
    showing: Showing = "as before"
    has_findings: bool = False
    """Whether the review's findings sit on the flow's cards."""
    problems: Sequence[Problem] = ()
    """Those of the run that is being drawn."""

    @property
    def hidden_harm(self) -> Problem | None:
        """The gravest loss of work that shows in no fate, so that "done" would mislead."""
        return next((p for p in self.problems if p.harm.loses_work and not p.outcomes), None)

    @property
    def narrow(self) -> bool:
        """Whether there is only about half a page to draw on."""
        return self.width < 600


class Scene:
    """A diagram that is being drawn."""

    def __init__(self, stage: Stage, title: str = "", note: str = "") -> None:
        self.stage, self.width, self._title = stage, stage.width, title
        self.height: float = TOP
        self.summary = ""
        self.opening_time: float | None = None
        self.targets: list[Target] = []
        self.marks: list[Mark] = []
        if title:
            self.add(Label(0, 9, title, "ink", size=13, bold=True, limit=self.width))
        if note:
            self.note(note)

    def add(self, *marks: Mark) -> None:
        """Draw marks."""
        self.marks += marks

    def note(self, text: str) -> None:
        """Draw a few words after the title."""
        start = text_width(self._title, 14) + 12
        self.add(Label(start, 9.5, text, limit=self.width - start, tip=text))

    def empty(self, why: str) -> Panel:
        """A panel that says why there is nothing to draw."""
        self.add(
            Box(0, TOP, self.width, 34, "panel", radius=8),
            Label(12, TOP + 17, why, limit=self.width - 24),
        )
        self.height, self.summary = TOP + 34, why
        return self.panel()

    def ticker(self, label: Label, times: Iterable[float], texts: Iterable[str]) -> None:
        """A label whose text changes at these times."""
        for text, start, end in stretches(times, texts):
            if text:
                self.add(label._replace(text=text, start=start, end=end))

    def counter(self, label: Label, times: Floats, text: Callable[[int], str]) -> None:
        """A label that counts how many of the times have passed."""
        moments = self.stage.clock.moments(times)
        self.ticker(label, moments.tolist(), map(text, passed(times, moments).tolist()))

    def panel(self) -> Panel:
        """The finished drawing."""
        data: dict[str, list[Mark]] = {kind.__name__: [] for kind in KINDS}
        for mark in self.marks:
            data[type(mark).__name__].append(mark)
        height, summary = math.ceil(self.height + 3), self.summary.strip()
        return Panel("diagram", data, height, summary, {}, self.opening_time, self.targets)


def text_width(text: str, size: float = 12) -> float:
    """About how wide the text is drawn."""
    return size * sum(1 if ord(c) > 0x2E7F else 0.3 if c in " il.,:'rtf" else 0.59 for c in text)


def wrapped(text: str, width: float, size: float, most: int | None = None) -> list[str]:
    """The text in lines that fit the width."""
    letters = len(text) * width / max(text_width(text, size), 1)
    return textwrap.wrap(text, max(int(letters), 8), max_lines=most, placeholder=" …")


def stretches(times: Iterable[float], values: Iterable[_T]) -> Iterator[tuple[_T, float, float]]:
    """Each run of equal values, with the times at which it starts and ends."""
    changes = [next(run) for _, run in groupby(zip(times, values, strict=True), itemgetter(1))]
    for (start, value), (end, _) in pairwise([*changes, (FOREVER, None)]):
        yield value, start, end  # type: ignore[misc]


def passed(times: Floats, moments: Floats) -> NDArray[np.intp]:
    """At each moment, how many of the times have come. Not-a-number never comes."""
    return np.searchsorted(np.sort(times), moments, "right")


def under_way(starts: Any, ends: Any, moments: Floats) -> NDArray[np.intp]:
    """At each moment, how many of the stretches have begun and not ended."""
    return passed(starts, moments) - passed(ends, moments)
