"""How playback maps onto simulated time, so that a run fits and idle stretches do not bore."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from workflowsedu.results.history import History
from workflowsedu.results.table import Floats

_MOST_KNOTS = 200
_LONGEST_GAP = 8
"""A gap between two changes plays for at most this many times as long as a short one."""

_GLIDE_SECONDS = 0.4
SAMPLES = 60
"""How often, over a playback, a figure that changes too often to follow is brought up to date."""


class Clock:
    """A piecewise linear map between `times` and `shares` of the playback, from 0 to 1."""

    def __init__(self, histories: Iterable[History] = ()) -> None:
        runs = list(histories)
        self.end = max((run.duration for run in runs), default=0) or 1.0
        changes = [np.array([0, self.end]), *(_changes(run) for run in runs)]
        times = np.unique(np.concatenate(changes).round(6))
        times = np.append(times[times < self.end - 1e-6], self.end) if self.end > 1e-6 else times
        if len(times) > _MOST_KNOTS:
            times = times[np.linspace(0, len(times) - 1, _MOST_KNOTS).astype(int)]
        self.times: Floats = times if len(times) > 1 else np.array([0, self.end])
        gaps = np.diff(self.times)
        weights = np.minimum(gaps, _LONGEST_GAP * np.quantile(gaps, 0.25))
        self.shares: Floats = np.append(0, np.cumsum(weights) / weights.sum())
        self.seconds = float(np.clip(0.9 * len(gaps), 6, 24))
        """How long the playback lasts."""

    def after(self, time: float, seconds: float) -> float:
        """The simulated time that many seconds of playback later."""
        share = np.interp(time, self.times, self.shares) + seconds / self.seconds
        return float(np.interp(share, self.shares, self.times))

    def glide(self, time: float) -> float:
        """The simulated seconds that a move beginning at this time should take."""
        return self.after(time, _GLIDE_SECONDS) - time

    @cached_property
    def samples(self) -> Floats:
        """Times spread evenly over the playback, the last at its end."""
        return np.append(np.interp(np.arange(SAMPLES) / SAMPLES, self.shares, self.times), self.end)

    def moments(self, changes: Floats) -> Floats:
        """0 and the times of the changes, or the samples if those are too many."""
        distinct = np.unique(np.append(changes[~np.isnan(changes)], 0))
        return distinct if len(distinct) <= SAMPLES else self.samples


def _changes(history: History) -> Floats:
    spans, requests = history.spans, history.requests
    spans = spans[:: len(spans) // 20_000 + 1]
    return np.concatenate([spans["start"], spans["end"], requests["sent"]])
