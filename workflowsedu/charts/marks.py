"""What a diagram is made of. Places are in pixels, times in simulated seconds.

A mark is shown from `start` until just before `end`, so a run of any length needs no frames.
One with a `focus` is shown only while the reader points at that person.
"""

from typing import NamedTuple

ALWAYS = -1.0
FOREVER = 1e15
NO_FOCUS = -1
"""The focus in a player while the reader points at nobody. A still has none at all."""


class Box(NamedTuple):
    """A rectangle. `alpha` is how opaque its fill is."""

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
    outline: str = ""
    """The tone of its border, if it has one."""
    thickness: float = 1
    focus: int = 0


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
    """A shape with a short text, which glides in from `dx`, `dy` away, over `glide` seconds."""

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
    tip: str = ""
    focus: int = 0


Mark = Box | Line | Icon | Label | Token

KINDS: tuple[type[Mark], ...] = (Box, Line, Icon, Label, Token)
"""In the order that they are drawn."""

TOKEN_SIZE = 20


def focus_on(item: int) -> int:
    """The value of the focus while a reader points at this item."""
    return item + 1
