"""What `workflowsedu check` says of each file."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from textwrap import fill
from typing import Any

from workflowsedu.model.part import ScenarioError
from workflowsedu.model.scenario import Scenario
from workflowsedu.okta.entries import ExportedFlow
from workflowsedu.okta.export import Export
from workflowsedu.okta.folders import ExportFile, exports_in
from workflowsedu.okta.logs.log import Log
from workflowsedu.problems.finding import SEVERITIES, Severity
from workflowsedu.progress import progress_bar
from workflowsedu.review import load_notes
from workflowsedu.review.analysis import not_run, review_of_cards
from workflowsedu.review.load_test import LoadTest, load_test
from workflowsedu.review.report import Review, as_text
from workflowsedu.review.trial import each_of
from workflowsedu.words import count, few, printable, quoted, was_or_were

MOST_REPLAYED = 2000
"""Of a longer log, only so many events around its largest burst are run through a flow."""


@dataclass(frozen=True)
class StatedLoad:
    """What the user says that their flows must hold. What is None, we guess."""

    burst: int | None = None
    users: int | None = None
    log: Log | None = None
    """It outranks `burst`, for each flow whose type of event it has."""

    def logged_type(self, entry: ExportedFlow) -> str | None:
        """The type of the flow's events, if the log has any."""
        event_type = getattr(entry.flow.trigger, "event_type", None)
        return event_type if self.log and event_type in self.log.types else None

    def applies_to(self, export: Export, entry: ExportedFlow) -> dict[str, Any]:
        """The arguments of `Export.scenario` that it gives this flow."""
        if self.log and self.logged_type(entry):
            return {"traffic": [self.log.traffic(entry.flow, most=MOST_REPLAYED)]}
        if entry.takes_stated_burst:
            return {} if self.burst is None else {"burst": self.burst}
        needs_users = any(each.name == "users" for each in export.assumptions_of(entry.flow.name))
        return {"users": self.users} if needs_users and self.users is not None else {}

    def with_bursts(self, entry: ExportedFlow, test: LoadTest) -> LoadTest:
        """The test, with what the log says of bursts that were too large for the flow."""
        if not (self.log and (event_type := self.logged_type(entry))):
            return test
        [largest], point = self.log.bursts(event_type, most=1), test.breaking_point
        text = f"Your largest burst was {count(largest.size, 'event')}, {largest.when}. "
        if point.holds is None:
            text += f"This flow holds at least {point.tried:,}."
        else:
            n = len(self.log.bursts(event_type, larger_than=point.holds))
            text += f"This flow holds {point.holds:,}. In this log, "
            text += f"{count(n, 'burst')} {was_or_were(n)} larger." if n else "no burst was larger."
        return replace(test, bursts=text)

    def scenario(self, export: Export, entry: ExportedFlow) -> Scenario:
        """The flow under this load."""
        return export.scenario(entry.flow.name, **self.applies_to(export, entry))


@dataclass(frozen=True)
class CheckedFile:
    """A file that was read and reviewed, with the test of each started flow under its name."""

    export: Export
    review: Review
    tests: Mapping[str, LoadTest]

    def status(self, fail_on: Severity) -> int:
        """The exit status: 1 if a finding is this grave or graver, or else 0."""
        grave = SEVERITIES[: SEVERITIES.index(fail_on) + 1]
        return int(any(finding.severity in grave for finding in self.review.findings))

    def as_data(self) -> dict[str, Any]:
        """The result as plain data, for JSON."""
        flows = [
            {
                "id": entry.id,
                "name": flow.name,
                "trigger": entry.trigger,
                "starts": flow.starts,
                "cards": entry.cards,
                "helpers": entry.helpers,
                "findings": [finding.as_data() for finding in flow.findings],
                "unknown_cards": [{"card": c.card, "kind": c.kind} for c in entry.unknown],
            }
            | ({"load": self.tests[flow.name].as_data()} if flow.name in self.tests else {})
            for entry, flow in zip(self.export.entries, self.review.flows, strict=True)
            if entry.id is not None
        ]
        return {"file": self.export.name, "flows": flows}

    def __str__(self) -> str:
        told = {name: test.untold for name, test in self.tests.items()}
        text = f"{self.export.name}: {as_text(self.review, told)}"
        return "\n\n".join([text, *self._not_run()])

    def _not_run(self) -> Iterator[str]:
        """A sentence on the flows that no trigger in the file leads to, if there are any."""
        if unreached := self.export.unreached:
            yield fill(
                "Not run under load, as no trigger in this file leads there: "
                f"{few(map(quoted, unreached), most=5)}. `workflowsedu run` takes one with --flow.",
                88,
            )


@dataclass(frozen=True)
class UnreadableFile:
    """A file that could not be read, and a message that names it."""

    file: str
    error: str

    def status(self, fail_on: Severity) -> int:
        """The exit status, which is always 2."""
        return 2

    def as_data(self) -> dict[str, Any]:
        """The result as plain data, for JSON."""
        return {"file": self.file, "flows": [], "error": self.error}

    def __str__(self) -> str:
        return f"Error: {printable(self.error)}"


Checked = CheckedFile | UnreadableFile


def check_export(export: Export, load: StatedLoad) -> CheckedFile:
    """Review the export, and test each flow that has a trigger."""
    review, tests = review_of_cards(export), {}
    findings = review.findings
    for entry in export.started:
        is_stated = bool(load.applies_to(export, entry))
        try:
            test = load_test(load.scenario(export, entry), is_stated)
            tests[entry.flow.name] = test = load.with_bursts(entry, test)
        except ScenarioError as error:
            findings.append(not_run(entry.flow, error, "warning" if is_stated else "note"))
        else:
            findings = test.applied_to(findings)
            findings += load_notes.busiest_way(entry.flow, test)
            findings += load_notes.overlap(entry.flow, test)
            if load.users and not (is_stated or entry.takes_stated_burst):
                findings += load_notes.users_not_applied(export, entry.flow, test)
        if load.log and entry.gets_bursts and not load.logged_type(entry):
            findings.append(load_notes.not_in_log(entry.flow, load.log))
    return CheckedFile(export, review.with_findings(findings), tests)


def check_file(load: StatedLoad, file: ExportFile) -> Checked:
    """The result for one file. One that cannot be read gives a result, not an exception."""
    try:
        export = file.read()
    except ScenarioError as error:
        return UnreadableFile(file.name, str(error))
    return check_export(export, load)


def files_in(paths: Iterable[str]) -> list[ExportFile]:
    """Each export in these files, folders and zips, once however often it is named."""
    files: dict[object, ExportFile] = {}
    for file in (file for path in paths for file in exports_in(path)):
        files.setdefault((os.path.realpath(Path(file.path).expanduser()), file.members), file)
    return [*files.values()]


def check(
    files: Sequence[ExportFile], load: StatedLoad, executor: Executor | None = None
) -> list[Checked]:
    """The result for each file."""
    results = []
    with progress_bar("files", len(files)) as show:
        for result in each_of(partial(check_file, load), files, executor):
            results.append(result)
            show(len(results))
    return results
