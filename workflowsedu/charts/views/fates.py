"""Fates: a cell for each event or record, which takes on its fate as it happens."""

import math
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np

from workflowsedu.charts.marks import FOREVER, Box, Icon, Label
from workflowsedu.charts.scene import TOP, Scene, Stage, text_width
from workflowsedu.model.terms import Fate
from workflowsedu.results.history import History
from workflowsedu.results.items import FATES, Floats, Items
from workflowsedu.words import count, listing

_MOST_CELLS = 250
_AGGREGATE_CELLS = 150


class _Cell(NamedTuple):
    kind: str
    group: object
    number: str
    fate: Fate
    settled: float
    tip: str
    earlier: tuple[Fate, float] | None = None
    """The fate that it had until a later Action completed it, and since when."""


def draw(history: History, stage: Stage) -> Scene:
    """The view."""
    items = history.items
    if not len(items):
        return Scene(stage, "Fates").empty("No event was sent and no record was matched.")
    settled = np.nan_to_num(items.settled, nan=history.duration)
    kinds = sorted({lot.kind for lot in items.lots if lot.numbers})
    if len(items) <= _MOST_CELLS:
        cells = list(_one_each(items, settled))
        grouped = ", grouped by delivery" if 1 < items.delivery.max() <= len(items) / 2 else ""
        note = f"one cell for each {listing(kinds, 'or')}{grouped}"
        if len(kinds) > 1:
            events = int(np.sum(items.delivery > 0))
            note = f"{count(events, 'event')}, then {count(len(items) - events, 'record')}"
    else:
        each = math.ceil(len(items) / _AGGREGATE_CELLS)
        cells = [cell for _, cell in sorted(_aggregated(items, settled, each))]
        note = f"aggregated: up to {each:,} {listing(f'{kind}s' for kind in kinds)} in a cell"
    scene = Scene(stage, "Fates", note)
    scene.height = _totals(scene, items, settled, _grid(scene, cells) + 15)
    return scene


def _one_each(items: Items, settled: Floats) -> Iterator[_Cell]:
    for row in range(len(items)):
        lot, (fate, reason) = items.lots[items.lot[row]], items.verdicts[items.verdict[row]]
        tip = f"{lot.kind.capitalize()} {items.number[row]}: {fate}, because {reason}."
        yield _Cell(
            lot.kind,
            (lot, items.delivery[row]),
            str(items.number[row]),
            fate,
            settled[row],
            tip,
            items.repaired.get(row),
        )


def _aggregated(items: Items, settled: Floats, each: int) -> Iterator[tuple[int, _Cell]]:
    """Cells, each with its first row. Every fate gets at least one, however rare it is."""
    for index in np.unique(items.fate).tolist():
        fate, rows = FATES[index], np.flatnonzero(items.fate == index)
        for first in range(0, len(rows), each):
            chunk = rows[first : first + each]
            yield (
                int(chunk[0]),
                _Cell("", None, "", fate, settled[chunk].max(), f"{len(chunk):,} {fate}"),
            )


def _cell_size(stage: Stage) -> int:
    """The largest that keeps the grid to a few rows, and the same on both sides."""
    n = max(
        len(run.items) if len(run.items) <= _MOST_CELLS else _AGGREGATE_CELLS for run in stage.runs
    )
    sizes = ((30, 1), (22, 2), (17, 4))
    return next((size for size, rows in sizes if n * (size + 3) <= rows * stage.width * 0.92), 13)


def _grid(scene: Scene, cells: list[_Cell]) -> float:
    """Draw the cells, a little apart between deliveries. Returns the y below them."""
    groups = [list(group) for _, group in groupby(cells, lambda cell: cell.group)]
    if len(groups) > len(cells) / 2:  # Deliveries of one event would be all gaps.
        groups = [list(group) for _, group in groupby(cells, lambda cell: cell.kind)]
    size = _cell_size(scene.stage)
    x, y = 0.0, float(TOP)
    for group in groups:
        if x and len(groups) <= 4 and x + len(group) * (size + 3) > scene.width:
            x, y = 0, y + size + 9
        for cell in group:
            if x + size > scene.width:
                x, y = 0, y + size + 3
            _cell(scene, cell, x, y, size)
            x += size + 3
        x += size * 0.7
    return y + size


def _cell(scene: Scene, cell: _Cell, x: float, y: float, size: float) -> None:
    middle, radius = (x + size / 2, y + size / 2), size / 5
    looks = [(cell.fate, cell.settled, FOREVER)]
    if cell.earlier:
        looks.insert(0, (*cell.earlier, cell.settled))
    if (blank_until := looks[0][1]) > 0:
        scene.add(Box(x, y, size, size, "panel", end=blank_until, radius=radius))
        if size >= 22:
            scene.add(Label(*middle, cell.number, end=blank_until, size=11, align="center"))
    for fate, start, end in looks:
        scene.add(
            Box(x, y, size, size, fate, start, end, radius, tip=cell.tip),
            Icon(*middle, fate, "paper", size * 0.52, start, end, cell.tip),
        )


def _totals(scene: Scene, items: Items, settled: Floats, y: float) -> float:
    """Draw a running total for each fate that occurs. Returns the y below them."""
    totals = [
        (FATES[i], "{:,} " + FATES[i], settled[items.fate == i]) for i in np.unique(items.fate)
    ]
    scene.summary = f"Of {len(items):,} in all: {listing(t.format(len(v)) for _, t, v in totals)}."
    for fate in sorted({fate for fate, _ in items.repaired.values()}):
        times = np.array([time for was, time in items.repaired.values() if was is fate])
        totals.append((fate, f"{{:,}} {fate} at first", times))
    x = 0.0
    for fate, text, times in totals:
        width = text_width(text.format(len(times)), 13.5) + 42
        if x and x + width - 20 > scene.width:
            x, y = 0, y + 20
        scene.add(Box(x, y - 7, 14, 14, fate, radius=3), Icon(x + 7, y, fate, "paper", 8))
        scene.counter(Label(x + 20, y + 0.5, "", "ink", size=13, bold=True), times, text.format)
        x += width
    return y + 8
