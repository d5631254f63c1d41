"""The ways an execution can end early, and what its end means for the items that it carries."""

from typing import TYPE_CHECKING

from workflowsedu.engine import outcomes

if TYPE_CHECKING:
    from workflowsedu.engine.execution import Execution


class Returned(Exception):
    """A card has ended the flow without an error."""

    def __init__(self, status: int = 200, *, filtered: bool = False) -> None:
        self.status, self.filtered = status, filtered


class CardError(Exception):
    """A card has failed.

    `action` names it if it is an Action. `blames` is false for the error of a loop over the
    batch: that belongs to one helper's item, not to the item that the loop's own flow is on.
    """

    def __init__(self, reason: str, *, action: str | None = None, blames: bool = True) -> None:
        self.reason, self.action, self.blames = reason, action, blames


def passed(execution: "Execution") -> outcomes.Outcome:
    """The outcome of a list in a flow with no Action. What a loop's helpers decide stands."""
    return outcomes.PASSED_ON if execution.plan.loops else outcomes.PASSED


def settle_success(execution: "Execution", filtered: bool) -> None:
    """Settle whatever no card has claimed."""
    items = range(0) if execution.handed_on else execution.items
    plan, mark = execution.plan, execution.mark
    if filtered or (execution.branched and plan.acts):
        mark(items if plan.loops else items[:1], outcomes.FILTERED)
        for records, unclaimed in execution.held:
            if plan.loops and unclaimed is not outcomes.UNREAD:
                mark(records, outcomes.FILTERED)
    if execution.owns_items:
        if not (plan.acts or filtered):
            mark(items, passed(execution))
        else:
            mark(items[:1], outcomes.NO_ACTION)
            mark(items[1:], outcomes.NO_LOOP)
    for records, unclaimed in execution.held:
        mark(records, unclaimed)


def settle_error(execution: "Execution", error: CardError) -> None:
    """The current item fails, and those whose turn had not come never start."""
    if error.blames:
        caller_decides = execution.parent and not execution.owns_items
        outcome = outcomes.failed(error.reason, error.action if caller_decides else None)
        execution.mark(execution.items[:1], outcome)
    _settle_rest(execution, outcomes.AFTER_ERROR)


def settle_cancel(execution: "Execution") -> None:
    """Nothing that is unfinished will be finished."""
    _settle_cut(execution, outcomes.CANCELED, outcomes.AFTER_CANCEL)


def settle_cutoff(execution: "Execution") -> None:
    """The run has reached `until`."""
    _settle_cut(execution, outcomes.UNFINISHED, outcomes.WAITING)
    if execution.cursor:
        execution.mark(execution.cursor.records, outcomes.WAITING)


def _settle_cut(execution: "Execution", own: outcomes.Outcome, rest: outcomes.Outcome) -> None:
    if len(execution.items) == 1 or (execution.owns_items and not execution.plan.loops):
        execution.mark(execution.items[:1], own)
    _settle_rest(execution, rest)


def _settle_rest(execution: "Execution", outcome: outcomes.Outcome) -> None:
    execution.mark(execution.items, outcome)
    for records, _ in execution.held:
        execution.mark(records, outcome)
