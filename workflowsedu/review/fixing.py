"""Searches the repairs of a run's problems for those after which a design loses nothing."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field
from typing import NamedTuple

from workflowsedu.model.part import ScenarioError
from workflowsedu.model.scenario import Scenario
from workflowsedu.model.signatures import with_plain_help
from workflowsedu.model.terms import Fate
from workflowsedu.problems.problem import Harm, Problem
from workflowsedu.problems.repair import Edit, Repair
from workflowsedu.review.trial import SEEDS, Trial, check_arguments, each_of, on_seeds, trial
from workflowsedu.words import count, duration

MOST_EDITS, MOST_KEPT, MOST_FIXES = 5, 2, 3
"""A search goes this deep, on with this many of the best designs, and ends with this many."""


@with_plain_help
@dataclass(frozen=True)
class Fix:
    """Edits after which a design lost nothing under the same load, on three seeds.

    Args:
        steps: What to do in Okta's designer, in order.
        scenario: The edited design, with the traffic, services and platform that it had.
        side_effects: What else changes.
        fates: The fates of its run on seed 0.
        headline: That run's headline.
        seconds: How long that run took.

    Example:
        >>> from workflowsedu.labs.lessons import batches
        >>> wf.fixes(batches.lab.run().scenario)[0].fates
        {'done': 9, 'failed': 1}
    """

    steps: list[str]
    scenario: Scenario = field(repr=False)
    side_effects: list[str]
    fates: dict[str, int]
    headline: str
    seconds: float

    def __repr__(self) -> str:
        steps = (f"{n}. {step}" for n, step in enumerate(self.steps, 1))
        return "\n".join([*steps, " ".join(["Then:", self.headline, *self.side_effects])])


@with_plain_help
class Fixes(list[Fix]):
    """A list of `Fix`, the smallest first. If it is empty, `obstacle` says why.

    Args:
        found: The fixes.
        obstacle: The limit that stands in the way, or that there is nothing to fix.

    Example:
        >>> wf.fixes(wf.Scenario())
        Nothing is lost under this load, so there is nothing to fix.
    """

    def __init__(self, found: Iterable[Fix] = (), obstacle: str = "") -> None:
        super().__init__(found)
        self.obstacle = obstacle

    def __repr__(self) -> str:
        return "\n\n".join(map(repr, self)) or self.obstacle


@with_plain_help
def fixes(scenario: Scenario, *, seed: int = 0, executor: Executor | None = None) -> Fixes:
    """Search for edits in the designer after which the scenario loses nothing.

    A fix changes only flows. It keeps every effect and catches no error, so an item that
    `fails_on` makes fail still fails, alone.

    Args:
        scenario: The design, with the load that it must hold.
        seed: The first of the three seeds on which a fix must hold.
        executor: Any `concurrent.futures.Executor`, which runs the edits side by side.

    Example:
        >>> from workflowsedu.labs.lessons import batches
        >>> print(wf.fixes(batches.lab.run().scenario)[0].steps[0])
        On the event card of “Offboard”, set the run mode to List of Records.
    """
    check_arguments("fixes", scenario, executor)
    trials = on_seeds(scenario, [seed + each for each in SEEDS], executor)
    first = next(trials)
    before = first if first.lost else next((each for each in trials if each.lost), first)
    return search(scenario, before, executor)


def search(
    scenario: Scenario, before: Trial, executor: Executor | None = None, most: int = MOST_FIXES
) -> Fixes:
    """The fixes for a scenario whose trial is `before`. Each round adds one edit."""
    if not before.lost:
        return Fixes(obstacle="Nothing is lost under this load, so there is nothing to fix.")

    def shortfall(after: Trial) -> int:
        traded = (
            _unfinished(after) - _unfinished(before),
            _unanswered(after) - _unanswered(before),
        )
        return after.lost - after.bad + sum(max(n, 0) for n in traded)

    found: dict[tuple[object, ...], Fix] = {}
    best = (_Edited(scenario, {}), before)
    kept, seen = [best] if shortfall(before) else [], {scenario}
    for _ in range(MOST_EDITS):
        designs = {e.scenario: e for e in _one_repair_more(kept) if e.scenario not in seen}
        seen.update(designs)
        kept = []
        for edited, after in zip(
            designs.values(), each_of(_attempt, designs, executor), strict=True
        ):
            if after is None:
                continue
            others = () if shortfall(after) else on_seeds(edited.scenario, SEEDS[1:], executor)
            if shortfall(worst := next(filter(shortfall, others), after)):
                kept.append((edited, worst))
            else:
                found.setdefault(tuple(edited.steps), _fix(edited, before, after))
            if len(found) == most:
                break
        if found:
            return Fixes(sorted(found.values(), key=lambda fix: (len(fix.steps), fix.seconds)))
        kept = sorted(kept, key=lambda pair: shortfall(pair[1]))[:MOST_KEPT]
        best = min([*kept, best], key=lambda pair: shortfall(pair[1]))
    _, result = best
    why = next((each.obstacle for each in result.problems[:1]), "") or result.headline
    return Fixes(obstacle=f"No edit that we tried holds. {why}")


def _unfinished(result: Trial) -> int:
    return result.fates.get(Fate.IN_PROGRESS, 0)


def _unanswered(result: Trial) -> int:
    return sum(each.who.n for each in result.problems if each.harm is Harm.UNANSWERED)


class _Edited(NamedTuple):
    """A design after some edits. Under each edit's subject stand the edit and its step."""

    scenario: Scenario
    steps: dict[object, tuple[Edit, str]]


def _one_repair_more(designs: Iterable[tuple[_Edited, Trial]]) -> Iterator[_Edited]:
    for (start, done), result in designs:
        for repair in _repairs(result.losses):
            scenario, steps = start, dict(done)
            for edit in repair:
                steps[edit.subject] = edit, edit.step(scenario)
                scenario = edit.applied_to(scenario)
            yield _Edited(scenario, steps)


def _repairs(problems: Sequence[Problem]) -> list[Repair]:
    """Those of the gravest problem that has any."""
    for problem in problems:
        if found := [*problem.repairs([each for each in problems if type(each) is type(problem)])]:
            return found
    return []


def _attempt(scenario: Scenario) -> Trial | None:
    try:
        return trial(scenario)
    except ScenarioError:  # The edit has made a design that cannot run.
        return None


def _fix(edited: _Edited, before: Trial, after: Trial) -> Fix:
    effects = list(dict.fromkeys(filter(None, (e.side_effect for e, _ in edited.steps.values()))))
    if after.seconds > 1.5 * before.seconds + 1:
        effects.append(f"It takes {duration(after.seconds)}, not {duration(before.seconds)}.")
    if after.refused_calls:
        effects.append(f"{count(after.refused_calls, 'call')} must be tried again.")
    if after.throttled > before.throttled:
        effects.append(f"Okta may throttle it: {count(after.throttled, 'execution')} ran slowed.")
    if after.resent:
        effects.append(
            f"Okta sends {count(after.resent, 'delivery', 'deliveries')} again, so any Action that "
            "you add would run twice. A Close card at the start prevents that."
        )
    if after.bad:
        effects.append(f"No design saves the {count(after.bad, 'item')} that the app rejects.")
    steps = [step for _, step in edited.steps.values()]
    return Fix(steps, edited.scenario, effects, after.fates, after.headline, after.seconds)
