"""The template of the Rate limit view."""

from typing import Any

import altair as alt

from workflowsedu.charts.axes import MOST_GAPS
from workflowsedu.charts.templates.counts import (
    CLIPPED,
    calls_up,
    coloured_by,
    seconds_axis,
    titled,
    until_zoomed,
)
from workflowsedu.charts.templates.slots import Slots
from workflowsedu.model.terms import Fate, State

_MOST_TIMES = 2 * MOST_GAPS + 4


def _seconds(slots: Slots) -> alt.X:
    """The x encoding, on which each of the option `times` lies at its share of the width."""
    if slots.option("ticks") is None:
        scale = alt.Scale(domain=slots.option("times"), nice=False, zero=False)
        return alt.X("seconds:Q", scale=scale, axis=seconds_axis(slots))
    # Beside charts of other widths, `width` is 0, and the plot's own has no name that we can know.
    width, shares = f"(width || {slots.options}.width)", f"{slots.options}.shares"
    pixels = [
        alt.ExprRef(f"{width} * ({n} < length({shares}) ? {shares}[{n}] : 1)")
        for n in range(_MOST_TIMES)
    ]
    scale = alt.Scale(domain=slots.option("times"), range=pixels, nice=False, zero=False)
    ticks = until_zoomed(slots, "x", domain="times", ticks="ticks")
    return alt.X("seconds:Q", scale=scale, axis=seconds_axis(slots, values=ticks))


def chart(slots: Slots) -> alt.LayerChart:
    """The use of a limit up to the time `t`."""
    t, options, seconds = slots.t, slots.options, _seconds(slots)
    label = f"(datum.value == {options}.limit ? 'limit ' : '') + format(datum.value, ',')"
    calls = calls_up(slots, "calls in use", label)
    ink, muted, paper = (slots.colour(f"'{tone}'") for tone in ("ink", "muted", "paper"))
    explained: dict[str, Any] = CLIPPED | {"tooltip": alt.ExprRef("datum.text")}

    def begun(name: str) -> alt.Chart:
        rows = alt.Chart(slots.data(name)).transform_filter(f"datum.seconds <= {t}")
        return rows.encode(seconds, calls)

    def growing(name: str) -> alt.Chart:
        return (
            begun(name).transform_calculate(so_far=f"min(datum.until, {t})").encode(x2="so_far:Q")
        )

    limit, floor = alt.Chart(slots.data("limit")), alt.datum(0)
    idle, resets = alt.Chart(slots.data("idle")).encode(seconds, calls), begun("resets")
    is_upright = f"{options}.idle_angle == 0"
    return titled(
        slots,
        growing("in_use")
        .mark_rect(x2Offset=0.8, tooltip=alt.ExprRef("datum.tip"), **CLIPPED)
        .encode(coloured_by(slots, "flow"), y2="below:Q"),
        idle.mark_rect(
            fill=slots.colour("'panel'"),
            fillOpacity=0.8,
            stroke=muted,
            strokeDash=[2, 3],
            **CLIPPED,
        ).encode(x2="until:Q", y2=floor),
        resets.mark_rule(color=ink, strokeDash=[4, 2], **CLIPPED).encode(y2=floor),
        resets.mark_text(
            align="right", baseline="bottom", dy=-2, color=muted, fontSize=12, **CLIPPED
        ).encode(text="text:N"),
        idle.transform_calculate(
            seconds="(datum.seconds + datum.until) / 2",
            calls="datum.calls / 2",
            words=f"{is_upright} ? [datum.text, 'idle'] : datum.text + ' idle'",
        )
        .mark_text(angle=slots.option("idle_angle"), color=ink, fontSize=12, **CLIPPED)
        .encode(text="words:N"),
        limit.mark_rule(color=ink, strokeWidth=2, **CLIPPED).encode(calls),
        begun("cursor")
        .transform_filter(f"{t} < datum.until")
        .transform_calculate(seconds=t)
        .mark_rule(color=muted, **CLIPPED)
        .encode(y2=floor),
        growing("backing_off").mark_rule(
            color=slots.colour(f"'{State.BACKING_OFF}'"), strokeWidth=5, **explained
        ),
        begun("refusals").mark_point(
            shape=slots.shape(f"'{Fate.FAILED}'"),
            size=20**2,
            fill=slots.colour(f"'{Fate.FAILED}'"),
            stroke=paper,
            strokeWidth=1,
            opacity=1,
            **explained,
        ),
    )
