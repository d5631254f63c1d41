"""One run of a design under a load, summed up so that it can come back from another process."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor
from functools import partial
from typing import NamedTuple, TypeVar

import numpy as np

from workflowsedu.model.checks import check
from workflowsedu.model.part import Check, ScenarioError
from workflowsedu.model.scenario import Scenario
from workflowsedu.model.terms import Mode
from workflowsedu.model.traffic import EventHook
from workflowsedu.problems.diagnosis import lost, made_to_fail
from workflowsedu.problems.problem import Problem
from workflowsedu.runs.run import simulate
from workflowsedu.runs.sweep import OptionalExecutor

SEEDS = (0, 1, 2)

_T = TypeVar("_T")
_R = TypeVar("_R")


class Trial(NamedTuple):
    """How a run went."""

    problems: Sequence[Problem]
    headline: str
    fates: dict[str, int]
    fates_by_kind: dict[str, dict[str, int]]
    seconds: float
    executions: int
    refused_calls: int
    throttled: int
    resent: int
    """How many deliveries of an event hook Okta sent again."""

    @property
    def lost(self) -> int:
        """How many lost work."""
        return lost(self.problems)

    @property
    def bad(self) -> int:
        """How many of those failed on an error that the scenario has for them."""
        return made_to_fail(self.problems)

    @property
    def losses(self) -> list[Problem]:
        """The problems that lost work."""
        return [problem for problem in self.problems if problem.harm.loses_work]


class TooLarge(ScenarioError):
    """A run would take longer than its caller can wait."""


def trial(scenario: Scenario, seed: int = 0, most_executions: float = np.inf) -> Trial:
    """Run the scenario with no delivery repeated by chance, as that can happen to any design."""

    def watch(executions: int) -> None:
        if executions > most_executions:
            raise TooLarge(f"The run comes to more than {most_executions:,} executions.")

    if scenario.platform.duplicate_chance:
        scenario = scenario.but(platform=scenario.platform.but(duplicate_chance=0))
    run = simulate(scenario, seed, progress=watch)
    history = run.history
    return Trial(
        run.problems,
        run.headline(),
        run.fates(),
        run.fates_by_kind(),
        history.own_duration,
        len(history.executions),
        len(history.calls.where(limited=True)),
        len(history.own_executions.where(mode=Mode.THROTTLED)),
        len(history.requests_from(EventHook).without(attempt=1)),
    )


def each_of(
    work: Callable[[_T], _R], jobs: Iterable[_T], executor: Executor | None
) -> Iterator[_R]:
    """The results in order. With no executor, each is worked out only when it is asked for."""
    return executor.map(work, jobs) if executor else map(work, jobs)


def on_seeds(
    scenario: Scenario, seeds: Iterable[int], executor: Executor | None
) -> Iterator[Trial]:
    """A trial on each of the seeds."""
    return each_of(partial(trial, scenario), seeds, executor)


def check_arguments(caller: str, scenario: Scenario, executor: Executor | None) -> None:
    """Refuse what a search cannot run."""
    if not isinstance(scenario, Scenario):
        raise ScenarioError(
            f"{caller} takes a Scenario, not a {type(scenario).__name__}. Give "
            "Scenario(flows=[...], traffic=[...]), or export.scenario(flow)."
        )
    Check(OptionalExecutor).apply(executor, caller, "executor")
    check(scenario)
