"""Executions stand in line, as every worker of their queue is busy."""

from collections.abc import Iterator

import numpy as np

from workflowsedu.model.terms import Demotion, Mode, Start, State
from workflowsedu.problems.problem import Problem
from workflowsedu.problems.reasons import DEMOTED_BECAUSE
from workflowsedu.results.history import History
from workflowsedu.words import count, quoted


class InLine(Problem):
    queue: Mode
    demoted_by: Demotion | None
    """What had sent the one that waited longest to this queue, if anything."""
    is_async: bool
    """Whether the one that waited longest is an async helper, for which no caller waits."""
    are_all_async: bool
    """Whether all are such executions of that one helper."""

    lesson = "01-queues"

    @classmethod
    def detect(cls, history: History) -> Iterator[Problem]:
        spans = history.own_spans(State.QUEUED)
        is_fast = spans.has(mode=Mode.LOW_LATENCY)
        for queue, own in (Mode.LOW_LATENCY, spans[is_fast]), (Mode.STANDARD, spans[~is_fast]):
            if not own:
                continue
            waits = np.bincount(own["execution"], own["end"] - own["start"])
            own = own[np.argsort(-waits[own["execution"]].round(6), kind="stable")]
            touched = own.first_of_each("execution").join()
            longest = touched.first()
            is_demoted = queue is Mode.STANDARD and longest.demoted_by
            yield cls.of_executions(
                history,
                touched,
                moment=own.first().start,
                place=longest.demoted_on if is_demoted else None,
                seconds=float(waits.max()),
                queue=queue,
                demoted_by=longest.demoted_by if is_demoted else None,
                is_async=longest.start is Start.ASYNC,
                are_all_async=bool(touched.has(flow=longest.flow, start=Start.ASYNC).all()),
            )

    @property
    def consequence(self) -> str:
        how_long = f"{'' if self.who.n == 1 else 'up to '}{self.time}"
        who = self._helper if self.are_all_async else count(self.who.n, "execution")
        where = f"the {self.queue} queue" if self.platform.low_latency else "line"
        return f"{who} stood in {where} for {how_long}"

    @property
    def _helper(self) -> str:
        return f"the async helper {quoted(self.flow)}"

    @property
    def cause(self) -> str:
        if not self.demoted_by:
            return "every worker was busy"
        who = "it" if self.who.n == 1 else "the slowest"
        return f"{who} had been demoted, because {DEMOTED_BECAUSE[self.demoted_by]}"

    @property
    def callout(self) -> str:
        who = self.who.name or "an execution"
        if self.is_async:
            return (
                f"{self._helper} stands in line for {self.time}, but its caller does not wait for "
                "it"
            )
        if self.place:
            return f"{quoted(self.place.title)} sent {who} to the back of the standard queue"
        return f"no worker was free, which costs {who} {self.time} in line"
