"""The one account of a run, in words: its headline, and its explanation."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from workflowsedu.model.terms import Fate, Reply, Status
from workflowsedu.model.traffic import InlineHook
from workflowsedu.problems import background, reasons
from workflowsedu.problems.problem import Harm, Problem, Who
from workflowsedu.results.fates.outcome import Why
from workflowsedu.results.history import NONE, History
from workflowsedu.results.people import People
from workflowsedu.words import capital, count, duration, few, share, was_or_were

MOST_OF_A_KIND = 5
"""Past this many sentences on one subject, the rest are only counted."""

_UNREMARKABLE = (Why.GOT_ALL, Why.NOTHING_DUE, Why.WORKED_ON_RECORDS)


def headline(history: History, problems: Sequence[Problem]) -> str:
    """The gravest harm with its cause, whoever else lost work, and what Okta shows of it."""
    if not problems or problems[0].harm is Harm.DELAY:
        return f"{gist(history, problems)}."
    others = [each for each in _by_harm(problems)[1:] if each[0].harm.loses_work]
    also = [f"Also, {few(map(_consequence, others), rest='more problems')}"] if others else []
    return ". ".join([gist(history, problems), *also, _what_okta_shows(history)]) + "."


def gist(history: History, problems: Sequence[Problem]) -> str:
    """The headline's first sentence, without its full stop."""
    if not problems:
        return capital(_what_went_well(history))
    first = problems[0]
    if first.harm is Harm.DELAY:
        return capital(f"{_what_went_well(history)}, but {first.consequence}: {first.cause}")
    alike = _by_harm(problems)[0]
    return capital(f"{_consequence(alike)}: {_causes(alike)}")


def _causes(alike: Sequence[Problem]) -> str:
    """Up to two causes of the first problem's kind, each with its count unless it holds for all."""
    causes = Counter[str]()
    for each in (each for each in alike if type(each) is type(alike[0])):
        causes[each.cause] += each.who.n
    if causes[alike[0].cause] == sum(each.who.n for each in alike):
        return alike[0].cause
    return "; ".join(f"for {n:,} of them, {cause}" for cause, n in causes.most_common(2))


def explanation(history: History, problems: Sequence[Problem]) -> list[str]:
    """The headline, the losses, the other problems, and then what else is worth knowing."""
    without_items = [each for each in problems[1:] if not each.outcomes]
    subjects = [
        _fates(history, are_losses=True),
        *(
            [f"{p.consequence}: {p.cause}" for p in alike]
            for _, alike in groupby(without_items, type)
        ),
        _fates(history, are_losses=False),
        *(subject(history) for subject in background.SUBJECTS),
    ]
    sentences = [headline(history, problems)]
    for subject in map(list, subjects):
        sentences += [f"{capital(text)}." for text in subject[:MOST_OF_A_KIND]]
        if (more := len(subject) - MOST_OF_A_KIND) > 0:
            sentences.append(f"The run's tables hold {more:,} more of this kind.")
    return list(dict.fromkeys(sentences))


def _by_harm(problems: Sequence[Problem]) -> list[list[Problem]]:
    """The problems in the groups that one clause tells: those with items, by harm."""
    groups: dict[object, list[Problem]] = {}
    for each in problems:
        groups.setdefault(each.harm if each.outcomes else id(each), []).append(each)
    return list(groups.values())


def _consequence(alike: Sequence[Problem]) -> str:
    if not alike[0].outcomes:
        return alike[0].consequence
    groups = Counter[Who]()
    for each in alike:
        groups[each.who._replace(n=0, name="")] += each.who.n
    fates = {outcome.fate for each in alike for outcome, _ in each.outcomes}
    harm = "done twice" if alike[0].harm is Harm.TWICE else "missed"
    if Fate.PARTLY_DONE in fates:
        harm = "only partly done" if len(fates) == 1 else "missed or only partly done"
    who = few((str(who._replace(n=n)) for who, n in groups.items()), most=4, rest="more groups")
    return f"{who} {was_or_were(groups.total())} {harm}"


def _what_okta_shows(history: History) -> str:
    rows = history.own_executions
    errors, canceled = rows.where(status=Status.ERROR), len(rows.where(status=Status.CANCELED))
    shown = {0: "no errors", 1: "one error"}.get(len(errors), f"{len(errors):,} errors")
    if 0 < (in_helpers := len(errors.without(parent=NONE))) < len(errors):
        shown += f", {in_helpers:,} of them in {'a helper' if in_helpers == 1 else 'helpers'}"
        shown += "," if canceled else ""
    if canceled:
        shown = f"{shown} and {count(canceled, 'canceled execution')}"
    return f"Execution History shows {shown if rows else 'nothing'}"


def _what_went_well(history: History) -> str:
    rows = history.own_executions
    took = history.own_duration - rows["created"].min(initial=history.own_duration)
    in_time = f" in {duration(took)}" if took else ""
    for people in history.people:
        if n := people.fates.get(Fate.IN_PROGRESS):
            return (
                f"{_share(n, people)} {was_or_were(n)} still in progress when the run was cut off"
            )
    if not rows:
        return "no flow ran"
    if not history.people:
        for status, ending in (
            (Status.CANCELED, "canceled"),
            (Status.IN_PROGRESS, "still in progress"),
        ):
            if n := len(rows.where(status=status)):
                return f"{share(n, len(rows), 'execution')} {was_or_were(n)} {ending}"
        return f"{share(len(rows), len(rows), 'execution')} succeeded{in_time}"
    users = history.requests_from(InlineHook).where(is_last=True, outcome=Reply.SUCCESS)
    if len(users) == len(history.items):
        again = len(users.without(attempt=1))
        when = f"({again:,} of them only when Okta called again)" if again else "in time"
        return f"{share(len(users), len(users), 'user')} got an answer {when}"
    return _who_was_done(history, in_time)


def _who_was_done(history: History, in_time: str) -> str:
    groups = history.people
    if groups[0].items.first().kind.place is None:  # Then the records were fetched for events.
        groups = [each for each in groups if not each.items.first().kind.place]
    done = [(n, each) for each in groups if (n := each.fates.get(Fate.DONE))]
    is_guessed = any("condition" in place.card.guessed for place in history.places)
    odds = " at a condition whose odds we guessed" if is_guessed else ""
    if not done:
        n = len(groups[0].items)
        return f"{_share(n, groups[0])} {was_or_were(n)} filtered out{odds}"
    who = few((_share(n, each) for n, each in done), rest="more groups")
    text = f"{who} {was_or_were(sum(n for n, _ in done))} done{in_time}"
    if later := len(history.items.where(outcome=lambda each: each.besides is Why.MADE_UP)):
        text += f" ({later:,} of them by a later run)"
    if any(Fate.FILTERED in each.fates for each in groups):
        text += f", and the rest left{odds}" if odds else ", and the flow chose to leave the rest"
    return text


def _share(n: int, people: People) -> str:
    return str(Who(n, len(people.items), people.noun, people.label))


def _fates(history: History, are_losses: bool) -> Iterator[str]:
    """Each fate with its reason: the losses, or else the others that are worth a word."""
    for people in history.people:
        told = Counter[tuple[Fate, str]]()
        for outcome, n in people.items.most_common("outcome"):
            if outcome.fate.is_loss == are_losses and outcome.cause not in _UNREMARKABLE:
                told[outcome.fate, reasons.of_outcome(history.platform, outcome)] += n
        for (fate, reason), n in told.most_common():
            verb = fate if fate in (Fate.FAILED, Fate.NEVER_STARTED) else f"{was_or_were(n)} {fate}"
            yield f"{_share(n, people)} {verb}: {reason}"
