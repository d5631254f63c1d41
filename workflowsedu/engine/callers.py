"""Traffic that carries no items: direct calls, schedules, other tenants and cancels."""

import math
from collections.abc import Sequence
from functools import partial
from http import HTTPStatus

from workflowsedu.engine.clock import Process, deadline, exact
from workflowsedu.engine.gates import Gate
from workflowsedu.engine.relay import at_each
from workflowsedu.engine.requests import Envelope, Request
from workflowsedu.engine.steps import prepare_flow
from workflowsedu.engine.trace import Happening
from workflowsedu.engine.triggers import receive
from workflowsedu.engine.world import Plan, World
from workflowsedu.model.services import FixedWindow
from workflowsedu.model.traffic import Calls, Cancel, OtherTenants
from workflowsedu.model.triggers import ApiEndpoint, Polling

_NO_ITEMS = range(0)


def call(world: World, index: int, calls: Calls) -> None:
    """Call an API Endpoint, or start any other trigger."""
    plan, times = world.plans[calls.flow], world.moments(index, calls.arrivals)
    trigger = plan.flow.trigger
    if isinstance(trigger, Polling):
        times = [_next_poll(time, trigger.every) for time in times]
    if not isinstance(trigger, ApiEndpoint):
        return _start(world, plan, times)

    dropped = world.fact("caller_timeout" if calls.waits == "sync" else "async_caller_timeout")
    timeout = min(calls.timeout or dropped, dropped)
    gate = plan.gate = plan.gate or Gate(
        world.env, [FixedWindow(world.platform.calls_per_second, 1)]
    )

    def request(number: int) -> Process[object] | None:
        world.tick()
        sent = Request(world, Envelope(index, number), timeout)
        if gate.admit():
            sent.start_clock()
            return receive(world, plan, sent, _NO_ITEMS, number)
        world.fact("calls_per_second")
        sent.answer(HTTPStatus.TOO_MANY_REQUESTS)
        return None

    return at_each(world.env, times, request)


def _next_poll(time: float, every: float) -> float:
    return exact(math.ceil(exact(time / every)) * every)


def schedule(world: World, plan: Plan, every: float) -> None:
    """Start a flow at 0 and after each period, until the run ends."""
    ticks = math.ceil(exact((world.scenario.until or 0) / every))
    _start(world, plan, [tick * every for tick in range(ticks)])


def other_tenants(world: World, index: int, tenants: OtherTenants) -> None:
    """Keep standard workers busy with other orgs' work."""
    plan = world.neighbours(tenants)
    prepare_flow(world, plan)
    _start(world, plan, world.moments(index, tenants.arrivals))


def _start(world: World, plan: Plan, times: Sequence[float]) -> None:
    at_each(world.env, times, partial(receive, world, plan, None, _NO_ITEMS))


def cancel(world: World, incident: Cancel) -> Process[None]:
    """End the flow's executions, and all that share a root with one."""
    yield deadline(world.env, incident.at)
    under_way, plan = world.under_way.values(), world.plans[incident.flow]
    roots = {execution.root for execution in under_way if execution.plan is plan}
    # Callers come first, so a loop knows of its end before its helpers do.
    for process in dict.fromkeys(each.process for each in under_way if each.root in roots):
        assert process is not None
        process.interrupt()
    if roots:
        world.note(Happening.CANCELED, incident.flow)
