"""What every card declares: its branches, helpers, effects and records."""

from collections.abc import Mapping, Sequence
from dataclasses import field
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, Self

from workflowsedu.model.durations import Distribution
from workflowsedu.model.fields import Instances, Name, Text, expects
from workflowsedu.model.part import Part
from workflowsedu.model.platform import Platform
from workflowsedu.model.terms import Demotion, Start

Exit = Literal["go on", "return", "error"]
"""How a card, or a list of cards, is meant to end."""


class Branch(NamedTuple):
    """A list of cards inside a card: the field that holds it, its label, and when it runs."""

    field: str
    label: str
    runs: Literal["always", "if chosen", "after an error"] = "always"


class Effect(NamedTuple):
    """A change that a card makes. Two cards make the same change if their effects are equal."""

    kind: Literal["Action", "new row", "row"]
    name: str
    method: str | None = None

    @property
    def harms_if_repeated(self) -> bool:
        """False only for writing the same row again."""
        return self.kind != "row"


class Query(NamedTuple):
    """The records that a card fetches or makes. `limit` is the most that the card asks for."""

    kind: Literal["own list", "search", "stream", "pages"]
    matches: int
    limit: int | None = None
    shrinks: bool = False

    def returned(self, cap: int) -> int:
        """How many of the matches the card returns, under the platform's cap."""
        return min(self.matches, cap if self.limit is None else self.limit, cap)

    def fewest_returned(self, platform: Platform) -> int:
        """How many it returns at least. Paging may begin at the end, and return none."""
        caps = {"search": platform.search_records, "stream": platform.stream_records, "pages": 0}
        return self.returned(caps.get(self.kind, self.matches))


class Card(Part, abstract=True):
    """One step of a flow. The class variables are the rules that engine and review share.

    Args:
        name: The card's title. If it is empty, Okta's name for the card is used.
    """

    name: Text = field(default="", kw_only=True)
    guessed: Annotated[Mapping[Name, Name], expects("fields with names of guesses")] = field(
        default_factory=dict, kw_only=True, repr=False, metadata={"hidden": True}
    )
    """Each field that holds our guess at what an export does not say, with the name of the guess.

    Giving the field a value with `but` takes its mark away.
    """

    kind: ClassVar[str]
    """Okta's name for the card."""
    demotes: ClassVar[Demotion | None] = None
    """Why reaching this card ends low-latency mode, if it does."""
    assumed_time: ClassVar[str] = "function_seconds"
    """The platform's field that stands in for a `seconds` of None."""
    helper_gets: ClassVar[Literal["the same items", "each item", "each page"]] = "the same items"
    exits: ClassVar[tuple[Exit, ...]] = ("go on",)
    branch_kinds: ClassVar[tuple[Branch, ...]] = ()
    """One for each field that holds cards."""

    @property
    def title(self) -> str:
        """The card's own name, or else Okta's name for its kind."""
        return self.name or self.kind

    def but(self, **changes: Any) -> Self:
        still_guessed = {name: guess for name, guess in self.guessed.items() if name not in changes}
        return super().but(**{"guessed": still_guessed} | changes)

    def shown(self) -> dict[str, Any]:
        """The fields that a reader needs: those given, and any time, unless they are guessed."""
        seconds = getattr(self, "seconds", None)
        fields = self.given() | ({} if seconds is None else {"seconds": seconds})
        hidden = ("guessed", "method", "listed_by", *self.guessed)
        return {name: fields[name] for name in fields if name not in hidden}

    @property
    def calls(self) -> str | None:
        """The name of the helper flow that the card runs, if any."""
        return None

    @property
    def starts_helper(self) -> Start:
        """Whether it waits for its helper."""
        return Start.SYNC

    @property
    def starts_after_error(self) -> str | None:
        """The name of the flow that its error handling runs, if any."""
        return None

    @property
    def triggers_flow(self) -> str | None:
        """The name of the flow that gets the Okta event which the card causes, if any."""
        return None

    @property
    def flows_named(self) -> list[str]:
        """Every flow that the card can start itself."""
        return [name for name in (self.calls, self.starts_after_error) if name]

    @property
    def uses_service(self) -> str | None:
        """The name of the service that the card calls, if any."""
        return None

    @property
    def kind_of_call(self) -> str | None:
        """What it asks of a service or table, if anything. A limit's `only` goes by this name."""
        return None

    @property
    def method_called(self) -> str:
        """What a limit that counts each method by itself goes by."""
        return self.title

    @property
    def query(self) -> Query | None:
        """The records that the card fetches or makes, if any."""
        return None

    def helpers_at_once(self, platform: Platform) -> int:
        """How many of its helper's executions can be under way at one time."""
        return 1

    @property
    def can_ignore_errors(self) -> bool:
        """Whether it is a loop of which Okta has a form that goes on after a helper fails."""
        return False

    @property
    def gathers_results(self) -> bool:
        """Whether it is a loop that gives later cards what its helpers return."""
        return False

    @property
    def counts_rounds(self) -> bool:
        """Whether it is a loop that runs its helper a number of times, with no list."""
        return False

    def fails_with_helper(self, platform: Platform) -> bool:
        """Whether an error in its helper becomes its own."""
        return bool(self.calls) and self.starts_helper is Start.SYNC

    def usual_seconds(self, platform: Platform) -> float:
        """The card's own average time, for one call and without its helpers and branches."""
        time = getattr(self, "seconds", 0)
        if time is None:
            time = getattr(platform, self.assumed_time)
        return float(time.mean if isinstance(time, Distribution) else time)

    def generous_seconds(self, platform: Platform) -> float:
        """A high estimate of that time, with any retries and further calls."""
        return self.usual_seconds(platform)

    @property
    def branches(self) -> tuple[Sequence["Card"], ...]:
        """The lists of cards inside this one, in the order of `branch_kinds`."""
        return tuple(getattr(self, branch.field) for branch in self.branch_kinds)

    @property
    def is_block(self) -> bool:
        """Whether a Return inside this card ends only its branch."""
        return False

    @property
    def holds_further_branches(self) -> bool:
        """Whether Okta's designer shows its branches as more of those of the card around it."""
        return False

    @property
    def can_fail(self) -> bool:
        """Whether it can end in an error in ordinary use."""
        return "error" in self.exits or (bool(self.calls) and self.starts_helper is Start.SYNC)

    @property
    def is_made_to_fail(self) -> bool:
        """Whether the scenario itself asks for an error here."""
        return "error" in self.exits

    @property
    def effect(self) -> Effect | None:
        """What the card changes outside the flow, if anything."""
        return None

    @property
    def takes_list(self) -> bool:
        """Whether it works on the latest list, or else the batch, and not on the current item."""
        return False

    @property
    def makes_list(self) -> bool:
        """Whether the records that it fetches become the latest list."""
        return False

    @property
    def sets(self) -> tuple[str, ...]:
        """The names of the values that the card can set."""
        return ()

    @property
    def starting_values(self) -> Mapping[str, object]:
        """The State or the object that it starts its helper with, as the helper names them."""
        return {}


Cards = Annotated[Instances[Card], expects("a list of cards, such as [Action('Suspend')]")]
