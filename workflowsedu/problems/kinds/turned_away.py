"""Direct calls come faster than an API Endpoint takes them."""

from collections.abc import Iterator

from workflowsedu.model.traffic import Calls
from workflowsedu.problems.problem import Harm, Problem, Who
from workflowsedu.results.history import NONE, History, What
from workflowsedu.words import capital, count, quoted


class TurnedAway(Problem):
    rule, lesson, causes = "too-many-calls", "03-timeouts", (What.TOO_MANY_CALLS,)

    @classmethod
    def detect(cls, history: History) -> Iterator[Problem]:
        for calls, requests in history.requests_from(Calls).where(is_last=True).by("traffic"):
            if not calls.carries_items and (refused := requests.where(status=429, execution=NONE)):
                yield cls(
                    scenario=history.scenario,
                    harm=Harm.FAILED,
                    who=Who(len(refused), len(requests), "call", f" to {quoted(calls.flow)}"),
                    flow=calls.flow,
                    moment=refused.first().sent,
                )

    @property
    def consequence(self) -> str:
        return f"{self.who} got 429"

    @property
    def cause(self) -> str:
        calls = count(self.scenario.platform.calls_per_second, "call")
        return f"an endpoint takes {calls} a second"

    @property
    def obstacle(self) -> str:
        return f"{capital(self.cause)}. The sender must slow down, or try again after a 429."
