"""The rows of a run's tables. Times are in seconds, and not a number until they have come.

An id or a status that is missing is `NONE`, and a term or a card that is missing is None.
"""

from typing import NamedTuple

from workflowsedu.engine.errors import Error
from workflowsedu.model.positions import Place
from workflowsedu.model.services import Service
from workflowsedu.model.terms import Demotion, Mode, Reply, Start, State, Status
from workflowsedu.model.traffic import Source


class ExecutionRow(NamedTuple):
    """One run of a flow. It was started on `size` items, of which `item` is the first."""

    id: int
    number: int
    """What a reader knows it by: other tenants' executions do not count."""
    is_own: bool
    flow: str
    parent: int
    root: int
    start: Start
    depth: int
    created: float
    started: float
    ended: float
    mode: Mode
    final_mode: Mode
    demoted_by: Demotion | None
    demoted_at: float
    demoted_on: Place | None
    status: Status
    ended_on: Place | None
    error: Error | None
    item: int
    size: int


class SpanRow(NamedTuple):
    """A stretch of an execution in one state."""

    execution: int
    state: State
    mode: Mode
    place: Place | None
    start: float
    end: float


class RequestRow(NamedTuple):
    """One attempt by a hook or a caller. `place` is a card that answered before the flow's end."""

    traffic: Source
    delivery: int
    attempt: int
    is_last: bool
    duplicate: bool
    events: int
    execution: int
    sent: float
    deadline: float
    ended: float
    outcome: Reply
    status: int
    place: Place | None

    @property
    def timeout(self) -> float:
        """How long the sender was willing to wait."""
        return round(self.deadline - self.sent, 6)


class CallRow(NamedTuple):
    """One call to a service. If it was `limited`, `limit` is the index of the service's limit."""

    service: Service
    place: Place
    execution: int
    time: float
    ended: float
    status: int
    limited: bool
    limit: int
    broken: bool


class PageRow(NamedTuple):
    """A page of records that a card fetched. `first_match` is the first item of its query."""

    place: Place
    execution: int
    time: float
    first_match: int
    offset: int
    rows: int


class FailureRow(NamedTuple):
    """An error of a card's own, caught or not."""

    error: Error
    execution: int
    time: float


class RefusedStartRow(NamedTuple):
    """A trigger that fired while its flow was off. A retry or a duplicate has no events."""

    flow: str
    time: float
    events: int
