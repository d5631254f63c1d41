"""Cards that do work: functions, and calls to services."""

from collections.abc import Iterable

from simpy import Event, Interrupt

from workflowsedu.engine.clock import Process
from workflowsedu.engine.endings import CardError
from workflowsedu.engine.execution import Execution
from workflowsedu.engine.gates import Gate
from workflowsedu.engine.steps.site import Site, compute, prepare
from workflowsedu.engine.world import Step
from workflowsedu.model import cards
from workflowsedu.model.services import Service
from workflowsedu.model.terms import Demotion, State
from workflowsedu.model.traffic import BrokenConnection
from workflowsedu.words import quoted

_OK, _UNAUTHORIZED, _TOO_MANY_REQUESTS = 200, 401, 429
_UNLIMITED = Service("Unnamed")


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
        yield from _with_worker(execution)
        yield from spend_time(execution)

    return step


def _with_worker(execution: Execution) -> Iterable[Event]:
    return () if execution.pool else execution.take_worker()


class Connection:
    """A card's calls to its service, with the waits and retries that follow a refusal."""

    def __init__(self, card: cards.Connector, site: Site) -> None:
        self._card, self._world = card, site.world
        self._draw = site.draw(card.seconds, "connector_seconds")
        scenario = site.world.scenario
        names = [service.name for service in scenario.services]
        self._index = names.index(card.service) if card.service else None
        self._service = _UNLIMITED if self._index is None else scenario.services[self._index]
        self._gate = site.world.gates.get(card.service or "") or Gate(site.world.env, ())
        self._outages = [
            entry
            for entry in scenario.traffic
            if isinstance(entry, BrokenConnection) and entry.service == card.service
        ]

    def call(self, execution: Execution) -> Process[None]:
        """Call until the service answers 200, or raise the card's error."""
        card, retries = self._card, self._card.retries
        while True:
            yield from _with_worker(execution)
            if self._outages and any(out.covers(self._world.env.now) for out in self._outages):
                status = yield from self._attempt(execution, _UNAUTHORIZED)
            elif self._gate.admit():
                status = yield from self._admitted(execution, self._world.env.now)
            else:
                status = yield from self._refused(execution)
            if status == _OK:
                return
            if status == _TOO_MANY_REQUESTS:
                execution.demote(Demotion.RATE_LIMIT)
            if status != _TOO_MANY_REQUESTS or not retries:
                action = card.title if isinstance(card, cards.Action) else None
                source = f" from {card.service}" if card.service else ""
                raise CardError(f"{quoted(card.title)} got {status}{source}", action=action)
            retries -= 1
            execution.park(State.BACKING_OFF)
            pause = (
                self._world.fact("retry_after") if card.retry_after is None else card.retry_after
            )
            yield self._world.env.timeout(pause)

    def _admitted(self, execution: Execution, since: float) -> Process[int]:
        fails_on = self._card.fails_on
        status = fails_on.get(execution.read("item"), _OK) if fails_on else _OK  # type: ignore[call-overload]
        try:
            yield from self._attempt(execution, status, since=since)
        except Interrupt:
            self._gate.finish()
            raise
        self._gate.finish()
        return int(status)

    def _refused(self, execution: Execution) -> Process[int]:
        status = yield from self._attempt(execution, self._service.refuses_with, limited=True)
        execution.demote(Demotion.RATE_LIMIT)
        if not self._service.waits_for_reset:
            return status
        execution.park(State.BACKING_OFF)
        turn = self._gate.join()
        try:
            yield turn
            admitted = self._world.env.now
            yield from execution.take_worker()
        except Interrupt:
            self._gate.leave(turn)
            raise
        return (yield from self._admitted(execution, admitted))

    def _attempt(
        self,
        execution: Execution,
        status: int,
        *,
        since: float | None = None,
        limited: bool = False,
    ) -> Process[int]:
        """One round trip. A refusal takes as long as any other."""
        world = self._world
        world.tick()
        if self._index is None:
            yield from execution.work(self._draw())
            return status
        execution.call = self._index, world.env.now if since is None else since, status, limited
        yield from execution.work(self._draw())
        execution.end_call()
        return status


@prepare.register
def _(card: cards.Lookup, site: Site) -> Step:
    return Connection(card, site).call


@prepare.register
def _(card: cards.Action, site: Site) -> Step:
    call, env, ledger = Connection(card, site).call, site.world.env, site.world.ledger
    bit, title = 1 << next(site.world.action_numbers), card.title

    def step(execution: Execution) -> Process[None]:
        yield from call(execution)
        if execution.items:
            ticket = execution.items[0]
            ledger.apply(ticket, bit, title, env.now)
            if ledger.history and (subject := ledger.subject_of(ticket)):
                ledger.downstream[subject] = execution.read("state")

    return step


@prepare.register
def _(card: cards.ReadSubject, site: Site) -> Step:
    call, env, ledger = Connection(card, site).call, site.world.env, site.world.ledger

    def step(execution: Execution) -> Process[None]:
        yield from call(execution)
        if execution.items:
            execution.write("state", ledger.state_of(execution.items[0], env.now))

    return step
