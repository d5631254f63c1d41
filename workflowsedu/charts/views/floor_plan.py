"""Where the Queues view puts each zone. A zone that no run on the stage uses gets no room."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from workflowsedu.charts.scene import TOP, Stage, text_width
from workflowsedu.charts.views.seating import LANES, ZONES, Zone
from workflowsedu.model.terms import Mode
from workflowsedu.results.history import NONE, History

PITCH, MARGIN = 24, 10
"""From one seat to the next, and from an area's edge to its content."""

_GAP, _HEADING, _SIDELINE, _DEMOTIONS, _ARROW = 5, 28, 32, 16, 18
_MOST_ROWS, _MOST_SEATS = 3, 60


class Area(NamedTuple):
    """A zone's box and its seats: the first at `x`, `y`, each next in its row `step` further."""

    left: float
    top: float
    width: float
    height: float
    x: float
    y: float
    step: float
    columns: int
    rows: int = 1

    @property
    def room(self) -> int:
        """How many seats there are."""
        return self.columns * self.rows

    @property
    def title_y(self) -> float:
        """The middle of the heading above the seats."""
        return self.top + _HEADING / 2

    def seat(self, index: int) -> tuple[float, float]:
        """The middle of a seat."""
        row, column = divmod(index, self.columns)
        return self.x + column * self.step, self.y + row * PITCH


class FloorPlan(NamedTuple):
    """The areas, the titles of those outside the queues, and where a demotion is named."""

    areas: dict[Zone, Area]
    titles: dict[Zone, str]
    demotions_y: float
    height: float


def floor_plan(stage: Stage, runs: Sequence[tuple[History, Mapping[Zone, int]]]) -> FloorPlan:
    """One plan for all of these runs, each of which comes with the peak of every zone."""
    most = {zone: max(peaks[zone] for _, peaks in runs) for zone in ZONES}
    histories = [history for history, _ in runs]
    modes = [
        mode
        for mode, zones in LANES.items()
        if any(most[zone] for zone in zones) or any(_starts_in(run, mode) for run in histories)
    ]
    staff = [n for run in histories for _, mode, n in run.workers if mode in modes and n < math.inf]
    slots = max(most["fast workers"], most["workers"], *staff, 4 if stage.narrow else 6)
    slots = int(min(slots, max(0.4 * stage.width // PITCH, 4)))

    areas: dict[Zone, Area] = {}
    y = demotions_y = float(TOP)
    for mode, (line, workers) in LANES.items():
        if mode in modes:
            areas[line], areas[workers] = _lane(stage.width, y, slots, most[line], most[workers])
            y += areas[line].height + _GAP
        if mode is Mode.LOW_LATENCY and any(map(_has_demotions, histories)):
            demotions_y, y = y + (_DEMOTIONS - _GAP) / 2, y + _DEMOTIONS

    titles: dict[Zone, str] = {"parked": "Parked, holding no worker", "finished": "Finished"}
    titles = {zone: title for zone, title in titles.items() if most[zone]}
    across = 1 if stage.narrow else max(len(titles), 1)
    width = (stage.width - _GAP * (across - 1)) / across
    for index, (zone, title) in enumerate(titles.items()):
        row, column = divmod(index, across)
        label = f"{title}: {most[zone]:,}"
        areas[zone] = _sideline(column * (width + _GAP), y + row * (_SIDELINE + _GAP), width, label)
    return FloorPlan(areas, titles, demotions_y, max(a.top + a.height for a in areas.values()))


def _starts_in(history: History, queue: Mode) -> bool:
    is_fast = history.executions.has(mode=Mode.LOW_LATENCY)
    return bool((is_fast if queue is Mode.LOW_LATENCY else ~is_fast).any())


def _has_demotions(history: History) -> bool:
    return bool((history.executions["demoted_by"] != NONE).any())


def _lane(width: int, top: float, slots: int, waiting: int, working: int) -> tuple[Area, Area]:
    """A line that runs leftwards, on more rows if it is long, and the workers at its head."""
    split = width - MARGIN - slots * PITCH
    columns = (split - _ARROW - MARGIN) // PITCH
    rows = max(min(math.ceil(waiting / columns), _MOST_ROWS, _MOST_SEATS // columns), 1)
    height, y = _HEADING + rows * PITCH + 5, top + _HEADING + PITCH / 2
    head, slot = split - _ARROW - PITCH / 2, split + PITCH / 2
    slot_rows = min(max(math.ceil(working / slots), 1), rows)
    return (
        Area(0, top, split, height, head, y, -PITCH, columns, rows),
        Area(split, top, width - split, height, slot, y, PITCH, slots, slot_rows),
    )


def _sideline(left: float, top: float, width: float, label: str) -> Area:
    """One row of seats, after the label."""
    before = MARGIN + text_width(label, 11) + 8
    columns = max(int((width - before - MARGIN) // PITCH), 1)
    x, y = left + before + PITCH / 2, top + _SIDELINE / 2
    return Area(left, top, width, _SIDELINE, x, y, PITCH, columns)
