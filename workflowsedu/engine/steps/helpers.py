"""Cards that run helper flows."""

from collections.abc import Iterable, Mapping

from simpy import Event

from workflowsedu.engine import outcomes
from workflowsedu.engine.clock import Process
from workflowsedu.engine.endings import CardError
from workflowsedu.engine.execution import Execution
from workflowsedu.engine.ledger import Lot
from workflowsedu.engine.steps.site import Site, prepare
from workflowsedu.engine.world import Plan, Step
from workflowsedu.model import cards
from workflowsedu.model.terms import Start, State
from workflowsedu.model.values import ITEM_FIELDS

# A helper runs inside its caller's SimPy process, which saves two events. Every few levels one
# gets a process of its own, or 250 levels would pass Python's recursion limit.
_LEVELS_PER_PROCESS = 4
_SYNC, _IN_HELPER = Start.SYNC, State.IN_HELPER


def await_helpers(execution: Execution) -> None:
    """Park the execution until its helpers return, if the chain may grow deeper."""
    if execution.world.passes("recursion_depth", execution.depth + 1):
        raise CardError(f"helpers were nested {execution.depth} deep (Stack limit exceeded)")
    execution.park(_IN_HELPER)


def run_to_end(helper: Execution) -> Process[None]:
    """Run a sync helper, and make its failure the caller's."""
    if helper.depth % _LEVELS_PER_PROCESS:
        failure = yield from helper.run()
    else:
        failure = yield helper.world.env.process(helper.run())
    if failure:
        raise failure


def for_each(
    execution: Execution,
    plan: Plan,
    items: range,
    *,
    concurrency: int,
    stops_on_error: bool,
    state: Mapping[str, object] | None = None,
    overhead: float = 0,
) -> Process[CardError | None]:
    """Run a helper for each item, and return the error that stopped the loop, if any.

    Each helper costs `overhead` seconds to start, and gets `state` among its values.
    """
    if not items:
        return None
    await_helpers(execution)
    env, pending, errors = execution.world.env, iter(items), list[CardError]()
    fresh = (*ITEM_FIELDS, "offset", "rows")
    values = {name: value for name, value in execution.values.items() if name not in fresh}
    values |= state or {}

    def lane() -> Process[None]:
        for ticket in pending:
            if overhead:
                yield env.timeout(overhead)
            if execution.ended:
                return
            helper = execution.helper(plan, _SYNC, range(ticket, ticket + 1))
            helper.values = values
            failure = yield from helper.run()
            if stops_on_error and isinstance(failure, CardError):
                errors.append(failure)
                # Marking the rest uses them up, which stops the other lanes too.
                execution.mark(pending, outcomes.AFTER_LOOP_FAILURE)

    lanes = []
    for _ in items[:concurrency]:
        execution.world.tick()
        lanes.append(env.process(lane()))
    yield from lanes
    return errors[0] if errors else None


@prepare.register
def _(card: cards.CallFlow, site: Site) -> Step:
    plan = site.world.plans[card.helper]

    def step(execution: Execution) -> Process[None]:
        await_helpers(execution)
        return run_to_end(execution.helper(plan, _SYNC))

    return step


@prepare.register
def _(card: cards.CallFlowAsync, site: Site) -> Step:
    plan, env = site.world.plans[card.helper], site.world.env

    def step(execution: Execution) -> Iterable[Event]:
        env.process(execution.helper(plan, Start.ASYNC).run())
        return ()

    return step


@prepare.register
def _(card: cards.ForEach, site: Site) -> Step:
    plan = site.world.plans[card.helper]
    own = Lot("record", site.plan.flow.name, site.index, range(1, (card.records or 0) + 1))

    def step(execution: Execution) -> Process[None]:
        records = execution.found
        if card.records is not None:
            records = site.world.open(own)
            execution.held.append((records, outcomes.UNREAD))
        error = yield from for_each(
            execution,
            plan,
            execution.items if records is None else records,
            concurrency=card.concurrency,
            stops_on_error=not card.ignore_errors,
        )
        if error:
            raise CardError(error.reason, blames=records is not None)
        if records is not None:
            execution.mark(execution.items[:1], outcomes.FANNED_OUT)

    return step
