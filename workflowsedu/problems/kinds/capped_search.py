"""A search returns only the first of its matches, and the flow takes them for all."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from workflowsedu.model import cards, edits
from workflowsedu.model.cards import Card, Query
from workflowsedu.model.facts import ADVICE
from workflowsedu.model.flow import Flow, helpers_of
from workflowsedu.model.paths import Visit
from workflowsedu.model.positions import Place, Position, put
from workflowsedu.model.scenario import Scenario
from workflowsedu.model.triggers import Helper
from workflowsedu.model.values import Compare
from workflowsedu.problems.design import Design
from workflowsedu.problems.finding import Finding, Severity
from workflowsedu.problems.problem import Problem
from workflowsedu.problems.repair import Edit, Repair, named, with_fields
from workflowsedu.results.history import What
from workflowsedu.words import few, quoted

_GREEN = "are skipped, and the execution shows green."
_PAGE_BY_HAND = "Follow the API's link or cursor to each next page, or use a card that streams."
_OLD_CARD = "If the card has no such option, replace it with a current one that has."


class CappedSearch(Problem):
    rule, lesson, causes = "capped-search", "07-streaming", (What.PAST_CAP,)
    is_at_fixed_size = True

    @classmethod
    def foresee(cls, design: Design) -> Iterator[Finding]:
        needed_whole = _needed_whole(design)
        for visit, query in design.queries("search"):
            if query.limit != 1 and (told := _consequence(design, visit, query)):
                yield cls.finding(
                    visit, *told, _advice(visit.card, query, needed_whole.get(visit.place))
                )
        for visit in design.visits:
            if visit.card.guessed.get("name") == "all_rows":
                consequence = (
                    "It has a Limit. Any further rows are left out of the file, with no error."
                )
                yield cls.finding(
                    visit,
                    "warning",
                    consequence,
                    "Set its Limit to 0.",
                    rule="capped-export",
                    lesson="08-pagination",
                )
            if (
                visit.card.guessed.get("name") == "one_page"
                and visit.flow not in design.run_in_rounds
            ):
                consequence = (
                    "It walks the answer of one raw call, and nothing fetches a next page. If that "
                    f"API gives a page at a time, as most do, the other records {_GREEN}"
                )
                yield cls.finding(
                    visit,
                    "note",
                    consequence,
                    _PAGE_BY_HAND,
                    rule="one-page",
                    lesson="08-pagination",
                )

    @property
    def returned(self) -> int:
        """How many records the search returns."""
        assert self.place and self.place.card.query
        return self.place.card.query.returned(self.scenario.platform.search_records)

    @property
    def cause(self) -> str:
        title = quoted(self.place and self.place.title)
        return f"{title} returned only the first {self.returned:,}, and reported success"

    @property
    def callout(self) -> str:
        return (
            f"The search stopped at {self.returned:,}, and nothing tells of the other "
            f"{self.who.n:,}"
        )

    def repairs(self, alike: Sequence[Problem]) -> Iterator[Repair]:
        """Get past the cap of a search that one loop walks."""
        assert self.place and isinstance(self.place.card, cards.Search)
        search = self.place.card
        flows = self.scenario.flows_by_name
        takers = [
            v
            for v in flows[self.flow].visits
            if v.card.takes_list and self.place.position in v.lists
        ]
        if len(takers) != 1 or not isinstance(loop := takers[0].card, cards.ForEach):
            return
        below = helpers_of(self.scenario.flows, [loop.helper])
        writes = any(
            isinstance(v.card, cards.WriteRow) for name in below for v in flows[name].visits
        )
        if search.can_stream and (search.service or not (search.first or search.page_size)):
            yield (StreamInstead(self.place, takers[0].place),)
        elif search.first and (loop.gathers_results or writes):
            yield (FetchAllPagesFirst(self.place),)
        elif search.first:
            yield (PageByPage(self.place, takers[0].place),)

    @property
    def obstacle(self) -> str:
        return (
            f"{quoted(self.place and self.place.title)} returns {self.returned:,} records at most, "
            "and no single loop takes them that could be streamed or paged."
        )


def _consequence(design: Design, visit: Visit, query: Query) -> tuple[Severity, str] | None:
    cap = design.platform.search_records
    if "records" not in visit.card.guessed:
        if not (lost := query.matches - query.returned(cap)):
            return None
        is_assumed = query.limit is None or query.limit > cap
        assumed = " That silent stop is our assumption: Okta warns of memory errors."
        return "error", f"Of {query.matches:,} matches, {lost:,} {_GREEN}{assumed * is_assumed}"
    if query.limit is None:
        return "note", (
            "This holds every match in memory. Okta warns of memory errors, and we assume that it "
            f"stops at {cap:,} matches."
        )
    if visit.flow in design.run_in_rounds:
        return (
            "note",
            f"Each round works on {query.limit:,} matches at most. Any that no later round picks "
            f"up {_GREEN}",
        )
    return "warning", f"The flow works on {query.limit:,} matches at most. Any others {_GREEN}"


def _needed_whole(design: Design) -> dict[Place, Card]:
    """For a search, the card that needs its records as one list, if any does."""
    found: dict[Place, Card] = {}
    for flow in design.flows:
        takers: dict[Position | None, Card] = {}
        gathering = None
        for visit in reversed(flow.visits):
            card = takers.get(visit.position, gathering)
            if card and (card.gathers_results or card.effect):
                found[visit.place] = card
            if visit.card.takes_list:
                takers |= dict.fromkeys(visit.lists, visit.card)
            if visit.card.gathers_results:
                gathering = visit.card
    return found


def _advice(card: Card, query: Query, whole: Card | None) -> str:
    """Search Rows, which is a search with a cap and no service, cannot stream."""
    if not getattr(card, "can_stream", True):
        return _PAGE_BY_HAND
    if card.uses_service is None and (card.guessed or query.limit == ADVICE["search_rows"].value):
        return (
            "Read the table page by page, raising Offset until a page comes back short. If the "
            "flow deletes or changes those rows, read every page first, or the pages shift."
        )
    if whole:
        return (
            f"{quoted(whole.title)} needs a list, which a stream does not give. Narrow the search, "
            "or stream the matches into a table and read them from there."
        )
    return f"Set Result Set to Stream Matching Records, and do the work in its helper. {_OLD_CARD}"


@dataclass(frozen=True)
class _ReplaceSearch(Edit):
    search: Place
    loop: Place

    @property
    def query(self) -> dict[str, Any]:
        """The search's fields that any card which fetches records has."""
        fields = self.search.card.given()
        return {name: fields[name] for name in fields.keys() - {"first", "page_size", "can_stream"}}

    def replaced(self, scenario: Scenario, card: Card) -> Scenario:
        """The scenario with the card in the place of the search and its loop."""
        changed = put(scenario, edits.address_of(scenario, self.loop), card)
        return edits.delete(changed, edits.address_of(scenario, self.search))


class StreamInstead(_ReplaceSearch):
    side_effect = "Switching the flow off does not stop a stream: only Cancel does."

    def applied_to(self, scenario: Scenario) -> Scenario:
        stream = cards.Stream(None, self.loop.card.calls or "", checks_inputs=False)
        return self.replaced(scenario, stream.but(**self.query))

    def step(self, scenario: Scenario) -> str:
        search, loop = self.search, quoted(self.loop.title)
        step = (
            f"On {named(scenario, search)}, set Result Set to Stream Matching Records. Give it "
            f"{quoted(self.loop.card.calls)} as its helper, with the inputs Record and State, and "
            f"remove {loop}. {_OLD_CARD}"
        )
        visits = scenario.flows_by_name[search.flow].visits
        between = (
            v.card for v in visits if search.position in v.lists and v.position < self.loop.position
        )
        if titles := few(
            quoted(card.title) for card in between if isinstance(card, cards.Function)
        ):
            step += (
                f" There is then no list for {titles}: filter in the search or in the helper, and "
                "use a table for whatever needs all the records."
            )
        if self.loop.card.gathers_results:
            step += (
                f" Later cards then get nothing from {loop}: have the helper write its result to a "
                "table, and read that after the stream."
            )
        return step


class PageByPage(_ReplaceSearch):
    side_effect = "If the loop adds or removes records there, pages shift."

    def applied_to(self, scenario: Scenario) -> Scenario:
        name, size = edits.free_name("One page", scenario.flows), self.search.card.given()["first"]
        read, again = cards.ReadPage(**self.query, page_size=size), cards.CallFlow(name)
        pager = Flow(
            name,
            Helper(),
            [read, self.loop.card, cards.ContinueIf(Compare("rows", "==", size)), again],
        )
        return edits.insert(self.replaced(scenario, again), ("flows", len(scenario.flows)), pager)

    def step(self, scenario: Scenario) -> str:
        return (
            f"Move the cards from {named(scenario, self.search)} to {quoted(self.loop.title)} into "
            "a new helper flow, which takes an Offset and calls itself with the next one for as "
            "long as a page is full."
        )


@dataclass(frozen=True)
class FetchAllPagesFirst(Edit):
    """For a loop that makes one result of all rows, or under whose changes pages could shift."""

    search: Place
    side_effect = "All the rows are in memory at one time."

    def applied_to(self, scenario: Scenario) -> Scenario:
        return with_fields(
            scenario, self.search, first=None, page_size=self.search.card.given()["first"]
        )

    def step(self, scenario: Scenario) -> str:
        return (
            f"Move {named(scenario, self.search)} into a new helper flow, which takes an Offset, "
            "calls itself with the next one for as long as a page is full, and returns the rows "
            "of all its pages. Run the loop only after that, so that no page shifts when a row "
            "changes."
        )
