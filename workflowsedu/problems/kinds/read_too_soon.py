"""A card reads what a service, or another job, has not made visible yet."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Self

from workflowsedu.model import cards
from workflowsedu.model.positions import Place
from workflowsedu.problems.problem import Problem
from workflowsedu.problems.repair import AddCard, Repair, started_above
from workflowsedu.results.fates.outcome import Why
from workflowsedu.results.history import Failure, History
from workflowsedu.words import count, duration, was_or_were


class ReadTooSoon(Problem):
    """A service shows a write only after a lag."""

    rule, lesson, causes = "read-too-soon", "12-races", (Failure.TOO_SOON,)

    def with_evidence(self, history: History) -> Self:
        return replace(self, seconds=self.service.write_lag)

    @property
    def cause(self) -> str:
        return f"the app needs {self.time} to show a new user, so {super().cause}"

    @property
    def callout(self) -> str:
        return f"the app did not show {self.who.name or 'the user'} yet, so the read got 404"

    def repairs(self, alike: Sequence[Problem]) -> Iterator[Repair]:
        yield _wait_before(self.at, self.seconds)


class RowReadEarly(Problem):
    """Another job writes the row later."""

    rule, lesson, causes = "row-read-early", "12-races", (Why.READ_EARLY,)

    def with_evidence(self, history: History) -> Self:
        place = self.outcomes[0][0].lacking[0]
        reads = [read for read in history.reads if read.place == place]
        written = max(write.time for write in history.writes if write.table == reads[0].table)
        return replace(
            self, place=place, seconds=written - history.execution(reads[0].root).created
        )

    @property
    def cause(self) -> str:
        n, they_were = self.who.n, "it was" if self.who.n == 1 else "they were"
        return f"{count(n, 'row')} {was_or_were(n)} read before {they_were} written"

    def repairs(self, alike: Sequence[Problem]) -> Iterator[Repair]:
        """One wait, before the whole job."""
        for flow in started_above(self.scenario, self.flow)[:1]:
            yield _wait_before(flow.visits[0].place, self.seconds)


def _wait_before(place: Place, delay: float) -> Repair:
    """A wait of whole seconds that outlasts the delay."""
    seconds = math.floor(delay) + 1
    words = f"Put a Wait For of {duration(seconds)} before {{}}."
    caveat = (
        "A wait ends low-latency mode, and holds only while the delay is no longer than today's."
    )
    return (AddCard(place, words, cards.WaitFor(seconds), side_effect=caveat),)
