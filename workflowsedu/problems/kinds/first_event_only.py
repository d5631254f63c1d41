"""A flow gets a whole batch, which no loop or bulk call takes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Self

from workflowsedu.model import cards
from workflowsedu.model.flow import list_takers
from workflowsedu.problems.design import Design
from workflowsedu.problems.finding import Finding, Severity
from workflowsedu.problems.problem import Problem, says
from workflowsedu.problems.repair import Repair, move_into_loop, work_of
from workflowsedu.results.fates.outcome import Why
from workflowsedu.results.history import History

_REWIRE = (
    "Leave behind any card that reads the list of events out of the request. Delete the one that "
    "picks a single event, and wire the helper's input in its place."
)


class FirstEventOnly(Problem):
    rule, lesson, causes = "first-event-only", "04-batches", (Why.NO_LOOP,)
    is_at_one_card = False
    cause = "no loop walked the batch, so the flow handled only its first"
    callout = says("with no loop, the cards saw only the first event, so {self.who.missed}")

    def with_evidence(self, history: History) -> Self:
        return replace(self, place=None, error=None)

    @classmethod
    def foresee(cls, design: Design) -> Iterator[Finding]:
        takers, effects = list_takers(design.flows), design.first_below(lambda v: v.card.effect)
        for flow in design.flows:
            if flow.name not in design.batched or flow.name in takers:
                continue
            loop = "the list of events to For Each - Ignore Errors, and do the work in its helper."
            fix = f"Pass {loop}"
            if flow.trigger.has_caller:  # Or the loop outlasts Okta's patience.
                fix = f"Make the API Connector's Close card the first card. Then pass {loop}"
            severity: Severity = "error"
            consequence = (
                f"Okta sends up to {design.platform.events_per_delivery:,} events in one "
                "delivery, and the flow handles one of them. The rest are skipped, and the "
                "execution shows green."
            )
            question = ""
            if flow.name in design.maybe_batched:
                severity, question = "warning", "whether its sender puts several items in one call"
                consequence = (
                    "The flow reads the first item of a list, and has no loop. If the sender ever "
                    "puts several in one call, which the file does not say, the rest are skipped."
                )
            visit = effects[flow.name] or next(iter(flow.visits), None)
            if visit and flow.name not in design.takes_one:
                yield cls.finding(visit, severity, consequence, fix, flow=flow.name)
            else:
                card = design.takes_one.get(flow.name, flow.trigger.title)
                found = Finding(cls.rule, severity, flow.name, card, consequence, fix)
                yield replace(found, lesson=cls.lesson, question=question)

    def repairs(self, alike: Sequence[Problem]) -> Iterator[Repair]:
        if work := work_of(self.scenario.flows_by_name[self.flow]):
            first, n = work
            advice = _REWIRE if isinstance(first.card, cards.Function) else ""
            yield (move_into_loop(self.scenario, first, n, advice),)
