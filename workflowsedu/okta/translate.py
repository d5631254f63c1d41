"""Turns the cards of one exported flow into the model's. No field's text is carried over."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from statistics import fmean
from typing import Any, NamedTuple

from workflowsedu.model import cards
from workflowsedu.model.cards import Card
from workflowsedu.model.durations import Uniform
from workflowsedu.model.facts import FACTS
from workflowsedu.model.positions import Position
from workflowsedu.model.values import Chance, Value
from workflowsedu.okta import kinds, typed
from workflowsedu.okta.assumptions import GUESSES, assume
from workflowsedu.okta.document import Method, Port, as_number
from workflowsedu.okta.order import OrderedCard
from workflowsedu.okta.sources import Sources
from workflowsedu.words import clean_name

_UNITS = {"second": 1, "minute": 60, "hour": 3_600, "day": 86_400}
_OKTAS_PAGE = FACTS["stream_page_size"].value
_UNDECIDED = Chance(0.5)


class ListWiring(NamedTuple):
    """What the wires say of a flow's lists."""

    searches: set[Method]
    """Searches whose records a loop or a bulk call takes."""
    paired: set[Method]
    """Those of them and their takers that the model's own rule joins, and takers of the batch."""


class _Draft(NamedTuple):
    """A card that still lacks the values of its guesses, and the cards of its branches."""

    card: Card
    guesses: Sequence[str] = ()
    branches: Sequence[Sequence["Card | _Draft"]] = ()
    causes: str | None = None


class Translator:
    """Makes the model's cards for one flow, and notes what it had to assume.

    `helper` gives the name of the flow that an input refers to, and `table` that of a table.
    """

    def __init__(
        self,
        methods: Sequence[Method],
        lists: ListWiring,
        sources: Sources,
        helper: Callable[[Any], str],
        table: Callable[[Any], str],
    ) -> None:
        self._lists, self._sources, self._helper, self._table = lists, sources, helper, table
        self._written_back = _written_back(methods, sources)
        self.fixed_assumptions: list[tuple[str, str]] = []
        """Other assumptions, each with the title of its card."""
        self.causes: list[tuple[Position, str]] = []
        """The position of each Action that causes an Okta event, with the name of that event."""
        self.unknown: list[tuple[str, str]] = []
        """The title and the kind of each card that we do not know, and made a Function of."""

    def cards(self, steps: Sequence[OrderedCard]) -> list[Card]:
        """The model's cards for these."""
        return [self._finish(draft, (i,)) for i, draft in enumerate(self._drafts(steps))]

    def _drafts(self, steps: Sequence[OrderedCard]) -> list[Card | _Draft]:
        return [draft for step in steps for draft in self._translate(step)]

    def _finish(self, draft: Card | _Draft, position: Position) -> Card:
        if isinstance(draft, Card):
            return draft
        card = draft.card
        if draft.causes:
            self.causes.append((position, draft.causes))
        for name in draft.guesses:
            card = assume(card, name, GUESSES[name].default)
        branches = {
            kind.field: [self._finish(each, (*position, n, i)) for i, each in enumerate(drafts)]
            for n, (kind, drafts) in enumerate(zip(card.branch_kinds, draft.branches, strict=False))
        }
        return card.but(**branches) if branches else card

    def _translate(self, step: OrderedCard) -> Iterator[Card | _Draft]:
        method, name = step.method, clean_name(step.method.title)
        branches = [self._drafts(branch) for branch in step.branches]
        self._error_flow(method)  # It is one of the flow's helpers, even if the card cannot fail.
        match method.kind:
            case "control:if" if (is_met := typed.outcome_of(method)) is not None:
                yield _Draft(cards.If(Chance(int(is_met)), name=name), branches=branches)
            case "control:if":
                yield _Draft(cards.If(_UNDECIDED, name=name), ["branch_odds"], branches)
            case "control:branch":
                meaning = "Each branch of an If/ElseIf is as likely as the next"
                self.fixed_assumptions.append((meaning, name))
                yield _choice(branches, name)
            case "control:tryCatch":
                handler = branches.pop() if method.handler else []
                yield _Draft(
                    cards.IfError(name=name, hands_on_error=_hands_on_error(method)),
                    branches=[list(chain(*branches)), handler],
                )
            case _ if branches:
                block = cards.If(Chance(1), block=True, name=self._unknown(method, name).title)
                yield _Draft(block, branches=[list(chain(*branches))])
            case _:
                yield self._control(method, name) or self._work(method, name)

    def _control(self, method: Method, name: str) -> Card | _Draft | None:
        match method.kind:
            case "control:wait" | "control:pause" | "control:pauseRaw":
                kind = cards.WaitFor if method.operation == "wait" else cards.Pause
                if (seconds := self._wait(method)) is None:
                    return _Draft(kind(name=name), ["wait_seconds"])
                return kind(seconds, name=name)
            case "control:until":
                own_name = "" if name == "Wait Delay Duration" else name
                if seconds := self._time_from_now(method):
                    return cards.WaitFor(seconds, name=own_name or cards.WaitUntil.kind)
                return _Draft(cards.WaitUntil(name=own_name), ["wait_seconds"])
            case "control:spawn":
                return cards.CallFlow(self._helper(method.input("flo").constant), name=name)
            case "control:run":
                return cards.CallFlowAsync(self._helper(method.input("flo").constant), name=name)
            case "control:continueIf" if (is_met := typed.outcome_of(method)) is not None:
                return cards.ContinueIf(Chance(int(is_met)), name=name)
            case "control:continueIf":
                return _Draft(cards.ContinueIf(_UNDECIDED, name=name), ["continue_odds"])
            case "control:throwIf":
                return _Draft(cards.ReturnErrorIf(_UNDECIDED, name=name), ["error_odds"])
            case "control:throw":
                return cards.ReturnError(name=name)
            case "control:return":
                return cards.Return(name=name)
            case "control:returnRaw":
                return cards.ReturnRaw(self._status(method, name), name=name)
            case kind_of_card if kind_of_card in kinds.CLOSE:
                return cards.Close(self._status(method, name), name=name)
        return self._loop(method, name) if method.kind in kinds.LOOPS else None

    def _wait(self, method: Method) -> float | Uniform | None:
        """The seconds of a wait that is typed in, or drawn by Random Integer from a typed range."""
        delay, unit = method.input("delay"), _UNITS.get(str(method.input("unit").constant))
        maker = self._sources.maker(method, delay)
        if unit and maker and maker.kind == "math:random":
            low, high = maker.input("a").number, maker.input("b").number
            if low is not None and high is not None:
                return Uniform(unit * (low + high) / 2, unit * abs(high - low) / 2)
        return unit * delay.number if unit and delay.number is not None else None

    def _time_from_now(self, method: Method) -> float | None:
        """The seconds of a Wait Until whose date is Now with a typed time added."""
        added = self._sources.maker(method, method.input("date"))
        if not (added and added.kind == "date:add"):
            return None
        start = self._sources.maker(added, added.input("start"))
        unit = _UNITS.get(str(added.input("unit").constant).removesuffix("s"))
        scale = added.input("scale").number
        return unit * scale if start and start.kind == "date:now" and unit and scale else None

    def _status(self, method: Method, name: str) -> int:
        port = method.input("statusCode")
        if port.wired:
            self.fixed_assumptions.append(("A status that is computed at run time is 200", name))
        status = int(port.number or 200)
        return status if 400 <= status <= 599 else 200

    def _loop(self, method: Method, name: str) -> _Draft:
        concurrency = method.input("concurrency")
        listed = method.input("list")
        repeats = method.input("count").number if method.kind == "control:times" else None
        if (maker := self._sources.maker(method, listed)) and maker.kind == "list:construct":
            repeats = len(maker.inputs)
        elif maker and maker.kind == "list:sample":
            repeats = maker.input("amount").number
        elif isinstance(listed.constant, list) and listed.constant:
            repeats = len(listed.constant)
        card = cards.ForEach(
            self._helper(method.input("flo").constant),
            concurrency=int(concurrency.number or 0) or 1,
            ignore_errors=method.kind == "list:asyncEach",
            records=None if repeats is None else int(repeats),
            variant=kinds.LOOPS[method.kind],
            name=name,
        )
        guesses = []
        if repeats is None and method not in self._lists.paired:
            fetchers = self._sources.upstream(method, [listed])
            guesses.append("users" if fetchers else "list_length")
            calls = [m for m in fetchers if m.calls_service and m not in self._lists.searches]
            if calls:
                self.fixed_assumptions.append(("One call returns a whole list", name))
            if any(map(typed.reads_one_page, calls)):
                card = card.but(guessed={"name": "one_page"})
        if concurrency.wired:
            guesses.append("concurrency")
        return _Draft(card, guesses)

    def _work(self, method: Method, name: str) -> Card | _Draft:
        if method.module == "@stash":
            return self._table_card(method, name)
        if kinds.is_function(method.module, method.operation):
            calls_something = any(port.type == "flo" for port in method.inputs.values())
            return self._unknown(method, name) if calls_something else cards.Function(name)
        if method.kind == "utility:exportFlo":
            return cards.Function(name)
        if method.calls_service:
            return self._connector(method, name)
        return self._unknown(method, name)

    def _unknown(self, method: Method, name: str) -> Card:
        card = cards.Function(name or "Unknown card")
        self.unknown.append((card.title, clean_name(method.kind).rstrip(":")))
        return card

    def _table_card(self, method: Method, name: str) -> Card | _Draft:
        if method in self._lists.searches:
            return self._search(method, name=name)
        table = self._table(method.input("stash").constant)
        if method.operation == "exportToCSV" and method.input("Limit").number:
            return cards.ReadRow(table, None, name=name, guessed={"name": "all_rows"})
        if (read := self._written_back.get(method)) is None:
            writes = cards.CreateRow if method.operation == "createRow" else cards.WriteRow
            kind = cards.ReadRow if kinds.only_reads(method.operation) else writes
            return kind(table, None, name=name, guessed={"key": "row"})
        key, row = None, f"row of {table}"
        if any(port.wired for port in read.inputs.values()):
            self.fixed_assumptions.append(
                ("A row that is looked up by a value is another for each item", name)
            )
            key = Value("id")
        if method is read:
            return cards.ReadRow(table, key, into=row, name=name)
        return cards.WriteRow(table, key, Value(row), name=name, guessed={"key": "row"})

    def _error_flow(self, method: Method) -> str | None:
        """The flow that "Run another Flow" names. That and "Return Values" both still fail."""
        policy = method.policy
        runs_flow = policy.type == "flo" and policy.flo and isinstance(policy.flo, str)
        return self._helper(policy.flo) if runs_flow else None

    def _connector(self, method: Method, name: str) -> Card | _Draft:
        common = _retries(method)
        common.update(
            name=name, service=clean_name(kinds.service_called(method.module, method.operation))
        )
        common.update(call=kinds.kind_of_call(method.module, method.operation))
        common.update(error_flow=self._error_flow(method))
        if port := method.stream_input:
            return self._stream(method, port, common)
        if method in self._lists.searches:
            return self._search(method, **common)
        if method.is_action:
            action = cards.Action(whole_list=method in self._lists.paired, **common)
            return _Draft(action, causes=kinds.CAUSES.get(method.kind))
        return cards.Lookup(**common)

    def _search(self, method: Method, **fields: Any) -> _Draft:
        cap = typed.cap_of(method)
        search = cards.Search(
            records=0,
            first=cap,
            page_size=None if cap else _OKTAS_PAGE,
            can_stream=not typed.reads_one_page(method),
            **fields,
        )
        return _Draft(
            search.but(guessed={"records": "unknown"}),
            ["users"] if method in self._lists.paired else [],
        )

    def _stream(self, method: Method, helper: Port, common: dict[str, Any]) -> _Draft:
        port = method.input("Limit", "recordLimit", "Record Limit")
        if port.wired:
            self.fixed_assumptions.append(
                ("A limit that is computed at run time is not met", common["name"])
            )
        card = cards.Stream(
            helper=self._helper(helper.constant),
            limit=None if port.number is None else int(port.number),
            checks_inputs=False,
            **common,
        )
        return _Draft(card, ["users"])


def _written_back(methods: Sequence[Method], sources: Sources) -> dict[Method, Method]:
    """The read behind each Update Row that writes back what was read. A read stands for itself."""
    found: dict[Method, Method] = {}
    for write in (method for method in methods if method.kind == "@stash:updateRow"):
        values = (port for port in write.inputs.values() if port.key != "Row ID")
        table = write.input("stash").constant
        upstream = sources.upstream(write, values)
        for read in (m for m in methods if m in upstream and m.input("stash").constant == table):
            if kinds.only_reads(read.operation):
                found |= {write: read, read: read}
    return found


def _hands_on_error(if_error: Method) -> bool:
    """Whether the error branch has a value for an output that a later card reads."""
    read = {port.key for port in if_error.outputs_read}
    inside = if_error.handler.methods if if_error.handler else ()
    returned = (port for m in inside if m.kind == "control:return" for port in m.inputs.values())
    given = (port for port in returned if port.wired or port.data not in (None, "", "[]", [], {}))
    return any(port.key in read for port in given)


def _retries(method: Method) -> dict[str, Any]:
    """A connector's retry fields. Okta gives the delay in milliseconds, or as a range of them."""
    retries, delay = int(as_number(method.policy.retry) or 0), method.policy.delay
    ends = [as_number(end) for end in (delay if isinstance(delay, list) else [delay])]
    seconds = [end / 1000 for end in ends if end is not None]
    return {"retries": retries, "retry_after": fmean(seconds) if seconds and retries else None}


def _choice(branches: list[list[Card | _Draft]], name: str) -> _Draft:
    """An If/ElseIf as nested Ifs, each of which halves the branches, so that it stays shallow."""

    def half(some: list[list[Card | _Draft]]) -> list[Card | _Draft]:
        return [_choice(some, cards.If.ELSE_IF)] if len(some) > 1 else list(chain(*some))

    middle = max(len(branches) // 2, 1)
    odds = Chance(middle / max(len(branches), 2))
    halves = [half(branches[:middle]), half(branches[middle:])]
    return _Draft(
        cards.If(odds, block=True, name=name, guessed={"condition": "even_odds"}), branches=halves
    )
