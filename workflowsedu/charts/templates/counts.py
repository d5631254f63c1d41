"""The templates that count calls against seconds. `views/counts.py` fills them in."""

from typing import Any

import altair as alt

from workflowsedu.charts.axes import MOST_GAPS
from workflowsedu.charts.templates.plots import cursor, layers
from workflowsedu.charts.templates.slots import PLAIN, Slots

_MOST_TIMES = 2 * MOST_GAPS + 4


def latency(slots: Slots) -> alt.LayerChart:
    """A histogram of the waits that have ended by the time `t`, and the deadline."""
    return _titled(slots, *layers(slots, _seconds(slots), _calls(slots, "count")))


def rate_limit(slots: Slots) -> alt.LayerChart:
    """The use of a limit up to the time `t`, where a cursor stands until the run is over."""
    x, y = _seconds(slots), _calls(slots, "calls in use")
    now = (
        cursor(slots, x)
        .transform_filter(f"0 <= {slots.t} && {slots.t} < {slots.options}.cursor_end")
        .transform_calculate(top=f"{slots.options}.cursor_top")
        .encode(y, y2=alt.datum(0))
    )
    bars, *others = layers(slots, x, y)
    return _titled(slots, bars, now, *others)


def _titled(slots: Slots, *marks: alt.Chart) -> alt.LayerChart:
    """The layers under their title, with the verdict of the moment in the top left corner."""
    verdict = (
        alt.Chart(slots.data("verdicts"))
        .transform_filter(f"datum.start <= {slots.t} && {slots.t} < datum.end")
        .mark_text(
            align="left",
            baseline="top",
            color=slots.colour("datum.tone"),
            fontSize=alt.ExprRef("datum.size"),
            fontWeight="bold",
            limit=alt.ExprRef(f"max(width, {slots.options}.width)"),
            **PLAIN,
        )
        .encode(x=alt.value(6), y=alt.value(2), text="text:N")
    )
    drawn = [*marks, verdict]
    title = alt.Title(slots.option("title"), anchor="start", frame="group", offset=4)
    if isinstance(subtitle := slots.option("subtitle"), alt.ExprRef):
        drawn.append(_as_mark(slots, subtitle))
    else:
        title.subtitle = subtitle
    return alt.LayerChart(layer=drawn, title=title)


def _seconds(slots: Slots) -> alt.X:
    """The x encoding, on which each of the option `times` lies at its share of the width."""
    scale = alt.Scale(domain=slots.option("times"), nice=False, zero=False)
    axis = alt.Axis(
        title=None,
        grid=False,
        labelExpr="format(datum.value, ',') + ' s'",
        labelSeparation=6,
        tickCount=slots.option("tick_count"),
    )
    if slots.option("ticks") is not None:
        # Beside charts of other widths, `width` is 0, and we cannot know the name of the plot's.
        width, shares = f"(width || {slots.options}.width)", f"{slots.options}.shares"
        scale.range = [
            alt.ExprRef(f"{width} * ({n} < length({shares}) ? {shares}[{n}] : 1)")
            for n in range(_MOST_TIMES)
        ]
        axis.values = _until_zoomed(slots, "x", domain="times", ticks="ticks")
    return alt.X("seconds:Q", scale=scale, axis=axis)


def _calls(slots: Slots, title: str) -> alt.Y:
    """The y encoding. The tick at the option `limit` says so."""
    label = f"(datum.value === {slots.options}.limit ? 'limit ' : '') + format(datum.value, ',')"
    ticks = _until_zoomed(slots, "y", domain="calls", ticks="calls_ticks")
    axis = alt.Axis(title=title, values=ticks, tickMinStep=1, labelExpr=label, grid=False)
    return alt.Y("top:Q", scale=alt.Scale(domain=slots.option("calls"), nice=False), axis=axis)


def _until_zoomed(slots: Slots, scale: str, domain: str, ticks: str) -> alt.ExprRef:
    """The option `ticks` while the scale has the option `domain`, and then Vega's own ticks.

    In a concatenation the scale has another name, so the ticks stay.
    """
    now, first = f"domain('{scale}')", f"{slots.options}.{domain}"
    is_zoomed = f"length({now}) && ({now}[0] != {first}[0] || peek({now}) != peek({first}))"
    return alt.ExprRef(f"{is_zoomed} ? null : {slots.options}.{ticks}")


def _as_mark(slots: Slots, subtitle: alt.ExprRef) -> alt.Chart:
    """The player's subtitle. Vega-Lite takes an expression for a title, but not for a subtitle."""
    top = alt.ExprRef(f"-2 - 14 * length({subtitle.expr})")
    look: dict[str, Any] = {"color": slots.colour("'muted'"), "fontSize": 12, "lineHeight": 14}
    mark: alt.Chart = alt.Chart(alt.InlineData([{}])).mark_text(
        text=subtitle, x=0, y=top, align="left", baseline="top", **look, **PLAIN
    )
    return mark
