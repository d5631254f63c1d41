"""Another app ends up with a state that the user is no longer in."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from workflowsedu.problems.problem import Harm, Problem, Who
from workflowsedu.results.history import History
from workflowsedu.words import capital


@dataclass(frozen=True, kw_only=True)
class WrongState(Problem):
    was_overtaken: bool

    lesson = "05-delivery"

    @classmethod
    def detect(cls, history: History) -> Iterator[Problem]:
        users = history.user_states
        if not (wrong := [user for user, (true, written) in users.items() if true != written]):
            return
        events = history.items.where(subject=wrong).without(delivery=0).sorted("subject", "settled")
        is_older = (np.diff(events["subject"]) == 0) & (np.diff(events["happened"]) < 0)
        last = events.where(subject=events.first().subject)[-1:].first()
        yield cls(
            scenario=history.scenario,
            harm=Harm.WRONG,
            who=Who(len(wrong), len(users), "user", name=history.names.get(last.id, "")),
            flow=last.kind.flow,
            moment=float(np.fmin(last.settled, history.duration)),
            item=last.id,
            was_overtaken=bool(is_older.any()),
        )

    @property
    def consequence(self) -> str:
        return f"{self.who} ended up in the wrong state downstream"

    @property
    def cause(self) -> str:
        if self.was_overtaken:
            return "an older event was handled after a newer one"
        return "no Action wrote the latest state"

    @property
    def callout(self) -> str:
        return capital(f"{self.cause}, so {self.who.briefly} ended up in the wrong state")
