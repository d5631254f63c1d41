"""A card fails for one item, and the error ends a batch or a loop."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from workflowsedu.model.cards import Card
from workflowsedu.model.paths import Visit
from workflowsedu.model.positions import Place
from workflowsedu.model.scenario import Scenario
from workflowsedu.model.terms import Fate
from workflowsedu.model.triggers import OktaEvent, Scheduled
from workflowsedu.problems.design import Design, is_loop, surest_first
from workflowsedu.problems.finding import Finding
from workflowsedu.problems.problem import Problem
from workflowsedu.problems.repair import (
    SHOWS_IN_HELPER,
    Edit,
    MoveIntoLoop,
    Repair,
    cards_above,
    named,
    started_above,
    with_fields,
    with_trigger,
    work_of,
)
from workflowsedu.results.history import Failure
from workflowsedu.words import quoted


class CardFails(Problem):
    rule, lesson = "card-fails", "04-batches"
    causes = (
        Failure.REJECTED,
        Failure.RETURN_ERROR,
        Failure.BAD_VALUE,
        Failure.OUT_OF_MEMORY,
        Failure.LAST_ROUND,
    )

    @classmethod
    def foresee(cls, design: Design) -> Iterator[Finding]:
        yield from cls._in_a_batch(design)
        yield from cls._in_a_job(design)

    @classmethod
    def _in_a_batch(cls, design: Design) -> Iterator[Finding]:
        """An error that nothing catches, on one event, before the others have had their turn."""
        for flow in design.flows:
            loops = [visit.card for visit in design.batch_loops.get(flow.name, ())]
            fixes = {
                c.calls: _advice(c, "events") for c in loops if c.fails_with_helper(design.platform)
            }
            if isinstance(flow.trigger, OktaEvent) and flow.trigger.runs_each_record:
                fixes = {
                    flow.name: (
                        "Set the run mode to List of Records, and use For Each - Ignore Errors."
                    )
                }
            elif flow.trigger.runs_each_record:
                fixes = {
                    flow.name: "Move the work to a helper, and start that with Call Flow Async."
                }
            risks = [
                (v, fix)
                for start, fix in fixes.items()
                if (v := design.uncaught_errors.get(start or ""))
            ]
            for visit, fix in sorted(risks, key=lambda each: surest_first(each[0]))[:1]:
                yield cls.finding(
                    visit,
                    "warning" if visit.card.is_made_to_fail else "note",
                    "If this card ends one event in an error, the later events of its batch "
                    "never start.",
                    fix,
                    rule="failure-drops-batch",
                    flow=flow.name,
                )

    @classmethod
    def _in_a_job(cls, design: Design) -> Iterator[Finding]:
        """A scheduled flow's loop that stops at the first record on which a card fails."""
        risks = design.uncaught_errors

        def stops_on_error(visit: Visit) -> object:
            card = visit.card
            walks_list = is_loop(visit) and not card.counts_rounds
            return (
                walks_list
                and card.fails_with_helper(design.platform)
                and risks.get(card.calls or "")
            )

        loops = design.first_below(
            stops_on_error, lambda v: v.card.helper_gets == "the same items" or v.card.counts_rounds
        )
        for flow in (flow for flow in design.flows if isinstance(flow.trigger, Scheduled)):
            if (loop := loops[flow.name]) and (risk := risks[loop.card.calls or ""]):
                yield cls.finding(
                    risk,
                    "warning" if risk.card.is_made_to_fail else "note",
                    "If this card fails on one record, the loop ends. The records after it never "
                    "start, and the next run may stop at the same one.",
                    _advice(loop.card, "records"),
                    rule="bad-record-ends-job",
                    lesson="07-streaming",
                    flow=flow.name,
                )

    def was_foreseen_by(self, finding: Finding) -> bool:
        is_alike = finding.rule in ("failure-drops-batch", "bad-record-ends-job")
        return is_alike and finding.is_at(self.place)

    @property
    def callout(self) -> str:
        behind = sum(n for outcome, n in self.outcomes if outcome.fate is Fate.NEVER_STARTED)
        if not (behind and self.who.name and self.error):
            return super().callout
        card = quoted(self.error.place.title)
        return f"{card} failed for {self.who.name}, so the {behind:,} behind never started"

    def repairs(self, alike: Sequence[Problem]) -> Iterator[Repair]:
        assert self.place
        for loop in cards_above(self.scenario, self.place.flow):
            if loop.card.can_ignore_errors and loop.card.fails_with_helper(self.scenario.platform):
                yield (IgnoreErrors(loop),)
        for flow in started_above(self.scenario, self.place.flow):
            if (
                isinstance(flow.trigger, OktaEvent)
                and flow.trigger.runs_each_record
                and (work := work_of(flow))
            ):
                yield TakeAsList(flow.name), MoveIntoLoop(*work)


def _advice(loop: Card, items: str) -> str:
    """How to have a loop go on after one of its items fails."""
    if loop.can_ignore_errors:
        return f"Walk the {items} with For Each - Ignore Errors."
    return (
        f"{quoted(loop.title)} cannot ignore errors. In its helper, catch the error with If Error, "
        "and record the item in the error branch."
    )


@dataclass(frozen=True)
class IgnoreErrors(Edit):
    loop: Place
    side_effect = SHOWS_IN_HELPER

    def applied_to(self, scenario: Scenario) -> Scenario:
        return with_fields(scenario, self.loop, ignore_errors=True)

    def step(self, scenario: Scenario) -> str:
        return f"Replace {named(scenario, self.loop)} with For Each - Ignore Errors."


@dataclass(frozen=True)
class TakeAsList(Edit):
    flow: str

    def applied_to(self, scenario: Scenario) -> Scenario:
        return with_trigger(scenario, self.flow, mode="list")

    def step(self, scenario: Scenario) -> str:
        return f"On the event card of {quoted(self.flow)}, set the run mode to List of Records."
