"""The Timeline's marks, and the plot that collects them. Across is seconds; down is pixels."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from workflowsedu.charts.axes import TICK_GAP, round_step
from workflowsedu.charts.panel import Panel
from workflowsedu.charts.scene import Stage, text_width
from workflowsedu.charts.theme import SHAPES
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

_MARGIN, _SLIVER, _MOST_ICONS = 20, 2.5, 50
_DASHED = "M-.15-1H.15V-.2H-.15ZM-.15.2H.15V1H-.15Z"
_ROUND_STEPS = {
    "min": (1, 2, 5, 10, 15, 30, 60),
    "h": (1, 2, 3, 4, 6, 12, 24),
}
_FINER = 4
"""How many ticks a step has. Vega drops every other one until they fit, so a zoom finds more."""


class Bar(NamedTuple):
    """A stretch of time, which grows as it passes. Without a `bottom` it reaches the axis."""

    seconds: float
    end: float
    top: float
    bottom: float | None
    tone: str
    tip: str = ""
    alpha: float = 1
    since: float = 0
    """It is hidden until then."""
    pad: float = 0
    """Pixels added to its length."""


class Rule(NamedTuple):
    """A deadline, or the start of an incident. Without a `bottom` it reaches the axis."""

    seconds: float
    top: float
    bottom: float | None
    since: float
    tip: str


class Pin(NamedTuple):
    """Something that happened, drawn `dx` pixels after its time."""

    seconds: float
    y: float
    shape: str
    tone: str
    size: float
    tip: str
    dx: float = 0


class Remark(NamedTuple):
    """A few words that begin `dx` pixels after a time, or end before it if `dx` is negative."""

    seconds: float
    y: float
    text: str
    tone: str
    since: float
    dx: float


class Plot:
    """A Timeline that is being drawn, from the top down."""

    def __init__(self, stage: Stage, horizon: float, label_width: int) -> None:
        self.stage, self.horizon, self.height, self.title = stage, horizon, 0.0, "Timeline"
        self._label_width, self.width = label_width, stage.width - label_width - 8
        self._end = horizon * self.width / (self.width - _MARGIN)
        self.has_bare_deadline = False
        """Whether a deadline had no room for its words, so that the legend must name it."""
        self._labels: dict[float, tuple[str, float]] = {}
        self._data: dict[str, list[Any]] = {
            name: [] for name in ("Shade", "Bar", "Rule", "Pin", "Remark")
        }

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

    def add(self, mark: Bar | Rule | Pin | Remark) -> None:
        """Draw a mark. However brief a bar is, it gets a sliver."""
        if isinstance(mark, Bar):
            mark = mark._replace(pad=self._pad(mark, gap=0.5))
        self._data[type(mark).__name__].append(mark)

    def shade(self, bar: Bar) -> None:
        """Draw a bar that is behind the others and not in the legend."""
        self._data["Shade"].append(bar._replace(pad=self._pad(bar, gap=0)))

    def _pad(self, bar: Bar, gap: float) -> float:
        return round(max(_SLIVER - self.x(bar.end - bar.seconds), -gap), 1)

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
        data = dict(self._data)
        for name in ("Shade", "Bar", "Rule"):
            data[name] = [m._replace(bottom=height) if m.bottom is None else m for m in data[name]]
        # Thin bars lie on thick ones, and slivers on both, so that none is hidden.
        data["Bar"].sort(key=lambda bar: (bar.pad > 0, bar.top - bar.bottom))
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
        used, texts, symbols = {bar.tone for bar in self._data["Bar"]}, {}, {}
        for tone, (text, share) in BARS.items():
            if tone in used:
                texts[tone] = text.removeprefix("running, ") if self.stage.narrow else text
                symbols[tone] = f"M-1-{share}H1V{share}H-1Z"
        if any(icon.shape == DEMOTED for icon in self._data["Pin"]):
            texts["ink"], symbols["ink"] = "demoted", SHAPES[DEMOTED]
        if self.has_bare_deadline:
            texts[Fate.FAILED], symbols[Fate.FAILED] = "deadline", _DASHED
        widths = [text_width(text, 12) + 28 for text in texts.values()]
        columns = len(widths) if sum(widths) <= self.width else int(self.width // max(widths))
        return {"tones": list(texts), "legend": texts, "symbols": symbols, "columns": columns or 1}
