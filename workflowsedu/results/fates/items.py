"""Every event and record with its fate, as a table. Items with one story are judged once."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from workflowsedu.engine.clock import SECOND
from workflowsedu.engine.items import ItemFact, ItemLog, ItemSource, What
from workflowsedu.engine.rows import NONE, codes
from workflowsedu.engine.trace import Trace
from workflowsedu.model.positions import Place
from workflowsedu.model.terms import Fate
from workflowsedu.model.traffic import Source, Traffic
from workflowsedu.results.fates.judge import Elsewhere, Judgement, judge
from workflowsedu.results.fates.outcome import Outcome, Why
from workflowsedu.results.fates.story import Story
from workflowsedu.results.fates.users import About, Applied, Users
from workflowsedu.results.fates.way import Ways
from workflowsedu.results.table import Floats, Table

_FATE = codes(Fate)
_MISSED = (Fate.FAILED, Fate.NEVER_STARTED, Fate.SKIPPED)

_Columns = dict[str, NDArray[Any]]


class Kind(NamedTuple):
    """The events of one flow, or the records of the card at one place."""

    noun: str
    """"record", "event", or the like of an event, such as "call"."""
    flow: str
    place: Place | None

    @property
    def source(self) -> str:
        """The title of the card, or else the name of the flow."""
        return self.place.title if self.place else self.flow


class ItemRow(NamedTuple):
    """An event or a record."""

    id: int
    kind: Kind
    traffic: Source | None
    """What sent it. That is None for a record, and for an event that an Action caused."""
    number: int
    subject: int
    """0 if it is about no user."""
    delivery: int
    """0 for a record."""
    happened: float
    settled: float
    """When it took on its fate."""
    fate: Fate
    outcome: Outcome
    first_fate: Fate
    """The fate that it had from `first_settled` on, before any later Action made up for it."""
    first_settled: float


class _Stories:
    """The log's facts, item by item. Those of item n are from `bounds[n]` to `bounds[n + 1]`."""

    def __init__(self, log: ItemLog) -> None:
        rows = log.rows.array()
        row = np.repeat(np.arange(len(rows), dtype=np.int32), rows["count"])
        before = (np.cumsum(rows["count"]) - rows["count"] - rows["first"]).astype(np.int32)
        item = np.arange(len(row), dtype=np.int32) - before[row]
        self.bounds = np.append(0, np.cumsum(np.bincount(item, minlength=log.count)))
        self._row = row[np.argsort(item, kind="stable")]
        self._times = rows["time"]
        self.facts = [ItemFact(*fact) for fact in log.facts]

        # Neighbours mostly have the same story, so only the first of each run is looked up.
        fact, lengths = rows["fact"][self._row], np.diff(self.bounds).astype(np.int32)
        is_new = np.diff(lengths, prepend=0) != 0
        if len(fact):
            earlier = np.arange(len(fact), dtype=np.int32) - np.repeat(lengths, lengths)
            is_new |= np.logical_or.reduceat(fact != fact[earlier], self.bounds[:-1])
        starts, ends = self.bounds[:-1][is_new].tolist(), self.bounds[1:][is_new].tolist()
        known: dict[bytes, int] = {}
        firsts = [
            known.setdefault(fact[start:end].tobytes(), len(known))
            for start, end in zip(starts, ends, strict=True)
        ]
        self.code = np.array(firsts, np.int32)[np.cumsum(is_new) - 1]
        """The index of each item's story in `distinct`."""
        self.distinct = [np.frombuffer(story, fact.dtype).tolist() for story in known]

    def story(self, code: int) -> Story:
        """One of the distinct stories."""
        return Story([self.facts[fact] for fact in self.distinct[code]])

    def last_place(self, code: int, judgement: Judgement) -> int:
        """Where in a story the fact that settled it stands last."""
        facts = enumerate(self.distinct[code])
        return max((n for n, fact in facts if self.facts[fact] == judgement.fact), default=0)

    def time(self, items: NDArray[np.intp], index: NDArray[np.intp]) -> Floats:
        """When the fact at this index of each item's story happened."""
        return np.asarray(self._times[self._row[self.bounds[items] + index]])


def items_of(trace: Trace, traffic: Sequence[Traffic]) -> Table[ItemRow]:
    """Every item with its fate."""
    (columns, kinds), stories, ways = _origins(trace), _Stories(trace.items), Ways(trace)
    known: dict[Outcome, int] = {}

    def code_of(judgement: Judgement) -> int:
        return known.setdefault(judgement.outcome, len(known))

    @cache
    def judged(story: int, elsewhere: Elsewhere | None = None) -> Judgement:
        return judge(stories.story(story), ways, elsewhere)

    alone = [judged(story) for story in range(len(stories.distinct))]
    outcome = np.array([*map(code_of, alone)], np.int32)[stories.code]
    last = np.array([stories.last_place(*each) for each in enumerate(alone)], np.intp)
    first_settled = stories.time(np.arange(len(outcome)), last[stories.code])
    first_outcome, settled = outcome.copy(), first_settled.copy()

    about = _shared_users(columns)
    users = Users(_applied(trace, about), about)
    for item, (user, is_record, _) in about.items():
        after = before = alone[story := stories.code[item]]
        repeat = users.repeats.get(item)
        later = users.later(item, before.missed) if before.missed and not is_record else {}
        if repeat or later:
            after = judged(story, Elsewhere(frozenset(later), repeat and repeat.place))
        if is_record and after.outcome.fate in _MISSED and users.reached_after(user, settled[item]):
            after = after.but(besides=Why.REACHED_LATER)
        outcome[item] = code_of(after)
        if later and not after.missed:
            settled[item] = max(later.values())
        else:
            first_outcome[item] = outcome[item]
    if any(each.outcome.fate is Fate.FILTERED for each in alone):
        for item, misled in _misled(trace, [alone[n] for n in stories.code], columns["subject"]):
            outcome[item] = first_outcome[item] = code_of(misled)

    fates = np.array([_FATE[each.fate] for each in known], np.int8)
    settled[fates[outcome] == _FATE[Fate.IN_PROGRESS]] = np.nan
    columns |= {"outcome": outcome, "fate": fates[outcome], "first_fate": fates[first_outcome]}
    columns |= {"settled": settled, "first_settled": np.minimum(first_settled, settled)}
    terms: dict[str, Sequence[Any]] = {"kind": kinds, "traffic": traffic, "outcome": [*known]}
    return Table(ItemRow, columns, terms | dict.fromkeys(("fate", "first_fate"), tuple(Fate)))


def _misled(
    trace: Trace, judgements: Sequence[Judgement], subjects: NDArray[Any]
) -> Iterator[tuple[int, Judgement]]:
    """The items that a flow chose to leave on the word of a row that was not to be trusted."""
    first_writes = {(write.table, write.key): write for write in reversed(trace.writes)}
    for read in trace.reads:
        if read.item == NONE or judgements[read.item].outcome.fate is not Fate.FILTERED:
            continue
        skipped = judgements[read.item].but(fate=Fate.SKIPPED, lacking=(read.place,))
        if read.based_on in (None, NONE):
            write = first_writes.get((read.table, read.key))
            if write and write.root != read.root and read.key is not None:
                yield read.item, skipped.but(cause=Why.READ_EARLY)
        elif (writer := trace.writes[read.based_on or 0].item) != NONE:
            is_same_user = subjects[writer] == subjects[read.item] != 0
            if is_same_user and judgements[writer].missed:
                yield read.item, skipped.but(cause=Why.MARKED_EARLY)


def _kind_of(trace: Trace, source: ItemSource) -> Kind:
    place = trace.cards[source.origin] if source.kind == "record" else None
    return Kind(source.noun or source.kind, source.flow, place)


def _origins(trace: Trace) -> tuple[_Columns, list[Kind]]:
    """The columns that say where each item came from, and the kinds, with events first."""
    log = trace.items
    kind_of = {source: _kind_of(trace, source) for source in dict.fromkeys(log.sources)}
    kinds = sorted(dict.fromkeys(kind_of.values()), key=lambda kind: kind.place is not None)
    sizes, code = np.array([len(source.numbers) for source in log.sources], int), codes(kinds)

    def spread(values: Sequence[Any], kind: type = np.int32) -> NDArray[Any]:
        """From one value for each source to one for each item."""
        return np.repeat(np.array(values, kind), sizes)

    ids = np.arange(log.count, dtype=np.int32)
    number, happened = ids + 1 - spread(log.firsts), spread(log.opened, float)
    subject, delivery = np.zeros(log.count, np.int64), np.zeros(log.count, np.int32)
    for source, first in zip(log.sources, log.firsts, strict=True):
        rows = slice(first, first + len(source.numbers))
        if source.kind == "event":
            number[rows], subject[rows] = source.numbers, source.subjects or 0
            happened[rows], delivery[rows] = source.happened, source.deliveries
        elif source.subjects:
            subject[rows] = number[rows]
    return {
        "id": ids,
        "kind": spread([code[kind_of[source]] for source in log.sources]),
        "traffic": spread([s.origin if s.kind == "event" else NONE for s in log.sources]),
        "number": number,
        "subject": subject,
        "delivery": delivery,
        "happened": happened / SECOND,
    }, kinds


def _shared_users(columns: _Columns) -> dict[int, About]:
    """The items whose user has another item too."""
    items = np.flatnonzero(columns["subject"])
    _, user, counts = np.unique(columns["subject"][items], return_inverse=True, return_counts=True)
    items = items[counts[user] > 1]
    wanted = (
        columns[name][items].tolist() for name in ("subject", "delivery", "happened", "number")
    )
    return {
        item: About(user, not delivery, (time, number))
        for item, user, delivery, time, number in zip(items.tolist(), *wanted, strict=True)
    }


def _applied(trace: Trace, items: dict[int, About]) -> Iterator[Applied]:
    """Each effect on these items, in order of time."""
    if not items:
        return
    cards = {
        code: trace.cards[card]
        for (what, _, card, _), code in trace.items.facts.items()
        if what is What.GOT
    }
    rows = trace.items.rows.array()
    for first, count, fact, time in rows[np.isin(rows["fact"], list(cards))].tolist():
        for item in range(first, first + count):
            if item in items:
                yield Applied(time, item, cards[fact])
