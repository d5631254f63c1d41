"""Small additions to SimPy's clock."""

from collections.abc import Generator, Iterable
from typing import Any, TypeVar

from simpy import Environment, Event
from simpy.events import NORMAL, EventPriority

_T = TypeVar("_T")

Process = Generator[Event, Any, _T]

INSTANT = 1e-7
"""Times closer than this are the same time: sums of floats drift by less."""

_LAST = EventPriority(NORMAL + 1)


class Clock(Environment):
    """SimPy's environment, which can also tell how much it has to remember."""

    def timers(self) -> int:
        """How many events are due, now or later."""
        return len(self._queue)


class Deadline(Event):
    """A timeout that fires after all else at its instant, so that just in time is in time."""

    def __init__(self, env: Environment, delay: float) -> None:
        super().__init__(env)
        self._ok, self._value = True, None
        env.schedule(self, _LAST, delay)


def wait_until(env: Environment, time: float) -> Iterable[Event]:
    """What to yield from to reach this time: nothing, if it has come."""
    delay = time - env.now
    return (env.timeout(delay),) if delay > 0 else ()
