"""A table of a run: NumPy columns that are read, filtered and joined by name."""

from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from itertools import pairwise, starmap
from typing import Any, Generic, Self, TypeVar, overload

import numpy as np
from numpy.typing import NDArray

from workflowsedu.engine.rows import NONE

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Mask = NDArray[np.bool_]

_Row = TypeVar("_Row", bound=tuple[Any, ...])


class Table(Generic[_Row]):
    """Columns of equal length. `table["time"]` is a column, and `table[mask]` some of the rows.

    A column that is named in `terms` holds indexes of those terms, with `NONE` for None. Filters
    take the terms themselves, and rows come with them, as named tuples of the type `row`:

        calls.where(service=slack, limited=True).join("execution").most_common("flow")
    """

    def __init__(
        self,
        row: type[_Row],
        columns: Mapping[str, NDArray[Any]],
        terms: Mapping[str, Sequence[Any]],
        executions: "Table[Any] | None" = None,
        chosen: Ints | None = None,
    ) -> None:
        self._row: Any = row
        self.terms, self._columns, self._executions = terms, columns, executions
        self._chosen = chosen
        """The indexes of its rows in the columns, unless it has them all."""

    def __len__(self) -> int:
        return len(next(iter(self._columns.values())) if self._chosen is None else self._chosen)

    @overload
    def __getitem__(self, key: str) -> NDArray[Any]: ...

    @overload
    def __getitem__(self, key: slice | NDArray[Any]) -> Self: ...

    def __getitem__(self, key: str | slice | NDArray[Any]) -> NDArray[Any] | Self:
        if isinstance(key, str):
            return self._columns[key] if self._chosen is None else self._columns[key][self._chosen]
        return self._at((np.arange(len(self)) if self._chosen is None else self._chosen)[key])

    def __iter__(self) -> Iterator[_Row]:
        return map(self._row, *map(self.values, self._row._fields))

    def _at(self, indexes: Ints) -> Self:
        return type(self)(self._row, self._columns, self.terms, self._executions, indexes)

    def values(self, column: str) -> list[Any]:
        """A column as a list, with its terms in place of their indexes."""
        return self._decoded(column, self[column])

    def _decoded(self, column: str, codes: NDArray[Any]) -> list[Any]:
        if (terms := self.terms.get(column)) is None:
            return list(codes.tolist())
        return [None if code == NONE else terms[code] for code in codes.tolist()]

    def first(self, by: str | None = None) -> _Row:
        """The first row, or the one that is lowest in the column `by`."""
        return self.row(int(self[by].argmin()) if by else 0)

    def row(self, index: int) -> _Row:
        """The row at this index."""
        index, values = index if self._chosen is None else self._chosen[index], []
        for name in self._row._fields:
            value, terms = self._columns[name].item(index), self.terms.get(name)
            values.append(value if terms is None else None if value == NONE else terms[value])
        row: _Row = self._row(*values)
        return row

    def sorted(self, *columns: str) -> Self:
        """The rows in the order of these columns. Rows that tie keep their order."""
        return self[np.lexsort([self[name] for name in reversed(columns)])]

    def has(self, **wanted: Any) -> Mask:
        """For each row, whether every named column has what is wanted.

        That is a value, or a list of values. For a column of terms it can also be a function,
        which says whether a term is wanted.
        """
        mask: Mask = reduce(np.logical_and, starmap(self._matches, wanted.items()))
        return mask

    def _matches(self, column: str, wanted: Any) -> Any:
        if (terms := self.terms.get(column)) is None:
            is_list = isinstance(wanted, list | np.ndarray)
            return np.isin(self[column], wanted) if is_list else self[column] == wanted
        listed = wanted if isinstance(wanted, list) else [wanted]
        is_wanted = wanted if callable(wanted) else listed.__contains__
        # `NONE` is -1, so it picks the entry that is put last.
        return np.array([*map(is_wanted, terms), None in listed], bool)[self[column]]

    def where(self, **wanted: Any) -> Self:
        """The rows that have what is wanted, as for `has`."""
        return self[self.has(**wanted)]

    def without(self, **unwanted: Any) -> Self:
        """The other rows."""
        return self[~self.has(**unwanted)]

    def by(self, column: str) -> list[tuple[Any, Self]]:
        """Each value of a column, in order, with the rows that have it."""
        if not self:
            return []
        ordered = self[self[column].argsort(kind="stable")]
        values = ordered[column]
        starts = [0, *((values[1:] != values[:-1]).nonzero()[0] + 1).tolist()]
        groups = (ordered[start:end] for start, end in pairwise([*starts, len(self)]))
        return list(zip(self._decoded(column, values[starts]), groups, strict=True))

    def most_common(self, column: str) -> list[tuple[Any, int]]:
        """Each value of a column with its count, the commonest first."""
        values, counts = np.unique(self[column], return_counts=True)
        order = np.argsort(-counts, kind="stable")
        return list(zip(self._decoded(column, values[order]), counts[order].tolist(), strict=True))

    def first_of_each(self, column: str) -> Self:
        """For each value of a column, the first row that has it."""
        return self[np.sort(np.unique(self[column], return_index=True)[1])]

    def join(self, column: str = "execution") -> "Table[Any]":
        """For each row, the execution whose id is in this column. No row may have `NONE` there."""
        return (self if self._executions is None else self._executions).with_ids(self[column])

    def with_ids(self, ids: NDArray[Any]) -> Self:
        """The executions with these ids."""
        return self._at(ids.astype(np.intp) - 1)
