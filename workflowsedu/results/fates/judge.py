"""The one judge of fates. docs/model.md gives its rules in words."""

from typing import Any, NamedTuple

from workflowsedu.engine.items import ItemFact, What
from workflowsedu.engine.rows import NONE
from workflowsedu.model.cards import Effect
from workflowsedu.model.positions import Place
from workflowsedu.model.terms import Fate
from workflowsedu.results.fates.outcome import Outcome, Why
from workflowsedu.results.fates.story import Story
from workflowsedu.results.fates.way import Due, Way, Ways


class Elsewhere(NamedTuple):
    """What was done to the same user for other events and records."""

    later: frozenset[Effect] = frozenset()
    """The effects that the user got after this item had missed them."""
    repeated: Place | None = None
    """A card whose effect the user had had before this item got it."""


class Judgement(NamedTuple):
    """An outcome, with the fact that settled it."""

    outcome: Outcome
    fact: ItemFact
    missed: frozenset[Effect | None] = frozenset()
    """What the item still lacks. None stands for work on records that were fetched for it."""

    def but(self, **changes: Any) -> "Judgement":
        """The same, with other fields in its outcome."""
        return self._replace(outcome=self.outcome._replace(**changes))


def judge(story: Story, ways: Ways, elsewhere: Elsewhere | None = None) -> Judgement:
    """The fate of the item with this story."""
    if not story.arrivals:
        return _without_effect(story.at(NONE)[-1])
    later, met_again = elsewhere or Elsewhere()
    way = ways.of(story)
    lacking = _lacking(story, way)
    missed = [due for due in lacking if due.effect not in later]
    got = [due for due in way.due if due.step in story.got]
    repeats = (d for d in got if story.got[d.step] > 1 and d.effect and d.effect.harms_if_repeated)
    repeated = next((due.place for due in repeats), None)
    received = tuple(due.place for due in got if due.effect)
    is_made_up = bool(lacking) and not missed
    is_open = any(due.cause.what is What.CUT_OFF or story.is_being_retried for due in missed)

    def lost(fate: Fate, fact: ItemFact) -> Judgement:
        places = tuple(due.place for due in missed)
        outcome = Outcome(fate, fact.what, fact.error, received, places, repeated or met_again)
        return Judgement(outcome, fact, frozenset(due.effect for due in missed))

    if not is_made_up and (error := _own_error(story, way, missed)):
        return lost(Fate.FAILED, error)
    if missed and not is_open:
        cause = _cause(story, missed)
        has_begun = received or story.of(What.BEGAN)
        return lost(Fate.PARTLY_DONE if has_begun else _without_effect(cause).outcome.fate, cause)
    if repeated or met_again:
        why = Why.REPEATED if repeated else Why.MET_AGAIN
        outcome = Outcome(Fate.DONE_TWICE, why, repeated=repeated or met_again)
        return Judgement(outcome, story.of(What.GOT)[-1])
    if landed := _landed_and_redone(got):
        outcome = Outcome(Fate.DONE_TWICE, Why.LANDED_ANYWAY, repeated=landed)
        return Judgement(outcome, story.of(What.GOT)[-1])
    if missed:
        return Judgement(Outcome(Fate.IN_PROGRESS, What.CUT_OFF), story.facts[-1])
    if is_made_up:
        return _without_effect(_cause(story, lacking)).but(fate=Fate.DONE, besides=Why.MADE_UP)
    if got:
        why = Why.GOT_ALL if received else Why.WORKED_ON_RECORDS
        return Judgement(Outcome(Fate.DONE, why), story.of(What.GOT)[-1])
    return _with_nothing_due(story, ways, way, later)


def _lacking(story: Story, way: Way) -> list[Due]:
    """What was due and never came, unless an If Error's handler did the same in its place."""
    absent = [due for due in way.due if due.step not in story.got]
    in_its_place = {
        (due.if_error, due.effect)
        for due in way.due
        if due.in_handler and due.effect and due.step in story.got
    }
    return [due for due in absent if (due.if_error, due.effect) not in in_its_place]


def _landed_and_redone(got: list[Due]) -> Place | None:
    """A card whose effect came though it failed, and came again from its If Error's handler."""
    redone = {(due.if_error, due.effect) for due in got if due.in_handler and due.effect}
    for due in got:
        has_failed = due.cause.error and due.cause.error.place == due.place
        if has_failed and not due.in_handler and (due.if_error, due.effect) in redone:
            return due.place
    return None


def _own_error(story: Story, way: Way, missed: list[Due]) -> ItemFact | None:
    """An error of the item's own effect or execution, which no other attempt got past."""
    if story.is_being_retried:
        return None
    for due in missed:
        cause = due.cause
        if due.effect and cause.what is What.ERROR and (cause.chain, cause.card) == due.step:
            return cause
    for leg in way.own_legs:
        is_its_end = leg.ending.what is What.ERROR and leg.ending.chain == leg.chain
        if is_its_end and (missed or not (leg.is_called or story.succeeded(leg.chain))):
            return leg.ending
    return None


def _cause(story: Story, missed: list[Due]) -> ItemFact:
    """What kept an effect from the item. If its execution succeeded, a caught error lost a list."""
    causes = [due.cause for due in missed]
    faults = (cause for cause in causes if cause.what not in (What.SUCCEEDED, What.STOPPED))
    return next(faults, None) or next(iter(story.caught.values()), causes[0])


def _with_nothing_due(story: Story, ways: Ways, way: Way, later: frozenset[Effect]) -> Judgement:
    """The fate of an item that got no effect, and was due none."""
    on_paper, own = ways.on_paper(*story.arrivals), way.own_legs
    filtered = Outcome(Fate.FILTERED, Why.CHOSEN_OUT)
    if on_paper.due or (on_paper.is_taken and not way.is_taken):
        return Judgement(filtered, (story.of(What.CHOSE) or story.facts)[-1])
    unreachable = [place for leg in own for place in ways.flows[leg.flow].work_after_return]
    if unreachable and story.succeeded(own[0].chain):
        outcome = Outcome(Fate.SKIPPED, Why.RETURNED_FIRST, lacking=(unreachable[0],))
        return Judgement(outcome, own[0].ending)
    for leg in own:
        if story.succeeded(leg.chain) and not leg.is_called:
            return Judgement(Outcome(Fate.DONE, Why.NOTHING_DUE), leg.ending)
    if own and own[0].ending.what is What.STOPPED:
        return Judgement(filtered, own[0].ending)
    if own:
        cause = own[0].ending
        is_green = cause.what is What.SUCCEEDED
        return _without_effect(next(iter(story.caught.values()), cause) if is_green else cause)

    # No card was ever given this item. It lacks what it would have been due as the first.
    as_first = ways.on_paper(story.arrivals[0]._replace(what=What.CAME_FIRST))
    lacks = frozenset(due.effect for due in as_first.due)
    judgement = _without_effect(way.home)
    if way.home.what in (What.SUCCEEDED, What.STOPPED):
        judgement = judgement.but(cause=Why.NO_LOOP if as_first.own_legs else Why.LIST_UNUSED)
    elif way.home.what in (What.ERROR, What.CANCELED) and not on_paper.is_taken:
        judgement = judgement.but(besides=Why.NO_LOOP)
    if lacks and lacks <= later:
        return judgement.but(fate=Fate.DONE, besides=Why.MADE_UP)
    return judgement._replace(missed=lacks)


def _without_effect(cause: ItemFact) -> Judgement:
    """The fate of an item that got nothing, for this cause."""
    fate = Fate.SKIPPED if cause.what in _GREEN else Fate.NEVER_STARTED
    fate = Fate.IN_PROGRESS if cause.what is What.CUT_OFF else fate
    return Judgement(Outcome(fate, cause.what, cause.error), cause)


_GREEN = (
    What.CAUGHT,
    What.SUCCEEDED,
    What.STOPPED,
    What.PAST_CAP,
    What.PAST_LIMIT,
    What.NOT_FETCHED,
    What.SHOWED_LATE,
    What.SHIFTED,
)
"""The causes that leave Execution History showing success."""
