"""Paginate goes on to its last round."""

from collections.abc import Iterator

from workflowsedu.problems.problem import Problem, says
from workflowsedu.results.history import Happening, History

_BECAUSE = {
    "never": "the break key was never removed",
    "set to true": "the break key was set to true, not removed",
}


class EndlessPaging(Problem):
    lesson = "08-pagination"
    consequence = says("Paginate ran all {self.platform.paginate_rounds:,} rounds")
    callout = says("{self.cause}, so Paginate goes round again")

    @classmethod
    def detect(cls, history: History) -> Iterator[Problem]:
        for note in history.notes(Happening.PAGINATE_CAP):
            pages = history.pages.where(place=note.detail)
            moment = (pages.where(rows=0) or pages[-1:]).first().time
            yield cls.of_executions(
                history, pages.first_of_each("execution").join(), moment=moment, place=note.detail
            )

    @property
    def cause(self) -> str:
        return _BECAUSE.get(getattr(self.at.card, "stop", ""), "there were more pages than that")
