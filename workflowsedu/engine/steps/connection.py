"""A card's calls to its service, with the waits and retries that follow a refusal."""

from collections.abc import Callable
from http import HTTPStatus

from simpy import Event, Interrupt

from workflowsedu.engine.clock import Process
from workflowsedu.engine.endings import CardError
from workflowsedu.engine.execution import Execution
from workflowsedu.engine.gates import Gate
from workflowsedu.engine.steps.site import Site
from workflowsedu.model.cards import Action, Connector
from workflowsedu.model.terms import Demotion, State
from workflowsedu.words import quoted

_OK = HTTPStatus.OK.value


class Connection:
    """`on_success` is the card's effect, which follows a call that gets 200."""

    def __init__(
        self,
        card: Connector,
        site: Site,
        on_success: Callable[[Execution], None] = lambda _: None,
    ) -> None:
        self._card, self._world, self._on_success = card, site.world, on_success
        self._draw = site.draw(card.seconds, "connector_seconds")
        self._link = site.world.links[card.service] if card.service else None

    def call(self, execution: Execution) -> Process[None]:
        """Call until the service answers 200, or raise the card's error."""
        link, retries, admitted = self._link, self._card.retries, None
        while True:
            if execution.pool is None:
                yield from execution.take_worker()
            status, limited = self._send(execution, admitted)
            yield from execution.work(self._draw())  # A refusal takes as long as any other call.
            execution.end_call()
            if status == _OK:
                return self._on_success(execution)

            if limited or status == HTTPStatus.TOO_MANY_REQUESTS:
                execution.demote(Demotion.RATE_LIMIT)
            if limited and link and link.service.waits_for_reset:
                admitted = yield from self._wait_for_room(execution, link.gate)
            elif status == HTTPStatus.TOO_MANY_REQUESTS and retries:
                retries, admitted = retries - 1, None
                yield self._back_off(execution)
            else:
                raise self._error(status)

    def _send(self, execution: Execution, admitted: float | None) -> tuple[int, bool]:
        """Begin a call, and return its status and whether a limit refused it.

        For a call that has waited for room, `admitted` is when the gate let it through.
        """
        link, limited = self._link, False
        status = self._status_for(execution) if self._card.fails_on else _OK
        if link is None:
            return status, limited
        time, gate = (execution.env.now, None) if admitted is None else (admitted, link.gate)
        if link.outages and any(outage.covers(time) for outage in link.outages):
            status = HTTPStatus.UNAUTHORIZED.value
        elif gate or link.gate.admit():
            gate = link.gate
        else:
            status, limited = link.service.refuses_with, True
        execution.call = link.code, time, status, limited, gate
        return status, limited

    def _status_for(self, execution: Execution) -> int:
        item = execution.read("item")
        return self._card.fails_on.get(item, _OK) if isinstance(item, int) else _OK

    def _back_off(self, execution: Execution) -> Event:
        world, pause = self._world, self._card.retry_after
        world.tick()
        execution.park(State.BACKING_OFF)
        return world.env.timeout(world.fact("retry_after") if pause is None else pause)

    def _wait_for_room(self, execution: Execution, gate: Gate) -> Process[float]:
        """Stand in the gate's line, then get a worker. Returns when the gate opened."""
        self._world.tick()
        execution.park(State.BACKING_OFF)
        turn = gate.join()
        try:
            yield turn
            opened = execution.env.now
            yield from execution.take_worker()
        except Interrupt:
            gate.leave(turn)
            raise
        return opened

    def _error(self, status: int) -> CardError:
        card = self._card
        source = f" from {card.service}" if card.service else ""
        action = card.title if isinstance(card, Action) else None
        return CardError(f"{quoted(card.title)} got {status}{source}", action=action)
