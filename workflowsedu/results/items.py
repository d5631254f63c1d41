"""The one fate of each event and record, worked out from every attempt at it."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from workflowsedu.engine.clock import INSTANT
from workflowsedu.engine.ledger import Ledger, Lot
from workflowsedu.engine.outcomes import applied_twice
from workflowsedu.model.terms import Fate

FATES = list(Fate)

# Of several attempts at one item, the one that got furthest stands.
_BEST_FIRST = [
    Fate.DONE,
    Fate.IN_PROGRESS,
    Fate.FAILED,
    Fate.SKIPPED,
    Fate.FILTERED,
    Fate.NEVER_STARTED,
]
_DONE = (Fate.DONE, Fate.DONE_TWICE)
_MISSED = (Fate.FAILED, Fate.NEVER_STARTED, Fate.SKIPPED)

Ints = NDArray[np.int32]
Floats = NDArray[np.float64]


class Verdicts:
    """Numbers each distinct pair of a fate and a reason."""

    def __init__(self) -> None:
        self.pairs: list[tuple[Fate, str]] = []
        self._codes: dict[tuple[Fate, str], int] = {}

    def code(self, fate: Fate, reason: str) -> int:
        """The pair's number."""
        if (fate, reason) not in self._codes:
            self._codes[fate, reason] = len(self.pairs)
            self.pairs.append((fate, reason))
        return self._codes[fate, reason]

    def fates(self, codes: Ints) -> Ints:
        """For each code, the index of its fate in `FATES`."""
        return np.array([FATES.index(fate) for fate, _ in self.pairs], np.int32)[codes]


@dataclass(frozen=True)
class Origins:
    """Where items came from: columns with one entry for each, in the order of their tickets."""

    lots: list[Lot]
    ticket: Ints
    lot: Ints
    number: Ints
    subject: NDArray[np.int64]
    """0 if it is about no user."""
    delivery: Ints
    """0 for a record."""
    happened: Floats


@dataclass(frozen=True)
class Items(Origins):
    """What became of them, in further columns."""

    verdicts: list[tuple[Fate, str]]
    settled: Floats
    """When it took on its fate; not a number while it is in progress."""
    verdict: Ints
    fate: Ints
    repaired: dict[int, tuple[Fate, float]]
    """For the rows that a later Action completed, the fate that they had before, and since when."""

    def __len__(self) -> int:
        return len(self.ticket)

    def totals(self) -> dict[Fate, int]:
        """How many met each fate. Zeros are left out."""
        counts = np.bincount(self.fate, minlength=len(FATES)).tolist()
        return {fate: n for fate, n in zip(FATES, counts, strict=True) if n}


def items_of(ledger: Ledger) -> Items:
    """Every item with its fate."""
    verdicts = Verdicts()
    verdict, settled = _best_attempts(ledger, verdicts)
    is_item = np.ones(len(verdict), bool)
    is_item[list(ledger.retried)] = False
    ticket = np.flatnonzero(is_item).astype(np.int32)
    verdict, settled, origins = verdict[ticket], settled[ticket], _origins(ledger, ticket)

    repaired = {}
    if origins.subject.any():
        acted = np.fromiter(map(bool, ledger.applied), bool, len(ledger.applied))[ticket]
        repaired = _complete_by_subject(verdicts, verdict, settled, origins, acted)
    fate = verdicts.fates(verdict)
    settled[fate == FATES.index(Fate.IN_PROGRESS)] = np.nan
    return Items(
        **vars(origins),
        verdicts=verdicts.pairs,
        settled=settled,
        verdict=verdict,
        fate=fate,
        repaired=repaired,
    )


def _origins(ledger: Ledger, ticket: Ints) -> Origins:
    lots = {lot: code for code, lot in enumerate(dict.fromkeys(ledger.lots))}
    sizes = np.array([len(lot.numbers) for lot in ledger.lots], int)
    lot = np.repeat(np.array([lots[each] for each in ledger.lots], np.int32), sizes)
    number = ticket - np.repeat(np.array(ledger.firsts, np.int32), sizes) + 1
    subject = number * np.array([bool(each.subjects) for each in lots], np.int64)[lot]
    happened = np.repeat(np.array(ledger.opened), sizes)
    delivery = np.zeros(len(ticket), np.int32)
    for each, end in zip(ledger.lots, np.cumsum(sizes).tolist(), strict=True):
        if each.kind == "event":
            rows = slice(end - len(each.numbers), end)
            number[rows], subject[rows] = each.numbers, each.subjects or 0
            happened[rows], delivery[rows] = each.happened, each.deliveries
    return Origins(list(lots), ticket, lot, number, subject, delivery, happened)


def _best_attempts(ledger: Ledger, verdicts: Verdicts) -> tuple[Ints, Floats]:
    """A verdict and a time for each ticket. An item's first ticket gets those of the item."""
    codes = {each: verdicts.code(each.fate, each.reason) for each in dict.fromkeys(ledger.outcomes)}
    verdict = np.fromiter(map(codes.__getitem__, ledger.outcomes), np.int32, len(ledger.outcomes))
    settled = np.array(ledger.settled)
    order = [_BEST_FIRST.index(fate) for fate, _ in verdicts.pairs]
    for ticket, item in ledger.retried.items():
        if order[verdict[ticket]] < order[verdict[item]]:
            verdict[item], settled[item] = verdict[ticket], settled[ticket]
    for item, (time, action) in ledger.twice.items():
        (fate, reason), twice = verdicts.pairs[verdict[item]], applied_twice(action)
        if fate is Fate.FAILED:
            verdict[item] = verdicts.code(fate, f"{reason}, and {twice}")
        else:
            verdict[item], settled[item] = verdicts.code(Fate.DONE_TWICE, twice), time
    return verdict, settled


def _complete_by_subject(
    verdicts: Verdicts, verdict: Ints, settled: Floats, origins: Origins, acted: NDArray[np.bool_]
) -> dict[int, tuple[Fate, float]]:
    """An event that was missed is done after all, once a later Action is about the same user.

    A missed record keeps its fate, as whatever finds that user again makes a record of its own.
    A record shows the user as they are, so its Action need only follow the item's happening.
    That of another event must follow the miss, or it is merely the event before.
    """
    fate, subject = verdicts.fates(verdict), origins.subject
    missed = np.flatnonzero(_is_among(fate, _MISSED) & (subject > 0) & (origins.delivery > 0))
    helpful = np.flatnonzero(_is_among(fate, _DONE) & acted & np.isin(subject, subject[missed]))
    by_records: defaultdict[int, list[tuple[float, int]]] = defaultdict(list)
    by_events: defaultdict[int, list[tuple[float, int]]] = defaultdict(list)
    for row in helpful[np.argsort(settled[helpful], kind="stable")].tolist():
        actions = by_events if origins.delivery[row] else by_records
        actions[subject[row]].append((settled[row], row))

    repaired = {}
    for row in missed[np.isin(subject[missed], subject[helpful])].tolist():
        time = min(
            _first_after(by_records[subject[row]], (origins.happened[row] - INSTANT, row)),
            _first_after(by_events[subject[row]], (settled[row], row)),
        )
        if time < np.inf:
            was, cause = verdicts.pairs[verdict[row]]
            repaired[row] = was, min(settled[row], time)
            reason = f"a later Action on the same user made up for a miss ({cause})"
            verdict[row], settled[row] = verdicts.code(Fate.DONE, reason), time
    return repaired


def _is_among(fate: Ints, fates: Iterable[Fate]) -> NDArray[np.bool_]:
    return np.isin(fate, [FATES.index(each) for each in fates])


def _first_after(actions: list[tuple[float, int]], moment: tuple[float, int]) -> float:
    """The time of the first Action after a moment, or infinity. Rows break ties in time."""
    index = bisect_left(actions, moment)
    return actions[index][0] if index < len(actions) else np.inf
