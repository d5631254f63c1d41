"""Paginate goes on to its last round."""

from collections.abc import Iterator

from workflowsedu.problems.problem import Problem
from workflowsedu.results.history import Happening, History
from workflowsedu.words import capital, count

_BECAUSE = {
    "never": "the break key was never removed",
    "set to true": "the break key was set to true, not removed",
}


class EndlessPaging(Problem):
    lesson = "08-pagination"

    @classmethod
    def detect(cls, history: History) -> Iterator[Problem]:
        for note in history.notes(Happening.PAGINATE_CAP):
            pages = history.pages.where(place=note.detail)
            moment = (pages.where(rows=0) or pages[-1:]).first().time
            yield cls.of_executions(
                history, pages.first_of_each("execution").join(), moment=moment, place=note.detail
            )

    @property
    def consequence(self) -> str:
        return f"Paginate ran all {count(self.scenario.platform.paginate_rounds, 'round')}"

    @property
    def cause(self) -> str:
        stop = self.place.card.given().get("stop", "") if self.place else ""
        return _BECAUSE.get(stop, "there were more pages than that")

    @property
    def callout(self) -> str:
        return capital(f"{self.cause}, so Paginate goes round again")
