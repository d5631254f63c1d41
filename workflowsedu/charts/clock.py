"""How playback maps onto simulated time. It is paced for the eye.

The first few things of each kind go slowly, and their repetition speeds up. It slows again around
the decisive moment, and a long wait gets room.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from workflowsedu.results.history import History
from workflowsedu.results.table import Floats

SAMPLES = 60
"""How often, over a playback, a figure that changes too often to follow is brought up to date."""

# Seconds of playback
_BEAT, _GLIDE, _LONG_WAIT, _REPETITION, _TAIL = 0.7, 0.45, 2, 3, 0.6
_SHORTEST, _LONGEST = 4, 15

_MOST_KNOTS, _MOST_SPANS = 160, 10_000


class Clock:
    """A piecewise linear map between `times` and `shares` of the playback, from 0 to 1.

    Its last time is an instant after `end`, so that what happens at the end can still move.
    """

    def __init__(self, histories: Iterable[History] = (), decisive: Sequence[float] = ()) -> None:
        runs = list(histories)
        self.end = max((run.own_duration for run in runs), default=0) or 1.0
        series = [(np.unique(times[times <= self.end]), n) for r in runs for times, n in _beats(r)]
        changes = np.unique(np.concatenate([[0, self.end], decisive, *(t for t, _ in series)]))
        changes = changes[changes <= self.end]
        interest = np.zeros(len(changes))
        for times, slow in series:
            firsts = np.searchsorted(changes, times[: 4 * slow])
            interest[firsts] = np.maximum(interest[firsts], _fading(np.arange(len(firsts)), slow))
        for index in np.searchsorted(changes, decisive):
            interest = np.maximum(interest, _fading(np.arange(len(changes)) - index, 1.5))
        is_kept = interest > 0.1
        is_kept[np.linspace(0, len(changes) - 1, _MOST_KNOTS).astype(int)] = True
        times, interest = changes[is_kept], interest[is_kept]

        gaps = np.diff(times)
        length = np.clip(gaps / np.median(np.diff(changes)), 0.5, 2.5)
        seconds = _BEAT * np.maximum(interest[:-1], interest[1:]) * length
        seconds += _REPETITION * gaps.clip(max=self.end / 10) / self.end
        seconds = np.where(gaps > self.end / 3, np.maximum(seconds, _LONG_WAIT), seconds)
        seconds *= np.clip(seconds.sum(), _SHORTEST, _LONGEST) / seconds.sum()
        self.seconds = float(seconds.sum() + _TAIL)
        """How long the playback lasts."""
        self.times: Floats = np.append(times, self.end * (1 + 1e-7))
        self.shares: Floats = np.concatenate([[0], seconds.cumsum() / self.seconds, [1]])
        self._decisive = [time for time in decisive if time < self.end]
        self._glides: dict[float, float] = {}

    def after(self, time: float, seconds: float) -> float:
        """The simulated time that many seconds of playback later."""
        share = np.interp(time, self.times, self.shares) + seconds / self.seconds
        return float(np.interp(share, self.shares, self.times))

    def between(self, start: float, end: float, share: float) -> float:
        """The simulated time at which this share of the playback from `start` to `end` is over."""
        first, last = np.interp([start, end], self.times, self.shares)
        return min(self.after(start, share * (last - first) * self.seconds), end)

    def after_glide(self, time: float) -> float:
        """When a move that begins at this time should be over."""
        if time not in self._glides:
            self._glides[time] = self.after(time, _GLIDE)
        return self._glides[time]

    @cached_property
    def samples(self) -> Floats:
        """Times spread evenly over the playback, with the decisive ones. The last is its end."""
        times = np.interp(np.arange(SAMPLES) / SAMPLES, self.shares, self.times)
        return np.array(sorted({*times[times < self.end].tolist(), *self._decisive, self.end}))

    def moments(self, changes: Floats) -> Floats:
        """0 and the times of the changes, or if those are too many, the first and the samples."""
        distinct = np.unique(np.append(changes[changes <= self.end], 0))
        return distinct if len(distinct) <= SAMPLES else np.union1d(distinct[:8], self.samples)


def _fading(ranks: NDArray[np.integer], slow: float) -> Floats:
    """1 for the first, a half for the one at `slow`, and soon next to nothing."""
    return np.asarray(1 / (1 + (ranks / slow) ** 2))


def _beats(history: History) -> Iterator[tuple[Floats, int]]:
    """The times of each kind of thing that happens, with how many of them are worth a slow look."""
    spans = history.spans
    some = np.union1d(
        np.arange(len(spans))[:200], np.arange(0, len(spans), len(spans) // _MOST_SPANS + 1)
    )
    yield np.append(spans["start"][some], spans["end"][some]), 5
    yield history.pages["time"], 3
    yield np.append(history.requests["sent"], history.requests["ended"]), 2
    yield history.calls.where(limited=True)["time"], 1
