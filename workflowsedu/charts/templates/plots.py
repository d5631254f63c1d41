"""What the templates with axes share: a legend, and a layer for each mark of `views/plots.py`."""

from typing import Any

import altair as alt

from workflowsedu.charts.templates.slots import PLAIN, Slots, datum
from workflowsedu.charts.theme import FONT

_CLIPPED: dict[str, Any] = PLAIN | {"clip": True}
"""For each mark that a zoom can move out of the plot."""


def layers(slots: Slots, x: alt.X, y: alt.Y) -> list[alt.Chart]:
    """The marks that are shown at the time `t`, and the legend. `y` encodes the field "top"."""
    t, outline = slots.t, slots.colour("datum.outline")
    toned: dict[str, Any] = _CLIPPED | {"color": slots.colour("datum.tone")}
    told: dict[str, Any] = toned | {"tooltip": datum("tip")}

    def stretches(name: str) -> alt.Chart:
        return (
            alt.Chart(slots.data(name))
            .transform_filter(f"datum.since <= {t} && (!datum.grows || datum.seconds <= {t})")
            .transform_calculate(until=f"datum.grows ? min(datum.end, {t}) : datum.end")
            .encode(x, y, x2="until:Q", y2="bottom:Q")
        )

    def points(name: str, since: str) -> alt.Chart:
        shown = alt.Chart(slots.data(name)).transform_filter(f"datum.{since} <= {t}")
        return shown.encode(x, y)

    bars = stretches("Bar").mark_rect(
        fillOpacity=datum("alpha"),
        x2Offset=datum("pad"),
        stroke=outline,
        strokeWidth=0.7,
        strokeDash=alt.ExprRef("datum.is_dashed ? [2, 3] : []"),
        **told,
    )
    rules = stretches("Rule").mark_rule(
        strokeWidth=datum("width"), strokeDash=alt.ExprRef("datum.is_dashed ? [4, 2] : []"), **told
    )
    pins = points("Pin", "seconds").mark_point(
        filled=True,
        opacity=1,
        shape=slots.shape("datum.shape"),
        size=alt.ExprRef("datum.size * datum.size"),
        xOffset=datum("dx"),
        stroke=outline,
        strokeWidth=1,
        **told,
    )
    remarks = points("Remark", "since").mark_text(
        font=FONT,
        fontSize=12,
        fontWeight=alt.ExprRef("datum.tone == 'failed' ? 'bold' : 'normal'"),
        align=alt.ExprRef("datum.dx < 0 ? 'right' : datum.dx ? 'left' : 'center'"),
        baseline="middle",
        dx=datum("dx"),
        dy=datum("dy"),
        angle=datum("angle"),
        lineBreak="\n",
        **toned,
    )
    return [bars, rules, pins, remarks.encode(text="text:N"), _legend(slots)]


def cursor(slots: Slots, x: alt.X) -> alt.Chart:
    """An upright line at the time `t`."""
    now = alt.Chart(alt.sequence(0, 1, as_="cursor")).transform_calculate(seconds=slots.t)
    line: alt.Chart = now.mark_rule(color=slots.colour("'muted'"), **_CLIPPED).encode(x)
    return line


def _legend(slots: Slots) -> alt.Chart:
    """A layer with no marks, which gives each of the option `tones` an entry under the plot."""
    legend = alt.Legend(
        title=None,
        orient="bottom",
        offset=5,
        columns=slots.option("columns"),
        labelExpr=f"{slots.options}.names[datum.value] || datum.label",
        labelLimit=slots.option("name_width"),
        symbolType=alt.ExprRef(f"{slots.options}.symbols[datum.value]"),
        symbolSize=150,
        symbolStrokeWidth=0,
    )
    scale = alt.Scale(domain=slots.option("tones"), range=slots.colours())
    nothing: alt.Chart = alt.Chart(alt.InlineData([])).mark_rect(**_CLIPPED)
    return nothing.encode(alt.Color("tone:N", scale=scale, legend=legend))
