"""What all the executions of one run share."""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import TYPE_CHECKING, Any

from simpy import Event

from workflowsedu.engine.chance import stream
from workflowsedu.engine.clock import INSTANT, Clock, halt, timers
from workflowsedu.engine.gates import Gate
from workflowsedu.engine.ledger import Lot
from workflowsedu.engine.pools import Capacity, Pool
from workflowsedu.engine.throttle import Meter
from workflowsedu.engine.trace import Happening, Note, Trace
from workflowsedu.model.arrivals import Arrivals
from workflowsedu.model.cards import Action, ForEach
from workflowsedu.model.facts import FACTS
from workflowsedu.model.flow import Flow, callers_of
from workflowsedu.model.part import ScenarioError
from workflowsedu.model.scenario import Scenario
from workflowsedu.model.services import Service
from workflowsedu.model.size import too_many
from workflowsedu.model.terms import Mode
from workflowsedu.model.traffic import BrokenConnection, Deactivate, OtherTenants

if TYPE_CHECKING:
    from workflowsedu.engine.execution import Execution
    from workflowsedu.engine.requests import Request

CHECKPOINT_EVERY = 1024

Step = Callable[["Execution"], Iterable[Event]]
"""A card, ready to run: it returns the events that the execution must wait for."""

Steps = list[tuple[int, Step]]
"""Steps in order, each with the index of its card."""


@dataclass(eq=False)
class Plan:
    """A flow, ready to run."""

    flow: Flow
    index: int
    starts: Mode
    meter: Meter
    acts: bool
    """Whether it or a helper below it has an Action."""
    loops: bool
    """Whether it or a helper below it has a For Each."""
    outages: list[Deactivate] = field(default_factory=list)
    gate: Gate | None = None
    """The limit on direct calls, which all its callers share."""
    steps: Steps = field(default_factory=list)


@dataclass(slots=True)
class Link:
    """A service, ready to call."""

    code: int
    """Its index in the scenario."""
    service: Service
    gate: Gate
    outages: list[BrokenConnection]


class World:
    """The clock, the queues, the services and the trace."""

    def __init__(self, scenario: Scenario, seed: int, progress: Callable[[int], object]) -> None:
        self.scenario, self.platform, self.seed = scenario, scenario.platform, seed
        self.env = Clock()
        self.trace = Trace(list(scenario.flows))
        self.ledger = self.trace.ledger
        self._figures = {name: getattr(self.platform, name) for name in FACTS}

        self.created = 0
        self.action_numbers = count()
        self.under_way: dict[int, Execution] = {}
        self.unanswered: dict[Request, None] = {}
        self.links = {
            service.name: Link(index, service, Gate(self.env, service.limits), [])
            for index, service in enumerate(scenario.services)
        }
        self.low_latency_seconds: float = self.platform.low_latency_seconds
        self._progress = progress
        self._ticks = count(1)

        standard = self._pool(Mode.STANDARD, "standard_workers")
        self.pools = {Mode.STANDARD: standard, Mode.THROTTLED: standard}
        if self.fact("low_latency"):
            self.pools[Mode.LOW_LATENCY] = self._pool(Mode.LOW_LATENCY, "low_latency_workers")

        flows = scenario.flows
        self._acting, self._looping = callers_of(flows, Action), callers_of(flows, ForEach)
        self.plans = {flow.name: self._plan(flow, index) for index, flow in enumerate(flows)}
        for entry in scenario.traffic:
            if isinstance(entry, Deactivate):
                self.plans[entry.flow].outages.append(entry)
            elif isinstance(entry, BrokenConnection):
                self.links[entry.service].outages.append(entry)

    def _pool(self, mode: Mode, name: str) -> Pool:
        workers, extra = getattr(self.platform, name), self.platform.extra_workers
        log = self.trace.workers.append
        log((0, mode, workers))
        lag = self.platform.capacity_lag
        return Capacity(
            self.env, workers, extra, lag, lambda: log((self.env.now, mode, workers + extra))
        ).pool

    def _plan(self, flow: Flow, index: int) -> Plan:
        starts = flow.trigger.starts if self.platform.low_latency else Mode.STANDARD
        acts, loops = flow.name in self._acting, flow.name in self._looping
        return Plan(flow, index, starts, Meter(self, flow.name), acts, loops)

    def neighbours(self, tenants: OtherTenants) -> Plan:
        """A plan for other tenants' work. It stands for many flows, so it is never throttled."""
        self.trace.flows.append(tenants.as_flow())
        plan = self._plan(self.trace.flows[-1], len(self.trace.flows) - 1)
        plan.meter.exempt()
        return plan

    def moments(self, index: int, arrivals: Arrivals) -> Sequence[float]:
        """When the events or calls of one entry of the traffic happen, up to the end of the run."""
        times = arrivals.moments(stream((self.seed, "arrivals", index)))
        return times[: bisect_left(times, (self.scenario.until or math.inf) - INSTANT)]

    def fact(self, name: str) -> Any:
        """A field of the platform, noted as one that the run rests on."""
        self.trace.facts.add(name)
        return self._figures[name]

    def passes(self, name: str, amount: float) -> bool:
        """Whether an amount is over a cap. A run rests on a cap only once it has met it."""
        if amount > self._figures[name]:
            self.trace.facts.add(name)
            return True
        return False

    def note(self, what: Happening, flow: str = "", detail: str = "") -> None:
        """Record something that no row shows."""
        self.trace.notes.setdefault((what, flow, detail), Note(self.env.now)).count += 1

    def open(self, lot: Lot) -> range:
        """Tickets for new events or records."""
        self._hold_to("events and records", len(self.ledger.outcomes) + len(lot.numbers))
        return self.ledger.open(lot, self.env.now)

    def tick(self) -> None:
        """Count something that takes memory without starting an execution."""
        if not next(self._ticks) % CHECKPOINT_EVERY:
            self.checkpoint()

    def checkpoint(self) -> None:
        """Report progress, and stop a run that has outgrown its limits."""
        self._hold_to("executions", self.created)
        self._hold_to("executions under way at one time", len(self.under_way))
        self._hold_to("timers set at one time", timers(self.env))
        self._hold_to("events and records", len(self.ledger.outcomes))
        self._hold_to("MB of trace", self.trace.megabytes())
        self._progress(self.created)

    def _hold_to(self, what: str, n: float) -> None:
        if refusal := too_many(what, n, "was stopped when it reached"):
            halt(self.env, ScenarioError(refusal))
