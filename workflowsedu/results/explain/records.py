"""Pages of records, and what was kept from one record to the next."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from workflowsedu.model.cards import Stream
from workflowsedu.results.explain.phrases import tally
from workflowsedu.results.history import History
from workflowsedu.words import count, listing, number, quoted


def paging(history: History) -> Iterator[str]:
    """Each card that needed more than one page."""
    pages = history.pages
    for (card,), n in tally(pages["card"]):
        if n == 1:
            return
        rows = pages[pages["card"] == card]
        if n > len(np.unique(rows["ticket"])):
            empty = np.sum(rows["rows"] == 0)
            yield (
                f"{quoted(history.card_title(card))} fetched {count(rows['rows'].sum(), 'record')} "
                f"in {count(n, 'call')}{f', {empty:,} of them empty' if empty else ''}."
            )


def unkept_state(history: History) -> Iterator[str]:
    """Helpers that changed State in vain."""
    changed = {name for _, _, name, _ in history.trace.values}
    for _, _, card in history.trace.cards:
        if isinstance(card, Stream) and (names := [name for name in card.sets if name in changed]):
            yield (
                f"{quoted(card.helper)} changed {listing(names)}, but only in its own copy: each "
                "record starts from the State that the streaming card holds."
            )


def table_rows(history: History) -> Iterator[str]:
    """What each table ends with."""
    writes = Counter(name for _, name, _, _ in history.trace.writes)
    for name, table in history.trace.tables.items():
        rows = [value for values in table.values() for value in values]
        after = f"After {count(writes[name], 'write')}, table {quoted(name)}"
        if len(rows) > len(table):
            yield (
                f"Table {quoted(name)} holds {count(len(rows), 'row')} for only "
                f"{count(len(table), 'key')}: Create Row adds a row even if the key has one."
            )
        elif len(rows) == 1:
            yield f"{after} has one row, which holds {_shown(rows[0])}."
        elif rows:
            yield f"{after} has {len(rows):,} rows."


def _shown(value: object) -> object:
    if isinstance(value, int | float) and not isinstance(value, bool):
        return number(value)
    return value
