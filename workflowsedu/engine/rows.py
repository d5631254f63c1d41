"""Tables packed as bytes, about a tenth the size of Python objects."""

import struct
from collections.abc import Hashable, Iterable
from functools import partial
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from workflowsedu.engine.clock import SECOND

NONE = -1
"""In a column of ids or codes: there is none."""

TIME = "d"

_H = TypeVar("_H", bound=Hashable)


def codes(terms: Iterable[_H]) -> dict[_H | None, int]:
    """The number that stands for each term in a row."""
    return {None: NONE} | {term: code for code, term in enumerate(terms)}


class Rows:
    """An append-only table. Each column is named with its `struct` format.

    `rows.packed += rows.pack(...)` appends a row.
    """

    def __init__(self, **columns: str) -> None:
        self.columns = columns
        self.packed = bytearray()
        self.pack = struct.Struct("<" + "".join(columns.values())).pack

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(Rows, **self.columns), (), {"packed": self.packed}

    def __len__(self) -> int:
        return len(self.array())

    def array(self) -> NDArray[np.void]:
        """The rows as a structured array that shares their memory."""
        fields = [(name, f"<{kind}") for name, kind in self.columns.items()]
        return np.frombuffer(self.packed, fields)

    def convert_to_seconds(self) -> None:
        """Turn the clock's microseconds into seconds, once the run is over."""
        table = self.array()
        for name, kind in self.columns.items():
            if kind == TIME:
                table[name] /= SECOND
