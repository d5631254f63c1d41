"""Cards that wait, answer, end the flow or branch."""

from collections.abc import Callable, Iterable
from typing import NoReturn

from simpy import Event

from workflowsedu.engine import outcomes
from workflowsedu.engine.chance import uniform
from workflowsedu.engine.clock import Process
from workflowsedu.engine.endings import CardError, Returned
from workflowsedu.engine.execution import Execution
from workflowsedu.engine.steps.site import Site, prepare
from workflowsedu.engine.steps.values import resolve
from workflowsedu.engine.world import Step, Steps
from workflowsedu.model import cards
from workflowsedu.model.terms import State
from workflowsedu.model.values import OPERATORS, Chance, Compare, Condition
from workflowsedu.words import duration, quoted


def _wait(execution: Execution, seconds: float) -> Process[None]:
    world, longest = execution.world, execution.world.platform.longest_wait
    execution.park(State.WAITING)
    yield world.env.timeout(min(seconds, longest))
    if world.passes("longest_wait", seconds):
        raise CardError(f"a flow may wait for {duration(longest)} at most")


def _answer(execution: Execution, status: int) -> Iterable[Event]:
    if execution.request is not None:
        execution.request.answer(status)
    return ()


@prepare.register
def _(card: cards.WaitFor, site: Site) -> Step:
    draw = site.draw(card.seconds)
    return lambda execution: _wait(execution, draw())


@prepare.register
def _(card: cards.WaitUntil, site: Site) -> Step:
    return lambda execution: _wait(execution, max(card.at - site.world.env.now, 0))


@prepare.register
def _(card: cards.Pause, site: Site) -> Step:
    draw = site.draw(card.seconds)

    def step(execution: Execution) -> Process[None]:
        _answer(execution, 200)
        yield from _wait(execution, draw())

    return step


@prepare.register
def _(card: cards.Close, site: Site) -> Step:
    return lambda execution: _answer(execution, card.status)


@prepare.register
def _(card: cards.Return | cards.ReturnRaw, site: Site) -> Step:
    def step(execution: Execution) -> NoReturn:
        raise Returned(card.status if isinstance(card, cards.ReturnRaw) else 200)

    return step


@prepare.register
def _(card: cards.ReturnError, site: Site) -> Step:
    def step(execution: Execution) -> NoReturn:
        raise CardError(f"{quoted(card.title)} ended the flow with an error")

    return step


def _test(condition: Condition, site: Site) -> Callable[[Execution], bool]:
    if isinstance(condition, Chance):
        draw = uniform(site.key)
        return lambda _: draw() < condition.probability
    assert isinstance(condition, Compare)
    holds = OPERATORS[condition.operator]

    def compare(execution: Execution) -> bool:
        try:
            return holds(execution.read(condition.name), resolve(execution, condition.to))
        except TypeError:
            reason = (
                f"{quoted(condition.name)} is unset or of the wrong type for {condition.operator}"
            )
            raise CardError(reason) from None

    return compare


@prepare.register
def _(card: cards.ContinueIf, site: Site) -> Step:
    holds = _test(card.condition, site)

    def step(execution: Execution) -> Iterable[Event]:
        if not holds(execution):
            raise Returned(filtered=True)
        return ()

    return step


def _as_block(execution: Execution, steps: Steps) -> Process[None]:
    """Okta runs If Error and If/ElseIf as unnamed helpers, so a Return leaves only the block."""
    try:
        yield from execution.perform(steps)
    except Returned as returned:
        execution.branched |= returned.filtered


@prepare.register
def _(card: cards.If, site: Site) -> Step:
    holds = _test(card.condition, site)
    then, otherwise = site.branch(0, card.then), site.branch(1, card.otherwise)
    perform = _as_block if card.block else Execution.perform

    def step(execution: Execution) -> Process[None]:
        execution.branched = True
        return perform(execution, then if holds(execution) else otherwise)

    return step


@prepare.register
def _(card: cards.IfError, site: Site) -> Step:
    tried, handler = site.branch(0, card.cards), site.branch(1, card.handler)

    def step(execution: Execution) -> Process[None]:
        try:
            yield from _as_block(execution, tried)
            return
        except CardError as error:
            if error.blames:
                execution.mark(execution.items[:1], outcomes.caught(error.reason, error.action))
        yield from _as_block(execution, handler)

    return step
