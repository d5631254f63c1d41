"""One report on all of a tenant's flows, as a page or as Markdown. Neither needs another file."""

from base64 import b64encode
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date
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
from workflowsedu.review import wording
from workflowsedu.review.checking import Checked, UnreadableFile
from workflowsedu.review.loads import StatedLoad
from workflowsedu.review.report import lesson_of, places, read_alike, title_of
from workflowsedu.review.tenant import RankedFlow, files_read, ranked, shared_limits, totals
from workflowsedu.words import capital, count, few, listing, quoted, shortened

SUFFIXES = (".html", ".md")

_TITLE, _WIDTH, _LONGEST_STEP = "Okta Workflows under load", 900, 160
_METHOD = (
    "An export does not say how events are spread, how long cards take, which branch runs or "
    "whether a connector retries. So each flow was run in several cases. It loses work if it does "
    "so in all of them, and holds if it does so in none."
)
_TOLD_IN_FULL = ("breaking-point", "unknown-limit")
"""The rules whose findings a flow's own paragraphs replace."""


class _Format(NamedTuple):
    """How a format writes each kind of block. Each function takes plain text."""

    heading: Callable[[int, str], str]
    paragraph: Callable[[str, str], str]
    """It takes a lead in bold, and the rest."""
    steps: Callable[[Iterable[str]], str]
    table: Callable[[Iterable[str], Iterable[Iterable[str]]], str]
    drawing: Callable[[Scenario, Sequence[Finding]], str]


def report(results: Sequence[Checked], load: StatedLoad, suffix: str) -> bytes:
    """The content of the report."""
    if suffix == ".md":
        return ("\n\n".join(_blocks(results, load, _MARKDOWN)) + "\n").encode()
    page, body = Template(asset("report.html")), "\n".join(_blocks(results, load, _HTML))
    return page.substitute(title=_TITLE, body=body).encode()


def _blocks(results: Sequence[Checked], load: StatedLoad, write: _Format) -> Iterator[str]:
    flows, today = ranked(results), date.today()
    yield write.heading(1, _TITLE)
    yield write.paragraph(totals(results), _METHOD)
    yield write.paragraph("Date:", f"{today.day} {today:%B %Y}")
    yield write.paragraph("Files:", few((f.export.name for f in files_read(results)), most=8))
    yield write.paragraph("Load:", _load_in_words(load))
    sections = {
        "Fix first": (("No.", "Flow", "Verdict", "Fix"), _to_fix(flows)),
        "Look up": (("Question", "Where to look", "Flows"), _to_look_up(flows)),
        "No loss found": (("No.", "Flow", "Verdict"), _without_loss(flows)),
        "Not tested": (("What", "Why"), _not_tested(results, flows)),
        "Accepted": (("Flow", "Finding", "Reason"), _accepted(results)),
        "Limits that flows share": (("Service", "Limits", "Flows that call it"), _shared(flows)),
    }
    for title, (heading, rows) in sections.items():
        if listed := [*rows]:
            yield from (write.heading(2, title), write.table(heading, listed))
    notes = (
        f for file in files_read(results) for f in file.review.findings if f.severity == "note"
    )
    groups = read_alike(note for note in notes if note.rule not in _TOLD_IN_FULL)
    common = [group for group in groups if len({note.flow for note in group}) > 1]
    said_once = {note for group in common for note in group}
    with progress_bar("flows", len(flows)) as show:
        for number, flow in enumerate(flows, 1):
            yield write.heading(2, f"No. {number}: {flow.name}")
            yield write.paragraph("File:", flow.file.export.name)
            yield from _under_load(flow, write)
            for each in flow.review.findings:
                if not (each in said_once or each.lost or each.rule in _TOLD_IN_FULL):
                    yield _finding([each], write)
            show(number)
    if common:
        yield write.heading(2, "Notes on several flows")
        yield from (_finding(group, write) for group in common)


def _load_in_words(load: StatedLoad) -> str:
    burst, users, own = load.settings.burst, load.settings.users, load.settings.flows
    parts = [
        f"the bursts in a System Log of {count(len(load.log), 'event')}" if load.log else "",
        f"{count(burst, 'event')} within a minute" if burst else "",
        f"{count(users, 'user')} for a job" if users else "",
        f"what is stated for {few(map(quoted, own))}" if own else "",
    ]
    return f"{capital(listing(filter(None, parts)) or 'none was stated, so each is our guess')}."


def _to_fix(flows: Sequence[RankedFlow]) -> Iterator[list[str]]:
    """A flow whose findings have been accepted needs no fix."""
    for number, flow in enumerate(flows, 1):
        if not ((test := flow.test) and (test.evidence.losing or test.held_up)):
            continue
        findings = flow.review.findings
        steps = [f.fix for f in findings if test.held_up and f.rule == "wait-blocks-batch"][:1]
        if test.evidence.losing and not any(
            f.lost and f.flow == flow.name for f in flow.file.accepted
        ):
            steps += test.fixes[0].steps if test.fixes else [test.fixes.obstacle]
        if steps:
            more = f" And {count(len(steps) - 1, 'more step')}." if steps[1:] else ""
            first = shortened(steps[0], _LONGEST_STEP)
            yield [str(number), flow.name, capital(wording.in_brief(test)), first + more]


def _without_loss(flows: Sequence[RankedFlow]) -> Iterator[list[str]]:
    for number, (_, name, test) in enumerate(flows, 1):
        if test and not (test.evidence.losing or test.held_up):
            yield [str(number), name, capital(wording.in_brief(test))]


def _to_look_up(flows: Sequence[RankedFlow]) -> Iterator[list[str]]:
    numbers = defaultdict(list)
    for number, flow in enumerate(flows, 1):
        for question in flow.test.questions if flow.test else ():
            numbers[question].append(str(number))
    return ([capital(text), where, f"No. {listing(ns)}"] for (text, where), ns in numbers.items())


def _not_tested(results: Sequence[Checked], flows: Sequence[RankedFlow]) -> Iterator[list[str]]:
    yield from ([each.file, each.error] for each in results if isinstance(each, UnreadableFile))
    for flow in flows:
        for each in flow.review.findings:
            if each.rule in ("not-run", "not-in-log", "users-not-applied"):
                yield [flow.name, each.consequence]
    for export in (file.export for file in files_read(results)):
        if names := few(map(quoted, export.unreached), most=8):
            why = f"No flow with a trigger leads to {names}."
            yield [export.name, why if export.started else f"Nothing in it was run. {why}"]
    yield ["Every flow", f"{wording.NOT_LOOKED_AT} {DISCLAIMER}"]


def _accepted(results: Sequence[Checked]) -> Iterator[list[str]]:
    for file in files_read(results):
        for each, reason in file.accepted.items():
            yield [each.flow, f"{title_of(each)}, at {each.place}", reason]


def _shared(flows: Sequence[RankedFlow]) -> Iterator[list[str]]:
    for service, names in shared_limits(flows).items():
        yield [service.name, "; ".join(map(str, service.limits)), few(names, most=12)]


def _finding(group: list[Finding], write: _Format) -> str:
    first = group[0]
    text = f"{first.consequence} Fix: {first.fix} See {lesson_of(first)}."
    return write.paragraph(f"{title_of(first)}, at {places(group)}.", text)


def _under_load(flow: RankedFlow, write: _Format) -> Iterator[str]:
    if not (test := flow.test):
        return
    yield write.drawing(test.scenario, flow.review.findings)
    told = [wording.summary(test), wording.capacity(test), wording.demand(test)]
    yield write.paragraph(f"{capital(test.verdict)}.", " ".join(filter(None, told)))
    if test.replay:
        lead, *at_risk = wording.bursts(test)
        yield from (write.paragraph("Your log:", lead), write.steps(at_risk))
    if test.evidence.losing:
        yield write.paragraph("Why:", wording.cause(test))
    for fix in test.fixes:
        yield write.paragraph("The fix,", "which held in every case:")
        yield write.steps(fix.steps)
        yield write.drawing(fix.scenario, [])
        yield write.paragraph("What it costs:", " ".join(fix.side_effects))
    if test.fixes.obstacle:
        yield write.paragraph("No fix:", test.fixes.obstacle)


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
