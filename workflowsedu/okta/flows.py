"""Makes an `ExportedFlow` of each flow in a document."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, Literal

from workflowsedu.model.calls import CallGraph, HelperCall
from workflowsedu.model.cards import Lookup
from workflowsedu.model.flow import Flow, helpers_of
from workflowsedu.model.part import ScenarioError
from workflowsedu.model.positions import at, put
from workflowsedu.model.triggers import ApiEndpoint, Helper, OktaEvent
from workflowsedu.okta import kinds, wires
from workflowsedu.okta.assumptions import GUESSES, assume
from workflowsedu.okta.document import Body, Document, Method
from workflowsedu.okta.entries import ExportedFlow, UnknownCard
from workflowsedu.okta.order import OrderedFlow, all_methods, in_order
from workflowsedu.okta.sources import Sources
from workflowsedu.okta.translate import ListWiring, Translator
from workflowsedu.okta.triggers import inline_hook_kind, trigger_of
from workflowsedu.okta.typed import is_search, reads_one_page
from workflowsedu.words import clean_name, quoted, unique_names

_TRIGGER_ASSUMPTIONS = {
    "none": "A flow with no trigger is started by hand, in the standard queue",
    "connector_event_unknown": "An event card that is not marked as polling is a webhook",
    "api_endpoint": "An API Endpoint that does not read data.events is called directly, and a call "
    "that it refuses is not sent again",
}
_SENDS_BATCHES = "A sender whose list the flow reads sends batches, as an event hook does"
_IS_INLINE_HOOK = "An API Endpoint that answers with commands serves an inline hook"


class DocumentReader:
    """Reads the flows of one document, which share their helpers and tables."""

    def __init__(self, document: Document) -> None:
        flos = document.flos
        names = [clean_name(flo.name) or "Unnamed flow" for flo in flos.values()]
        *names, self._unknown_helper = unique_names([*names, "Unknown helper"])
        self._names = dict(zip(flos, names, strict=True))
        self._bodies = {key: flo.data for key, flo in flos.items() if flo.data}
        self._tables: dict[str, str] = {}
        self._ordered: dict[str, OrderedFlow] = {}
        self._sources: dict[str, Sources] = {}
        for key, body in self._bodies.items():
            with self._errors_name_flow(key):
                self._ordered[key], self._sources[key] = in_order(body), Sources(body)
                self._sources[key].fill_in_constants()
        methods = (method for each in self._ordered.values() for method in all_methods(each.steps))
        self._streamed = {str(port.constant) for m in methods if (port := m.stream_input)}
        self._triggers = {
            key: trigger_of(body, self._ordered[key], key in self._streamed)
            for key, body in self._bodies.items()
        }
        self._batches = {key: self._batch(key) for key in self._bodies}
        self._batch_takers = {card for uses in self._batches.values() for card in uses.takers}

    def entries(self) -> tuple[ExportedFlow, ...]:
        """Each flow, in the file's order."""
        made = []
        for key, name in self._names.items():
            with self._errors_name_flow(key):
                made.append(self._entry(key) if key in self._bodies else _stub(key, name))
        cards = (card for each in made for _, card in each.flow.walk())
        if any(self._unknown_helper in card.flows_named for card in cards):
            made.append(_stub(None, self._unknown_helper))
        return tuple(_with_event_loops(made))

    @contextmanager
    def _errors_name_flow(self, key: str) -> Iterator[None]:
        try:
            yield
        except ScenarioError as error:
            raise ScenarioError(f"flow {quoted(self._names[key])}: {error}") from None

    def _batch(self, key: str) -> wires.ListUses:
        start, (_, trigger) = self._ordered[key].start, self._triggers[key]
        if start and isinstance(trigger, ApiEndpoint | OktaEvent) and not trigger.runs_each_record:
            return wires.uses_of_batch(self._bodies[key], start, self._bodies)
        return wires.ListUses()

    def _first_of_a_list(self, key: str) -> list[Method]:
        start = self._ordered[key].start
        return wires.first_of_a_list(self._bodies[key], start) if start else []

    def _methods_below(self, key: str) -> list[Method]:
        """The cards of a flow, and of the helpers that it calls directly."""
        own = list(all_methods(self._ordered[key].steps))
        called = {str(method.input("flo").constant) for method in own} & self._ordered.keys()
        return own + [m for each in called for m in all_methods(self._ordered[each].steps)]

    def _table(self, key: Any) -> str:
        return self._tables.setdefault(str(key), f"Table {len(self._tables) + 1}")

    def _entry(self, key: str) -> ExportedFlow:
        name, steps, batch = self._names[key], self._ordered[key].steps, self._batches[key]
        start, (kind, trigger) = self._ordered[key].start, self._triggers[key]
        methods, helpers = list(all_methods(steps)), set[str]()

        def helper(reference: Any) -> str:
            if isinstance(reference, str) and reference in self._names:
                helpers.add(reference)
                return self._names[reference]
            return self._unknown_helper

        lists = _list_wiring(self._bodies[key], methods, self._batch_takers)
        translator = Translator(methods, lists, self._sources[key], helper, self._table)
        flow = Flow(name, trigger, translator.cards(steps))

        batches: Literal["from Okta", "maybe"] | None = None
        hook, takers, assumed = None, batch.take_one, _TRIGGER_ASSUMPTIONS.get(kind)
        if batch.takers or batch.take_one:
            batches, assumed = "from Okta", None
        elif kind == "api_endpoint" and (hook := inline_hook_kind(self._methods_below(key))):
            assumed = _IS_INLINE_HOOK
        elif kind == "api_endpoint" and (takers := self._first_of_a_list(key)):
            batches, assumed = "maybe", _SENDS_BATCHES
        titles = [clean_name(each.title) or clean_name(each.kind) for each in takers]
        fixed_assumptions = [(assumed, "Trigger")] if assumed else []
        fixed_assumptions += translator.fixed_assumptions
        return ExportedFlow(
            key,
            flow,
            kind,
            cards=len(methods) if kind == "none" else len(methods) + 1,
            helpers=tuple(sorted(helpers)),
            batches=batches,
            takes_one=None if batch.takers else min(titles, default=None),
            inline_hook=hook,
            event=start.operation if start and kind == "okta_event" else None,
            causes=tuple(translator.causes),
            reads_input=bool(start and any(port.group != "context" for port in start.outputs_read)),
            fixed_assumptions=tuple(fixed_assumptions),
            unknown=tuple(UnknownCard(name, *each) for each in translator.unknown),
        )


def _with_event_loops(entries: list[ExportedFlow]) -> Iterator[ExportedFlow]:
    """The entries, in which an Action triggers a flow if its event can lead back to that Action."""
    flows = [entry.flow for entry in entries]
    listeners = defaultdict(list)
    for entry in entries:
        listeners[entry.event].append(entry)
    events = [
        HelperCall(entry.flow.name, listener.flow.name, position)
        for entry in entries
        for position, event in entry.causes
        for listener in listeners[event]
        if event in kinds.REPEATABLE
        or entry.flow.name not in helpers_of(flows, [listener.flow.name])
    ]
    calls = (
        HelperCall(v.flow, v.card.calls, v.position)
        for f in flows
        for v in f.visits
        if v.card.calls
    )
    cycles = CallGraph((f.name for f in flows), [*events, *calls] if events else []).cycles()
    for entry in entries:
        flow = entry.flow
        for event in (call for call in cycles.get(flow.name, ()) if call in events):
            action = at(flow.cards, event.position).but(
                triggers=event.helper, guessed={"triggers": "event"}
            )
            flow = flow.but(cards=put(flow.cards, event.position, action))
        yield replace(entry, flow=flow)


def _stub(key: str | None, name: str) -> ExportedFlow:
    # As a Function, its time would count as CPU time, and get the flow throttled.
    work = assume(Lookup("Not in the file"), "stub_seconds", GUESSES["stub_seconds"].default)
    return ExportedFlow(key, Flow(name, Helper(), [work]), "stub")


def _list_wiring(body: Body, methods: list[Method], batch_takers: set[Method]) -> ListWiring:
    """Match a flow's searches with the loops and bulk calls that take their records, by the wires.

    In the model, a card with no list of its own takes the latest search, or else the batch. Only
    those that the wires join in the same way are paired.
    """
    uses = dict(_searches(body))
    places = {method: place for place, method in enumerate(methods)}
    last_batch_taker = max((places[key] for key in places.keys() & batch_takers), default=-1)
    unpaged = uses.keys() - _paged(methods)
    searches = [method for method in methods[last_batch_taker + 1 :] if method in unpaged]
    paired = set(batch_takers)
    for search, end in zip(searches, [*map(places.get, searches[1:]), None], strict=False):
        stretch = methods[places[search] : end]
        loops = [method for method in stretch if method in uses[search].loops]
        if takers := loops[-1:] or [method for method in stretch if method in uses[search].whole]:
            paired |= {search, *takers}
    return ListWiring(set(searches), paired)


def _paged(methods: list[Method]) -> set[Method]:
    """The Search Rows cards of each table that the flow reads with an offset, on any page."""
    searches = [(m, str(m.input("stash").constant)) for m in methods if m.kind in kinds.SEARCH_ROWS]
    tables = {table for m, table in searches if m.input("Offset").wired or m.input("Offset").number}
    return {method for method, table in searches if table in tables}


def _searches(body: Body) -> Iterator[tuple[Method, wires.ListUses]]:
    """Each search whose records a loop or a bulk call takes."""
    for method in body.methods:
        if is_search(method):
            follow = wires.loops_over_answer if reads_one_page(method) else wires.uses_of_result
            if (uses := follow(body, method)).takers:
                yield method, uses
        for inner in method.bodies:
            yield from _searches(inner)
