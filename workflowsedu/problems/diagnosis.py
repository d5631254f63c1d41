"""The one diagnosis of a run: its problems, the gravest first."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from workflowsedu.model.terms import Fate
from workflowsedu.problems.kinds import KINDS
from workflowsedu.problems.problem import Harm, Problem, Who
from workflowsedu.results.fates.outcome import Outcome
from workflowsedu.results.history import Failure, History
from workflowsedu.results.losses import Loss, losses


def diagnose(history: History) -> list[Problem]:
    """Every problem, by harm. Of equal harms the largest comes first; of delays, the first kind."""
    claimed = [each.with_evidence(history) for each in (*_of_losses(history), *_of_errors(history))]
    found = [*claimed, *(problem for kind in KINDS for problem in kind.detect(history))]
    return sorted(
        found, key=lambda each: (each.harm, 0 if each.harm is Harm.DELAY else -each.who.n)
    )


def lost(problems: Sequence[Problem]) -> int:
    """How many lost work: the most of any one group of people, or of anything else."""
    groups = Counter[object]()
    for each in (each for each in problems if each.harm.loses_work):
        group = (each.who.noun, each.who.label) if each.outcomes or each.error else id(each)
        groups[group] = min(groups[group] + each.who.n, max(each.who.total, each.who.n))
    return max(groups.values(), default=0)


def made_to_fail(problems: Sequence[Problem]) -> int:
    """How many items failed as their card's `fails_on` says. No design saves those."""
    rejected = (each for each in problems if each.error and each.error.failure is Failure.REJECTED)
    groups = Counter[tuple[str, str]]()
    for each in rejected:
        failed = sum(n for outcome, n in each.outcomes if outcome.fate is Fate.FAILED)
        groups[each.who.noun, each.who.label] += failed
    return max(groups.values(), default=0)


def _of_losses(history: History) -> Iterator[Problem]:
    """One problem for the losses that have one kind, one harm and one card."""
    groups: defaultdict[tuple[type[Problem], Harm, object], list[Loss]] = defaultdict(list)
    for loss in losses(history):
        kind = next((kind for kind in KINDS if kind.claims(loss, history.scenario)), Problem)
        harm = Harm.TWICE if loss.outcome.fate is Fate.DONE_TWICE else Harm.MISSED
        error = loss.outcome.error if isinstance(loss.cause, Failure) else None
        groups[kind, harm, (loss.kind, error and error.place)].append(loss)
    for (kind, harm, _), alike in groups.items():
        outcomes = Counter[Outcome]()
        for loss in alike:
            outcomes[loss.outcome] += len(loss.items)
        items = history.items[np.sort(np.concatenate([loss.items["id"] for loss in alike]))]
        first, people = items.first(by="settled"), alike[0].people
        error, name = first.outcome.error, history.names.get(first.id, "")
        yield kind.of(
            history,
            harm,
            Who(len(items), len(people.items), people.noun, people.label, name),
            first.kind.flow,
            moment=first.settled,
            place=error.place if error else first.outcome.repeated or first.kind.place,
            error=error,
            outcomes=outcomes.most_common(),
            item=first.id,
        )


def _of_errors(history: History) -> Iterator[Problem]:
    """The errors that no item's outcome names.

    One that was caught counts only if a limit refused it, in a design that does nothing but read.
    """
    named = {outcome.error for outcome in history.items.terms["outcome"]}
    only_reads = not any(place.card.effect for place in history.places)
    for error, failures in history.failures.by("error"):
        if error in named:
            continue
        if not (only_reads and error.failure is Failure.REFUSED):
            failures = failures[failures.join().has(error=error)]
        if executions := failures.first_of_each("execution").join():
            kind = next(kind for kind in KINDS if error.failure in kind.causes)
            was_caught = not executions.has(error=error).all()
            yield kind.of_executions(
                history,
                executions,
                harm=Harm.ERROR if executions["size"].all() and not was_caught else Harm.FAILED,
                moment=failures.first().time,
                place=error.place,
                error=error,
                was_caught=was_caught,
            )
