"""A run as NumPy arrays: what tables, explanations and charts are all made from."""

from enum import StrEnum
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workflowsedu.engine.trace import Rows, Trace
from workflowsedu.model.scenario import Scenario
from workflowsedu.model.terms import State
from workflowsedu.results.items import Items, items_of

Table = NDArray[np.void]


def code(term: StrEnum) -> int:
    """The number that stands for a term in a table."""
    return list(type(term)).index(term)


def _sorted(rows: Rows, *columns: str) -> Table:
    table = rows.array()
    return table.take(np.lexsort([table[name] for name in reversed(columns)]))


def _sorted_in_place(rows: Rows, column: str) -> Table:
    """For the largest tables, of which a second copy is not worth its memory."""
    table = rows.array()
    table[:] = table.take(np.argsort(table[column], kind="stable"))
    return table


def latest(*columns: NDArray[Any]) -> float:
    """The latest time in any of the columns, or 0."""
    return max(float(np.nanmax(column, initial=0)) for column in columns)


class History:
    """Each table is sorted when first used. `engine/trace.py` lists the columns."""

    def __init__(self, scenario: Scenario, trace: Trace) -> None:
        self.scenario, self.trace = scenario, trace

    @cached_property
    def executions(self) -> Table:
        """In order of id, so that execution n is row n - 1."""
        return _sorted_in_place(self.trace.executions, "id")

    @cached_property
    def spans(self) -> Table:
        """By execution, then by time."""
        return _sorted_in_place(self.trace.spans, "execution")

    @cached_property
    def is_own(self) -> NDArray[np.bool_]:
        """For each execution, whether it is of the scenario's own flows, not another tenant's."""
        return self.executions["flow"] < len(self.scenario.flows)

    @cached_property
    def own_executions(self) -> Table:
        """The executions, without those of other tenants."""
        return self.executions if self.is_own.all() else self.executions[self.is_own]

    def own_spans(self, state: State | None = None) -> Table:
        """Their spans, or only those in one state."""
        spans = self.spans if state is None else self.spans[self.spans["state"] == code(state)]
        return (
            spans if self.is_own.all() else np.compress(self.is_own[spans["execution"] - 1], spans)
        )

    @cached_property
    def requests(self) -> Table:
        """In the order sent."""
        return _sorted(self.trace.requests, "sent", "traffic", "delivery")

    @cached_property
    def calls(self) -> Table:
        """In the order made; at one instant, those that passed come first."""
        return _sorted(self.trace.calls, "time", "limited", "execution")

    @cached_property
    def pages(self) -> Table:
        """In the order fetched."""
        return self.trace.pages.array()

    @cached_property
    def items(self) -> Items:
        """Every event and record."""
        return items_of(self.trace.ledger)

    @cached_property
    def last_requests(self) -> Table:
        """The final attempt at each delivery or call."""
        table = _sorted(self.trace.requests, "traffic", "delivery", "duplicate", "attempt")
        is_last = np.ones(len(table), bool)
        is_last[:-1] = table["attempt"][1:] == 1
        return table[is_last]

    @cached_property
    def duration(self) -> float:
        """When the last thing happened."""
        if np.isnan(self.executions["ended"]).any() or np.isnan(self.items.settled).any():
            return self.scenario.until or 0
        requests = self.requests
        return latest(
            self.executions["ended"], requests["sent"], requests["ended"], self.items.settled
        )

    def flow_name(self, index: int) -> str:
        """The name of the flow with this index."""
        return self.trace.flows[index].name

    def card_title(self, index: int) -> str:
        """The title of the card with this index, or nothing before the first card."""
        return self.trace.cards[index].card.title if index >= 0 else ""
