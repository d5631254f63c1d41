"""Rate limits at work: which calls a service lets through."""

import math
from collections import OrderedDict
from collections.abc import Callable, Sequence
from typing import Any

from simpy import Environment, Event

from workflowsedu.engine.clock import microseconds
from workflowsedu.model.services import FixedWindow, InFlight, Limit, TokenBucket


class Gauge:
    """How much of one limit is in use."""

    limit: Limit
    room_at: float = 0
    """The earliest time at which a call can pass, or infinity if time will not tell."""

    def take(self, now: float) -> None:
        """Count a call."""
        raise NotImplementedError


class WindowGauge(Gauge):
    """The calls since the window opened."""

    def __init__(self, limit: FixedWindow) -> None:
        self.limit, self._length = limit, max(microseconds(limit.seconds), 1)
        self._used, self._resets = 0, -math.inf

    def take(self, now: float) -> None:
        if now >= self._resets:
            self._used, self._resets = 0, now + self._length
        self._used += 1
        self.room_at = 0 if self._used < self.limit.calls else self._resets


class BucketGauge(Gauge):
    """The tokens that the bucket lacks, kept as the time at which it will be full again."""

    def __init__(self, limit: TokenBucket) -> None:
        self.limit, self._refill = limit, microseconds(1 / limit.per_second)
        self._full_at = 0.0

    def take(self, now: float) -> None:
        self._full_at = max(self._full_at, now) + self._refill
        self.room_at = self._full_at - (self.limit.calls - 1) * self._refill


class FlightGauge(Gauge):
    """The calls under way."""

    def __init__(self, limit: InFlight) -> None:
        self.limit, self._used = limit, 0
        self.on_room: OrderedDict[Callable[[], None], None] = OrderedDict()
        """What to call, in turn and once each, when there is room again."""

    def take(self, now: float) -> None:
        self._used += 1
        self.room_at = 0 if self._used < self.limit.calls else math.inf

    def give_back(self) -> None:
        """Note the end of a call."""
        self._used, self.room_at = self._used - 1, 0
        while self.on_room and not self.room_at:
            self.on_room.popitem(last=False)[0]()


_GAUGES: dict[type[Limit], Callable[[Any], Gauge]] = {
    FixedWindow: WindowGauge,
    TokenBucket: BucketGauge,
    InFlight: FlightGauge,
}


class Gate:
    """The limits that one kind of call must pass, and the line of those that wait for a reset."""

    def __init__(self, env: Environment, gauges: Sequence[Gauge]) -> None:
        self._env, self._gauges = env, gauges
        self._in_flight = [each for each in gauges if isinstance(each, FlightGauge)]
        self._line: OrderedDict[Event, None] = OrderedDict()
        self._alarm_is_set = False

    def refuses(self) -> Limit | None:
        """The limit that has no room for a call; or None, and the call is let through."""
        now = self._env.now
        for full in self._gauges:
            if full.room_at > now:
                for each in self._gauges:
                    if each.limit.counts_refused and each not in self._in_flight:
                        each.take(now)
                return full.limit
        for each in self._gauges:
            each.take(now)
        return None

    def finish(self) -> None:
        """Note the end of a call that was let through."""
        for each in self._in_flight:
            each.give_back()

    def time_to_reset(self) -> float:
        """How long until every limit that time frees has room."""
        times = (each.room_at for each in self._gauges if each not in self._in_flight)
        return max(max(times, default=0) - self._env.now, 0)

    def join(self) -> Event:
        """A turn that fires once the call has been let through."""
        turn = self._env.event()
        self._line[turn] = None
        self._serve()
        return turn

    def leave(self, turn: Event) -> None:
        """Give up a turn."""
        if turn.triggered:
            self.finish()
        else:
            del self._line[turn]

    def _serve(self) -> None:
        """Wake only the calls that fit, so that a long line costs no more than its length."""
        while self._line:
            if full := next((each for each in self._in_flight if each.room_at), None):
                full.on_room[self._serve] = None
                return
            if wait := self.time_to_reset():
                if not self._alarm_is_set:
                    self._alarm_is_set = True
                    self._env.timeout(wait).callbacks.append(self._ring)
                return
            self.refuses()
            self._line.popitem(last=False)[0].succeed()

    def _ring(self, _: Event) -> None:
        self._alarm_is_set = False
        self._serve()


class Gates:
    """The gates of one service. Calls that count towards the same limit share its gauge."""

    def __init__(self, env: Environment, limits: Sequence[Limit]) -> None:
        self._env, self._limits = env, limits
        self._gauges: dict[tuple[int, str], Gauge] = {}
        self._gates: dict[tuple[Gauge, ...], Gate] = {}

    def gate_for(self, kind_of_call: str, method: str) -> Gate:
        """The gate of such calls."""
        gauges = []
        for index, limit in enumerate(self._limits):
            if limit.counts(kind_of_call):
                key = index, method if limit.per_method else ""
                gauges.append(self._gauges.setdefault(key, _GAUGES[type(limit)](limit)))
        return self._gates.setdefault(tuple(gauges), Gate(self._env, gauges))
