"""What a run leaves behind: rows packed as bytes, about a tenth the size of Python objects."""

import struct
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from workflowsedu.engine.ledger import Ledger
from workflowsedu.model.cards import Card, Position
from workflowsedu.model.flow import Flow
from workflowsedu.model.terms import Mode

NONE = -1
"""In a column of ids or codes: there is none."""

_H = TypeVar("_H", bound=Hashable)


def codes(terms: Iterable[_H]) -> dict[_H | None, int]:
    """The number that stands for each term in a row."""
    return {None: NONE} | {term: code for code, term in enumerate(terms)}


class Rows:
    """An append-only table. Each column is named with its `struct` format.

    `rows.add(rows.row(...))` appends a row, with no Python function in between.
    """

    def __init__(self, **columns: str) -> None:
        self.columns = columns
        self.packed = bytearray()
        self.add, self.row = self.packed.extend, struct.Struct("<" + "".join(columns.values())).pack

    def __reduce__(self) -> tuple[Any, ...]:
        return _restored, (self.columns, bytes(self.packed))

    def array(self) -> NDArray[np.void]:
        """The rows as a structured array that shares their memory."""
        return np.frombuffer(
            self.packed, [(name, f"<{kind}") for name, kind in self.columns.items()]
        )


def _restored(columns: dict[str, str], packed: bytes) -> Rows:
    rows = Rows(**columns)
    rows.add(packed)
    return rows


class Place(NamedTuple):
    """A card of the scenario. Rows refer to it by its index in `Trace.cards`."""

    flow: str
    position: Position
    card: Card


class Happening(StrEnum):
    """Something that no row shows."""

    QUOTA_WARNING = "quota warning"
    QUOTA_SPENT = "quota spent"
    THROTTLED = "throttled"
    CANCELED = "canceled"
    PAGINATE_CAP = "paginate cap"
    ERROR = "error"


@dataclass
class Note:
    """When something first happened, and how often in all."""

    time: float
    count: int = 0


@dataclass
class Trace:
    """Terms such as a mode are stored as `codes`; flows, cards, services and traffic by index."""

    flows: list[Flow]
    cards: list[Place] = field(default_factory=list)
    ledger: Ledger = field(default_factory=Ledger)
    executions: Rows = field(
        default_factory=lambda: Rows(
            id="i", flow="i", parent="i", root="i", start="b", depth="i",
            created="d", started="d", ended="d", mode="b", final_mode="b",
            demoted_by="b", demoted_at="d", demoted_on="i", status="b", ticket="i", size="i",
        )
    )  # fmt: skip
    spans: Rows = field(
        default_factory=lambda: Rows(
            execution="i", state="b", mode="b", card="i", start="d", end="d"
        )
    )
    requests: Rows = field(
        default_factory=lambda: Rows(
            traffic="i", delivery="i", attempt="i", duplicate="?", events="i", execution="i",
            sent="d", deadline="d", ended="d", outcome="b", status="h",
        )
    )  # fmt: skip
    calls: Rows = field(
        default_factory=lambda: Rows(
            service="i", time="d", status="h", limited="?", execution="i", ended="d"
        )
    )
    pages: Rows = field(
        default_factory=lambda: Rows(
            card="i", execution="i", time="d", ticket="i", offset="q", rows="i"
        )
    )
    values: list[tuple[float, int, str, object]] = field(default_factory=list)
    """Time, execution, name and value, for each value that a card sets."""
    writes: list[tuple[float, str, object, object]] = field(default_factory=list)
    """Time, table, key and value, for each write to a table."""
    tables: dict[str, dict[object, list[object]]] = field(default_factory=dict)
    workers: list[tuple[float, Mode, float]] = field(default_factory=list)
    """From when, which queue has how many workers."""
    notes: dict[tuple[Happening, str, str], Note] = field(default_factory=dict)
    """Keyed by what happened, in which flow, and a detail."""
    facts: set[str] = field(default_factory=set)
    """The platform's fields that the run used."""

    def megabytes(self) -> float:
        """About how much memory the trace takes."""
        tables = (self.executions, self.spans, self.requests, self.calls, self.pages)
        objects = 130 * len(self.values) + 300 * len(self.writes)
        return (sum(len(rows.packed) for rows in tables) + objects) / 10**6
