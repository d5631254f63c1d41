"""Cards that run helper flows."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from simpy import Event, Interrupt

from workflowsedu.engine.clock import Process
from workflowsedu.engine.errors import CardError, Failure
from workflowsedu.engine.execution import Execution, Plan, Step
from workflowsedu.engine.items import What
from workflowsedu.engine.load import ItemList, Load
from workflowsedu.engine.steps.context import Context, prepare
from workflowsedu.model import cards
from workflowsedu.model.terms import Start, State
from workflowsedu.model.values import ITEM_FIELDS


def _park_for_helpers(execution: Execution) -> None:
    if execution.world.passes("recursion_depth", execution.depth + 1):
        raise execution.error(Failure.TOO_DEEP)
    execution.park(State.IN_HELPER)


def call_and_wait(execution: Execution, plan: Plan, load: Load, number: int = 0) -> Process[None]:
    """Run a helper, and make its failure the caller's."""
    _park_for_helpers(execution)
    helper = execution.helper(plan, execution.lineage_of_helpers(Start.SYNC), load, number)
    if failure := (yield execution.env.process(helper.run())):
        raise failure


def _passed_on(execution: Execution, plan: Plan) -> Load:
    return execution.load.passed_on(execution.world.items, execution.card, plan.takes_list)


@prepare.register
def _call_flow(card: cards.CallFlow, context: Context) -> Step:
    plan = context.plans[card.helper]
    return lambda caller: call_and_wait(caller, plan, _passed_on(caller, plan), caller.number)


@prepare.register
def _call_flow_async(card: cards.CallFlowAsync, context: Context) -> Step:
    plan = context.plans[card.helper]

    def step(caller: Execution) -> Iterable[Event]:
        lineage = caller.lineage_of_helpers(Start.ASYNC)
        caller.helper(plan, lineage, _passed_on(caller, plan), caller.number).launch()
        return ()

    return step


@dataclass(frozen=True)
class Loop:
    """Runs a helper for each item of a list, `concurrency` at a time."""

    plan: Plan
    concurrency: int
    stops_on_error: bool
    state: Mapping[str, object] = field(default_factory=dict)
    """Values that each helper gets afresh."""
    overhead: float = 0
    """The time that it takes to start each helper."""

    def run(self, execution: Execution, listed: ItemList, owner: range) -> Process[None]:
        """Walk the list, and raise the error that stopped the loop, if any.

        `owner` holds the item for which the list was fetched, if there is one.
        """
        if not listed.items:
            return
        world, env = execution.world, execution.env
        chain = world.items.chain_after(listed.chain, execution.card)
        fresh = (*ITEM_FIELDS, "offset", "rows")
        values = {name: value for name, value in execution.load.values.items() if name not in fresh}
        values.update(self.state)
        pending, lineage = iter(listed.items), execution.lineage_of_helpers(Start.SYNC)
        stopped_by: list[Exception] = []

        def stop(cause: Exception) -> None:
            if not stopped_by:
                stopped_by.append(cause)
                error = cause.error if isinstance(cause, CardError) else None
                what = What.LOOP_FAILED if error else What.CANCELED_FIRST
                world.items.record(listed.items, env.now, what, chain, execution.card, error)

        def lane() -> Process[None]:
            nonlocal owner
            for item in pending:
                if self.overhead and not stopped_by:
                    yield env.timeout(self.overhead)
                if stopped_by:
                    return
                load = Load(range(item, item + 1), chain, values)
                failure = yield from execution.helper(self.plan, lineage, load).run()
                if failure and self.stops_on_error:
                    stop(failure)
                elif owner and not failure:
                    execution.record_for(owner, What.BEGAN)
                    owner = owner[:0]

        lanes = min(self.concurrency, len(listed.items))
        world.hold_to("executions under way at one time", lanes)
        try:
            _park_for_helpers(execution)
            yield from [env.process(lane()) for _ in range(lanes)]
        except (CardError, Interrupt) as cause:
            stop(cause)
            raise
        if stopped_by:
            raise stopped_by[0]
