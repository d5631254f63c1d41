"""An axis of seconds on which the long idle stretches take little room."""

import math
from itertools import pairwise

import numpy as np

from workflowsedu.charts.axes import MOST_GAPS, TICK_GAP, round_step
from workflowsedu.results.table import Floats

_GAP_WIDTH, _MARGIN = 64, 10
_GAPS_SHARE = 0.4
"""The most of the axis that all the gaps take."""

_LONG = 2
"""A gap is squeezed if it is this many times as long as all that is not."""


class Squeeze:
    """A piecewise linear map from `times` to `shares` of an axis that is `width` pixels wide.

    Something goes on from each of `starts` to its one of `ends`. The axis runs from 0 to `end`,
    with a margin on both sides. Each of `gaps`, a start and an end, takes `gap_width` pixels.
    """

    def __init__(self, starts: Floats, ends: Floats, end: float, width: float) -> None:
        self.gaps, self._width = _long_gaps(starts, ends, end), width
        self.gap_width = min(_GAP_WIDTH, _GAPS_SHARE * width / max(len(self.gaps), 1))
        busy = end - sum(stop - start for start, stop in self.gaps)
        self._pace = busy / (width - 2 * _MARGIN - self.gap_width * len(self.gaps))
        margin = _MARGIN * self._pace
        self.times = [-margin, *(time for gap in self.gaps for time in gap), end + margin]
        pixels = np.diff(self.times) / self._pace
        pixels[1::2] = self.gap_width
        self.shares: list[float] = np.append(0, pixels.cumsum() / pixels.sum()).tolist()

    def pixels(self, times: Floats) -> Floats:
        """Where the times are on the axis."""
        return np.interp(times, self.times, self.shares) * self._width

    def evenly(self, parts: int) -> Floats:
        """The times that cut the axis into equal parts."""
        return np.interp(np.linspace(0, 1, parts + 1), self.shares, self.times)

    def ticks(self) -> list[float]:
        """Round times outside the gaps, far enough apart for their labels."""
        step = round_step(TICK_GAP * self._pace)
        ticks: list[float] = []
        for start, stop in list(pairwise(self.times))[::2]:
            steps = np.arange(math.ceil(start / step), math.floor(stop / step) + 1)
            for time in (steps * step if len(steps) else np.array([start])).tolist():
                if not ticks or np.ptp(self.pixels(np.array([ticks[-1], time]))) > 0.7 * TICK_GAP:
                    ticks.append(round(time, 6))
        return ticks


def _long_gaps(starts: Floats, ends: Floats, end: float) -> list[tuple[float, float]]:
    """The idle stretches that dwarf the rest, in order of time."""
    order = np.argsort(starts, kind="stable")
    since, until = np.append(0, np.maximum.accumulate(ends[order])), np.append(starts[order], end)
    longest = np.argsort(since - until, kind="stable")[:MOST_GAPS]
    lengths = (until - since)[longest]
    rest = end - lengths.clip(0).cumsum()
    dwarfing = np.flatnonzero((lengths > _LONG * rest) & (rest > 1e-6))
    chosen = np.sort(longest[: dwarfing.max(initial=-1) + 1])
    return list(zip(since[chosen].tolist(), until[chosen].tolist(), strict=True))
