"""What the views that count calls against seconds share: their size, title and large verdict."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from workflowsedu.charts.axes import AXES_WIDTH, TICK_GAP
from workflowsedu.charts.scene import Stage, stretches, text_width, wrapped
from workflowsedu.model.terms import Fate
from workflowsedu.results.table import Floats

HEIGHT = 140
"""Of the plot, in pixels."""

_SYMBOL_WIDTH = 26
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


def frame(stage: Stage, title: str, subtitle: str, tones: Mapping[str, str]) -> dict[str, Any]:
    """The options for the title and the legend. `tones` has the tone of each name in the legend."""
    width = plot_width(stage)
    entries = [min(text_width(name, 12), width / 2) + _SYMBOL_WIDTH for name in tones]
    columns = len(entries) if sum(entries) <= width + 30 else int((width + 30) // max(entries))
    return {
        "title": title,
        "subtitle": wrapped(subtitle, width + 40, 12, most=4),
        "names": list(tones),
        "tones": list(tones.values()),
        "legend_columns": max(columns, 1),
        "width": width,
        "name_width": width // 2,
        "tick_count": max(width // TICK_GAP, 3),
    }
