"""One started flow under a load: what it loses, where it breaks, and its fix, as findings."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from workflowsedu.model.scenario import Scenario
from workflowsedu.problems.finding import Finding, Severity
from workflowsedu.problems.problem import Problem
from workflowsedu.review import breaking, fixing
from workflowsedu.review.breaking import BreakingPoint
from workflowsedu.review.fixing import Fixes
from workflowsedu.review.sizing import sizing_of
from workflowsedu.review.trial import SEEDS, Trial, on_seeds, trial
from workflowsedu.words import count, duration

_NOT_WHO = "A log does not say which events shared a delivery, so it cannot tell who was missed."


@dataclass(frozen=True)
class LoadTest:
    """A flow's scenario, and how it went. The first of the scenario's flows is the one tested."""

    scenario: Scenario
    is_stated: bool
    """Whether the user gave the load, and it is not our guess."""
    result: Trial
    breaking_point: BreakingPoint
    fixes: Fixes
    bursts: str = ""
    """If the load is a log's events: what its bursts come to, beside what the flow holds."""

    @property
    def load(self) -> str:
        """Such as "800 events at once"."""
        sizing = sizing_of(self.scenario)
        if self.bursts:
            return f"{count(self.size, 'event')} replayed from the log"
        return sizing.counted(sizing.size) if sizing else "one start"

    @property
    def size(self) -> int:
        """The number of events, calls or records in the load, and at least 1."""
        sizing = sizing_of(self.scenario)
        return max(sizing.size if sizing else 1, 1)

    def as_data(self) -> dict[str, Any]:
        """The result as plain data, for JSON."""
        result, point, fix = self.result, self.breaking_point, next(iter(self.fixes), None)
        return {
            "size": self.load,
            "stated": self.is_stated,
            "fates": result.fates,
            "fates_by_kind": result.fates_by_kind,
            "seconds": result.seconds,
            "headline": result.headline,
            "holds": point.holds,
            "tried": point.tried,
            "gives_way": point.gives_way or None,
            "fix": fix
            and {"steps": fix.steps, "fates": fix.fates, "side_effects": fix.side_effects},
            "obstacle": self.fixes.obstacle if result.lost and not fix else None,
            "bursts": self.bursts or None,
            "guesses": list(self.scenario.guesses),
        }

    def applied_to(self, findings: Sequence[Finding]) -> list[Finding]:
        """The findings on the flow and its helpers, with what this test has shown."""
        flow, point = self.scenario.flows[0].name, self.breaking_point
        if self.is_stated and self.result.lost:
            told = f"With {self.load}: {self.result.headline}"
            if self.bursts:
                told = f"{self.bursts} {told} {_NOT_WHO}"
            elif point.holds:
                told += f" It holds {point.holds:,}."
                if point.fault and point.fault.rule not in [f.rule for f in self.result.losses[:1]]:
                    told += f" Past that: {point.gives_way}"
            told = f"{told} {self.guessed}".strip()
            return with_loss(findings, self.scenario, flow, self.result, told, self.advice)
        if point.holds is None:
            return list(findings)
        told = f"{self.bursts} {point.summary} {self.guessed}".strip()
        note = finding_at(self.scenario, flow, point.fault, told, self.advice)
        return [replace(note, rule="breaking-point", severity="note"), *findings]

    @property
    def untold(self) -> str:
        """What the run and the search for a breaking point showed, if no finding says so."""
        if self.result.lost:
            return ""
        told = f"With {self.load}: {self.result.headline}"
        if self.breaking_point.holds is not None:
            return told
        return " ".join(
            filter(None, (self.bursts, told, self.breaking_point.summary, self.guessed))
        )

    @property
    def guessed(self) -> str:
        """A sentence on what the test rests on, if it rests on any guess."""
        guesses = self.scenario.guesses
        return f"We guessed {'; '.join(guesses)}." if guesses else ""

    @property
    def is_only_turned_away(self) -> bool:
        """Whether its one fault is the limit that every API Endpoint has, whatever its cards."""
        return {fault.rule for fault in self.result.losses} == {"too-many-calls"}

    @property
    def advice(self) -> str:
        """The steps of the smallest fix, or why there is none."""
        if self.fixes:
            fix = self.fixes[0]
            ran = f"We ran that under the same load, and it took {duration(fix.seconds)}."
            return " ".join([*fix.steps, ran])
        return (
            self.fixes.obstacle if self.result.lost else "State a larger load to get a tested fix."
        )


@lru_cache(64)
def load_test(scenario: Scenario, is_stated: bool) -> LoadTest:
    """Run the scenario, and search for its breaking point and its smallest fix."""
    result = trial(scenario)
    point = breaking.search(scenario, known=result)
    sizing = sizing_of(scenario)
    if not result.lost and sizing and point.holds is not None and point.holds < sizing.size:
        result = next((each for each in on_seeds(scenario, SEEDS[1:], None) if each.lost), result)
    return LoadTest(scenario, is_stated, result, point, fixing.search(scenario, result, most=1))


def with_loss(
    findings: Sequence[Finding],
    scenario: Scenario,
    flow: str,
    result: Trial,
    told: str,
    fix: str = "",
) -> list[Finding]:
    """The findings, with a run's loss told by the one that foresaw it, or else by a new one."""
    problem = result.losses[0]
    own = (each for each in findings if each.flow == flow)
    if not (old := next(filter(problem.was_foreseen_by, own), None)):
        fix = fix or "wf.fixes searches for an edit that holds."
        return [
            *findings,
            replace(finding_at(scenario, flow, problem, told, fix), lost=result.lost),
        ]
    severity: Severity = "error" if old.severity == "error" else "warning"
    shown = replace(
        old, severity=severity, consequence=f"{old.consequence} {told}", lost=result.lost
    )
    return [replace(shown, fix=fix or old.fix) if each is old else each for each in findings]


def finding_at(
    scenario: Scenario, flow: str, problem: Problem | None, told: str, fix: str
) -> Finding:
    """A warning on a started flow, at the card of a problem in it or in its helpers."""
    kind, trigger = type(problem) if problem else Problem, scenario.flows_by_name[flow].trigger
    card = trigger.name or trigger.title
    finding = Finding(kind.rule, "warning", flow, card, told, fix, lesson=kind.lesson)
    if not (place := problem and problem.place):
        return finding
    helper = None if place.flow == flow else place.flow
    return replace(finding, card=place.title, helper=helper, position=place.position)
