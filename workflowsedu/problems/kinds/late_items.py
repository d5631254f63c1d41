"""A poll asks by time, and misses an item that shows only after it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from workflowsedu.model.scenario import Scenario
from workflowsedu.model.traffic import NewItems
from workflowsedu.problems.problem import Problem
from workflowsedu.problems.repair import Edit, Repair, with_trigger
from workflowsedu.results.history import What
from workflowsedu.words import duration, quoted


class LateItems(Problem):
    rule, lesson, causes = "poll-misses-late-items", "12-races", (What.SHOWED_LATE,)

    def repairs(self, alike: Sequence[Problem]) -> Iterator[Repair]:
        lags = (each.shows_after for each in self.scenario.traffic if isinstance(each, NewItems))
        yield (LookBack(self.flow, math.ceil(max(lags))),)


@dataclass(frozen=True)
class LookBack(Edit):
    flow: str
    seconds: int
    side_effect = (
        "A connector's own event card may have no such setting: then use a scheduled search."
    )

    def applied_to(self, scenario: Scenario) -> Scenario:
        return with_trigger(scenario, self.flow, look_back=self.seconds)

    def step(self, scenario: Scenario) -> str:
        return (
            f"Make each poll of {quoted(self.flow)} start {duration(self.seconds)} before the last "
            "one, and pass over what it has seen."
        )
