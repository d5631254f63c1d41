"""What has become of every event and record so far.

Executions carry *tickets*: consecutive numbers, so that a batch is a `range`. An item has one
ticket for each attempt to deliver it, and its first ticket stands for the item itself.
"""

from array import array
from bisect import bisect, insort
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import repeat
from operator import itemgetter
from typing import Literal

from workflowsedu.engine.clock import INSTANT
from workflowsedu.engine.outcomes import DONE, PENDING, Outcome


@dataclass(frozen=True, eq=False)
class Lot:
    """The events of one traffic source, or the records that one card matches."""

    kind: Literal["event", "record"]
    flow: str
    origin: int
    """The index of that source or card."""
    numbers: Sequence[int]
    subjects: Sequence[int] = ()
    states: Sequence[str] = ()
    happened: Sequence[float] = ()
    deliveries: Sequence[int] = ()


class Ledger:
    """One entry for each ticket, in flat columns."""

    def __init__(self) -> None:
        self.outcomes: list[Outcome] = []
        self.settled = array("d")
        self.lots: list[Lot] = []
        self.firsts: list[int] = []
        """Each lot's first ticket."""
        self.opened = array("d")
        self.retried: dict[int, int] = {}
        """For the ticket of a later attempt, the item's first ticket."""
        self.twice: dict[int, tuple[float, str]] = {}
        """When an item first got an Action again, and which."""
        self.applied: list[int] = []
        """A bit for each Action that an item has had."""
        self.history: defaultdict[int, list[tuple[float, str]]] = defaultdict(list)
        """Each subject's true states, in order of time."""
        self.downstream: dict[int, object] = {}
        """The state that an Action last wrote for each subject."""
        self.revisits = False
        """Whether any card finds records about users, as a sweep or a re-run does."""
        self._first_acted_on: dict[tuple[int, str], int] = {}

    def open(self, lot: Lot, now: float) -> range:
        """Tickets for new items."""
        self.lots.append(lot)
        self.firsts.append(len(self.outcomes))
        self.opened.append(now)
        changes = zip(lot.numbers, lot.subjects, lot.happened, lot.states, strict=False)
        for _, subject, time, state in sorted(changes):  # As they happened, not as they are sent.
            insort(self.history[subject], (time, state), key=itemgetter(0))
        return self._issue(len(lot.numbers))

    def again(self, items: range) -> range:
        """Tickets for another attempt at the same items."""
        tickets = self._issue(len(items))
        self.retried.update(zip(tickets, items, strict=True))
        return tickets

    def _issue(self, n: int) -> range:
        first = len(self.outcomes)
        self.outcomes.extend(repeat(PENDING, n))
        self.applied.extend(repeat(0, n))
        self.settled.frombytes(bytes(self.settled.itemsize * n))
        return range(first, first + n)

    def mark(self, tickets: Iterable[int], outcome: Outcome, now: float) -> None:
        """Give the tickets this outcome, unless they have one of its rank or higher."""
        outcomes, settled, rank = self.outcomes, self.settled, outcome.rank
        for ticket in tickets:
            if rank > outcomes[ticket].rank:
                outcomes[ticket] = outcome
                settled[ticket] = now

    def is_claimed(self, tickets: range) -> bool:
        """Whether this is the usual case: one ticket, with an outcome that no default replaces."""
        return len(tickets) == 1 and self.outcomes[tickets.start].rank >= DONE.rank

    def apply(self, ticket: int, bit: int, action: str, now: float) -> None:
        """Note that an Action has taken effect on an item."""
        item = self.retried.get(ticket, ticket)
        if self.applied[item] & bit:
            self.twice.setdefault(item, (now, action))
        self.applied[item] |= bit
        if self.revisits and (subject := self.subject_of(item)):
            first = self._first_acted_on.setdefault((subject, action), item)
            # A second event about a user is news. A record that finds the user again is not.
            if first != item and self._locate(item)[0].kind == "record":
                self.twice.setdefault(item, (now, action))
        outcome = self.outcomes[ticket]
        if outcome.rank <= DONE.rank or outcome.missed == action:
            self.outcomes[ticket] = DONE
            self.settled[ticket] = now

    def field(self, ticket: int, name: str, now: float) -> object:
        """One of the item's `ITEM_FIELDS`. A record reports the state that its user is in now."""
        item = self.retried.get(ticket, ticket)
        if name == "id":
            return item + 1
        lot, offset = self._locate(item)
        if name == "state" and lot.kind == "record":
            return self.state_of(ticket, now)
        column = {"item": lot.numbers, "subject": lot.subjects, "state": lot.states}[name]
        return column[offset] if column else None

    def _locate(self, item: int) -> tuple[Lot, int]:
        index = bisect(self.firsts, item) - 1
        return self.lots[index], item - self.firsts[index]

    def subject_of(self, ticket: int) -> int | None:
        """The user that the item is about, if any."""
        subject = self.field(ticket, "subject", 0)
        return subject if isinstance(subject, int) else None

    def state_of(self, ticket: int, now: float) -> str | None:
        """The state that the item's user is really in."""
        states = self.history.get(self.subject_of(ticket) or 0, [])
        index = bisect(states, now + INSTANT, key=itemgetter(0))
        return states[index - 1][1] if index else None
