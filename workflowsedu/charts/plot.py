"""A scene with axes: its marks stand at seconds across, and at the view's own unit up or down."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from workflowsedu.charts.marks import Box, Icon, Label, Line, Motion
from workflowsedu.charts.panel import Panel
from workflowsedu.charts.scene import Scene, Stage, text_width, wrapped
from workflowsedu.results.table import Floats
from workflowsedu.words import duration, time_unit

# In pixels
_HEIGHT, _MARGIN, _SLIVER, _TICK_GAP, _SYMBOL = 140, 22, 2.5, 90, 28

_ROUND_STEPS = {"min": (1, 2, 5, 10, 15, 30, 60), "h": (1, 2, 3, 4, 6, 12, 24)}


class Plot(Scene):
    """A chart from 0 to `end` seconds, and from 0 up to `top`. Its y axis takes `indent` pixels."""

    def __init__(self, stage: Stage, title: str, end: float, top: float, indent: int = 62) -> None:
        super().__init__(stage)
        self.title, self.end, self.height, self._indent = title, end, _HEIGHT, indent
        self.width = stage.width - indent - 8
        self.pixel = end / (self.width - 1.5 * _MARGIN)
        """About how many seconds a pixel stands for."""
        self.domain = [0, top]
        """What stands at the foot of the y axis, and at its head."""
        self.ticks: dict[float, str] = {}
        """The labels of the y axis."""
        self.legend: dict[str, tuple[str, float]] = {}
        """Each tone's name, and how thick its symbol is, from 0 to 1."""

    def bar(self, box: Box) -> None:
        """Draw a box that grows as its time passes. However brief it is, it gets a sliver."""
        w = max(box.w, _SLIVER * self.pixel)
        self.move(box._replace(w=w, start=box.x), Motion(box.x + box.w, grow=w))

    def icons(self, icon: Icon, times: Floats, tip: Callable[[int], str]) -> None:
        """Draw an icon `icon.x` pixels after each time, or one for all that are close together."""
        times = np.sort(times[times <= self.end])
        columns = times // (icon.size * self.pixel)
        _, firsts, counts = np.unique(columns, return_index=True, return_counts=True)
        for time, n in zip(times[firsts].tolist(), counts.tolist(), strict=True):
            x, words = time + icon.x * self.pixel, f"{tip(n)} at {duration(time)}"
            self.move(icon._replace(x=x, start=time, tip=words), Motion(0))

    def cursor(self) -> None:
        """Draw a line that follows the clock."""
        line = Line(self.end, self.domain[0], self.end, self.domain[1], "muted", 0, self.end)
        self.move(line, Motion(self.end, dx=-self.end))

    def verdict(self, tone: str) -> Label:
        """A label for the large words at the top."""
        size = 15 if self.stage.narrow else 20
        return Label(0, self.domain[1] * 0.91, "", tone, size=size, bold=True, limit=self.width)

    def panel(self) -> Panel:
        options = {
            "title": wrapped(self.title, self.stage.width, 15, most=3),
            "seconds": [-_MARGIN / 2 * self.pixel, self.end + _MARGIN * self.pixel],
            "domain": self.domain,
            "rows": [*self.ticks],
            "labels": [*self.ticks.values()],
            "indent": self._indent,
        }
        options |= self._time_axis() | self._legend()
        return replace(super().panel(), template="plot", options=options)

    def _time_axis(self) -> dict[str, Any]:
        """The unit of the axis, and round ticks in it. Vega picks its own among seconds."""
        (unit, length), most = time_unit(self.end / 2), max(self.width // _TICK_GAP, 3)
        least = self.end / length / most
        decimal = (n * 10 ** math.floor(math.log10(least)) for n in (1, 2, 5, 10))
        step = length * next(n for n in (*_ROUND_STEPS.get(unit, (1,)), *decimal) if n >= least)
        ticks = None if unit == "s" else np.arange(0, self.end + step, step)
        return {"unit": unit, "unit_seconds": length, "ticks": ticks, "tick_count": most + 1}

    def _legend(self) -> dict[str, Any]:
        names = {tone: name for tone, (name, _) in self.legend.items()}
        widths = [min(text_width(name, 12), self.width / 2) + _SYMBOL for name in names.values()]
        columns = len(widths) if sum(widths) <= self.width else int(self.width // max(widths))
        return {
            "tones": [*names],
            "names": names,
            "symbols": {tone: f"M-1-{n}H1V{n}H-1Z" for tone, (_, n) in self.legend.items()},
            "columns": columns or 1,
            "name_width": self.width // 2,
        }
