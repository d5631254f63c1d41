"""The largest load under which a design loses nothing."""

from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass, field
from functools import cache

from workflowsedu.model.scenario import Scenario
from workflowsedu.model.signatures import with_plain_help
from workflowsedu.problems.problem import Problem
from workflowsedu.review.sizing import Sizing, sizing_of
from workflowsedu.review.trial import SEEDS, Trial, check_arguments, on_seeds, trial
from workflowsedu.words import duration

BURSTS = (1, 10, 100, 1000, 2000)
LISTS = (1, 10, 100, 1000, 4000, 12_000)
"""The sizes to try. The last two of a list pass the caps of Search Rows and of a plain search."""

MOST_EXECUTIONS = 20_000
"""A size that would come to more is left out, unless the scenario itself is that large."""


@with_plain_help
@dataclass(frozen=True)
class BreakingPoint:
    """What `breaking_point` found. It prints as a sentence or two.

    Args:
        holds: The largest burst or list that loses nothing; or None, if no size tried breaks it.
        tried: The largest size that was tried.
        unit: What a size counts, such as "event" or "record".
        gives_way: What happens at the next size, and why.
        seconds: How long the run takes at the size that holds, or else at the largest tried.
        summary: All that in words.
        fault: The gravest problem at the next size, with its `rule` and `place`.

    Example:
        >>> from workflowsedu.labs.lessons import batches
        >>> wf.breaking_point(batches.lab.run().scenario).holds
        3
    """

    holds: int | None
    tried: int
    unit: str
    gives_way: str
    seconds: float
    summary: str
    fault: Problem | None = field(default=None, repr=False)

    def __repr__(self) -> str:
        return self.summary


@with_plain_help
def breaking_point(scenario: Scenario, *, executor: Executor | None = None) -> BreakingPoint:
    """Find the largest burst, or for a job the longest list, that loses nothing on three seeds.

    Bursts go up to 2,000 and lists to 12,000, or to the scenario's own size if that is larger. A
    flow that starts many helpers is tried only up to about 20,000 executions.

    Args:
        scenario: The design. Its first burst is resized, or else the longest lists of its job.
        executor: Any `concurrent.futures.Executor`, which runs the seeds side by side.

    Example:
        >>> flow = wf.Flow("Tell", wf.OktaEvent(), [wf.Action("Post", "Slack")])
        >>> slack, hook = wf.Service("Slack", wf.FixedWindow(50)), wf.EventHook("Tell", wf.Burst(1))
        >>> wf.breaking_point(wf.Scenario([flow], [slack], [hook])).holds
        50
    """
    check_arguments("breaking_point", scenario, executor)
    return search(scenario, executor)


def search(
    scenario: Scenario, executor: Executor | None = None, known: Trial | None = None
) -> BreakingPoint:
    """The breaking point. `known` is the scenario's own trial, if there is one."""
    if not (sizing := sizing_of(scenario)):
        return _without_size(known or trial(scenario))

    @cache
    def first_seed(n: int) -> Trial:
        resized = sizing.at_size(n)
        return known if known and resized == scenario else trial(resized)

    @cache
    def any_seed(n: int) -> Trial:
        if first_seed(n).lost:
            return first_seed(n)
        others = on_seeds(sizing.at_size(n), SEEDS[1:], executor)
        return next((each for each in others if each.lost), first_seed(n))

    holds, breaks = _bounds(sizing, first_seed)
    if breaks is None and not sizing.is_job and any_seed(holds).lost:
        holds, breaks = 0, holds
    if breaks is None:
        took = first_seed(holds).seconds
        summary = f"Nothing is lost up to {sizing.counted(holds)}, the most that we tried."
        return BreakingPoint(None, holds, sizing.noun, "", took, summary + _time(sizing, took))
    guess = max(breaks - any_seed(breaks).lost, holds)
    if _is_cap(first_seed(guess + 1)) and not (guess and first_seed(guess).lost):
        edge = guess
    else:
        edge = _edge(any_seed, 0 if holds and any_seed(holds).lost else holds, breaks, guess)
    after, took = any_seed(edge + 1), first_seed(edge).seconds if edge else 0
    held = f"It holds {sizing.counted(edge)}.{_time(sizing, took)} " if edge else ""
    summary = f"{held}With {sizing.counted(edge + 1)}: {after.headline}"
    fault = next(iter(after.losses), None)
    return BreakingPoint(edge, breaks, sizing.noun, after.headline, took, summary, fault)


def _without_size(only: Trial) -> BreakingPoint:
    if not only.lost:
        summary = "We found no burst or loop in it whose size we could vary."
        return BreakingPoint(None, 1, "start", "", only.seconds, summary)
    fault = next(iter(only.losses), None)
    return BreakingPoint(0, 1, "start", only.headline, 0, only.headline, fault)


def _is_cap(after: Trial) -> bool:
    """Whether it breaks at a cap on records, which no seed moves."""
    return any(problem.is_at_fixed_size for problem in after.losses)


def _time(sizing: Sizing, seconds: float) -> str:
    return f" That takes {duration(seconds)}." if sizing.is_job and seconds else ""


def _bounds(sizing: Sizing, run: Callable[[int], Trial]) -> tuple[int, int | None]:
    """A size that holds, and the next one tried if that breaks."""
    holds = 0
    for n in sorted({*(LISTS if sizing.is_job else BURSTS), max(sizing.size, 1)}):
        if holds and n > sizing.size and run(holds).executions * n / holds > MOST_EXECUTIONS:
            break
        if run(n).lost:
            return holds, n
        holds = n
    return holds, None


def _edge(run: Callable[[int], Trial], holds: int, breaks: int, guess: int) -> int:
    """A size that holds, beside one that breaks. It tries the guess and the next size first."""
    likeliest = [guess, guess + 1]
    while breaks - holds > 1:
        n = next((each for each in likeliest if holds < each < breaks), (holds + breaks) // 2)
        holds, breaks = (holds, n) if run(n).lost else (n, breaks)
    return holds
