"""The chart of a sweep: a panel for each measure, with its confidence band."""

import json
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from typing import Any

import altair as alt

from workflowsedu.charts.theme import FONT, PALETTES, SERIES
from workflowsedu.model.terms import Fate
from workflowsedu.runs.sweep import Estimate, Sweep
from workflowsedu.words import number, printable

_MOST_PANELS = 6
_COLOURS = PALETTES["light"]
_AXIS: dict[str, Any] = {
    **dict.fromkeys(("labelFont", "titleFont"), FONT),
    **dict.fromkeys(("labelColor", "titleColor"), _COLOURS["muted"]),
    **dict.fromkeys(("domainColor", "tickColor"), _COLOURS["line"]),
    "labelFontSize": 11,
}


def sweep_chart(sweep: Sweep, measures: Sequence[str]) -> alt.ConcatChart:
    """Each measure against the first setting, with a line for each mix of the other settings."""
    panels = [_panel(sweep, measure) for measure in measures or varying(sweep)]
    return alt.ConcatChart(concat=panels, columns=2, spacing=28)


def varying(sweep: Sweep) -> list[str]:
    """The first few measures that the settings change, or else the first."""
    means: dict[str, set[float]] = {}
    for estimate in sweep.estimates():
        if not (sweep.has_kinds and estimate.measure in list(Fate)):
            means.setdefault(estimate.measure, set()).add(estimate.mean)
    return [name for name, seen in means.items() if len(seen) > 1][:_MOST_PANELS] or [*means][:1]


def as_title(text: str) -> str:
    """The text with a space after it, which is not drawn.

    Vega reads a title that is exactly "if", "constructor" or the like as the name of a signal.
    """
    return f"{printable(text)} "


def _rows(sweep: Sweep, measure: str, numeric: bool) -> list[dict[str, Any]]:
    """Users' text goes into the data, as Vega-Lite pastes a tooltip's title into an expression."""
    first, *others = sweep.points[0]
    rows = []
    for estimate in sweep.estimates(measure):
        settings, _, *figures = estimate
        named = zip(("mean", "low", "high"), figures, strict=True)
        label = printable(str(settings[first]))
        rows.append(
            {
                "x": float(settings[first]) if numeric else label,
                "series": _settings_text(settings, others),
                "last": label == printable(str(sweep.points[-1][first])),
                "about": _about(estimate),
                **{name: figure for name, figure in named if math.isfinite(figure)},
            }
        )
    return rows


def _about(estimate: Estimate) -> str:
    """One point in words, for its tooltip and for screen readers."""
    settings, measure, mean, low, high = estimate
    interval = f" (95 % sure: from {number(low)} to {number(high)})" if math.isfinite(low) else ""
    return f"{_settings_text(settings, settings)} · {measure}: {number(mean)}{interval}"


def _settings_text(settings: Mapping[str, Any], names: Iterable[str]) -> str:
    return printable(", ".join(f"{_words(name)}: {settings[name]}" for name in names))


def _words(name: str) -> str:
    return re.sub(r"(?<=[^\W_])_(?=[^\W_])", " ", name)


def _is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)


def _panel(sweep: Sweep, measure: str) -> alt.LayerChart:
    first = next(iter(sweep.points[0]))
    numeric = all(_is_number(point[first]) for point in sweep.points)
    rows = json.dumps(_rows(sweep, measure, numeric))
    x = alt.X("x:N").sort(None)
    if numeric:
        x = alt.X("x:Q").scale(zero=False, nice=False, padding=10)
    y = alt.Y("mean:Q", title=None).axis(gridColor=_COLOURS["panel"], tickCount=5, **_AXIS)
    base = alt.Chart(alt.InlineData(rows, format=alt.JsonDataFormat(type="json"))).encode(
        x=x.title(as_title(_words(first))).axis(grid=False, labelAngle=0, **_AXIS),
        color=alt.Color("series:N", sort=None, legend=None).scale(range=SERIES),
        description="about:N",
    )
    band = base.mark_area(opacity=0.15) if numeric else base.mark_rule()
    names = base.transform_filter("datum.last").mark_text(align="left", dx=8, font=FONT, limit=130)
    layers = [
        band.encode(y="low:Q", y2="high:Q"),
        base.mark_line(strokeWidth=2 if numeric else 0).encode(y=y),
        base.mark_circle(size=45, opacity=1, style="workflowsedu").encode(y=y, tooltip="about:N"),
        names.encode(y=y, text="series:N"),
    ]
    words = as_title(measure[:1].upper() + measure[1:])
    title = alt.TitleParams(words, anchor="start", font=FONT, fontSize=13)
    width = 330 if len(sweep.points[0]) == 1 else 240
    frame = alt.ViewBackground(stroke=None)
    return alt.LayerChart(layer=layers, title=title, width=width, height=190, view=frame)
