"""An incident: a ticket, a design that fails, and changes of which one works."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from random import Random

import workflowsedu as wf
from workflowsedu.labs.causes import Suspect, diagnosis
from workflowsedu.problems.diagnosis import lost, made_to_fail

SEED = 1


def _loses_nothing(run: wf.Run) -> bool:
    return lost(run.problems) == made_to_fail(run.problems)


@dataclass(frozen=True)
class Incident:
    """Nothing here says which cause or change is right: the runs decide that."""

    topic: str
    lessons: Sequence[str]
    """The names of the notebooks to go back to."""
    ticket: str
    scenario: wf.Scenario
    causes: Sequence[Suspect]
    clue: str
    changes: Mapping[str, wf.Scenario]
    why: str
    is_well: Callable[[wf.Run], bool] = _loses_nothing

    @cached_property
    def _runs(self) -> dict[str, wf.Run]:
        return {change: wf.simulate(scenario, SEED) for change, scenario in self.changes.items()}

    @property
    def cure(self) -> str:
        """The one change after which all is well."""
        [change] = (change for change, run in self._runs.items() if self.is_well(run))
        return change

    def as_lab(self, number: int, chance: Random) -> wf.Lab:
        """Three steps, with the options in a random order. Only the last shows any fate."""
        cause = diagnosis(self.ticket, chance.sample(self.causes, len(self.causes)), self.clue)
        fix = wf.Step(
            "The fix",
            f"Ticket: “{self.ticket}” Which change solves it? We run the one that you choose.",
            options=chance.sample([*self.changes], len(self.changes)),
            outcome=lambda _: self.cure,
            is_diagnosis=True,
            reply=lambda change: f"Not solved. {self._runs[change].headline()}",
            reveals=False,
            why=self.why,
        )
        truth = wf.Step(
            "What happened",
            "This is what no admin gets to see. Switch the fix on to compare.",
            controls=["is_fixed"],
        )
        return wf.Lab(
            f"incident-{number}",
            f"Incident {number}",
            [wf.Toggle("is_fixed", "With the fix")],
            lambda is_fixed: self.changes[self.cure] if is_fixed else self.scenario,
            ("flow", "history", "fates"),
            steps=[replace(cause, reveals=False), fix, truth],
            seed=SEED,
        )
