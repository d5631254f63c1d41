"""What can become of an item in one attempt, and which outcome stands when several apply."""

from dataclasses import dataclass
from enum import IntEnum, auto
from functools import lru_cache

from workflowsedu.model.terms import Fate
from workflowsedu.words import quoted


class Rank(IntEnum):
    """Several executions can carry one item, and they end in any order. The highest rank stands."""

    PENDING = auto()
    UNREAD = auto()
    LEFT = auto()
    WAITING = auto()
    FILTERED = auto()
    HIDDEN = auto()
    PASSED = auto()
    DONE = auto()
    CAUGHT = auto()
    CUT = auto()
    FAILED_IN_HELPER = auto()
    FAILED = auto()


@dataclass(frozen=True, eq=False)
class Outcome:
    """A fate and its reason, which completes "... because"."""

    rank: Rank
    fate: Fate
    reason: str
    missed: str | None = None
    """The Action whose error was or may be caught. A later one of that name makes up for it."""


def _skipped(reason: str, rank: Rank = Rank.LEFT) -> Outcome:
    return Outcome(rank, Fate.SKIPPED, reason)


def _never_started(reason: str, rank: Rank = Rank.LEFT) -> Outcome:
    return Outcome(rank, Fate.NEVER_STARTED, reason)


PENDING = Outcome(Rank.PENDING, Fate.IN_PROGRESS, "the run was cut off first")
WAITING = Outcome(Rank.WAITING, Fate.IN_PROGRESS, PENDING.reason)
UNFINISHED = Outcome(Rank.CUT, Fate.IN_PROGRESS, PENDING.reason)

DONE = Outcome(Rank.DONE, Fate.DONE, "the work was carried out once")
FANNED_OUT = Outcome(Rank.DONE, Fate.DONE, "the execution that it started succeeded")
PASSED = Outcome(Rank.PASSED, Fate.DONE, "the execution succeeded")
PASSED_ON = Outcome(Rank.LEFT, Fate.DONE, PASSED.reason)
FILTERED = Outcome(Rank.FILTERED, Fate.FILTERED, "an If or Continue If card chose not to act")

NO_ACTION = _skipped("the execution succeeded without reaching an Action")
NO_LOOP = _skipped("the flow has no loop, so it handled only the first of the batch")
NOT_WALKED = _skipped("no For Each walked the list of records")
PAST_CAP = _skipped("the card stopped at its cap or limit and reported success")
UNREAD = _skipped("the flow ended without fetching the rest", Rank.UNREAD)

AFTER_ERROR = _never_started("the execution ended in an error first")
AFTER_BATCH_FAILURE = _never_started("an earlier event in the same batch failed")
AFTER_LOOP_FAILURE = _never_started("For Each stops at the first helper that fails", Rank.CUT)
AFTER_CANCEL = _never_started("the execution was canceled first")
CANCELED = _never_started("the execution was canceled before it finished", Rank.CUT)
OVER_QUOTA = _never_started("the daily event quota was spent, and Okta replays nothing")
FLOW_OFF = _never_started("the flow was switched off")


@lru_cache(maxsize=1024)
def failed(reason: str, action: str | None) -> Outcome:
    """An execution ended in this error. `action` names one that its caller may yet make up for."""
    return Outcome(Rank.FAILED_IN_HELPER if action else Rank.FAILED, Fate.FAILED, reason, action)


@lru_cache(maxsize=1024)
def caught(reason: str, action: str | None) -> Outcome:
    """If Error hid this error. Unless it was an Action's, the work may still follow."""
    rank = Rank.CAUGHT if action else Rank.HIDDEN
    return Outcome(rank, Fate.SKIPPED, f"{reason}, and If Error caught it", action)


def applied_twice(action: str) -> str:
    """The reason for `done twice`."""
    return f"{quoted(action)} was applied more than once"
