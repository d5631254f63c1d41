"""A direct caller gives up before the flow answers."""

from collections.abc import Iterator

from workflowsedu.model.terms import Reply
from workflowsedu.model.traffic import Calls
from workflowsedu.problems.problem import Harm, Problem, Who
from workflowsedu.results.history import History
from workflowsedu.words import duration, quoted


class CallerDropped(Problem):
    lesson = "03-timeouts"
    obstacle = (
        "The best one keeps callers waiting until they give up. If the answer does not need "
        "the slow cards, start them with Call Flow Async, and check again."
    )

    @classmethod
    def detect(cls, history: History) -> Iterator[Problem]:
        for calls, requests in history.requests_from(Calls).where(is_last=True).by("traffic"):
            if late := requests.where(outcome=Reply.TIMEOUT):
                first = late.first()
                yield cls(
                    scenario=history.scenario,
                    harm=Harm.UNANSWERED,
                    who=Who(len(late), len(requests), "call", f" to {quoted(calls.flow)}"),
                    flow=calls.flow,
                    moment=first.ended,
                    seconds=first.timeout,
                    execution=first.execution,
                )

    @property
    def consequence(self) -> str:
        return f"{self.who} got no answer"

    @property
    def cause(self) -> str:
        return f"the flow took longer than {duration(self.seconds)}"

    @property
    def callout(self) -> str:
        return (
            f"The caller was dropped after {duration(self.seconds)}, but nothing stopped the flow"
        )
