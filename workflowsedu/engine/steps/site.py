"""Turns cards into steps, once for each run, so that an execution looks nothing up."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import singledispatch
from itertools import groupby

from simpy import Event

from workflowsedu.engine.chance import Draw, Key, total_time
from workflowsedu.engine.clock import Process
from workflowsedu.engine.execution import Execution
from workflowsedu.engine.trace import Place
from workflowsedu.engine.world import Plan, Step, Steps, World
from workflowsedu.model.cards import Card, Function, Position
from workflowsedu.model.durations import Distribution, LogNormal
from workflowsedu.model.terms import Demotion


@dataclass(frozen=True)
class Site:
    """Where a card stands."""

    world: World
    plan: Plan
    position: Position
    index: int

    @property
    def key(self) -> Key:
        """The key of the card's own random stream."""
        flows = self.world.scenario.flows  # Other tenants' flows share a name, and come after.
        name = self.plan.flow.name if self.plan.index < len(flows) else self.plan.index - len(flows)
        return self.world.seed, name, self.position

    def time(self, given: float | Distribution | None, default: str = "") -> float | Distribution:
        """The card's own time, or else the platform's assumption named `default`."""
        if given is not None:
            return given
        mean: float = self.world.fact(default)
        return (
            LogNormal(mean, spread) if mean and (spread := self.world.fact("card_spread")) else mean
        )

    def draw(self, given: float | Distribution | None, default: str = "") -> Draw:
        """Draws that time."""
        return total_time([(self.key, self.time(given, default))])

    def branch(self, arm: int, cards: Sequence[Card]) -> Steps:
        """The steps for a list of cards inside this one."""
        return _prepare_all(self.world, self.plan, cards, (*self.position, arm))


@singledispatch
def prepare(card: Card, site: Site) -> Step:
    """The step that carries a card out."""
    raise NotImplementedError(f"No step is registered for {type(card).__name__}.")


def prepare_flow(world: World, plan: Plan) -> None:
    """Fill in the plan's steps."""
    plan.steps = _prepare_all(world, plan, plan.flow.cards, ())


def _prepare_all(world: World, plan: Plan, cards: Sequence[Card], within: Position) -> Steps:
    placed = []
    for offset, card in enumerate(cards):
        site = Site(world, plan, (*within, offset), len(world.trace.cards))
        world.trace.cards.append(Place(plan.flow.name, site.position, card))
        placed.append((card, site))
    steps: Steps = []
    for merges, group in groupby(placed, lambda pair: only_computes(pair[0])):
        stretch = list(group)
        if merges:
            steps.append((stretch[0][1].index, compute(stretch)))
        else:
            steps += [(site.index, _with_rules(card, site)) for card, site in stretch]
    return steps


def _with_rules(card: Card, site: Site) -> Step:
    step = prepare(card, site)
    return _demoting(card.demotes, step) if card.demotes else step


def _demoting(reason: Demotion, step: Step) -> Step:
    def demote_first(execution: Execution) -> Iterable[Event]:
        execution.demote(reason)
        return step(execution)

    return demote_first


def only_computes(card: Card) -> bool:
    """Whether the card touches nothing shared, so that a stretch of them can be one timeout."""
    return isinstance(card, Function) and not card.megabytes


def compute(stretch: Sequence[tuple[Card, Site]]) -> Step:
    """One step for the CPU time of one or more Function cards."""
    draw = total_time(
        [
            (site.key, site.time(card.seconds, "function_seconds"))
            for card, site in stretch
            if isinstance(card, Function)
        ]
    )
    site = stretch[0][1]
    most, meter = site.world.platform.resource_cpu_seconds, site.plan.meter

    def step(execution: Execution) -> Process[None]:
        seconds = draw()
        yield from execution.work(seconds, most - execution.cpu_seconds)
        execution.cpu_seconds += seconds
        meter.add("CPU time", seconds)

    return step
