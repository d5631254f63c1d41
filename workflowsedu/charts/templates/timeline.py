"""The template of the Timeline. Each mark has its time in the field `seconds`."""

from typing import Any

import altair as alt

from workflowsedu.charts.templates.slots import PLAIN, Slots, datum
from workflowsedu.charts.theme import FONT


def _time(slots: Slots) -> alt.X:
    """Seconds, which read in the unit that suits the run."""
    options = slots.options
    axis = alt.Axis(
        title=None,
        values=alt.ExprRef(f"{options}.ticks"),
        tickCount=slots.option("tickCount"),
        labelExpr=f"format(datum.value / {options}.unitSeconds, ',~f') + ' ' + {options}.unit",
        labelFlush=18,
    )
    scale = alt.Scale(domain=slots.option("seconds"), nice=False, zero=False)
    return alt.X("seconds:Q", scale=scale, axis=axis)


def _rows(slots: Slots, field: str) -> alt.Y:
    """The rows, whose heights differ. Each label appears when its row begins."""
    options, width = slots.options, slots.option("labelWidth")
    row = f"indexof({options}.rows, datum.value)"
    axis = alt.Axis(
        title=None,
        values=slots.option("rows"),
        tickCount=1000,  # Or Vega would drop some of the values.
        labelExpr=f"{options}.labelsSince[{row}] <= {slots.t} ? {options}.labels[{row}] : ''",
        labelAlign="left",
        labelPadding=width,
        labelLimit=slots.option("labelLimit"),
        labelOverlap=False,
        minExtent=width,
        maxExtent=width,
        ticks=False,
        grid=False,
    )
    scale = alt.Scale(domain=slots.option("depth"), nice=False, zero=False)
    return alt.Y(f"{field}:Q", scale=scale, axis=axis)


def _states(slots: Slots) -> alt.Color:
    """The colour of a bar, with a legend whose symbols are as thick as the bars."""
    legend = alt.Legend(
        title=None,
        orient="bottom",
        offset=6,
        columns=slots.option("columns"),
        labelExpr=f"{slots.options}.legend[datum.value]",
        symbolType=alt.ExprRef(f"{slots.options}.symbols[datum.value]"),
        symbolSize=150,
        symbolStrokeWidth=0,
    )
    scale = alt.Scale(domain=slots.option("tones"), range=slots.colours())
    return alt.Color("tone:N", scale=scale, legend=legend)


def chart(slots: Slots) -> alt.LayerChart:
    """What has happened by the time `t`."""
    t, tone, x = slots.t, slots.colour("datum.tone"), _time(slots)
    top, middle = _rows(slots, "top"), _rows(slots, "y")
    clipped: dict[str, Any] = PLAIN | {"clip": True}
    told: dict[str, Any] = clipped | {"tooltip": datum("tip")}

    def shown(name: str, since: str) -> alt.Chart:
        return alt.Chart(slots.data(name)).transform_filter(f"{since} <= {t}")

    def growing(name: str) -> alt.Chart:
        return (
            shown(name, "max(datum.seconds, datum.since)")
            .transform_calculate(until=f"min(datum.end, {t})")
            .encode(x, top, x2="until:Q", y2="bottom:Q")
        )

    layers = [
        # `interactive` zooms the axes of the first layer, and this one has only time.
        alt.Chart(alt.sequence(0, 1, as_="cursor"))
        .transform_calculate(seconds=t)
        .mark_rule(color=slots.colour("'muted'"), **clipped)
        .encode(x),
        growing("Shade").mark_rect(
            color=tone, fillOpacity=datum("alpha"), x2Offset=datum("pad"), **told
        ),
        growing("Bar").mark_rect(x2Offset=datum("pad"), **told).encode(_states(slots)),
        shown("Rule", "datum.since")
        .mark_rule(color=slots.colour("'failed'"), strokeWidth=1.5, strokeDash=[4, 2], **told)
        .encode(x, top, y2="bottom:Q"),
        shown("Pin", "datum.seconds")
        .mark_point(
            color=tone,
            filled=True,
            opacity=1,
            shape=slots.shape("datum.shape"),
            size=alt.ExprRef("datum.size * datum.size"),
            xOffset=datum("dx"),
            **told,
        )
        .encode(x, middle),
        shown("Remark", "datum.since")
        .mark_text(
            color=tone,
            font=FONT,
            fontSize=12,
            fontWeight=alt.ExprRef("datum.tone == 'failed' ? 'bold' : 'normal'"),
            align=alt.ExprRef("datum.dx < 0 ? 'right' : 'left'"),
            baseline="middle",
            dx=datum("dx"),
            **clipped,
        )
        .encode(x, middle, text="text:N"),
    ]
    title = alt.Title(slots.option("title"), anchor="start", frame="bounds")
    return alt.LayerChart(layer=layers, title=title)
