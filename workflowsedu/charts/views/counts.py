"""What the views that count calls against seconds share: their size, title and large verdict."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from workflowsedu.charts.axes import AXES_WIDTH, TICK_GAP
from workflowsedu.charts.scene import Stage, stretches, text_width, wrapped
from workflowsedu.charts.views.plots import legend
from workflowsedu.model.terms import Fate
from workflowsedu.results.table import Floats

HEIGHT = 140
"""Of the plot, in pixels."""

_SQUARE = "M-.8-.8H.8V.8H-.8Z"
_LARGEST_TYPE, _CALM_TYPE, _SMALLEST_TYPE = 20, 15, 12


class Tally(NamedTuple):
    """The words at the top of the plot, from `start` until just before `end`."""

    text: str
    tone: str
    size: float
    start: float
    end: float


def plot_width(stage: Stage) -> int:
    """About how many pixels the axes leave for the plot."""
    return stage.width - AXES_WIDTH


def verdicts(stage: Stage, moments: Floats, said: Iterable[tuple[str, str]]) -> list[Tally]:
    """A text and its tone from each moment on, a failure in the largest type that fits."""
    shown = list(stretches(moments.tolist(), said))
    widest = max(text_width(text, 1) for (text, _), _, _ in shown)
    size = max(min(plot_width(stage) // max(widest, 1), _LARGEST_TYPE), _SMALLEST_TYPE)
    return [
        Tally(text, tone, size if tone == Fate.FAILED else min(size, _CALM_TYPE), start, end)
        for (text, tone), start, end in shown
        if text
    ]


def frame(stage: Stage, title: str, subtitle: str, names: Mapping[str, str]) -> dict[str, Any]:
    """The options for the title, the legend, which `names` each tone, and a plain axis of time."""
    width = plot_width(stage)
    return legend(names, dict.fromkeys(names, _SQUARE), width + 30) | {
        "title": title,
        "subtitle": wrapped(subtitle, width + 40, 12, most=4),
        "width": width,
        "shares": [0, 1],
        "ticks": None,
        "tick_count": max(width // TICK_GAP, 3),
    }
