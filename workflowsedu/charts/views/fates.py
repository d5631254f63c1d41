"""Fates: a cell for each event or record, which takes on its fate as it happens."""

import math
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np

from workflowsedu.charts.marks import Box, Icon, Label
from workflowsedu.charts.scene import TOP, Scene, Stage, text_width
from workflowsedu.model.terms import Fate
from workflowsedu.results.history import History
from workflowsedu.results.items import FATES, Floats, Items
from workflowsedu.words import count, listing

_MOST_CELLS = 250
_AGGREGATE_CELLS = 150


class _Cell(NamedTuple):
    group: object
    number: str
    fate: Fate
    settled: float
    tip: str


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
    else:
        each = math.ceil(len(items) / _AGGREGATE_CELLS)
        cells = sorted(_aggregated(items, settled, each), key=lambda cell: cell.settled)
        note = f"aggregated: up to {each:,} {listing(f'{kind}s' for kind in kinds)} in a cell"
    scene = Scene(stage, "Fates", note)
    scene.height = _totals(scene, items, settled, _grid(scene, cells) + 15)
    return scene


def _one_each(items: Items, settled: Floats) -> Iterator[_Cell]:
    for row in range(len(items)):
        lot, (fate, reason) = items.lots[items.lot[row]], items.verdicts[items.verdict[row]]
        tip = f"{lot.kind.capitalize()} {items.number[row]}: {fate}, because {reason}."
        yield _Cell((lot, items.delivery[row]), str(items.number[row]), fate, settled[row], tip)


def _aggregated(items: Items, settled: Floats, each: int) -> Iterator[_Cell]:
    """Every fate gets at least one cell, however rare it is."""
    for index in np.unique(items.fate).tolist():
        times = np.sort(settled[items.fate == index])
        for first in range(0, len(times), each):
            chunk = times[first : first + each]
            yield _Cell(None, "", FATES[index], chunk[-1], f"{len(chunk):,} {FATES[index]}")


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
    if len(groups) > len(cells) / 2:
        groups = [cells]
    size = _cell_size(scene.stage)
    x, y, radius = 0.0, float(TOP), size / 5
    for group in groups:
        if x and len(groups) <= 4 and x + len(group) * (size + 3) > scene.width:
            x, y = 0, y + size + 9
        for cell in group:
            if x + size > scene.width:
                x, y = 0, y + size + 3
            middle, time = (x + size / 2, y + size / 2), cell.settled
            if time > 0:
                scene.add(Box(x, y, size, size, "panel", end=time, radius=radius))
                if size >= 22:
                    scene.add(Label(*middle, cell.number, end=time, size=11, align="center"))
            scene.add(
                Box(x, y, size, size, cell.fate, time, radius=radius, tip=cell.tip),
                Icon(*middle, cell.fate, "paper", size * 0.52, time, tip=cell.tip),
            )
            x += size + 3
        x += size * 0.7
    return y + size


def _totals(scene: Scene, items: Items, settled: Floats, y: float) -> float:
    """Draw a running total for each fate that occurs. Returns the y below them."""
    x, parts = 0.0, []
    for index in np.unique(items.fate).tolist():
        fate, times = FATES[index], settled[items.fate == index]
        parts.append(count(len(times), fate, fate))
        width = text_width(parts[-1], 13.5) + 42
        if x and x + width - 20 > scene.width:
            x, y = 0, y + 20
        scene.add(Box(x, y - 7, 14, 14, fate, radius=3), Icon(x + 7, y, fate, "paper", 8))
        label = Label(x + 20, y + 0.5, "", "ink", size=13, bold=True)
        scene.counter(label, times, f"{{:,}} {fate}".format)
        x += width
    scene.summary = f"Of {len(items):,} in all: {listing(parts)}."
    return y + 8
