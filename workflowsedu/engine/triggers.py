"""What a flow's trigger does with whatever reaches it."""

from http import HTTPStatus

from simpy import Interrupt

from workflowsedu.engine import outcomes
from workflowsedu.engine.clock import Process
from workflowsedu.engine.execution import Execution
from workflowsedu.engine.requests import Request
from workflowsedu.engine.world import Plan, World
from workflowsedu.model.triggers import OktaEvent


def receive(
    world: World, plan: Plan, request: Request | None, items: range = range(0), number: int = 0
) -> Process[object] | None:
    """The job that a delivery of items starts, or the call with this number; None if refused."""
    trigger = plan.flow.trigger
    if plan.outages and any(outage.covers(world.env.now) for outage in plan.outages):
        world.ledger.mark(items, outcomes.FLOW_OFF, world.env.now)
        if request is not None:
            request.answer(HTTPStatus.NOT_FOUND)
        return None
    if request is not None and isinstance(trigger, OktaEvent):
        request.answer(200)
        request = None
        if trigger.mode == "each":
            return _each_record(world, plan, items)
    execution = Execution(world, plan, plan.starts, items)
    execution.number = number
    if request is not None:
        execution.request, request.execution = request, execution.id
    return execution.run()


def _each_record(world: World, plan: Plan, items: range) -> Process[None]:
    """One execution for each event, strictly in turn. A failure abandons the rest of the batch."""
    for ticket in items:
        if failure := (
            yield from Execution(world, plan, plan.starts, range(ticket, ticket + 1)).run()
        ):
            canceled = isinstance(failure, Interrupt)
            outcome = outcomes.AFTER_CANCEL if canceled else outcomes.AFTER_BATCH_FAILURE
            world.ledger.mark(range(ticket + 1, items.stop), outcome, world.env.now)
            return
