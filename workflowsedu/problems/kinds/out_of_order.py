"""Another app ends up with a state that the user is no longer in."""

from collections.abc import Iterator

import numpy as np

from workflowsedu.problems.problem import Harm, Problem, Who, says
from workflowsedu.results.history import History
from workflowsedu.words import quoted


class WrongState(Problem):
    was_overtaken: bool
    states: tuple[str, str] | None
    """Of a lone user who was given a state: the one downstream, and the true one, in quotes."""

    lesson = "05-delivery"
    consequence = says("{self.who} {self._ending}")
    callout = says("{self.cause}, so {self.who.briefly} {self._ending}")

    @classmethod
    def detect(cls, history: History) -> Iterator[Problem]:
        users = history.user_states
        if not (wrong := [user for user, (true, written) in users.items() if true != written]):
            return
        events = history.items.where(subject=wrong).without(delivery=0).sorted("subject", "settled")
        is_older = (np.diff(events["subject"]) == 0) & (np.diff(events["happened"]) < 0)
        last = events.where(subject=events.first().subject).row(-1)
        true, written = users[wrong[0]]
        is_lone = len(wrong) == 1 and written is not None
        yield cls.of(
            history,
            Harm.WRONG,
            Who(len(wrong), len(users), "user", name=history.names.get(last.id, "")),
            last.kind.flow,
            moment=float(np.fmin(last.settled, history.duration)),
            item=last.id,
            was_overtaken=bool(is_older.any()),
            states=(quoted(str(written)), quoted(true)) if is_lone else None,
        )

    @property
    def _ending(self) -> str:
        if self.states:
            return "ended up {} downstream, not {}".format(*self.states)
        return "ended up in the wrong state downstream"

    @property
    def cause(self) -> str:
        if self.was_overtaken and self.states:
            return f"the older {self.states[0]} event was handled last"
        if self.was_overtaken:
            return "an older event was handled after a newer one"
        return "no Action wrote the latest state"
