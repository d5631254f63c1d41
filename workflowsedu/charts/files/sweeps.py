"""A sweep as a file for a doc: its chart, or a runbook block with its figures."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from textwrap import wrap
from typing import Any

from workflowsedu.charts.files import images, runbook, suffix_of
from workflowsedu.charts.files.illustration import settings_text
from workflowsedu.charts.sources import DISCLAIMER
from workflowsedu.charts.theme import FONT, PALETTES
from workflowsedu.runs.sweep import Sweep
from workflowsedu.words import printable

SUFFIXES = (".png", ".svg", ".md")


@dataclass(frozen=True)
class SweepIllustration:
    """Some `measures` of a sweep."""

    sweep: Sweep
    title: str
    measures: Sequence[str]

    def render(self, name: str) -> dict[str, bytes]:
        """The file of this name, then any that belongs beside it, each with its content."""
        if (suffix := suffix_of(name, SUFFIXES)) != ".md":
            return {name: images.still(self._spec(), suffix)}
        return runbook.files(name, self._blocks, lambda: images.still(self._spec(), ".png"))

    @property
    def _footer(self) -> str:
        seeds = self.sweep.seeds
        drawn = f"Seed {seeds[0]}" if len(seeds) == 1 else f"Means of {len(seeds):,} runs"
        return f"{DISCLAIMER} {drawn}."

    def _spec(self) -> dict[str, Any]:
        import altair as alt

        from workflowsedu.charts.sweep import as_title

        held = printable(settings_text(dict(self.sweep.held)))
        lines = wrap(f"Held fixed: {held}" if held else "", 130)
        title = alt.TitleParams(
            as_title(self.title),
            subtitle=[*map(as_title, lines), self._footer],
            anchor="start",
            offset=16,
            font=FONT,
            fontSize=17,
            subtitleFont=FONT,
            subtitleColor=PALETTES["light"]["muted"],
        )
        chart = self.sweep.chart(*self.measures).properties(title=title, padding=18)
        return dict(chart.to_dict())

    def _blocks(self, picture: str | None) -> Iterator[str]:
        columns = [
            [f"{round(e.mean, 2):,.10g}" for e in self.sweep.estimates(m)] for m in self.measures
        ]
        title, *measures = map(printable, [self.title, *self.measures])
        yield from runbook.opening(title, self._footer, picture, ", ".join(measures))
        rows = (
            [*(printable(str(value)) for value in point.values()), *means]
            for point, *means in zip(self.sweep.points, *columns, strict=True)
        )
        yield runbook.text_table([*self.sweep.points[0], *measures], rows)
        if self.sweep.held:
            yield "### Settings"
            settings = (map(printable, pair) for pair in self.sweep.held)
            yield runbook.text_table(["Setting", "Value"], settings)
