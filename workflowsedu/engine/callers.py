"""Traffic that carries no items: direct calls, schedules, other tenants and cancels."""

import math
from itertools import count

from workflowsedu.engine.clock import Deadline, Process, wait_until
from workflowsedu.engine.gates import Gate
from workflowsedu.engine.hooks import moments
from workflowsedu.engine.requests import Envelope, Request
from workflowsedu.engine.steps import prepare_flow
from workflowsedu.engine.trace import Happening
from workflowsedu.engine.triggers import receive
from workflowsedu.engine.world import Plan, World
from workflowsedu.model.services import FixedWindow
from workflowsedu.model.traffic import Calls, Cancel, OtherTenants
from workflowsedu.model.triggers import ApiEndpoint, Polling

_TOO_MANY_REQUESTS = 429


def call(world: World, index: int, calls: Calls) -> Process[None]:
    """Call an API Endpoint, or start any other trigger."""
    plan, times = world.plans[calls.flow], moments(world, index, calls)
    trigger = plan.flow.trigger
    if isinstance(trigger, Polling):
        times = [math.ceil(time / trigger.every) * trigger.every for time in times]
    if not isinstance(trigger, ApiEndpoint):
        for number, time in enumerate(times, 1):
            yield from wait_until(world.env, time)
            receive(world, plan, None, number=number)
        return

    dropped = world.fact("caller_timeout" if calls.waits == "sync" else "async_caller_timeout")
    timeout = min(calls.timeout or dropped, dropped)
    plan.gate = plan.gate or Gate(world.env, [FixedWindow(world.platform.calls_per_second, 1)])
    for number, time in enumerate(times, 1):
        yield from wait_until(world.env, time)
        world.tick()
        request = Request(world, Envelope(index, number), timeout)
        if plan.gate.admit():
            receive(world, plan, request, number=number)
        else:
            world.fact("calls_per_second")
            request.answer(_TOO_MANY_REQUESTS)


def schedule(world: World, plan: Plan, every: float) -> Process[None]:
    """Start a flow at 0 and after each period."""
    for tick in count():
        yield from wait_until(world.env, tick * every)
        receive(world, plan, None, number=tick + 1)


def other_tenants(world: World, index: int, tenants: OtherTenants) -> Process[None]:
    """Keep standard workers busy with other orgs' work."""
    plan = world.neighbours(tenants)
    prepare_flow(world, plan)
    for time in moments(world, index, tenants):
        yield from wait_until(world.env, time)
        receive(world, plan, None)


def cancel(world: World, incident: Cancel) -> Process[None]:
    """End the flow's executions, and all that share a root with one."""
    yield Deadline(world.env, incident.at)
    under_way, plan = world.under_way.values(), world.plans[incident.flow]
    roots = {execution.root for execution in under_way if execution.plan is plan}
    # Callers come first, so a loop knows of its end before its helpers do.
    for process in dict.fromkeys(each.process for each in under_way if each.root in roots):
        assert process is not None
        process.interrupt()
    if roots:
        world.note(Happening.CANCELED, incident.flow)
