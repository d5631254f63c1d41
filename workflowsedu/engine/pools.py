"""The two queues. Lighter than `simpy.Resource`: a free worker costs no event."""

from collections import deque
from collections.abc import Callable

from simpy import Environment, Event

from workflowsedu.engine.clock import deadline


class Pool:
    """Workers, and a line that is first come, first served.

    `on_line` is called whenever a line starts to form.
    """

    def __init__(self, env: Environment, workers: float, on_line: Callable[[], None]) -> None:
        self.env = env
        self.free = workers
        self.line: deque[Event] = deque()
        self.on_line = on_line

    def take(self) -> Event | None:
        """Take a worker, or join the line and return the turn to wait for."""
        if self.free > 0:
            self.free -= 1
            return None
        if not self.line:
            self.on_line()
        turn = Event(self.env)
        self.line.append(turn)
        return turn

    def release(self) -> None:
        """Hand a worker to the head of the line."""
        if self.line:
            self.line.popleft().succeed()
        else:
            self.free += 1

    def leave(self, turn: Event) -> None:
        """Give up a place in the line, or the worker that it has just won."""
        if turn.triggered:
            self.release()
        else:
            self.line.remove(turn)


class Capacity:
    """Adds workers to a pool, once, if it still has a line a while after one formed."""

    def __init__(
        self, env: Environment, workers: float, extra: int, lag: float, on_added: Callable[[], None]
    ) -> None:
        self.pool = Pool(env, workers, self._order)
        self._extra, self._lag, self._on_added = extra, lag, on_added
        self._ordered = not extra

    def _order(self) -> None:
        if not self._ordered:
            self._ordered = True
            deadline(self.pool.env, self._lag).callbacks.append(self._arrive)

    def _arrive(self, _: Event) -> None:
        self._ordered = bool(self.pool.line)
        if self._ordered:
            self._on_added()
            for _worker in range(min(self._extra, len(self.pool.line))):
                self._extra -= 1
                self.pool.release()
            self.pool.free += self._extra
