"""Errors and outcomes in words that complete "... because"."""

from collections.abc import Sequence

from workflowsedu.model.platform import Platform
from workflowsedu.model.positions import Place
from workflowsedu.model.terms import Demotion, Fate
from workflowsedu.results.fates.outcome import Outcome, Why
from workflowsedu.results.history import Error, Failure, What
from workflowsedu.words import duration, few, quoted

DEMOTED_BECAUSE = {
    Demotion.RESOURCES: "it used too many resources",
    Demotion.RATE_LIMIT: "a call hit a rate limit",
    Demotion.WAIT: "it reached a card that waits",
    Demotion.TIMEOUT: "it ran for too long",
    Demotion.STREAM: "it reached a streaming card",
    Demotion.CLOSE: "Close had answered the caller",
}

_CAUSES: dict[What | Why, str] = {
    Why.GOT_ALL: "the work was carried out once",
    Why.NOTHING_DUE: "the execution succeeded",
    Why.WORKED_ON_RECORDS: "the flow went through the records that it fetched for it",
    Why.CHOSEN_OUT: "an If or Continue If card chose not to act",
    Why.NO_LOOP: "no loop walked the batch, so the flow handled only its first",
    Why.LIST_UNUSED: "no For Each walked the list of records",
    Why.RETURNED_FIRST: "a Return ended the flow before {lacking}",
    Why.READ_EARLY: "a row was read before it was written, so the flow took it to be missing",
    Why.MARKED_EARLY: "a row said that the work was done, but its execution had never finished",
    What.CUT_OFF: "the run was cut off first",
    What.CAUGHT: "{error}, and If Error caught it",
    What.ERROR: "the execution ended in an error first ({error})",
    What.CANCELED: "the execution was canceled before it finished",
    What.CANCELED_FIRST: "the execution was canceled first",
    What.LOOP_FAILED: "an error ended the loop before its turn",
    What.BATCH_FAILED: "an earlier event in the same batch failed",
    What.OVER_QUOTA: "the daily event quota was spent, and Okta replays nothing",
    What.FLOW_OFF: "the flow was switched off",
    What.TOO_MANY_CALLS: "the endpoint answered 429, as too many calls came in one second",
    What.SHOWED_LATE: "a poll asked by time, before the app showed what had happened by then",
    What.PAST_CAP: "the card stopped at its cap or limit and reported success",
    What.PAST_LIMIT: "the stream stopped at its limit and reported success",
    What.SHIFTED: "handled records left the result, so others moved up to pages that had been read",
    What.NOT_FETCHED: "the flow ended without fetching the rest",
}
_BESIDES = {
    Why.NO_LOOP: ", and no loop would have reached it anyway",
    Why.REACHED_LATER: ", though a later run reached the same user",
}
_ENDED: dict[What | Why, str] = {What.BATCH_FAILED: "batch", What.LOOP_FAILED: "loop"}


def of_error(platform: Platform, error: Error) -> str:
    """Such as "“Suspend” got 500 from Slack"."""
    card, service = quoted(error.place.title), error.place.card.uses_service
    if error.status:
        return f"{card} got {error.status}" + (f" from {service}" if service else "")
    return {
        Failure.RETURN_ERROR: f"{card} ended the flow with an error",
        Failure.TOO_DEEP: (
            f"it hit “Stack limit exceeded” at {platform.recursion_depth} nested helpers"
        ),
        Failure.OUT_OF_MEMORY: (
            f"the execution needed more than {platform.memory_megabytes:g} MB of memory"
        ),
        Failure.WAIT_TOO_LONG: f"a flow may wait for {duration(platform.longest_wait)} at most",
        Failure.BAD_VALUE: f"{card} got a value that is unset or of the wrong type",
        Failure.LAST_ROUND: f"{card} reached its last round",
    }[error.failure]


def of_outcome(platform: Platform, outcome: Outcome) -> str:
    """The reason for an item's fate."""
    fate, cause, error, received, lacking, repeated, besides = outcome
    twice = f"{quoted(repeated.title)} was applied more than once" if repeated else ""
    if fate is Fate.DONE_TWICE:
        return twice
    failure = of_error(platform, error) if error else ""
    reason = _CAUSES.get(cause, "the flow ended before its turn")
    reason = reason.format(error=failure, lacking=_cards(lacking))
    if besides is Why.MADE_UP:
        first = reason if cause in _ENDED else failure or reason
        return f"the same Action reached the same user later; at first, {first}"
    others = [place for place in lacking if not error or place != error.place]
    if fate is Fate.FAILED:
        reason = (
            f"{failure}, after {_cards(received)} had run" if received and not twice else failure
        )
    elif others and (received or cause is What.CAUGHT):
        reason += f", so it did not get {_cards(others)}{' either' if others != [*lacking] else ''}"
    return reason + (twice and f", and {twice}") + (_BESIDES[besides] if besides else "")


def of_losses(platform: Platform, outcomes: Sequence[tuple[Outcome, int]]) -> str:
    """The one cause of some losses. An error and those whom it kept from their turn are one."""
    commonest = outcomes[0][0]
    ended = next((_ENDED[each.cause] for each, _ in outcomes if each.cause in _ENDED), None)
    if not (ended and commonest.error):
        return of_outcome(platform, commonest._replace(besides=None))
    n = sum(n for each, n in outcomes if each.fate is Fate.FAILED)
    errors = f"{n:,} errors each ended a" if n > 1 else "one error ended the"
    return f"{errors} {ended}, when {of_error(platform, commonest.error)}"


def _cards(places: Sequence[Place]) -> str:
    return few((quoted(place.title) for place in places), rest="more cards")
