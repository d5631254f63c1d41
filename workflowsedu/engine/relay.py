"""Starts a job at each of many times, on SimPy processes that are used again and again.

A new process costs two events, which is as many as a short execution needs for its own work.
"""

from bisect import bisect_right
from collections.abc import Callable, Sequence

from simpy import Environment, Event

from workflowsedu.engine.clock import ARRIVAL, Process, fire


def at_each(
    env: Environment, times: Sequence[float], begin: Callable[[int], Process[object] | None]
) -> None:
    """Call `begin(1)`, `begin(2)`, ... at these sorted times, and run any job that it returns."""
    idle: list[Event] = []
    total = len(times)

    def call_for(index: int) -> None:
        if index < total:
            if not idle:
                idle.append(env.event())
                env.process(serve(idle[-1]))
            fire(idle.pop(), times[index] - env.now, ARRIVAL, index)

    def begin_together(first: int, end: int) -> None:
        for number in range(first + 1, end + 1):
            if job := begin(number):
                env.process(job)

    def serve(call: Event) -> Process[None]:
        while True:
            first = yield call
            end = first + 1
            if end < total and times[end] == times[first]:
                begin_together(first, end := bisect_right(times, times[first]))
                call_for(end)
            else:
                call_for(end)
                yield from begin(end) or ()
            idle.append(call := Event(env))

    due_now = bisect_right(times, env.now)
    begin_together(0, due_now)
    call_for(due_now)
