"""Handled records leave a result, so the next offset passes others by."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from workflowsedu.model import cards, edits
from workflowsedu.model.positions import Place
from workflowsedu.model.scenario import Scenario
from workflowsedu.problems.problem import Problem
from workflowsedu.problems.repair import Edit, Repair, named
from workflowsedu.results.history import What


class PagesShift(Problem):
    rule, lesson, causes = "pages-shift", "12-races", (What.SHIFTED,)

    @property
    def callout(self) -> str:
        return f"Handled records leave the list, so {self.who.briefly} slid past the cursor"

    def repairs(self, alike: Sequence[Problem]) -> Iterator[Repair]:
        assert self.place
        yield (ReadFirstPage(self.place),)


@dataclass(frozen=True)
class ReadFirstPage(Edit):
    card: Place
    side_effect = "A record that the flow leaves in the result is read again with every page."

    def applied_to(self, scenario: Scenario) -> Scenario:
        return edits.insert(
            scenario, edits.address_of(scenario, self.card), cards.SetValue("offset", 0)
        )

    def step(self, scenario: Scenario) -> str:
        return (
            f"On {named(scenario, self.card)}, always read the first page: give it an Offset of 0."
        )
