"""Joins prose and labs into one page, within a size that loads at once."""

from collections.abc import Sequence
from html import escape

from workflowsedu.charts.assets import asset
from workflowsedu.charts.files import page
from workflowsedu.charts.files.page import Look
from workflowsedu.charts.sources import DISCLAIMER, facts_html
from workflowsedu.labs.lab import Lab
from workflowsedu.labs.pages.grids import size_of
from workflowsedu.labs.pages.lab_data import Chosen, LabData, too_large
from workflowsedu.progress import progress_bar
from workflowsedu.words import printable, unique_names

_USUAL_MEGABYTES, _MOST_MEGABYTES = 4, 10

Block = str | Lab
"""HTML that is safe already, or a lab."""


def page_of(
    title: str, blocks: Sequence[Block], chosen: Chosen | None = None, look: Look | None = None
) -> bytes:
    """A page of prose and labs. If it comes out too large, its sliders are thinned further."""
    look, labs = look or Look(), [block for block in blocks if isinstance(block, Lab)]
    for room in (1, 0.2, 0):
        store, widths = page.Store(), sorted({*page.WIDTHS, look.width or page.WIDTHS[0]})
        made = [LabData(lab, store, widths, chosen) for lab in labs]
        grids = [(lab, step, lab.grid(step, room)) for lab in made for step in lab.steps]
        steps: dict[LabData, list[object]] = {lab: [] for lab in made}
        sizes = [size_of(grid) for *_, grid in grids]
        with progress_bar("runs", sum(sizes)) as show:
            for n, (lab, step, grid) in enumerate(grids, 1):
                steps[lab].append(lab.step(step, grid))
                show(sum(sizes[:n]))
        named = zip(names_of(labs), made, strict=True)
        data = [{"name": name, "steps": steps[lab]} for name, lab in named]
        store.add({"labs": data, "at": look.at, "setup": asset("setup.json")})
        sections = map(_section, made)
        body = [next(sections) if isinstance(block, Lab) else block for block in blocks]
        html = "\n".join([*body, _footer(labs)])
        content = page.html(printable(title), html, store if labs else None, look)
        if len(content) <= _USUAL_MEGABYTES * 10**6 or all(size == 1 for size in sizes):
            return content
    if len(content) > _MOST_MEGABYTES * 10**6:
        lab, _, grid = grids[sizes.index(max(sizes))]
        raise too_large(lab.lab, grid, f"passes the limit of {_MOST_MEGABYTES} MB")
    return content


def names_of(labs: Sequence[Lab]) -> list[str]:
    """What a page's address and its reader's progress call each lab."""
    return unique_names([lab.name for lab in labs])


def _footer(labs: Sequence[Lab]) -> str:
    seeds = {lab.seed for lab in labs}
    seed = f" Seed {seeds.pop()}." if len(seeds) == 1 else ""
    return f'<p class="wfe-small">{DISCLAIMER}{seed}</p>'


def _section(lab: LabData) -> str:
    return (
        f'<section class="wfe-lab" aria-label="{escape(printable(lab.lab.title))}">'
        f"<noscript><p>The animation needs JavaScript. {escape(lab.explanation())}</p></noscript>"
        f"<details><summary>What it rests on</summary>{facts_html(lab.facts)}"
        "</details></section>"
    )
