"""Cards that decide what runs next: helper calls, answers, endings and branches."""

from dataclasses import field
from typing import Annotated, ClassVar, Literal

from workflowsedu.model.cards.base import Branch, Card, Cards, Query
from workflowsedu.model.fields import (
    Count,
    ErrorStatus,
    HelperName,
    Name,
    Size,
    Switch,
    Text,
    expects,
)
from workflowsedu.model.part import ScenarioError
from workflowsedu.model.platform import Platform
from workflowsedu.model.terms import Demotion, Start
from workflowsedu.model.values import AnyCondition


class _HelperCard(Card, abstract=True):
    """A card that runs a helper flow.

    Args:
        helper: The name of the helper flow.
    """

    helper: HelperName

    @property
    def calls(self) -> str:
        return self.helper


class CallFlow(_HelperCard):
    """Runs a helper on the same events and the latest list, and waits for it.

    Example:
        >>> card = wf.CallFlow("Suspend")
    """

    kind = "Call Flow"


class CallFlowAsync(_HelperCard):
    """Starts a helper in standard mode and goes on, never learning how it ends.

    Example:
        >>> card = wf.CallFlowAsync("Suspend")
    """

    kind = "Call Flow Async"
    starts_helper = Start.ASYNC


LoopVariant = Literal[
    "For Each",
    "Object For Each",
    "Repeat",
    "Map",
    "Reduce",
    "Filter Custom",
    "Find Custom",
    "Sort Custom",
    "Unique Custom",
]


class ForEach(_HelperCard):
    """Runs a helper for each record of the latest search, or else each event of the batch.

    Args:
        concurrency: How many helpers run at one time.
        ignore_errors: Go on after a helper fails.
        records: Walk a list of this length, which the flow has made itself, instead.
        variant: Which of Okta's loop cards it is. All run alike, but they take different fixes.
        noun: What a reader calls one item of its own list, such as "leaver".

    Example:
        >>> card = wf.ForEach("One leaver", concurrency=5, ignore_errors=True)
    """

    kind = "For Each"
    helper_gets = "each item"
    concurrency: Size = 1
    ignore_errors: Switch = False
    records: Count | None = None
    variant: LoopVariant = field(default="For Each", kw_only=True)
    noun: Name = field(default="record", kw_only=True)
    first: Size | None = field(default=None, kw_only=True, metadata={"hidden": True})
    listed_by: Text = field(default="", kw_only=True, metadata={"hidden": True})
    """In an export, the card elsewhere that fetched its list, and returned only the `first`."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.ignore_errors and not self.can_ignore_errors:
            raise ScenarioError(
                f"Okta's {self.variant} card cannot ignore errors. Use For Each, or put If Error "
                "in the helper."
            )

    @property
    def title(self) -> str:
        return self.name or self.variant + (" - Ignore Errors" if self.ignore_errors else "")

    @property
    def can_ignore_errors(self) -> bool:
        return self.variant == "For Each"

    @property
    def gathers_results(self) -> bool:
        return self.variant not in ("For Each", "Object For Each", "Repeat")

    @property
    def counts_rounds(self) -> bool:
        return self.variant == "Repeat"

    @property
    def takes_list(self) -> bool:
        return self.records is None

    @property
    def query(self) -> Query | None:
        return None if self.records is None else Query("own list", self.records, self.first)

    def helpers_at_once(self, platform: Platform) -> int:
        return self.concurrency

    def fails_with_helper(self, platform: Platform) -> bool:
        return not self.ignore_errors


_AnswerStatus = Annotated[
    Literal[200] | ErrorStatus,
    expects("200 or 400 to 599: a flow can send nothing else, and no hook follows a redirect"),
]


class Close(Card):
    """Answers the caller now. The rest of the flow runs in standard mode.

    Args:
        status: The answer: 200, or 400 to 599.

    Example:
        >>> card = wf.Close()
    """

    kind = "Close"
    demotes = Demotion.CLOSE
    status: _AnswerStatus = 200


class Return(Card):
    """Ends the flow, answering 200.

    Example:
        >>> card = wf.Return()
    """

    kind = "Return"
    exits = ("return",)


class ReturnRaw(Card):
    """Ends the flow, answering with the status that you choose.

    Args:
        status: The answer: 200, or 400 to 599.

    Example:
        >>> card = wf.ReturnRaw(404)
    """

    kind = "Return Raw"
    exits = ("return",)
    status: _AnswerStatus = 200


class ReturnError(Card):
    """Ends the flow with an error.

    Example:
        >>> card = wf.ReturnError()
    """

    kind = "Return Error"
    exits = ("error",)


class ReturnErrorIf(Card):
    """Ends the flow with an error if the condition holds.

    Args:
        condition: A `Compare` or a `Chance`.

    Example:
        >>> card = wf.ReturnErrorIf(wf.Compare("state", "==", "locked"))
    """

    kind = "Return Error If"
    exits = ("go on", "error")
    condition: AnyCondition


class ContinueIf(Card):
    """Ends the flow without an error, unless the condition holds.

    Args:
        condition: A `Compare` or a `Chance`.

    Example:
        >>> card = wf.ContinueIf(wf.Compare("state", "==", "inactive"))
    """

    kind = "Continue If"
    exits = ("go on", "return")
    condition: AnyCondition


class If(Card):
    """Runs one of two lists of cards.

    Args:
        condition: A `Compare` or a `Chance`.
        then: The cards to run if it holds.
        otherwise: The cards to run if it does not.
        block: Be Okta's If/ElseIf, in which a card that would end the flow ends only the branch.

    Example:
        >>> card = wf.If(wf.Chance(0.1), then=[wf.Action("Open ticket")])
    """

    kind = "If"
    branch_kinds = (
        Branch("then", "then", "if chosen"),
        Branch("otherwise", "otherwise", "if chosen"),
    )
    condition: AnyCondition
    then: Cards = ()
    otherwise: Cards = ()
    block: Switch = False

    ELSE_IF: ClassVar[str] = "Else If"

    @property
    def is_block(self) -> bool:
        return self.block

    @property
    def holds_further_branches(self) -> bool:
        return self.block and self.name == self.ELSE_IF


class IfError(Card):
    """Tries some cards, runs others if they fail, and goes on. A Return ends only its list.

    Args:
        cards: The cards to try.
        handler: The cards to run after an error.
        hands_on_error: Whether the handler gives later cards a value, so that they know of it.

    Example:
        >>> card = wf.IfError([wf.Action("Suspend")], handler=[wf.Action("Alert")])
    """

    kind = "If Error"
    is_block = True
    branch_kinds = (Branch("cards", "try"), Branch("handler", "on error", "after an error"))
    cards: Cards = ()
    handler: Cards = ()
    hands_on_error: Switch = field(default=False, kw_only=True)
