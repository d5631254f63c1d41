"""A picture: views of one run, or of two to compare, on one clock and at any width."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

from workflowsedu.charts.captions import Caption, captions
from workflowsedu.charts.clock import Clock
from workflowsedu.charts.marks import BEFORE, Label, Line
from workflowsedu.charts.panel import Panel, to_json
from workflowsedu.charts.scene import Scene, Showing, Stage
from workflowsedu.charts.views import MECHANISMS, VIEWS, suited_to
from workflowsedu.model.fields import Seconds, expects
from workflowsedu.model.part import Check, ScenarioError
from workflowsedu.problems.problem import Problem
from workflowsedu.results.history import NONE
from workflowsedu.runs.run import Run
from workflowsedu.words import suggestion

if TYPE_CHECKING:
    from workflowsedu.charts.templates import Chart

WIDTH = 900
"""In pixels, unless another is asked for. It fits the notebook pane of a small laptop."""

NARROWEST, WIDEST = 260, 2400
Width = Annotated[
    int, expects(f"a width from {NARROWEST} to {WIDEST:,} pixels", ge=NARROWEST, le=WIDEST)
]

GAP = 24
"""Between two panels that stand side by side."""

_LEAST_TO_SHARE = 680
"""Below this width, what would stand side by side is stacked."""

_PAIR = {"history", "fates"}
"""What Okta shows and what really happened belong beside each other."""


class Cell(NamedTuple):
    """A panel in its place. `side` is the number of its run."""

    panel: Panel
    side: int
    width: int
    leads: bool = False


Layout = list[list[Cell]]
"""Rows of cells, from the top."""


class Picture:
    """The named views, or else those that suit, of each run.

    Unless `findings` says otherwise, a flow has its findings only if it is all that is drawn.
    """

    def __init__(
        self,
        runs: Mapping[str, Run],
        views: Sequence[str] = (),
        showing: Showing = "as before",
        findings: bool | None = None,
    ) -> None:
        for name in views:
            if not isinstance(name, str) or name not in VIEWS:
                raise ScenarioError(f"There is no view named {name!r}. {suggestion(name, VIEWS)}")
        self.runs, self._histories = runs, [run.history for run in runs.values()]
        self.views = list(views or suited_to(self._histories))
        self._has_findings = len(runs) == len(self.views) == 1 if findings is None else findings
        self._moments = [_decisive(run.problems) for run in runs.values() if run.problems]
        self.clock, self.showing = Clock(self._histories, self._moments), showing
        self._lead = next((name for name in self.views if name in MECHANISMS), "flow")

    def layout(self, width: int = WIDTH) -> Layout:
        """The panels, laid out for this width."""
        width, sides = Check(Width).apply(width, "The picture", "width"), range(len(self.runs))
        if len(sides) > 1 and width >= _LEAST_TO_SHARE:
            columns = [self._column(side, (width - GAP) // 2) for side in sides]
            return [left + right for left, right in zip(*columns, strict=True)]
        return [row for side in sides for row in self._column(side, width)]

    def _column(self, side: int, width: int) -> Iterator[list[Cell]]:
        """One run's rows."""
        if len(self.runs) > 1:
            yield [Cell(_heading([*self.runs][side], width), side, width)]
        run, pending = [*self.runs.values()][side], list(self.views)
        shared = self.clock, self._histories, self.views, self.showing, self._has_findings
        while pending:
            shares = set(pending[:2]) == _PAIR and width >= _LEAST_TO_SHARE
            names, pending = (pending[:2], pending[2:]) if shares else (pending[:1], pending[1:])
            each = (width - GAP) // 2 if shares else width
            stage = Stage(each, *shared, run.problems, leads=names == [self._lead])
            yield [Cell(self._panel(name, run, stage), side, each, stage.leads) for name in names]

    def _panel(self, view: str, run: Run, stage: Stage) -> Panel:
        panel = VIEWS[view](run.history, stage)
        if self.showing == "the start":
            return replace(panel, summary="Nothing has happened yet.", targets=())
        return panel

    def time_of(self, at: float | None = None) -> float:
        """The time of a still: the one asked for, or a mechanism's decisive moment, or the end."""
        if at is None:
            moments = self._moments if self._lead in MECHANISMS else []
            at = max(moments, default=self.clock.end)
        return float(min(Check(Seconds).apply(at, "The picture", "at"), self.clock.end))

    def summary(self, layout: Layout) -> str:
        """The picture in words, for those who cannot see it."""
        cells = sorted(chain.from_iterable(layout), key=lambda cell: cell.side)
        return " ".join(cell.panel.summary for cell in cells)

    @cached_property
    def captions(self) -> list[list[Caption]]:
        """For each run, what is happening from moment to moment."""
        return [captions(run) for run in self.runs.values()]

    def to_json(self, width: int = WIDTH) -> str:
        """What the player gets in a notebook."""
        return to_json(self.content([width]))

    def content(self, widths: Sequence[int]) -> dict[str, Any]:
        """What the player gets: a layout for each width, and what it says around them."""
        clock, layouts = self.clock, []
        for width in widths:
            rows = [[*map(cell_data, row)] for row in self.layout(width)]
            layouts.append({"width": width, "rows": rows})
        sides = [
            {
                "name": name,
                "captions": said,
                "sentences": run.explain().splitlines(),
                "fates": run.fates(),
            }
            for (name, run), said in zip(self.runs.items(), self.captions, strict=True)
        ]
        return {
            "layouts": layouts,
            "gap": GAP,
            "clock": {
                "times": clock.times.tolist(),
                "shares": clock.shares.round(5).tolist(),
                "seconds": clock.seconds,
            },
            "opensAt": self.time_of(),
            "sides": sides,
            "showing": self.showing,
            "heldAt": {"the start": BEFORE, "the symptom": clock.end}.get(self.showing),
        }

    def chart(self, at: float | None = None, *, dark: bool = False, width: int = WIDTH) -> "Chart":
        """One frame as an ordinary Altair chart: layered if it has one view, else stacked."""
        from workflowsedu.charts.templates import panel_chart, stacked

        layout = self.layout(width)
        time = self.time_of(at)
        rows = [[panel_chart(cell.panel, cell.width, time, dark) for cell in row] for row in layout]
        return stacked(rows, self.summary(layout), dark)


def _decisive(problems: Sequence[Problem]) -> float:
    """When the first problem became certain, with any other that it brought on the same person."""
    first = problems[0]
    return max(p.moment for p in problems if p is first or p.item == first.item != NONE)


def _heading(name: str, width: int) -> Panel:
    scene = Scene(Stage(width))
    scene.add(
        Label(0, 10, name, "ink", size=15, bold=True, limit=width),
        Line(0, 23, width, 23, "ink", width=1.5),
    )
    scene.height, scene.summary = 22, f"{name}:"
    return scene.panel()


def cell_data(cell: Cell) -> dict[str, Any]:
    """A cell as the page's script takes it."""
    panel = cell.panel
    return {
        "template": panel.template,
        "side": cell.side,
        "leads": cell.leads,
        "width": cell.width,
        "height": panel.height,
        "summary": panel.summary,
        "options": panel.options,
        "targets": [target._asdict() for target in panel.targets],
        "data": panel.tables(),
    }
