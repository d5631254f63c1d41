"""Small additions to SimPy's clock."""

from collections.abc import Generator, Iterable
from typing import Any, NoReturn, TypeVar

from simpy import Environment, Event
from simpy.events import NORMAL, URGENT, EventPriority

_T = TypeVar("_T")

Process = Generator[Event, Any, _T]

INSTANT = 1e-7
"""Times closer than this are the same time: sums of floats drift by less."""

_FIRST, _LAST = EventPriority(URGENT - 1), EventPriority(NORMAL + 1)


class Clock(Environment):
    """SimPy's environment, with two properties as slots, which are read many times faster."""

    __slots__ = ("_active_proc", "_now")


Clock.now = vars(Clock)["_now"]  # type: ignore[method-assign]
Clock.active_process = vars(Clock)["_active_proc"]  # type: ignore[method-assign]


def fire(
    event: Event, delay: float, value: object = None, priority: EventPriority = NORMAL
) -> None:
    """Make an event succeed after a delay. Unlike a timeout, it may have a waiter already."""
    event._ok, event._value = True, value
    event.env.schedule(event, priority, delay if delay > 0 else 0)


class Deadline(Event):
    """A timeout that fires after all else at its instant, so that just in time is in time."""

    def __init__(self, env: Environment, delay: float) -> None:
        super().__init__(env)
        fire(self, delay, priority=_LAST)


def wait_until(env: Environment, time: float) -> Iterable[Event]:
    """What to yield from to reach this time: nothing, if it has come."""
    delay = time - env.now
    return (env.timeout(delay),) if delay > 0 else ()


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
