"""The template of the Timeline. Each mark has its time in the field `seconds`."""

import altair as alt

from workflowsedu.charts.templates.plots import cursor, layers
from workflowsedu.charts.templates.slots import Slots


def chart(slots: Slots) -> alt.LayerChart:
    """What has happened by the time `t`."""
    x, title = _time(slots), alt.Title(slots.option("title"), anchor="start", frame="bounds")
    # `interactive` zooms the axes of the first layer, and the cursor has only time.
    return alt.LayerChart(layer=[cursor(slots, x), *layers(slots, x, _rows(slots))], title=title)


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


def _rows(slots: Slots) -> alt.Y:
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
    return alt.Y("top:Q", scale=scale, axis=axis)
