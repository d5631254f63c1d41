"""Cards that do work: functions, and calls to services."""

from workflowsedu.engine.clock import Process
from workflowsedu.engine.endings import CardError
from workflowsedu.engine.execution import Execution
from workflowsedu.engine.steps.connection import Connection
from workflowsedu.engine.steps.site import Site, compute, prepare
from workflowsedu.engine.world import Step
from workflowsedu.model import cards
from workflowsedu.model.terms import Demotion


def hold_memory(execution: Execution, megabytes: float) -> None:
    """Count memory that the execution keeps until it ends."""
    if megabytes:
        world = execution.world
        execution.megabytes += megabytes
        execution.plan.meter.add("memory", megabytes)
        if world.passes("memory_megabytes", execution.megabytes):
            most = world.platform.memory_megabytes
            raise CardError(f"the execution needed more than {most:g} MB of memory")
        if world.passes("resource_megabytes", execution.megabytes):
            execution.demote(Demotion.RESOURCES)


@prepare.register
def _(card: cards.Function, site: Site) -> Step:
    spend_time = compute([(card, site)])

    def step(execution: Execution) -> Process[None]:
        hold_memory(execution, card.megabytes)
        if execution.pool is None:
            yield from execution.take_worker()
        yield from spend_time(execution)

    return step


@prepare.register
def _(card: cards.Lookup, site: Site) -> Step:
    return Connection(card, site).call


@prepare.register
def _(card: cards.Action, site: Site) -> Step:
    env, ledger = site.world.env, site.world.ledger
    bit, title = 1 << next(site.world.action_numbers), card.title

    def take_effect(execution: Execution) -> None:
        if execution.items:
            ticket = execution.items[0]
            ledger.apply(ticket, bit, title, env.now)
            if ledger.history and (subject := ledger.subject_of(ticket)):
                ledger.downstream[subject] = execution.read("state")

    return Connection(card, site, take_effect).call


@prepare.register
def _(card: cards.ReadSubject, site: Site) -> Step:
    env, ledger = site.world.env, site.world.ledger

    def take_effect(execution: Execution) -> None:
        if execution.items:
            execution.write("state", ledger.state_of(execution.items[0], env.now))

    return Connection(card, site, take_effect).call
