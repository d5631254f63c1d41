"""A running total is kept where it does not survive, or where it outlives its run."""

from collections.abc import Iterator

from workflowsedu.problems.problem import Harm, Problem, Who
from workflowsedu.results.history import History
from workflowsedu.results.totals import Flaw, Reading, totals
from workflowsedu.words import number, quoted

_BECAUSE = {
    Flaw.STATE_IS_COPIED: "each record gets a fresh copy of State",
    Flaw.HELPER_HAS_A_COPY: "another helper added to its own copy, which Paginate never gets back",
    Flaw.KEY_IS_FIXED: "a fixed key kept an earlier run's count",
}


class WrongTotal(Problem):
    name: str
    flaw: Flaw
    ending: Reading

    lesson = "08-pagination"

    @classmethod
    def detect(cls, history: History) -> Iterator[Problem]:
        firsts = {(t.place, t.name): t for t in reversed(totals(history)) if t.flaw in _BECAUSE}
        for name, place, log, flaw in firsts.values():
            assert flaw
            first = next(reading for reading in log if reading.is_wrong)
            yield cls.of(
                history,
                Harm.WRONG,
                Who(1, 1, "total"),
                place.flow,
                moment=first.time,
                place=place,
                execution=first.execution,
                name=name,
                flaw=flaw,
                ending=log[-1],
            )

    @property
    def consequence(self) -> str:
        value, expected = number(self.ending.value), number(self.ending.expected)
        whose = "the last helper's" if self.flaw is Flaw.STATE_IS_COPIED else "the total"
        return f"{whose} {quoted(self.name)} ends at {value}, not {expected}"

    @property
    def cause(self) -> str:
        return _BECAUSE[self.flaw]

    @property
    def callout(self) -> str:
        if self.flaw is Flaw.STATE_IS_COPIED:
            return "each helper adds to its own copy, so State never changes"
        return self.cause
