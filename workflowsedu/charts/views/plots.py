"""What the views with axes are made of. Across is seconds; up or down is each view's own unit.

`templates/plots.py` draws these marks. A mark is hidden until its time `since`, and one with no
`bottom` is centred on its `top`.
"""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from workflowsedu.charts.marks import ALWAYS
from workflowsedu.charts.scene import text_width
from workflowsedu.model.terms import Fate

_SYMBOL_WIDTH = 28


class Bar(NamedTuple):
    """A stretch of time. One that `grows` does so as that time passes."""

    seconds: float
    end: float
    top: float
    bottom: float
    tone: str
    tip: str = ""
    alpha: float = 1
    since: float = ALWAYS
    grows: bool = True
    pad: float = 0
    """Pixels added to its length."""
    outline: str = ""
    """The tone of its border, if it has one."""
    is_dashed: bool = False


class Rule(NamedTuple):
    """A line, placed as a bar is: upright at one time, or level from one time to another."""

    seconds: float
    end: float
    top: float
    bottom: float
    tone: str = Fate.FAILED
    tip: str = ""
    width: float = 1.5
    since: float = ALWAYS
    grows: bool = False
    is_dashed: bool = False


class Pin(NamedTuple):
    """Something that happened, drawn from then on, and `dx` pixels after its time."""

    seconds: float
    top: float
    shape: str
    tone: str
    size: float
    tip: str
    dx: float = 0
    outline: str = ""


class Remark(NamedTuple):
    """A few words `dx` pixels after a time, before it if that is negative, or else around it."""

    seconds: float
    top: float
    text: str
    tone: str
    since: float
    dx: float
    dy: float = 0
    angle: float = 0


PlotMark = Bar | Rule | Pin | Remark


def datasets(marks: Iterable[PlotMark]) -> dict[str, list[Any]]:
    """The marks of each kind, in the order that they are drawn."""
    data: dict[str, list[Any]] = {kind.__name__: [] for kind in (Bar, Rule, Pin, Remark)}
    for mark in marks:
        data[type(mark).__name__].append(mark)
    return data


def legend(names: Mapping[str, str], symbols: Mapping[str, str], room: float) -> dict[str, Any]:
    """The options for a legend with each tone's name and symbol, in a width of `room` pixels."""
    widths = [min(text_width(name, 12), room / 2) + _SYMBOL_WIDTH for name in names.values()]
    columns = len(widths) if sum(widths) <= room else int(room // max(widths))
    return {
        "tones": list(names),
        "names": names,
        "symbols": symbols,
        "columns": columns or 1,
        "name_width": room // 2,
    }
