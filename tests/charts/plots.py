"""A drawn chart of calls against seconds, read in the units that its own axes show."""

import re

import altair as alt
import numpy as np

from tests.charts.drawn import drawn
from workflowsedu.charts.theme import PALETTES

LIGHT = PALETTES["light"]


class Plot:
    def __init__(self, chart):
        self.items = drawn(chart)
        self.texts = [item.text for item in self.items if item.kind == "text"]
        labels = [item for item in self.items if item.role == "axis-label"]
        self.time_labels = [label for label in labels if label.text.endswith((" s", " min"))]
        ticks = [item for item in self.items if item.role == "axis-tick"]
        across = [tick.x for tick in ticks if getattr(tick, "y2", None) is not None]
        self.x = dict(zip(_numbers(self.time_labels), across, strict=True))
        """The place of the tick of each time."""
        counts = [label for label in labels if label not in self.time_labels]
        self.y = dict(zip(_numbers(counts), (label.y for label in counts), strict=True))

    def marks(self, kind, **looks):
        return [
            item
            for item in self.items
            if (item.role, item.kind) == ("mark", kind)
            and all(getattr(item, name, None) == value for name, value in looks.items())
        ]

    def seconds(self, x):
        return _read(self.x, x)

    def calls(self, y):
        return round(_read(self.y, y))

    def bars(self, tone):
        """Each bar's first and last second, and the calls at its bottom and top."""
        return [
            (
                self.seconds(bar.x),
                self.seconds(bar.x + bar.width),
                self.calls(bar.y + bar.height),
                self.calls(bar.y),
            )
            for bar in self.marks("rect", fill=LIGHT[tone])
            if bar.fillOpacity == 1
        ]

    @property
    def width(self):
        lines = (item for item in self.items if item.role == "axis-domain")
        return max(getattr(line, "x2", None) or 0 for line in lines)


def _numbers(labels):
    return [float(re.sub("[^0-9.]", "", label.text)) for label in labels]


def _read(ticks, place):
    values, places = zip(*list(ticks.items())[:2], strict=True)
    return float(np.polyval(np.polyfit(places, values, 1), place))


def rule_at(seconds):
    """A user's own layer."""
    data = alt.Data(values=[{"when": seconds}])
    return alt.Chart(data).mark_rule(color="orange").encode(x="when:Q")


def zoomed(chart, start, end):
    """The chart as `interactive` leaves it after a zoom to these times."""
    spec = chart.interactive(bind_y=False).to_dict()
    (zoom,) = (param for param in spec["params"] if param.get("bind") == "scales")
    zoom["value"] = {"x": [start, end]}
    return alt.LayerChart.from_dict(spec, validate=False)
