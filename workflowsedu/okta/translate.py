"""Turns the cards of one exported flow into the model's. No field's text is carried over."""

from collections.abc import Callable, Sequence
from itertools import chain
from typing import Any, NamedTuple

from workflowsedu.model import cards
from workflowsedu.model.cards import Card
from workflowsedu.model.facts import FACTS
from workflowsedu.model.positions import Position
from workflowsedu.model.values import Chance, Value
from workflowsedu.okta import kinds, typed
from workflowsedu.okta.assumptions import GUESSES, assume
from workflowsedu.okta.document import Method, Port
from workflowsedu.okta.lists import Lists
from workflowsedu.okta.order import OrderedCard
from workflowsedu.okta.wires import Wires
from workflowsedu.words import clean_name

_OKTAS_PAGE = FACTS["stream_page_size"].value
_UNDECIDED = Chance(0.5)


class _Draft(NamedTuple):
    """A card that still lacks the values of its guesses, and the cards of its branches."""

    card: Card
    guesses: Sequence[str] = ()
    branches: Sequence[Sequence["_Draft"]] = ()
    method: Method | None = None


class Translator:
    """Makes the model's cards for one flow, and notes what it had to assume.

    `helper` gives the name of the flow that an input refers to. `alias` gives a name, such as
    "Table 1", that stands for a typed value throughout the file.
    """

    def __init__(
        self,
        methods: Sequence[Method],
        wires: Wires,
        lists: Lists,
        helper: Callable[[Any], str],
        alias: Callable[[str, Any], str],
    ) -> None:
        self._wires, self._lists, self._helper, self._alias = wires, lists, helper, alias
        self._written_back = _written_back(methods, wires)
        self.fixed_assumptions: list[tuple[str, str]] = []
        """Other assumptions, each with the title of its card."""
        self.positions: dict[Method, Position] = {}
        self.unknown: list[tuple[str, str]] = []
        """The title and the kind of each card that we do not know, and made a Function of."""

    def cards(self, steps: Sequence[OrderedCard]) -> list[Card]:
        """The model's cards for these."""
        return [self._finish(draft, (i,)) for i, draft in enumerate(self._drafts(steps))]

    def _drafts(self, steps: Sequence[OrderedCard]) -> list[_Draft]:
        drafts = []
        for step in steps:
            made = self._translate(step)
            draft = made if isinstance(made, _Draft) else _Draft(made)
            drafts.append(draft._replace(method=step.method))
        return drafts

    def _finish(self, draft: _Draft, position: Position) -> Card:
        card = draft.card
        if draft.method:
            self.positions[draft.method] = position
        for name in draft.guesses:
            card = assume(card, name, GUESSES[name].default)
        branches = {
            kind.field: [self._finish(each, (*position, n, i)) for i, each in enumerate(drafts)]
            for n, (kind, drafts) in enumerate(zip(card.branch_kinds, draft.branches, strict=False))
        }
        return card.but(**branches) if branches else card

    def _translate(self, step: OrderedCard) -> Card | _Draft:
        method, name = step.method, clean_name(step.method.title)
        branches = [self._drafts(branch) for branch in step.branches]
        self._error_flow(method)  # It is one of the flow's helpers, even if the card cannot fail.
        match method.kind:
            case "control:if" if (is_met := typed.outcome_of(method)) is not None:
                return _Draft(cards.If(Chance(int(is_met)), name=name), branches=branches)
            case "control:if":
                return _Draft(cards.If(_UNDECIDED, name=name), ["branch_odds"], branches)
            case "control:branch":
                meaning = "Each branch of an If/ElseIf is as likely as the next"
                self.fixed_assumptions.append((meaning, name))
                return _choice(branches, name)
            case "control:tryCatch":
                handler = branches.pop() if method.handler else []
                return _Draft(
                    cards.IfError(name=name, hands_on_error=_hands_on_error(method)),
                    branches=[list(chain(*branches)), handler],
                )
            case _ if branches:
                block = cards.If(Chance(1), block=True, name=self._unknown(method, name).title)
                return _Draft(block, branches=[list(chain(*branches))])
            case _:
                return self._control(method, name) or self._work(method, name)

    def _control(self, method: Method, name: str) -> Card | _Draft | None:
        match method.kind:
            case "control:wait" | "control:pause" | "control:pauseRaw":
                kind = cards.WaitFor if method.operation == "wait" else cards.Pause
                if (seconds := typed.wait_of(method, self._wires)) is None:
                    return _Draft(kind(name=name), ["wait_seconds"])
                return kind(seconds, name=name)
            case "control:until":
                own_name = "" if name == "Wait Delay Duration" else name
                if seconds := typed.time_from_now(method, self._wires):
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

    def _status(self, method: Method, name: str) -> int:
        port = method.input("statusCode")
        if port.wired:
            self.fixed_assumptions.append(("A status that is computed at run time is 200", name))
        status = int(port.number or 200)
        return status if 400 <= status <= 599 else 200

    def _loop(self, method: Method, name: str) -> _Draft:
        concurrency = method.input("concurrency")
        card = cards.ForEach(
            self._helper(method.input("flo").constant),
            concurrency=int(concurrency.number or 0) or 1,
            ignore_errors=method.kind == "list:asyncEach",
            variant=kinds.LOOPS[method.kind],
            name=name,
        )
        guesses = ["concurrency"] if concurrency.wired else []
        if (size := self._typed_size(method)) is not None:
            return _Draft(card.but(records=size), guesses)
        if method in self._lists.paired:
            return _Draft(card, guesses)
        fetched = [use for use in self._lists.uses[method] if self._lists.is_fetching(use.source)]
        if not fetched:
            return _Draft(card, ["list_length", *guesses])
        for use in fetched:
            source, is_same_list = use.source, not use.origin.is_computed
            if not use.origin.is_whole_list or self._lists.is_paged(source):
                continue
            if is_same_list and (cap := self._lists.cap_of(source)):
                card = card.but(first=cap, listed_by=clean_name(source.title) or cards.Search.kind)
            elif source.calls_service:
                self.fixed_assumptions.append(("One call returns a whole list", name))
        is_of_users = any(self._lists.is_of_users(use.source, use.origin.path) for use in fetched)
        return _sized(card, is_of_users, guesses)

    def _typed_size(self, loop: Method) -> int | None:
        """The most rounds of a loop, if typed values settle that wherever its list comes from."""
        if loop.kind == "control:times":
            rounds = loop.input("count").number
            return None if rounds is None else int(rounds)
        sizes = []
        for origin in self._wires.origins(loop.input("list")):
            listed, maker = origin.port.constant, self._wires.card_of.get(origin.port)
            size = len(listed) if isinstance(listed, list) else getattr(maker, "typed_size", None)
            sizes.append(None if origin.path else size)
        return None if None in sizes else max(filter(None, sizes), default=None)

    def _work(self, method: Method, name: str) -> Card | _Draft:
        if method.module == "@stash":
            return self._table_card(method, name)
        if method.is_function:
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
        if method in self._lists.paired:
            return self._search(method, name=name)
        table = self._alias("Table", method.input("stash").constant)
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
        address = typed.address_of(method, self._wires)
        service = kinds.service_called(method.module, method.operation, address)
        paths = [line.partition("?")[0] for line in address.splitlines()]
        common: dict[str, Any] = typed.retries_of(method) | {
            "name": name,
            "service": clean_name(service),
            "call": kinds.kind_of_call(service, method.operation, address),
            "method": self._alias("Method", (service, method.operation, method.is_action, paths)),
            "api_connector": service != "API Connector" == kinds.service_of(method.module),
            "error_flow": self._error_flow(method),
        }
        if port := method.stream_input:
            return self._stream(method, port, common)
        if method.is_action:
            return cards.Action(whole_list=method in self._lists.paired, **common)
        if method in self._lists.paired:
            return self._search(method, **common)
        return cards.Lookup(**common)

    def _search(self, method: Method, /, **fields: Any) -> _Draft:
        cap = self._lists.cap_of(method)
        search = cards.Search(
            first=cap,
            page_size=None if cap else _OKTAS_PAGE,
            can_stream=not method.is_raw_call,
            shrinks=self._lists.is_worked_off(method),
            **fields,
        )
        return _sized(search, self._lists.is_of_users(method))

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
        return _sized(card, self._lists.is_of_users(method))


def _sized(card: Card, is_of_users: bool, guesses: Sequence[str] = ()) -> _Draft:
    """A card whose list is fetched, with the guess at its length."""
    if is_of_users:
        return _Draft(card.but(noun="user"), ["users", *guesses])
    return _Draft(card, ["job_records", *guesses])


def _written_back(methods: Sequence[Method], wires: Wires) -> dict[Method, Method]:
    """The read behind each Update Row that writes back what was read. A read stands for itself."""
    found: dict[Method, Method] = {}
    for write in (method for method in methods if method.kind == "@stash:updateRow"):
        values = (port for port in write.inputs.values() if port.key != "Row ID")
        table = write.input("stash").constant
        origins = (origin for port in values for origin in wires.origins(port, deep=True))
        upstream = {wires.card_of.get(origin.port) for origin in origins}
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


def _choice(branches: list[list[_Draft]], name: str) -> _Draft:
    """An If/ElseIf as nested Ifs, each of which halves the branches, so that it stays shallow."""

    def half(some: list[list[_Draft]]) -> list[_Draft]:
        return [_choice(some, cards.If.ELSE_IF)] if len(some) > 1 else list(chain(*some))

    middle = max(len(branches) // 2, 1)
    odds = Chance(middle / max(len(branches), 2))
    halves = [half(branches[:middle]), half(branches[middle:])]
    return _Draft(
        cards.If(odds, block=True, name=name, guessed={"condition": "even_odds"}), branches=halves
    )
