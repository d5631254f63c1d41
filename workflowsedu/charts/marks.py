"""What a picture is made of. Places are in pixels, times in simulated seconds.

A mark is shown from `start` until just before `end`, so a run of any length needs no frames.
"""

from typing import NamedTuple

ALWAYS = -1.0
FOREVER = 1e15


class Box(NamedTuple):
    """A rectangle that stays as it is."""

    x: float
    y: float
    w: float
    h: float
    tone: str
    start: float = ALWAYS
    end: float = FOREVER
    radius: float = 0
    alpha: float = 1
    tip: str = ""


class Bar(NamedTuple):
    """A rectangle that grows to the right from `start` until `full`."""

    x: float
    y: float
    w: float
    h: float
    tone: str
    start: float
    full: float
    end: float = FOREVER
    alpha: float = 1
    tip: str = ""


class Line(NamedTuple):
    """A straight line."""

    x: float
    y: float
    x2: float
    y2: float
    tone: str = "line"
    start: float = ALWAYS
    end: float = FOREVER
    dash: float = 0
    width: float = 1


class Cursor(NamedTuple):
    """An upright line that follows the clock, at `pace` pixels a second."""

    x: float
    y: float
    y2: float
    pace: float
    start: float = ALWAYS
    end: float = FOREVER


class Icon(NamedTuple):
    """A shape that stays where it is."""

    x: float
    y: float
    shape: str
    tone: str
    size: float
    start: float = ALWAYS
    end: float = FOREVER
    tip: str = ""


class Token(NamedTuple):
    """A numbered shape that glides in from `dx`, `dy` away, over `glide` seconds."""

    x: float
    y: float
    shape: str
    tone: str
    start: float
    end: float = FOREVER
    dx: float = 0
    dy: float = 0
    glide: float = 0
    text: str = ""
    tip: str = ""


class Label(NamedTuple):
    """Text, centred on `y`. It is cut short to fit `limit` pixels, if that is not 0."""

    x: float
    y: float
    text: str
    tone: str = "muted"
    start: float = ALWAYS
    end: float = FOREVER
    size: float = 12
    align: str = "left"
    bold: bool = False
    limit: float = 0


Mark = Box | Bar | Line | Cursor | Icon | Token | Label

KINDS: tuple[type[Mark], ...] = (Box, Bar, Line, Cursor, Icon, Token, Label)
"""In the order that they are drawn."""

TOKEN_SIZE = 19


def moved(mark: Mark, dx: float, dy: float) -> Mark:
    """The mark, shifted."""
    if isinstance(mark, Line):
        return Line(mark.x + dx, mark.y + dy, mark.x2 + dx, mark.y2 + dy, *mark[4:])
    if isinstance(mark, Cursor):
        return Cursor(mark.x + dx, mark.y + dy, mark.y2 + dy, *mark[3:])
    return mark._replace(x=mark.x + dx, y=mark.y + dy)
