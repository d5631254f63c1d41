"""A task does what a SimPy process would, at the same turn."""

import pytest
import simpy

from workflowsedu.engine.clock import Task

either = pytest.mark.parametrize("start", [Task, simpy.Process])


@either
def test_it_starts_after_its_starter_and_before_other_events_of_the_instant(start):
    env, log = simpy.Environment(), []

    def work():
        log.append("started")
        yield env.timeout(0)
        log.append("went on")

    env.timeout(0).callbacks.append(lambda _: log.append("timeout"))
    start(env, work())
    log.append("starter")
    env.run()
    assert log == ["starter", "started", "timeout", "went on"]


@either
def test_it_does_not_wait_for_an_event_that_is_over(start):
    env, log = simpy.Environment(), []

    def work():
        for event in [env.timeout(2), env.timeout(1), env.timeout(3)]:
            yield event
            log.append(env.now)

    start(env, work())
    env.run()
    assert log == [2, 2, 3]


@either
def test_two_interrupts_end_it_once(start):
    env, log = simpy.Environment(), []

    def work():
        try:
            yield env.timeout(5)
            log.append("finished")
        except simpy.Interrupt:
            log.append(env.now)

    running = start(env, work())
    env.run(1)
    running.interrupt()
    running.interrupt()
    env.run()
    assert log == [1]
