"""Runs a scenario from its first event to its last."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from workflowsedu.engine import callers, endings
from workflowsedu.engine.hooks import Org
from workflowsedu.engine.steps import prepare_flow
from workflowsedu.engine.trace import Trace, codes
from workflowsedu.engine.world import World
from workflowsedu.model import traffic
from workflowsedu.model.checks import check
from workflowsedu.model.part import ScenarioError
from workflowsedu.model.scenario import Scenario
from workflowsedu.model.terms import Mode, Reply, State, Status
from workflowsedu.model.triggers import Scheduled

_OBJECTS_PER_COLLECTION = 500_000


def trace_of(scenario: Scenario, seed: int, progress: Callable[[int], object]) -> Trace:
    """Check and run the scenario. `progress` is told now and then how many executions there are."""
    check(scenario)
    try:
        with _rare_collections():
            return _run(World(scenario, seed, progress))
    except ScenarioError as error:
        refusal = str(error)
    # A notebook keeps the last traceback, and with it would keep all that the runaway held.
    gc.collect()
    raise ScenarioError(refusal)


@contextmanager
def _rare_collections() -> Iterator[None]:
    """Python would scan each waiting execution for garbage again and again, and find none."""
    usual = gc.get_threshold()
    if usual[0] in (0, _OBJECTS_PER_COLLECTION):  # It is off, or a run in another thread has it.
        yield
        return
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


def _run(world: World) -> Trace:
    scenario = world.scenario
    for plan in world.plans.values():
        prepare_flow(world, plan)
        trigger = plan.flow.trigger
        if isinstance(trigger, Scheduled) and trigger.every:
            callers.schedule(world, plan, trigger.every)
    org = Org(world)
    for index, entry in enumerate(scenario.traffic):
        _set_off(world, org, index, entry)
    world.env.run(scenario.until)
    _cut_off(world)
    _note_queues(world)
    return world.trace


def _set_off(world: World, org: Org, index: int, entry: traffic.Traffic) -> None:
    """An outage is not among these, as it is no event: whoever it affects looks it up."""
    match entry:
        case traffic.EventHook():
            world.env.process(org.event_hook(index, entry))
        case traffic.InlineHook():
            world.env.process(org.inline_hook(index, entry))
        case traffic.Calls():
            callers.call(world, index, entry)
        case traffic.OtherTenants():
            callers.other_tenants(world, index, entry)
        case traffic.Cancel():
            world.env.process(callers.cancel(world, entry))


def _cut_off(world: World) -> None:
    """Record whatever `until` left unfinished."""
    for execution in list(world.under_way.values()):
        endings.settle_cutoff(execution)
        execution.end(Status.IN_PROGRESS)
    for request in list(world.unanswered):
        request.end(Reply.IN_PROGRESS)


def _note_queues(world: World) -> None:
    """Note the figures of the queues that were used. Doing it on the way would slow each card."""
    trace, fast = world.trace, codes(Mode)[Mode.LOW_LATENCY]
    executions = trace.executions.array()
    if (executions["mode"] == fast).any():
        trace.facts |= {"low_latency_workers", "low_latency_seconds"}
    if (executions["final_mode"] != fast).any():
        trace.facts.add("standard_workers")
    if world.platform.extra_workers and codes(State)[State.QUEUED] in trace.spans.array()["state"]:
        trace.facts |= {"extra_workers", "capacity_lag"}
