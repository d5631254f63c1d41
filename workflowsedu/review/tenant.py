"""What holds for all the checked files together: totals, flows by risk, and shared limits."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from workflowsedu.model.flow import helpers_of
from workflowsedu.model.services import Service
from workflowsedu.problems.finding import SEVERITIES, Finding
from workflowsedu.review.checking import Checked, CheckedFile
from workflowsedu.review.load_test import LoadTest
from workflowsedu.words import count, listing

_DOUBTS = {
    "never-continues": "stops at a Continue If that is never met",
    "busiest-way": "holds only at the odds that we guessed",
}


class RankedFlow(NamedTuple):
    """A flow with a trigger, its test if it ran, and the findings on it and its helpers."""

    file: str
    name: str
    test: LoadTest | None
    findings: Sequence[Finding]

    @property
    def doubt(self) -> Finding | None:
        """The finding, if any, for which a run with no loss is no pass."""
        return next((each for each in self.findings if each.rule in _DOUBTS), None)

    @property
    def verdict(self) -> str:
        """How it does under load, in a few words."""
        if not self.test:
            return "not run"
        result, point = self.test.result, self.test.breaking_point
        if result.lost:
            verb = "turns away" if self.test.is_only_turned_away else "loses"
            guess = "" if self.test.is_stated else " (our guess)"
            return f"{verb} {result.lost:,} with {self.test.load}{guess}"
        if self.doubt:
            return _DOUBTS[self.doubt.rule]
        if point.holds is not None:
            return f"holds {count(point.holds, point.unit)}"
        return (
            "no loss found"
            if point.tried == 1
            else f"no loss up to {count(point.tried, point.unit)}"
        )

    @property
    def risk(self) -> tuple[float, ...]:
        """A sort key: by the share that its cards lose, its gravest finding, and what it holds."""
        gravest = min((each.rank[0] for each in self.findings), default=len(SEVERITIES))
        if not self.test:
            return 0, gravest, 0
        holds = self.test.breaking_point.holds
        return (
            0 if self.test.is_only_turned_away else -self.test.result.lost / self.test.size,
            gravest,
            float("inf") if holds is None else holds,
        )


def _read(results: Iterable[Checked]) -> Iterator[CheckedFile]:
    return (each for each in results if isinstance(each, CheckedFile))


def ranked(results: Iterable[Checked]) -> list[RankedFlow]:
    """Every flow that has a trigger, the riskiest first."""
    flows = [
        RankedFlow(
            file.export.name,
            name,
            file.tests.get(name),
            file.review.of(helpers_of(file.export.flows, [name])).findings,
        )
        for file in _read(results)
        for name in (entry.flow.name for entry in file.export.started)
    ]
    return sorted(flows, key=lambda flow: flow.risk)


def totals(results: Sequence[Checked]) -> str:
    """A few sentences on all the files."""
    files = list(_read(results))
    tests = [test for file in files for test in file.tests.values()]
    losing = [test for test in tests if test.result.lost]
    found = Counter(each.severity for file in files for each in file.review.findings)
    counts = listing(count(found[name], name) for name in SEVERITIES if found[name])
    flows = count(sum(len(file.export.entries) for file in files), "flow")
    text = f"{flows} in {count(len(files), 'file')}: {counts or 'no findings'}. "
    text += (
        f"Of {len(tests):,} run under load, {len(losing):,} lost work" if tests else "None was run"
    )
    text += f"; {sum(bool(test.fixes) for test in losing):,} with a tested fix." if losing else "."
    if unread := len(results) - len(files):
        text += f" {count(unread, 'file')} could not be read."
    return text


def shared_limits(flows: Iterable[RankedFlow]) -> dict[Service, list[str]]:
    """Each service with a limit that several flows call, with their names."""
    callers = defaultdict(list)
    for flow in flows:
        for service in flow.test.scenario.services if flow.test else ():
            if service.limits:
                callers[service].append(flow.name)
    return {service: names for service, names in callers.items() if len(names) > 1}
