"""Rate limits at work: which calls a service lets through."""

import math
from collections import deque
from collections.abc import Iterable
from typing import Any

from simpy import Environment, Event

from workflowsedu.engine.clock import INSTANT
from workflowsedu.model.services import FixedWindow, InFlight, Limit, TokenBucket


class Gauge:
    """How much of one limit is in use."""

    def __init__(self, limit: Any) -> None:
        self.limit = limit
        self.used: float = 0
        self.nearly_full = limit.calls - 1
        """With less than this in use, there is room whatever the time."""

    def room_at(self, now: float) -> float:
        """When a call could next pass: by now if one can, infinity if time will not tell."""
        raise NotImplementedError

    def take(self, now: float) -> None:
        """Count a call that passes."""
        self.used += 1

    def level(self, now: float) -> float:
        """How many of the limit's calls are in use."""
        return self.used


class WindowGauge(Gauge):
    """The calls since the window opened."""

    def __init__(self, limit: FixedWindow) -> None:
        super().__init__(limit)
        self.resets = -math.inf

    def room_at(self, now: float) -> float:
        return now if self.used < self.limit.calls else self.resets

    def take(self, now: float) -> None:
        if now >= self.resets - INSTANT:
            self.used, self.resets = 0, now + self.limit.seconds
        self.used += 1

    def level(self, now: float) -> float:
        return self.used if now < self.resets - INSTANT else 0


class BucketGauge(Gauge):
    """The tokens that the bucket lacks, as of its last call."""

    def __init__(self, limit: TokenBucket) -> None:
        super().__init__(limit)
        self.since = 0.0

    def room_at(self, now: float) -> float:
        return float(self.since + (self.used + 1 - self.limit.calls) / self.limit.per_second)

    def take(self, now: float) -> None:
        self.used, self.since = self.level(now) + 1, now

    def level(self, now: float) -> float:
        return float(max(self.used - (now - self.since) * self.limit.per_second, 0))


class FlightGauge(Gauge):
    """The calls under way."""

    def room_at(self, now: float) -> float:
        return now if self.used < self.limit.calls else math.inf


_GAUGES: dict[type[Limit], type[Gauge]] = {
    FixedWindow: WindowGauge,
    TokenBucket: BucketGauge,
    InFlight: FlightGauge,
}


def gauge(limit: Limit) -> Gauge:
    """A gauge for this limit, with nothing used yet."""
    return _GAUGES[type(limit)](limit)


class Gate:
    """All of a service's limits, and the line of calls that wait for a reset."""

    def __init__(self, env: Environment, limits: Iterable[Limit]) -> None:
        self._env = env
        self._gauges = [gauge(limit) for limit in limits]
        self._in_flight = [each for each in self._gauges if isinstance(each, FlightGauge)]
        self._line: deque[Event] = deque()
        self._alarm = math.inf

    def admit(self) -> bool:
        """Let a call through, if every limit has room."""
        now = self._env.now
        for each in self._gauges:
            if each.used >= each.nearly_full and each.room_at(now) > now + INSTANT:
                return False
        for each in self._gauges:
            each.take(now)
        return True

    def finish(self) -> None:
        """Note the end of a call that was let through."""
        for each in self._in_flight:
            each.used -= 1
        if self._line:
            self._serve()

    def join(self) -> Event:
        """A turn that fires once the call has been let through."""
        turn = self._env.event()
        self._line.append(turn)
        self._serve()
        return turn

    def leave(self, turn: Event) -> None:
        """Give up a turn."""
        if turn.triggered:
            self.finish()
        else:
            self._line.remove(turn)

    def _serve(self) -> None:
        """Wake only the calls that fit, so that a long line costs no more than its length."""
        while self._line and self.admit():
            self._line.popleft().succeed()
        if self._line:
            now = self._env.now
            room_at = max(each.room_at(now) for each in self._gauges)
            if room_at < self._alarm:
                self._alarm = room_at
                self._env.timeout(room_at - now).callbacks.append(self._ring)

    def _ring(self, _: Event) -> None:
        self._alarm = math.inf
        self._serve()
