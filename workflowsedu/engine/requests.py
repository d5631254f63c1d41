"""The sender's side of a call. Its clock is its own: a timeout never stops the flow."""

import math
from typing import NamedTuple

from simpy import Event

from workflowsedu.engine.clock import DEADLINE, Alarm
from workflowsedu.engine.rows import NONE, codes
from workflowsedu.engine.world import World
from workflowsedu.model.terms import Reply

_REPLY = codes(Reply)


class Attempt(NamedTuple):
    """Which attempt at which delivery a request is."""

    traffic: int
    delivery: int
    number: int = 1
    duplicate: bool = False
    events: int = 0


class Request(Event):
    """One attempt. It fires with a `Reply` at the first answer, or when the sender gives up."""

    def __init__(self, world: World, attempt: Attempt, timeout: float) -> None:
        super().__init__(world.env)
        self.execution = NONE
        self._world, self._attempt = world, attempt
        self._sent, self._timeout = world.env.now, timeout
        world.unanswered[self] = self.end
        world.tick()

    @property
    def is_repeat(self) -> bool:
        """Whether it is a retry or a duplicate."""
        return self._attempt.number > 1 or self._attempt.duplicate

    def start_clock(self) -> None:
        """Give up at the deadline, unless the answer came at once."""
        if not self.triggered:
            deadline = Alarm(self.env, self._timeout, DEADLINE)
            deadline.callbacks.append(lambda _: self.end(Reply.TIMEOUT))

    def answer(self, status: int, card: int = NONE) -> None:
        """Send a status, if the sender is still listening."""
        self.end(
            Reply.SUCCESS if status < 400 else Reply.REFUSED if status < 500 else Reply.ERROR,
            status,
            card,
        )

    def end(self, reply: Reply, status: int = NONE, card: int = NONE) -> None:
        """Record how the attempt ended, unless it has."""
        if not self.triggered:
            del self._world.unanswered[self]
            ended = math.nan if reply is Reply.IN_PROGRESS else self.env.now
            times = self._sent, self._sent + self._timeout, ended
            rows = self._world.trace.requests
            rows.packed += rows.pack(
                *self._attempt, self.execution, *times, _REPLY[reply], status, card
            )
            self.succeed(reply)
