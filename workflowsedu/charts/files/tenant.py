"""One report on all of a tenant's flows, as a page or as Markdown. Neither needs another file."""

from base64 import b64encode
from collections.abc import Callable, Iterable, Iterator, Sequence
from html import escape
from string import Template
from typing import NamedTuple

from workflowsedu.charts.assets import asset
from workflowsedu.charts.files import images, runbook
from workflowsedu.charts.sources import DISCLAIMER
from workflowsedu.charts.views.flow.unrun import panel_of
from workflowsedu.charts.views.flow.wording import is_plain
from workflowsedu.model.flow import outline
from workflowsedu.model.scenario import Scenario
from workflowsedu.problems.finding import Finding
from workflowsedu.progress import progress_bar
from workflowsedu.review.checking import Checked, UnreadableFile
from workflowsedu.review.report import lesson_of, places, title_of
from workflowsedu.review.tenant import RankedFlow, ranked, shared_limits, totals
from workflowsedu.words import listing

SUFFIXES = (".html", ".md")

_TITLE, _WIDTH = "Okta Workflows under load", 900
_CAVEAT = f"{DISCLAIMER} Each flow ran alone, so flows that share a limit can break sooner."


class _Format(NamedTuple):
    """How a format writes each kind of block. Each function takes plain text."""

    heading: Callable[[int, str], str]
    paragraph: Callable[[str, str], str]
    """It takes a lead in bold, and the rest."""
    steps: Callable[[Iterable[str]], str]
    table: Callable[[Iterable[str], Iterable[Iterable[str]]], str]
    drawing: Callable[[Scenario, Sequence[Finding]], str]


def report(results: Sequence[Checked], suffix: str) -> bytes:
    """The content of the report."""
    if suffix == ".md":
        return ("\n\n".join(_blocks(results, _MARKDOWN)) + "\n").encode()
    page = Template(asset("report.html"))
    return page.substitute(title=_TITLE, body="\n".join(_blocks(results, _HTML))).encode()


def _blocks(results: Sequence[Checked], write: _Format) -> Iterator[str]:
    flows = ranked(results)
    yield write.heading(1, _TITLE)
    yield write.paragraph(totals(results), _CAVEAT)
    for file in results:
        if isinstance(file, UnreadableFile):
            yield write.paragraph("Not read:", file.error)
    yield write.heading(2, "Flows by risk")
    yield write.table(
        ["No.", "Flow", "Under load", "Tested fix"],
        ([str(n), f.name, f.verdict, _fix_in_brief(f)] for n, f in enumerate(flows, 1)),
    )
    if shared := shared_limits(flows):
        yield write.heading(2, "Limits that flows share")
        yield write.table(
            ["Service", "Limits", "Flows that call it"],
            (
                [s.name, "; ".join(map(str, s.limits)), listing(names)]
                for s, names in shared.items()
            ),
        )
    told: dict[tuple[str, str], int] = {}
    with progress_bar("flows", len(flows)) as show:
        for number, flow in enumerate(flows, 1):
            yield write.heading(2, f"No. {number}: {flow.name}")
            yield write.paragraph("File:", flow.file)
            yield from _under_load(flow, write)
            for each in (each for each in flow.findings if each.rule != "breaking-point"):
                first = told.setdefault((each.consequence, each.fix), number)
                text = f"{each.consequence} Fix: {each.fix} See {lesson_of(each)}."
                if each.lost:
                    text = f"That is the loss above. See {lesson_of(each)}."
                is_repeat = each.severity == "note" and first != number
                lead = f"{title_of(each)}, at {places([each])}."
                yield write.paragraph(lead, f"As for flow {first}." if is_repeat else text)
            show(number)


def _fix_in_brief(flow: RankedFlow) -> str:
    if not (flow.test and flow.test.result.lost):
        return ""
    n = len(flow.test.fixes[0].steps) if flow.test.fixes else 0
    return {0: "none found", 1: "1 step"}.get(n, f"{n} steps")


def _under_load(flow: RankedFlow, write: _Format) -> Iterator[str]:
    if not (test := flow.test):
        return
    yield write.drawing(test.scenario, flow.findings)
    yield write.paragraph(f"With {test.load}:", test.result.headline)
    yield write.paragraph("Breaking point:", test.breaking_point.summary)
    if test.bursts:
        yield write.paragraph("Your log, in UTC:", test.bursts)
    for fix in test.fixes:
        yield write.paragraph("The fix:", "")
        yield write.steps(fix.steps)
        yield write.drawing(fix.scenario, [])
        yield write.paragraph("After the fix:", " ".join([fix.headline, *fix.side_effects]))
    if test.result.lost and not test.fixes:
        yield write.paragraph("No fix:", test.fixes.obstacle)
    yield write.paragraph("", test.guessed)


def _image(scenario: Scenario, findings: Sequence[Finding]) -> str:
    panel = panel_of(scenario, _WIDTH, findings)
    data = b64encode(images.panel_svg(panel, _WIDTH).encode()).decode()
    return f'<img alt="{escape(panel.summary)}" src="data:image/svg+xml;base64,{data}">'


def _html_table(heading: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    def line(tag: str, cells: Iterable[str]) -> str:
        return f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in cells)}</tr>"

    return f"<table>{line('th', heading)}{''.join(line('td', row) for row in rows)}</table>"


def _card_lists(scenario: Scenario, findings: Sequence[Finding]) -> str:
    """Each flow as a line of its cards, less those that only compute."""
    marks = {(f.helper or f.flow, f.position): f" ({f.severity})" for f in reversed(findings)}
    lines = []
    for flow, _ in outline(scenario.flows):
        cards = (
            card.title + marks.get((flow.name, at), "")
            for at, card in flow.walk()
            if not is_plain(card)
        )
        chain = " → ".join([flow.trigger.name or flow.trigger.title, *cards])
        lines.append(f"- {runbook.as_text(f'{flow.name}: {chain}')}")
    return "\n".join(lines)


_HTML = _Format(
    lambda level, text: f"<h{level}>{escape(text)}</h{level}>",
    lambda lead, text: f"<p><b>{escape(lead)}</b> {escape(text)}</p>",
    lambda steps: f"<ol>{''.join(f'<li>{escape(step)}</li>' for step in steps)}</ol>",
    _html_table,
    _image,
)
_MARKDOWN = _Format(
    lambda level, text: f"{'#' * level} {runbook.as_text(text)}",
    lambda lead, text: f"{lead and f'**{runbook.as_text(lead)}**'} {runbook.as_text(text)}".strip(),
    lambda steps: "\n".join(f"{n}. {runbook.as_text(step)}" for n, step in enumerate(steps, 1)),
    runbook.text_table,
    _card_lists,
)
