"""One execution of a flow: how it queues, works, waits, is demoted and ends.

It holds a worker while a card works and gives it back for any wait, so helpers cannot deadlock
a pool. Cards (`steps/`) move it through time only with `work` and `park`.
"""

from collections.abc import Iterable, Mapping
from math import inf, nan
from typing import NamedTuple

import simpy
from simpy import Event, Interrupt, Timeout

from workflowsedu.engine import endings
from workflowsedu.engine.clock import INSTANT, Process
from workflowsedu.engine.endings import CardError, Returned
from workflowsedu.engine.gates import Gate
from workflowsedu.engine.outcomes import Outcome
from workflowsedu.engine.pools import Pool
from workflowsedu.engine.requests import Request
from workflowsedu.engine.trace import NONE, Happening, codes
from workflowsedu.engine.world import CHECKPOINT_EVERY, Plan, Steps, World
from workflowsedu.model.terms import Demotion, Mode, Start, State, Status
from workflowsedu.model.values import ITEM_FIELDS

_MODE, _STATE, _STATUS, _START, _DEMOTION = map(codes, (Mode, State, Status, Start, Demotion))
# Looking a member up on its enum is slow enough to show in the hot path.
_LOW_LATENCY, _STANDARD, _THROTTLED = Mode
_QUEUED, _RUNNING, _SUCCESS = State.QUEUED, State.RUNNING, Status.SUCCESS
_TRIGGER, _SYNC, _IN_PROGRESS = Start.TRIGGER, Start.SYNC, Status.IN_PROGRESS

_NOT_DEMOTED = NONE, nan, NONE
_NO_VALUES: Mapping[str, object] = {}

Failure = CardError | Interrupt
"""Why an execution did not succeed. An `Interrupt` is a cancel."""


class Cursor(NamedTuple):
    """The result set that a chain of helpers is paging through."""

    query: object
    records: range


class Execution:
    """It has slots, as Python reads a plain object of this many attributes far more slowly."""

    __slots__ = (
        "_since", "_span_card", "_state", "branched", "call", "caller", "card", "cpu_seconds",
        "created", "cursor", "deadline", "demotion", "depth", "ended", "env", "first_mode",
        "found", "handed_on", "held", "id", "items", "megabytes", "mode", "number", "owns_items",
        "parent", "parent_id", "plan", "pool", "process", "request", "root", "start", "started",
        "values", "world",
    )  # fmt: skip

    def __init__(self, world: World, plan: Plan, mode: Mode, items: range = range(0)) -> None:
        self.world, self.env, self.plan = world, world.env, plan
        self.id = self.root = world.created = world.created + 1

        # Who started it
        self.start = _TRIGGER
        self.parent: Execution | None = None
        """The execution that waits for this one."""
        self.parent_id, self.depth = NONE, 0
        self.caller: str | None = None
        self.request: Request | None = None
        self.number = 0
        """With no item, which call or scheduled start this is."""

        # What it carries
        self.items = items
        self.owns_items = True
        """False for a helper that merely shares its caller's items."""
        self.handed_on = False
        """Whether an async helper has taken the batch over, to loop over it."""
        self.found: range | None = None
        """The list that the latest search made."""
        self.held: list[tuple[range, Outcome]] = []
        """Records that it has fetched, each with its outcome should nothing handle it."""
        self.cursor: Cursor | None = None
        self.values = _NO_VALUES
        """Replaced on each change, never altered, so that helpers can share it as their copy."""

        # How far it has got
        self.created = self._since = now = world.env.now
        self.started, self.deadline = nan, inf
        self.first_mode = self.mode = _THROTTLED if now < plan.meter.throttled_until else mode
        self.demotion = _NOT_DEMOTED
        self.process: simpy.Process | None = None
        self.pool: Pool | None = None
        """Where its worker came from, while it holds one."""
        self.call: tuple[int, float, int, bool, Gate | None] | None = None
        """Of a call that is under way: service, time, status, refusal, and any gate it passed."""
        self.card = self._span_card = NONE
        self._state = _QUEUED
        self.cpu_seconds = self.megabytes = 0.0
        self.branched = self.ended = False

        world.under_way[self.id] = self
        if not self.id % CHECKPOINT_EVERY:
            world.checkpoint()

    def helper(self, plan: Plan, start: Start, items: range | None = None) -> "Execution":
        """A helper, given items of its own or else whatever this execution carries."""
        waited_for = start is _SYNC
        if self.env.now > self.deadline:
            self._expire()
        mode = self.mode if waited_for else _STANDARD
        helper = Execution(self.world, plan, mode, self.items if items is None else items)
        helper.start, helper.parent_id, helper.root = start, self.id, self.root
        helper.caller, helper.values = self.plan.flow.name, self.values
        if waited_for:
            helper.parent, helper.request, helper.depth = self, self.request, self.depth + 1
        if items is None:
            helper.owns_items, helper.number, helper.cursor = False, self.number, self.cursor
            if not waited_for and plan.loops and len(self.items) > 1:
                helper.owns_items = True
                self._hand_on()
        self.plan.meter.add("helper count")
        return helper

    def _hand_on(self) -> None:
        self.handed_on = True
        if self.parent and not self.owns_items:
            self.parent._hand_on()

    # Running

    def run(self) -> Process[Failure | None]:
        """Run every card, and return what went wrong, if anything."""
        self.process = self.env.active_process
        status, answer, filtered = _SUCCESS, 200, False
        failure: Failure | None = None
        try:
            yield from self.take_worker()
            self.started = self.env.now
            self.deadline = self.started + self.world.low_latency_seconds
            yield from self.perform(self.plan.steps)
        except Returned as returned:
            answer, filtered = returned.status, returned.filtered
        except CardError as error:
            status, failure = Status.ERROR, error.with_traceback(None)
            endings.settle_error(self, error)
            self.world.note(Happening.ERROR, self.plan.flow.name, error.reason)
        except Interrupt as cancel:
            status, failure = Status.CANCELED, cancel.with_traceback(None)
            endings.settle_cancel(self)
        unclaimed = self.held or (self.items and not self.world.ledger.is_claimed(self.items))
        if unclaimed and failure is None:
            endings.settle_success(self, filtered)
        self.end(status)
        if self.request is not None and self.parent is None:
            self.request.answer(500 if failure else answer)
        return failure

    def perform(self, steps: Steps) -> Process[None]:
        """Run a list of cards. Each begins with a worker in hand."""
        for self.card, step in steps:
            if self.pool is None:
                yield from self.take_worker()
            yield from step(self)

    def take_worker(self) -> Iterable[Event]:
        """Get a worker for the current mode, after any wait in line."""
        if self.env.now > self.deadline:
            self._expire()
        pool = self.world.pools[self.mode]
        turn = pool.take()
        if turn is not None:
            return self._stand_in_line(pool, turn)
        self.pool = pool
        return ()

    def _stand_in_line(self, pool: Pool, turn: Event) -> Process[None]:
        self._enter(_QUEUED)
        try:
            yield turn
        except Interrupt:
            pool.leave(turn)
            raise
        self.pool = pool
        self._enter(_RUNNING)
        if self.mode is _LOW_LATENCY and self.env.now > self.deadline + INSTANT:
            self.demote(Demotion.TIMEOUT)
            yield from self.take_worker()

    def work(self, seconds: float, cpu_left: float = inf) -> Iterable[Event]:
        """Hold the worker for a time. Only `cpu_left` of it can be in low-latency mode."""
        if not seconds:
            return ()
        env = self.env
        if self.mode is _LOW_LATENCY:
            time_left = self.deadline - env.now
            if seconds > time_left + INSTANT or seconds > cpu_left + INSTANT:
                reason = Demotion.RESOURCES if cpu_left < time_left else Demotion.TIMEOUT
                return self._work_past(max(min(time_left, cpu_left), 0), reason, seconds)
        elif self.mode is _THROTTLED:
            seconds *= self.world.fact("throttle_slowdown")
        self._enter(_RUNNING)
        return (Timeout(env, seconds),)

    def _work_past(self, allowed: float, reason: Demotion, seconds: float) -> Process[None]:
        yield from self.work(allowed)
        if reason is Demotion.RESOURCES:
            self.world.fact("resource_cpu_seconds")
        self.demote(reason)
        yield from self.take_worker()
        yield from self.work(seconds - allowed)

    def park(self, state: State) -> None:
        """Give the worker back, to wait for something."""
        self._enter(state)
        self._release()

    def _release(self) -> None:
        if self.pool is not None:
            self.pool.release()
            self.pool = None

    # Demotion

    def demote(self, reason: Demotion, at: float | None = None) -> None:
        """Leave low-latency mode for good. The next card joins the standard line."""
        if self.mode is not _LOW_LATENCY:
            return
        at = self.env.now if at is None else at
        self._close_span(at)
        self._release()
        self.mode = _STANDARD
        self.demotion = _DEMOTION[reason], at, self.card
        if self.parent and self.world.fact("helper_demotes_caller"):
            self.parent._expire()
            self.parent.demote(reason)

    def _expire(self) -> None:
        """Catch up on a deadline that passed while parked. A timer for each would cost more."""
        if self.mode is _LOW_LATENCY and self.env.now > self.deadline + INSTANT:
            self.demote(Demotion.TIMEOUT, max(self.deadline, self._since))

    # Items and values

    def mark(self, tickets: Iterable[int], outcome: Outcome) -> None:
        """Give items an outcome, as of now."""
        self.world.ledger.mark(tickets, outcome, self.env.now)

    def read(self, name: str) -> object:
        """A named value, or None if it is not set."""
        if name in self.values:
            return self.values[name]
        if name in ITEM_FIELDS and self.items:
            return self.world.ledger.field(self.items[0], name, self.env.now)
        context = {"execution": self.id, "root": self.root, "caller": self.caller}
        return (self.number or None) if name == "item" else context.get(name)

    def write(self, name: str, value: object) -> None:
        """Set a named value."""
        self.values = {**self.values, name: value}
        self.world.trace.values.append((self.env.now, self.id, name, value))

    def remove(self, name: str) -> None:
        """Remove a named value. The trace shows it as set to None."""
        if name in self.values:
            self.write(name, None)
            self.values = {key: value for key, value in self.values.items() if key != name}

    # The record

    def _enter(self, state: State) -> None:
        if self.env.now > self._since:
            self._close_span(self.env.now)
        self._state, self._span_card = state, self.card

    def _close_span(self, end: float) -> None:
        if end > self._since:
            rows, state, mode = self.world.trace.spans, _STATE[self._state], _MODE[self.mode]
            rows.add(rows.row(self.id, state, mode, self._span_card, self._since, end))
            self._since = end

    def end_call(self) -> None:
        """Write the row of the call that is under way, if any, and make room for another."""
        if self.call:
            service, time, status, limited, gate = self.call
            self.call, rows = None, self.world.trace.calls
            rows.add(rows.row(service, time, status, limited, self.id, self.env.now))
            if gate:
                gate.finish()

    def end(self, status: Status) -> None:
        """Write the last span and the execution's row, and give the worker back."""
        now, rows = self.env.now, self.world.trace.executions
        if self.call:
            self.end_call()
        if now > self.deadline and self._state is not _QUEUED:
            self._expire()
        self._close_span(now)
        reason, demoted_at, demoted_on = self.demotion
        row = rows.row(
            self.id, self.plan.index, self.parent_id, self.root, _START[self.start], self.depth,
            self.created, self.started, nan if status is _IN_PROGRESS else now,
            _MODE[self.first_mode], _MODE[self.mode],
            reason, demoted_at, demoted_on, _STATUS[status], self.items.start, len(self.items),
        )  # fmt: skip
        rows.add(row)
        self.ended = True
        self._release()
        del self.world.under_way[self.id]
