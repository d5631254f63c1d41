"""Cards that set values, and that read and write tables."""

from collections.abc import Iterable

from simpy import Event

from workflowsedu.engine.clock import Process
from workflowsedu.engine.endings import CardError
from workflowsedu.engine.execution import Execution
from workflowsedu.engine.steps.site import Site, prepare
from workflowsedu.engine.world import Step
from workflowsedu.model import cards
from workflowsedu.model.values import Value
from workflowsedu.words import quoted


def resolve(execution: Execution, operand: object) -> object:
    """The constant, or what the execution holds under the `Value`'s name."""
    return execution.read(operand.name) if isinstance(operand, Value) else operand


@prepare.register
def _(card: cards.SetValue, site: Site) -> Step:
    def step(execution: Execution) -> Iterable[Event]:
        execution.write(card.target, resolve(execution, card.to))
        return ()

    return step


@prepare.register
def _(card: cards.AddToValue, site: Site) -> Step:
    def step(execution: Execution) -> Iterable[Event]:
        value, amount = execution.read(card.target) or 0, resolve(execution, card.amount)
        if not (isinstance(value, int | float) and isinstance(amount, int | float)):
            raise CardError(f"{quoted(card.title)} can add only numbers")
        execution.write(card.target, value + amount)
        return ()

    return step


@prepare.register
def _(card: cards.RemoveValue, site: Site) -> Step:
    def step(execution: Execution) -> Iterable[Event]:
        execution.remove(card.target)
        return ()

    return step


def _request(card: cards.TableCard, site: Site) -> Step:
    draw = site.draw(card.seconds, "table_seconds")

    def request(execution: Execution) -> Iterable[Event]:
        site.plan.meter.add("table requests")
        # Even a request that takes no time lets other executions in, as a real one does.
        return execution.work(draw()) or (site.world.env.timeout(0),)

    return request


@prepare.register
def _(card: cards.ReadRow, site: Site) -> Step:
    request, table = _request(card, site), site.world.trace.tables.setdefault(card.table, {})

    def step(execution: Execution) -> Process[None]:
        yield from request(execution)
        rows = table.get(resolve(execution, card.key))
        execution.write(card.into, rows[0] if rows else resolve(execution, card.default))

    return step


@prepare.register
def _(card: cards.WriteRow | cards.CreateRow, site: Site) -> Step:
    trace = site.world.trace
    request, table = _request(card, site), trace.tables.setdefault(card.table, {})

    def step(execution: Execution) -> Process[None]:
        yield from request(execution)
        key, value = resolve(execution, card.key), resolve(execution, card.value)
        rows = table.setdefault(key, [])
        if isinstance(card, cards.CreateRow):
            rows.append(value)
        else:
            rows[:1] = [value]
        trace.writes.append((site.world.env.now, card.table, key, value))

    return step
