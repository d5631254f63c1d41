"""The template of the views that are diagrams. It draws each kind of mark from its own dataset."""

from typing import Any

import altair as alt

from workflowsedu.charts.marks import GROWS, MOVING, Arc, Box, Icon, Line, Mark
from workflowsedu.charts.templates.slots import PLAIN, Slots, datum
from workflowsedu.charts.theme import FONT

_DASH = alt.ExprRef("datum.dash ? [datum.dash, datum.dash] : []")


def chart(slots: Slots) -> alt.LayerChart:
    """The marks at their places in pixels."""
    marks = layers(slots, alt.X("across:Q", scale=None), alt.Y("down:Q", scale=None), clip=False)
    return alt.LayerChart(layer=marks, view=alt.ViewBackground(stroke=None))


def layers(slots: Slots, x: alt.X, y: alt.Y, clip: bool) -> list[Any]:
    """The marks that are shown at the time `t`, with those that can move in front.

    Among those, a line passes behind the rest.
    """
    lines_first = sorted(GROWS, key=lambda kind: kind is not Line)
    order = [*((kind, False) for kind in GROWS), *((kind, True) for kind in lines_first)]
    return [_layer(slots, kind, moves, clip).encode(x, y) for kind, moves in order]


def _layer(slots: Slots, kind: type[Mark], moves: bool, clip: bool) -> Any:
    t, now = slots.t, {name: f"datum.{name}" for name in kind._fields}
    is_shown = f"datum.start <= {t} && {t} < datum.end"
    if "focus" in kind._fields:
        is_shown += f" && (!datum.focus || datum.focus == {slots.focus})"
    rows = alt.Chart(slots.data((MOVING[kind] if moves else kind).__name__))
    rows = rows.transform_filter(is_shown)
    if moves:
        left = f"((datum.until - {t}) / (datum.until - datum.start))"
        eased = f"{slots.motion} ? (1 - cos(PI * {left})) / 2 : 0"
        to_go = f"{t} >= datum.until ? 0 : datum.is_glide ? ({eased}) : {left}"
        rows = rows.transform_calculate(to_go=to_go)
        for name in now.keys() & {"x", "x2", "y", "y2"}:
            now[name] += f" + datum.d{name[0]} * datum.to_go"
        now[GROWS[kind]] += " - datum.grow * datum.to_go"
    corners = {"across": now["x"], "down": now["y"]}
    if kind is Box:
        corners |= {"right": f"{now['x']} + {now['w']}", "bottom": f"{now['y']} + datum.h"}
    elif kind is Line:
        corners |= {"right": now["x2"], "bottom": now["y2"]}
    rows = rows.transform_calculate(**corners)
    if "right" in corners:
        rows = rows.encode(x2="right:Q", y2="bottom:Q")
    return _drawn(slots, kind, rows, f"({now[GROWS[kind]]})", clip)


def _drawn(slots: Slots, kind: type[Mark], rows: alt.Chart, grown: str, clip: bool) -> Any:
    """`grown` is the expression for the field in which the mark can grow."""
    toned: dict[str, Any] = PLAIN | {"color": slots.colour("datum.tone"), "clip": clip}
    if kind is Box:
        return rows.mark_rect(
            fillOpacity=datum("alpha"),
            stroke=slots.colour("datum.outline"),
            strokeWidth=datum("thickness"),
            strokeDash=_DASH,
            cornerRadius=datum("radius"),
            tooltip=datum("tip"),
            **toned,
        )
    if kind is Line:
        return rows.mark_rule(strokeWidth=datum("width"), strokeDash=_DASH, **toned)
    if kind is Arc:
        return rows.mark_arc(
            radius=alt.ExprRef("datum.radius + datum.width / 2"),
            radius2=alt.ExprRef("datum.radius - datum.width / 2"),
            theta=0,
            theta2=alt.ExprRef(f"2 * PI * {grown}"),
            **toned,
        )
    if kind is Icon:
        return rows.mark_point(
            shape=slots.shape("datum.shape"),
            size=alt.ExprRef(f"pow({grown}, 2)"),
            angle=datum("angle"),
            filled=True,
            opacity=1,
            tooltip=datum("tip"),
            **toned,
        )
    return rows.encode(text="text:N").mark_text(
        font=FONT,
        fontSize=alt.ExprRef(grown),
        fontWeight=alt.ExprRef("datum.bold ? 'bold' : 'normal'"),
        align=datum("align"),
        baseline="middle",
        limit=datum("limit"),
        tooltip=datum("tip"),
        **toned,
    )
