"""The chart of a System Log: its events over time by type, and its largest bursts."""

from collections.abc import Sequence

import altair as alt
import numpy as np

from workflowsedu.charts.theme import SERIES
from workflowsedu.okta.logs.log import Log, LogBurst
from workflowsedu.words import count

_MOST_BARS, _MOST_BURSTS, _MOST_AT_RISK, _OTHERS = 200, 3, 8, "other types"
_PERIODS = {
    "second": 1,
    "minute": 60,
    "10 minutes": 600,
    "hour": 3600,
    "6 hours": 21_600,
    "day": 86_400,
}


def log_chart(log: Log, width: int, at_risk: Sequence[LogBurst] = ()) -> alt.LayerChart:
    """A stacked bar for each period that has events, and a mark over each burst at risk."""
    span = log.times[-1] - log.times[0]
    unit = next((name for name, length in _PERIODS.items() if span < _MOST_BARS * length), "day")
    length, named = _PERIODS[unit], [*log.counts][: len(SERIES) - 1]
    names = [*named, _OTHERS] if len(named) < len(log.types) else named
    series = np.array([names.index(each if each in named else _OTHERS) for each in log.types])
    periods = (log.times // length).astype(np.int64)
    pairs, sizes = np.unique(periods * len(names) + series[log.kinds], return_counts=True)
    rows, tops = [], dict[int, int]()
    for pair, n in zip(pairs.tolist(), sizes.tolist(), strict=True):
        period, kind = divmod(pair, len(names))
        tops[period] = (bottom := tops.get(period, 0)) + n
        start = period * length * 1000
        rows.append(
            {
                "from": start,
                "to": start + length * 1000,
                "type": names[kind],
                "events": n,
                "bottom": bottom,
                "top": bottom + n,
            }
        )
    bursts = (each for kind in log.types for each in log.bursts(kind, 1, _MOST_BURSTS))
    largest = sorted(bursts, key=lambda burst: -burst.size)[:_MOST_BURSTS]
    said = [
        f"{count(burst.size, 'event')} within a minute {burst.when}: {burst.event_type}"
        for burst in at_risk[:_MOST_AT_RISK] or largest
    ]
    lead = "The largest bursts:" if said else "No two of a type share a minute."
    if at_risk:
        lead = f"▼ marks {count(len(at_risk), 'burst')} at risk in this flow:"
    title = alt.TitleParams(
        f"{count(len(log), 'event')}. {lead}",
        subtitle=said,
        anchor="start",
        subtitleFontSize=12,
    )
    marked = {int(burst.start.timestamp() // length) for burst in at_risk}
    marks = (
        alt.Chart(
            alt.InlineData([{"from": (p + 0.5) * length * 1000, "top": tops[p]} for p in marked])
        )
        .mark_text(text="▼", baseline="bottom", fontSize=14)
        .encode(x="from:T", y="top:Q")
    )
    bars = (
        alt.Chart(alt.InlineData(rows))
        .mark_rect()
        .encode(
            alt.X("from:T", title="Time, in UTC", scale=alt.Scale(type="utc")),
            alt.X2("to"),
            alt.Y("top:Q", title=f"Events in each {unit}"),
            alt.Y2("bottom"),
            alt.Color(
                "type:N",
                scale=alt.Scale(domain=names, range=SERIES),
                legend=alt.Legend(orient="bottom", title=None, labelLimit=300, columns=3),
            ),
            tooltip=["type:N", "events:Q"],
        )
    )
    return alt.LayerChart(layer=[bars, marks], title=title, width=width - 60, height=170)
