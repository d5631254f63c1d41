"""Splits the spans that cover a row of Function cards into one for each card."""

import numpy as np
from numpy.typing import NDArray

from workflowsedu.engine.chance import blocks_of_times
from workflowsedu.engine.clock import SECOND
from workflowsedu.engine.trace import Trace


def card_by_card(trace: Trace, spans: NDArray[np.void]) -> NDArray[np.void]:
    """The spans, with each card's own time, which is drawn again from its stream."""
    rows = {card: timings for card, timings in trace.function_rows.items() if len(timings) > 1}
    is_merged = (spans["draw"] >= 0) & np.isin(spans["place"], list(rows))
    if not is_merged.any():
        return spans
    merged = spans[is_merged]
    merged = merged[np.argsort(merged["place"], kind="stable")]
    cards, firsts = np.unique(merged["place"], return_index=True)
    pieces = [spans[~is_merged]]
    for card, whole in zip(cards.tolist(), np.split(merged, firsts[1:]), strict=True):
        times = next(blocks_of_times(rows[card], [whole["draw"].max() + 1]))[:, whole["draw"]]
        ends = np.rint(whole["start"] * SECOND) + times.cumsum(axis=0)
        split = np.tile(whole, (len(times), 1))
        split["place"] += np.arange(len(times), dtype=np.int32)[:, None]
        split["start"] = (ends - times) / SECOND
        split["end"] = np.minimum(ends / SECOND, split["end"])  # A cancel may have cut it short.
        pieces.append(split[split["start"] < split["end"]])
    every = np.concatenate(pieces)
    return every[np.lexsort((every["start"], every["execution"]))]
