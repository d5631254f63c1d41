"""What one item's effects mean for another item about the same user."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from workflowsedu.model.cards import Effect
from workflowsedu.model.positions import Place


class Applied(NamedTuple):
    """An effect that reached an item."""

    time: float
    item: int
    place: Place


class About(NamedTuple):
    """Whom an item is about, and when it happened."""

    user: int
    is_record: bool
    happened: tuple[float, int]
    """The time, and the item's number to break ties."""


class Users:
    """The effects on users who have more than one item. `applied` is in order of time."""

    def __init__(self, applied: Iterable[Applied], about: dict[int, About]) -> None:
        self._about = about
        self.repeats: dict[int, Applied] = {}
        """For each record that gave its user an effect again, the first such effect."""
        self._by_records: defaultdict[tuple[int, Effect], list[float]] = defaultdict(list)
        self._by_events: defaultdict[tuple[int, Effect], list[tuple[tuple[float, int], float]]] = (
            defaultdict(list)
        )
        self._last_by_record: dict[int, float] = {}
        first_item: dict[tuple[int, Effect], int] = {}
        for each in applied:
            if not (effect := each.place.card.effect):
                continue
            user, is_record, happened = about[each.item]
            # A second event about a user is news. A record that finds the user again is not.
            is_again = first_item.setdefault((user, effect), each.item) != each.item
            if is_record and is_again and effect.harms_if_repeated:
                self.repeats.setdefault(each.item, each)
            if is_record:
                self._by_records[user, effect].append(each.time)
                self._last_by_record[user] = each.time
            else:
                self._by_events[user, effect].append((happened, each.time))
        for events in self._by_events.values():
            events.sort()

    def later(self, item: int, missed: Iterable[Effect | None]) -> dict[Effect, float]:
        """Which of the effects that an event missed its user got for a later item, and when.

        A record shows the user as they are, so its effect need only follow the event.
        """
        user, _, (time, number) = self._about[item]
        found = {}
        for effect in filter(None, missed):
            records = self._by_records.get((user, effect), [])
            events = self._by_events.get((user, effect), [])
            times = records[(index := bisect_left(records, time)) : index + 1]
            index = bisect_left(events, ((time, number + 1),))
            if times := times + [applied for _, applied in events[index : index + 1]]:
                found[effect] = min(times)
        return found

    def reached_after(self, user: int, time: float) -> bool:
        """Whether a record about the user got an effect after this time."""
        return self._last_by_record.get(user, -1) > time
