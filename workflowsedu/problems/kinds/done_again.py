"""The same work comes round again: in another delivery, or in another run."""

from workflowsedu.problems.problem import Problem
from workflowsedu.results.fates.outcome import Why


class SentAgain(Problem):
    lesson, causes = "05-delivery", (Why.RESENT_AFTER_ERROR,)

    @property
    def cause(self) -> str:
        return "Okta got a 5xx answer, and called again"


class Duplicated(Problem):
    lesson, causes = "05-delivery", (Why.DUPLICATED,)

    @property
    def cause(self) -> str:
        return "Okta sent a delivery a second time"


class RanAgain(Problem):
    lesson, causes = "07-streaming", (Why.MET_AGAIN,)

    @property
    def cause(self) -> str:
        return "a later run knew nothing of the first"


class MarkedTooEarly(Problem):
    """The row that is to prevent a repeat is written before the work."""

    lesson, causes = "07-streaming", (Why.MARKED_EARLY,)
