"""A card takes an execution out of the low-latency queue."""

from collections.abc import Iterator

from workflowsedu.model.paths import Visit
from workflowsedu.model.terms import Demotion, Mode
from workflowsedu.problems.design import Design
from workflowsedu.problems.finding import Finding
from workflowsedu.problems.problem import Problem
from workflowsedu.problems.reasons import DEMOTED_BECAUSE
from workflowsedu.results.history import History
from workflowsedu.words import quoted

_FIXES = {
    Demotion.WAIT: "If speed matters, move the wait and what follows it to a helper, and start "
    "that with Call Flow Async.",
    Demotion.STREAM: "If speed matters and the records are few, use a plain search and For Each. "
    "If only the cards after it are urgent, stream in a helper that Call Flow Async starts.",
    Demotion.CLOSE: "That is the price of answering early. Put anything urgent before Close.",
}


class Demoted(Problem):
    reason: Demotion

    lesson = "02-low-latency"

    @classmethod
    def detect(cls, history: History) -> Iterator[Problem]:
        for reason, alike in history.own_executions.without(demoted_by=None).by("demoted_by"):
            for place, demoted in alike.sorted("demoted_at").by("demoted_on"):
                moment = demoted.first().demoted_at
                yield cls.of_executions(history, demoted, moment=moment, place=place, reason=reason)

    @classmethod
    def foresee(cls, design: Design) -> Iterator[Finding]:
        possible = design.all_below(lambda v: _demotes(v) and not design.is_pacing(v), _calls_fast)
        certain = design.all_below(
            lambda visit: visit.certain and _demotes(visit),
            lambda visit: visit.always_calls and _calls_fast(visit),
        )
        for name in (flow.name for flow in design.flows if design.starts(flow) is Mode.LOW_LATENCY):
            for place, visit in possible[name].items():
                reason, always = visit.card.demotes, place in certain[name]
                assert reason
                yield cls.finding(
                    visit,
                    "note" if reason is Demotion.CLOSE else "warning",
                    _consequence(design, visit, always, own=visit.flow == name),
                    _FIXES[reason],
                    rule=f"demoted-by-{reason}",
                    lesson="03-timeouts" if reason is Demotion.CLOSE else cls.lesson,
                    flow=name,
                    always=always,
                )

    @property
    def consequence(self) -> str:
        where = f" at {quoted(self.place.title)}" if self.place else ""
        often = "" if self.who.n == 1 else f" in {self.who.n:,} executions"
        return f"{quoted(self.flow)} lost low-latency mode{where}{often}"

    @property
    def cause(self) -> str:
        return DEMOTED_BECAUSE[self.reason]

    @property
    def callout(self) -> str:
        whose = f"{self.who.name}'s" if self.who.name else "the"
        return f"{whose} execution drops to the standard queue, because {self.cause}"


def _demotes(visit: Visit) -> bool:
    return visit.can_be_fast and bool(visit.card.demotes)


def _calls_fast(visit: Visit) -> bool:
    return visit.can_be_fast and visit.waits_for_helper and not visit.card.demotes


def _consequence(design: Design, visit: Visit, always: bool, own: bool) -> str:
    if always:
        when = "always demoted here"
    elif own and not visit.inside:
        when = "demoted here, unless a branch or a Continue If has ended it"
    elif own and all(container.branch.runs == "always" for container in visit.inside):
        when = "demoted here, unless a caught error or an earlier card passes this one by"
    else:
        when = "demoted here, only on a branch that reaches this card"
    if own:
        return f"The flow itself is {when}. What follows waits its turn in the standard queue."
    caller = "is demoted with it" if design.platform.helper_demotes_caller else "keeps its mode"
    return (
        f"A sync helper is {when}. The flow {caller}, and waits while the helper goes through "
        "the standard queue."
    )
