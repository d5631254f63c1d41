"""The records that a query matches, and why any of them were never fetched."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from workflowsedu.engine.errors import Error
from workflowsedu.engine.items import ItemLog, What
from workflowsedu.engine.rows import NONE


@dataclass(eq=False, slots=True)
class ResultSet:
    """The matches of one query."""

    query: Hashable
    matches: range
    fetched: int = 0
    """How many have been fetched, from the first and with no gap."""
    rest: tuple[float, What, Error | None] = (0, What.CUT_OFF, None)
    """When and why the fetching last stopped, with any error."""
    is_resumed: bool = False
    """Whether a run has gone on where another stopped, or left its place for the next."""
    is_read_to_its_end: bool = False
    seen: set[int] | None = None
    """Of a result that shrinks, the records that have been on some page."""


class ResultSets:
    """Keeps result sets, so that a later attempt or run meets the same records."""

    def __init__(self, log: ItemLog) -> None:
        self._log = log
        self.kept: dict[Hashable, ResultSet] = {}
        self.unfinished: dict[ResultSet, None] = {}

    def note_fetched(self, results: ResultSet, offset: int, page: Sequence[int]) -> None:
        """Count a page as fetched. Only that of a result which shrinks is not a range."""
        if not isinstance(page, range):
            results.seen = (results.seen or set()).union(page)
        elif offset <= results.fetched:
            results.fetched = max(results.fetched, offset + len(page))
        if results.fetched == len(results.matches):
            self.unfinished.pop(results, None)

    def record_unfetched(self, more_runs_are_due: bool) -> None:
        """At the end of the run, record why the remaining matches were not fetched."""
        for results in self.unfinished:
            time, what, error = results.rest
            is_left = what in (What.NOT_FETCHED, What.PAST_CAP, What.PAST_LIMIT)
            if is_left and results.is_resumed and more_runs_are_due:
                what = What.CUT_OFF
            rest: Sequence[int] = results.matches[results.fetched :]
            if results.seen is not None:
                rest = [record for record in results.matches if record not in results.seen]
                furthest = max(results.seen, default=-1)
                shifted = [r for r in rest if r < furthest or results.is_read_to_its_end]
                self._log.record(shifted, time, What.SHIFTED, NONE, NONE)
                rest = rest[len(shifted) :]
            self._log.record(rest, time, what, NONE, NONE, error)
