"""Small additions to SimPy's clock."""

from collections.abc import Generator, Iterable
from heapq import heappush
from math import floor
from typing import Any, NoReturn, TypeVar

from simpy import Environment, Event
from simpy.events import NORMAL, URGENT, EventPriority

_T = TypeVar("_T")

Process = Generator[Event, Any, _T]

INSTANT = 1e-7
"""Times closer than this are the same time: sums of floats drift by less."""

_DRIFT = INSTANT / 10

# At one instant, what is under way moves first, then what arrives, and deadlines pass last.
_FIRST, ARRIVAL, _LAST = map(EventPriority, (URGENT - 1, NORMAL + 1, NORMAL + 2))


def exact(time: float) -> float:
    """The whole microsecond that a time has drifted from, if any: thirty times 0.1 s is 3 s."""
    nearest = floor(time * 1e6 + 0.5) / 1e6
    return nearest if -_DRIFT < time - nearest < _DRIFT else time


class Clock(Environment):
    """SimPy's environment, free of drift. Its state is in slots, which are read far faster."""

    __slots__ = ("_active_proc", "_eid", "_now", "_queue")

    def schedule(self, event: Event, priority: EventPriority = NORMAL, delay: float = 0) -> None:
        time = exact(self._now + delay) if delay > 0 else self._now
        heappush(self._queue, (time, priority, next(self._eid), event))


Clock.now = vars(Clock)["_now"]  # type: ignore[method-assign]
Clock.active_process = vars(Clock)["_active_proc"]  # type: ignore[method-assign]


def fire(event: Event, delay: float, priority: EventPriority, value: object = None) -> Event:
    """Make an event succeed after a delay. Unlike a timeout, it may have a waiter already."""
    event._ok, event._value = True, value
    event.env.schedule(event, priority, delay)
    return event


def deadline(env: Environment, delay: float) -> Event:
    """A timeout that fires after all else at its instant, so that just in time is in time."""
    return fire(Event(env), delay, _LAST)


def arrive_at(env: Environment, time: float) -> Iterable[Event]:
    """What to yield from to reach the time of an arrival: nothing, if it has come."""
    return (fire(Event(env), time - env.now, ARRIVAL),) if time > env.now else ()


def timers(env: Environment) -> int:
    """How many events are due, now or later."""
    return len(env._queue)


def halt(env: Environment, error: Exception) -> NoReturn:
    """End the run with this error.

    Raising it would not be enough. SimPy reports a failed process only after every new one has
    begun, and in a runaway they never stop beginning.
    """
    failure = env.event()
    failure._ok, failure._value = False, error
    env.schedule(failure, _FIRST)
    raise error
