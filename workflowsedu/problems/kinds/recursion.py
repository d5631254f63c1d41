"""A flow calls itself, directly or through others, deeper than Okta allows."""

from collections.abc import Iterator

from workflowsedu.model.flow import Select, reachable_calls
from workflowsedu.problems.design import Design
from workflowsedu.problems.finding import Finding, Severity
from workflowsedu.problems.problem import Problem, says
from workflowsedu.results.history import Failure


class Recursion(Problem):
    rule, lesson, causes = "recursion", "08-pagination", (Failure.TOO_DEEP,)
    callout = says(
        "at {self.platform.recursion_depth} helpers deep, Okta says “Stack limit exceeded”"
    )

    @classmethod
    def foresee(cls, design: Design) -> Iterator[Finding]:
        """Of each flow, only the gravest way is reported."""
        depth = design.platform.recursion_depth
        ways: list[tuple[Select, Severity, str, str]] = [
            (
                lambda visit: visit.always_calls,
                "error",
                "The flow always calls itself again, so only an error can end it.",
                "Put the call behind an If/Else or a Continue If.",
            ),
            (
                lambda visit: visit.waits_for_helper,
                "note",
                f"The flow calls itself. Past {depth:,} levels it fails with “Stack limit "
                "exceeded”.",
                "Make it stop well before that: use larger pages, count the tries, or stream.",
            ),
            (
                lambda visit: True,
                "note",
                "The flow starts itself asynchronously, so only its own condition ends the chain.",
                "Pass a count of the rounds along, and stop at a fixed number.",
            ),
        ]
        found: dict[str, Finding] = {}
        for through, severity, consequence, fix in ways:
            for name, calls in reachable_calls(design.flows, through).cycles().items():
                visits = design.flows_by_name[name].visits
                visit = next(each for each in visits if each.position == calls[0].position)
                found.setdefault(name, cls.finding(visit, severity, consequence, fix))
        yield from found.values()
