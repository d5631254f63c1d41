"""The plot that collects the Timeline's marks. Across is seconds; down is pixels."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from workflowsedu.charts.axes import TICK_GAP, round_step
from workflowsedu.charts.panel import Panel
from workflowsedu.charts.scene import Stage, text_width
from workflowsedu.charts.theme import SHAPES
from workflowsedu.charts.views.plots import Bar, Pin, PlotMark, Rule, datasets, legend
from workflowsedu.model.terms import Fate, Mode, State
from workflowsedu.results.table import Floats
from workflowsedu.words import time_unit

BARS: dict[str, tuple[str, float]] = {
    Mode.LOW_LATENCY: ("running, low-latency", 0.84),
    Mode.STANDARD: ("running, standard", 0.68),
    Mode.THROTTLED: ("running, throttled", 0.52),
    State.QUEUED: ("in line", 0.4),
    State.BACKING_OFF: ("backing off", 0.3),
    State.WAITING: ("waiting", 0.2),
    State.IN_HELPER: ("in a helper", 0.11),
}
"""What each tone of bar means, and its share of a row's height, which tells it without colour."""

DEMOTED = "down"
"""The shape that marks a demotion."""

AXIS = math.inf
"""The bottom of a mark that reaches down to the axis."""

_MARGIN, _SLIVER, _MOST_ICONS = 20, 2.5, 50
_DASHED = "M-.15-1H.15V-.2H-.15ZM-.15.2H.15V1H-.15Z"
_ROUND_STEPS = {
    "min": (1, 2, 5, 10, 15, 30, 60),
    "h": (1, 2, 3, 4, 6, 12, 24),
}
_FINER = 4
"""How many ticks a step has. Vega drops every other one until they fit, so a zoom finds more."""


class Plot:
    """A Timeline that is being drawn, from the top down."""

    def __init__(self, stage: Stage, horizon: float, label_width: int) -> None:
        self.stage, self.horizon, self.height, self.title = stage, horizon, 0.0, "Timeline"
        self._label_width, self.width = label_width, stage.width - label_width - 8
        self._end = horizon * self.width / (self.width - _MARGIN)
        self.has_bare_deadline = False
        """Whether a deadline had no room for its words, so that the legend must name it."""
        self._labels: dict[float, tuple[str, float]] = {}
        self._bars, self._others = list[Bar](), list[PlotMark]()

    def x(self, seconds: float) -> float:
        """About how many pixels a time takes, for judging what fits."""
        return seconds * self.width / self._end

    def row(self, height: float, label: str = "", since: float = 0) -> float:
        """Add a row below the others, whose label shows from `since`. Returns its middle."""
        y = round(self.height + height / 2, 2)
        self.height += height
        if label:
            self.label(y, label, since)
        return y

    def label(self, y: float, text: str, since: float) -> None:
        """Put a label on the axis of rows."""
        self._labels[y] = text, since

    def add(self, mark: PlotMark) -> None:
        """Draw a mark. A bar that is added so lies behind the others, and is not in the legend."""
        self._others.append(self._padded(mark, gap=0) if isinstance(mark, Bar) else mark)

    def add_state(self, bar: Bar) -> None:
        """Draw a bar in one of the tones of `BARS`."""
        self._bars.append(self._padded(bar, gap=0.5))

    def add_rule(self, time: float, top: float, bottom: float, tip: str, since: float) -> None:
        """Draw a deadline, or the start of an incident."""
        self.add(Rule(time, time, top, bottom, tip=tip, since=since, is_dashed=True))

    def _padded(self, bar: Bar, gap: float) -> Bar:
        """However brief a bar is, it gets a sliver."""
        return bar._replace(pad=round(max(_SLIVER - self.x(bar.end - bar.seconds), -gap), 1))

    def fits(self, text: str, start: float, end: float | None = None, spare: float = 0) -> bool:
        """Whether a note and `spare` pixels fit from one time to another, or to the edge."""
        room = self.x((self._end if end is None else end) - start)
        return text_width(text, 12.5) + spare <= room

    def clusters(self, times: Floats) -> Iterator[tuple[float, int]]:
        """The first time and the count, of each group of times that one icon would cover."""
        times = np.sort(times)
        columns = times * min(self.width / 11, _MOST_ICONS) // self._end
        _, firsts, counts = np.unique(columns, return_index=True, return_counts=True)
        return zip(times[firsts].tolist(), counts.tolist(), strict=True)

    def panel(self, summary: str) -> Panel:
        """The finished chart."""
        height = math.ceil(self.height + 3)
        # Thin bars lie on thick ones, and slivers on both, so that none is hidden.
        self._bars.sort(key=lambda bar: (bar.pad > 0, bar.top - bar.bottom))
        data = datasets([*self._others, *self._bars])
        for name in ("Bar", "Rule"):
            data[name] = [m._replace(bottom=height) if m.bottom == AXIS else m for m in data[name]]
        options = {
            "title": self.title,
            "seconds": [0, self._end],
            "depth": [height, 0],
            "rows": list(self._labels),
            "labels": [text for text, _ in self._labels.values()],
            "labelsSince": [since for _, since in self._labels.values()],
            "labelWidth": self._label_width,
            "labelLimit": self._label_width - 4,
        }
        return Panel("timeline", data, height, summary, options | self._ticks() | self._legend())

    def _ticks(self) -> dict[str, Any]:
        """The unit of the axis, and round ticks in it. Vega picks its own among seconds."""
        unit, length = time_unit(self.horizon / 2)
        most = max(self.width // TICK_GAP, 3)
        if unit == "s":
            return {"unit": unit, "unitSeconds": 1, "ticks": None, "tickCount": most}
        step = length * round_step(self._end / length / most, _ROUND_STEPS.get(unit, (1,)))
        ticks = [n * step / _FINER for n in range(int(self._end * _FINER / step) + 1)]
        shown = len(ticks[::_FINER])
        return {"unit": unit, "unitSeconds": length, "ticks": ticks, "tickCount": shown}

    def _legend(self) -> dict[str, Any]:
        """An entry for each kind of bar that is drawn, as thick as the bar, and for other marks."""
        used, texts, symbols = {bar.tone for bar in self._bars}, {}, {}
        for tone, (text, share) in BARS.items():
            if tone in used:
                texts[tone] = text.removeprefix("running, ") if self.stage.narrow else text
                symbols[tone] = f"M-1-{share}H1V{share}H-1Z"
        if any(isinstance(mark, Pin) and mark.shape == DEMOTED for mark in self._others):
            texts["ink"], symbols["ink"] = "demoted", SHAPES[DEMOTED]
        if self.has_bare_deadline:
            texts[Fate.FAILED], symbols[Fate.FAILED] = "deadline", _DASHED
        return legend(texts, symbols, self.width)
