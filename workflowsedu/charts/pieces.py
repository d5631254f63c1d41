"""What the pictures of mechanisms are built from: panes, people, rings, piles and a callout."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from workflowsedu.charts.marks import Arc, Box, Icon, Label, Line, Mark, Motion
from workflowsedu.charts.scene import Scene, Stop, text_width, wrapped
from workflowsedu.results.history import History
from workflowsedu.results.rows import ExecutionRow
from workflowsedu.words import capital

PERSON, GAP, PADDING = 36, 10, 14
"""In pixels: across a person, between two panes, and inside a pane."""

_CALLOUT_LINE = 19

Point = tuple[float, float]


class Rect(NamedTuple):
    """An area."""

    x: float
    y: float
    w: float
    h: float

    @classmethod
    def around(cls, at: Point, w: float, h: float) -> "Rect":
        """The area of this size whose middle is there."""
        return cls(at[0] - w / 2, at[1] - h / 2, w, h)

    @property
    def right(self) -> float:
        """Its right edge."""
        return self.x + self.w

    @property
    def bottom(self) -> float:
        """Its lower edge."""
        return self.y + self.h

    @property
    def centre(self) -> Point:
        """Its middle."""
        return self.x + self.w / 2, self.y + self.h / 2

    def spot(self, n: int, across: float, down: float = 0) -> Point:
        """The middle of place `n` in a pile that fills the area row by row, at these pitches."""
        row, column = divmod(n, max(int(self.w // across), 1))
        return self.x + (column + 0.5) * across, self.y + (row + 0.5) * (down or across)

    def holds(self, across: float, down: float = 0) -> int:
        """How many places such a pile has."""
        return max(int(self.w // across), 1) * max(int(self.h // (down or across)), 1)


def pane(scene: Scene, area: Rect, title: str, tone: str = "") -> Rect:
    """Draw a titled area, and return the room under the title."""
    x, room = area.x + PADDING, area.w - 2 * PADDING
    scene.add(
        Box(*area, tone or "panel", radius=12, alpha=0.09 if tone else 1),
        Label(x, area.y + 19, title, tone or "ink", size=15, bold=True, limit=room, tip=title),
    )
    scene.height = max(scene.height, area.bottom)
    return Rect(x, area.y + 36, room, area.h - 36 - GAP)


def card(area: Rect, outline: str = "line", thickness: float = 1.5, dash: float = 0) -> Box:
    """A white box on a pane."""
    return Box(*area, "paper", radius=9, outline=outline, thickness=thickness, dash=dash)


def tag(area: Rect, text: str, tone: str, dash: float = 0) -> list[Mark]:
    """Such a box with a few words in it."""
    return [card(area, tone, 2, dash), centred(area.centre, text, tone)]


def centred(at: Point, text: str, tone: str = "muted", size: float = 13, limit: float = 0) -> Label:
    """Text around a point. It is bold unless it is muted."""
    return Label(*at, text, tone, size=size, align="center", bold=tone != "muted", limit=limit)


def token(
    at: Point, text: str, tone: str, width: float = PERSON, height: float = PERSON, tip: str = ""
) -> list[Mark]:
    """A person; or with another size, any thing that bears a few words."""
    box = Box(*Rect.around(at, width, height), tone, radius=height / 2, tip=tip)
    label = centred((at[0], at[1] + 1), text, "paper")._replace(tip=tip)
    return [box, label] if text else [box]


def name_of(history: History, execution: ExecutionRow) -> str:
    """The person whom an execution is for, or else its number, if that is short."""
    name = history.names.get(execution.item) if execution.size == 1 else None
    return name or (f"#{execution.number}" if execution.number < 1000 else "")


def drain(
    scene: Scene, at: Point, radius: float, tone: str, start: float, empty: float, end: float
) -> None:
    """Draw a ring that is full at `start`, and would be empty at `empty`. It goes at `end`."""
    if start < min(empty, end):
        scene.move(Arc(*at, radius, tone, start, min(empty, end), 0), Motion(empty, grow=-1))


def arrow(tail: Point, head: Point, tone: str = "muted", dash: float = 0) -> list[Mark]:
    """A line with a point."""
    angle = math.atan2(head[1] - tail[1], head[0] - tail[0])
    x, y = head[0] - 4 * math.cos(angle), head[1] - 4 * math.sin(angle)
    point = Icon(x, y, "arrow", tone, 10, angle=math.degrees(angle) % 360)
    return [Line(*tail, x, y, tone, dash=dash, width=2), point]


def seats(stays: Iterable[tuple[float, float]]) -> list[int]:
    """For stays in the order of their starts, the first seat that is free, counting from 0."""
    free_at, taken = list[float](), []
    for start, end in stays:
        seat = next((n for n, time in enumerate(free_at) if time <= start), len(free_at))
        free_at[seat : seat + 1] = [end]
        taken.append(seat)
    return taken


def callout(scene: Scene, thing: Sequence[tuple[float, Point | None]] = ()) -> None:
    """Say the run's first problem under the diagram, from the moment when it became certain.

    It points at the lower edge of the thing concerned, wherever that is from each time on, and at
    nothing while the thing is gone.
    """
    if not scene.stage.leads:
        return
    problem, top = scene.stage.problem, scene.height + 12
    text = capital(problem.callout) if problem else ""
    lines = wrapped(text, scene.width - 28, 14.5, 5) or [""]
    scene.height = top + (height := len(lines) * _CALLOUT_LINE + 12)
    if not problem:
        return
    width = min(max(text_width(line, 14.5) for line in lines) + 28, scene.width)

    def bubble(at: Point | None) -> list[Mark]:
        middle = min(max(at[0] if at else scene.width / 2, width / 2), scene.width - width / 2)
        marks: list[Mark] = [Box(middle - width / 2, top, width, height, "ink", radius=8)]
        for n, line in enumerate(lines):
            marks.append(centred((middle, top + 16 + n * _CALLOUT_LINE), line, "paper", 14))
        if at:
            x, y = min(max(at[0], 14), scene.width - 14), at[1] + 3
            marks += [Icon(x, top - 3, "up", "ink", 14), Icon(x, y + 4, "up", "ink", 10)]
            marks.append(Line(x, y + 4, x, top, "ink", width=1.5))
        return marks

    moment = min(problem.moment, scene.stage.clock.end)
    then = next((at for time, at in reversed(thing) if time <= moment), None)
    later = (Stop(time, bubble(at)) for time, at in thing if time > moment)
    scene.travel([Stop(moment, bubble(then)), *later])
    scene.summary += f"{text}. "
