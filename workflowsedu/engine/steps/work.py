"""Cards that do work: functions, and calls to services."""

from collections.abc import Callable

from simpy import Event, Interrupt

from workflowsedu.engine.clock import Process
from workflowsedu.engine.endings import CardError
from workflowsedu.engine.execution import Execution
from workflowsedu.engine.gates import Gate
from workflowsedu.engine.steps.site import Site, compute, prepare
from workflowsedu.engine.world import Link, Step
from workflowsedu.model import cards
from workflowsedu.model.services import Service
from workflowsedu.model.terms import Demotion, State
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
        if execution.pool is None:
            yield from execution.take_worker()
        yield from spend_time(execution)

    return step


class Connection:
    """A card's calls to its service, with the waits and retries that follow a refusal."""

    def __init__(
        self,
        card: cards.Connector,
        site: Site,
        on_success: Callable[[Execution], None] = lambda _: None,
    ) -> None:
        self._card, self._world, self._on_success = card, site.world, on_success
        self._draw = site.draw(card.seconds, "connector_seconds")
        unnamed = Link(None, _UNLIMITED, Gate(site.world.env, ()), [])
        link = site.world.links[card.service] if card.service else unnamed
        self._index, self._service, self._gate, self._outages = link

    def call(self, execution: Execution) -> Process[None]:
        """Call until the service answers 200, or raise the card's error."""
        card, gate, retries = self._card, self._gate, self._card.retries
        admitted: float | None = None
        """When the gate let the call through, while it counts against the limits."""
        while True:
            if execution.pool is None:
                yield from execution.take_worker()
            now, limited = execution.env.now, False
            if admitted is None and self._outages and any(o.covers(now) for o in self._outages):
                status = _UNAUTHORIZED
            elif admitted is not None or gate.admit():
                admitted = now = now if admitted is None else admitted
                status = self._status_for(execution) if card.fails_on else _OK
            else:
                status, limited = self._service.refuses_with, True

            if self._index is not None:
                execution.call = self._index, now, status, limited
            try:
                yield from execution.work(self._draw())  # A refusal takes as long as any other.
            except Interrupt:
                if admitted is not None:
                    gate.finish()
                raise
            if execution.call:
                execution.end_call()
            if admitted is not None:
                gate.finish()
                admitted = None

            if status == _OK:
                return self._on_success(execution)
            if limited or status == _TOO_MANY_REQUESTS:
                execution.demote(Demotion.RATE_LIMIT)
            if limited and self._service.waits_for_reset:
                admitted = yield from self._wait_for_room(execution)
            elif status == _TOO_MANY_REQUESTS and retries:
                retries -= 1
                yield self._back_off(execution)
            else:
                action = card.title if isinstance(card, cards.Action) else None
                source = f" from {card.service}" if card.service else ""
                raise CardError(f"{quoted(card.title)} got {status}{source}", action=action)

    def _status_for(self, execution: Execution) -> int:
        item = execution.read("item")
        return self._card.fails_on.get(item, _OK) if isinstance(item, int) else _OK

    def _back_off(self, execution: Execution) -> Event:
        world, pause = self._world, self._card.retry_after
        world.tick()
        execution.park(State.BACKING_OFF)
        return world.env.timeout(world.fact("retry_after") if pause is None else pause)

    def _wait_for_room(self, execution: Execution) -> Process[float]:
        """Stand in the gate's line, then get a worker. Returns when the gate opened."""
        self._world.tick()
        execution.park(State.BACKING_OFF)
        turn = self._gate.join()
        try:
            yield turn
            opened = execution.env.now
            yield from execution.take_worker()
        except Interrupt:
            self._gate.leave(turn)
            raise
        return opened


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
