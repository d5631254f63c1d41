"""What an execution carries: its items, its latest list and its named values."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

from workflowsedu.engine.errors import Error
from workflowsedu.engine.items import NO_ITEMS, Detail, ItemLog, What
from workflowsedu.engine.result_sets import ResultSet

Values = dict[Hashable, object]


class ItemList(NamedTuple):
    """Items that a loop or a bulk call can take, with the chain that they have come by."""

    items: Sequence[int]
    """A range, but for a page of a result that has shrunk."""
    chain: int = 0


NOT_FETCHED = ItemList(NO_ITEMS)
"""Stands for the list of a card that failed, or that an error kept from running."""

_NO_VALUES: Values = {}


class Load:
    """Plain cards act on the first of `items`. Loops and bulk calls take `latest_list`."""

    __slots__ = ("_owns_values", "chain", "cursor", "fetched", "fetching", "items", "values")

    def __init__(
        self, items: range = NO_ITEMS, chain: int = 0, values: Values = _NO_VALUES
    ) -> None:
        self.items, self.chain = items, chain
        self.fetched: ItemList | None = None
        """The list that a card fetched last."""
        self.fetching: ResultSet | None = None
        """The result set of the card that is at work."""
        self.cursor: ResultSet | None = None
        """The result set that Read Page is going through."""
        self.values = values
        """To read only, as other executions may share it. `own_values` is for changes."""
        self._owns_values = False

    @property
    def latest_list(self) -> ItemList:
        """The list that was fetched last, or else the batch."""
        return self.fetched or ItemList(self.items, self.chain)

    def own_values(self) -> Values:
        """The values, copied first if they are shared."""
        if not self._owns_values:
            self.values, self._owns_values = dict(self.values), True
        return self.values

    def shared_values(self) -> Values:
        """The values, for a helper to take as its copy."""
        self._owns_values = False
        return self.values

    def adopt_values(self, other: "Load") -> None:
        """Take the values that a helper ended with."""
        self.values, self._owns_values = other.shared_values(), False

    def passed_on(self, log: ItemLog, card: int, with_list: bool) -> "Load":
        """What a helper gets from Call Flow or Call Flow Async."""
        items = self.items if with_list and not self.fetched else self.items[:1]
        load = Load(items, log.chain_after(self.chain, card) if items else 0, self.shared_values())
        load.cursor = self.cursor
        if with_list and self.fetched:
            records, chain = self.fetched
            load.fetched = (
                ItemList(records, log.chain_after(chain, card)) if records else self.fetched
            )
        return load

    def replace_list(self, log: ItemLog, now: float, card: int, new: ItemList) -> None:
        """Make another list the latest. For the records of the old one, the execution is over."""
        if self.fetched:
            log.record(self.fetched.items, now, What.SUCCEEDED, self.fetched.chain, card)
        self.fetched = new

    def record(self, log: ItemLog, now: float, what: What, card: int, detail: Detail) -> None:
        """Record a fact about the items and the records of the list."""
        if self.items:
            log.record(self.items, now, what, self.chain, card, detail)
        if self.fetched:
            log.record(self.fetched.items, now, what, self.fetched.chain, card, detail)

    def end(self, log: ItemLog, now: float, ending: What, card: int, error: Error | None) -> None:
        """Record the end of the execution, also for matches that it has not yet fetched."""
        self.record(log, now, ending, card, error)
        if (self.fetching or self.cursor) and ending not in (What.SUCCEEDED, What.STOPPED):
            for results in filter(None, (self.fetching, self.cursor)):
                what = What.CANCELED_FIRST if ending is What.CANCELED else ending
                results.rest = now, what, error
