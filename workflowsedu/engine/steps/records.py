"""Cards that fetch records: all at once, as a stream, or page by page."""

from workflowsedu.engine import outcomes
from workflowsedu.engine.clock import Process
from workflowsedu.engine.endings import CardError, passed
from workflowsedu.engine.execution import Cursor, Execution
from workflowsedu.engine.ledger import Lot
from workflowsedu.engine.steps.connection import Connection
from workflowsedu.engine.steps.helpers import await_helpers, for_each, run_to_end
from workflowsedu.engine.steps.site import Site, prepare
from workflowsedu.engine.steps.work import hold_memory
from workflowsedu.engine.trace import Happening
from workflowsedu.engine.world import Step
from workflowsedu.model import cards
from workflowsedu.model.terms import Start
from workflowsedu.words import quoted


class _Query:
    """A card's matches, and the fetching of a page of them."""

    def __init__(self, card: cards.Records, site: Site) -> None:
        self._site, self._connection = site, Connection(card, site)
        numbers = range(1, card.records + 1)
        subjects = numbers if card.subjects else ()
        site.world.ledger.revisits |= card.subjects
        self._lot = Lot("record", site.plan.flow.name, site.index, numbers, subjects)

    def returned(self, card: cards.Search | cards.Stream, cap: str) -> int:
        """How many matches the card returns, under the platform's field `cap`."""
        world = self._site.world
        world.passes(cap, card.returned(card.records))
        return card.returned(getattr(world.platform, cap))

    def open(self, execution: Execution, cap: int | None = None) -> range:
        """Tickets for the matches that the card can return. Any past `cap` are skipped."""
        matches = self._site.world.open(self._lot)
        records = matches[:cap]
        execution.mark(matches[len(records) :], outcomes.PAST_CAP)
        execution.held.append((records, outcomes.UNREAD))
        return records

    def fetch(self, execution: Execution, records: range, offset: int, size: int) -> Process[range]:
        """Call the service for one page."""
        self._site.world.tick()
        yield from self._connection.call(execution)
        page, world = records[offset : offset + size], self._site.world
        rows = world.trace.pages
        rows.add(
            rows.row(
                self._site.index, execution.id, world.env.now, records.start, offset, len(page)
            )
        )
        return page

    def keep(self, execution: Execution, records: range) -> None:
        """Make these the list that a later For Each walks."""
        execution.found = records
        unclaimed = outcomes.NOT_WALKED if execution.plan.acts else passed(execution)
        execution.held.append((records, unclaimed))
        hold_memory(execution, len(records) * self._site.world.fact("record_megabytes"))


@prepare.register
def _(card: cards.Search, site: Site) -> Step:
    query = _Query(card, site)
    returned = query.returned(card, "search_records")

    def step(execution: Execution) -> Process[None]:
        records = query.open(execution, returned)
        query.keep(execution, (yield from query.fetch(execution, records, 0, returned)))

    return step


@prepare.register
def _(card: cards.Stream, site: Site) -> Step:
    query, fact, plan = _Query(card, site), site.world.fact, site.world.plans[card.helper]
    returned, page_size = query.returned(card, "stream_records"), fact("stream_page_size")
    state = dict(zip(card.sets, card.state.values(), strict=True))

    def step(execution: Execution) -> Process[None]:
        records = query.open(execution, returned)
        for offset in range(0, max(returned, 1), page_size):
            page = yield from query.fetch(execution, records, offset, page_size)
            error = yield from for_each(
                execution,
                plan,
                page,
                concurrency=card.concurrency,
                stops_on_error=fact("stream_stops_on_error"),
                state=state,
                overhead=fact("stream_record_seconds"),
            )
            if error:
                raise CardError(error.reason)
        execution.mark(execution.items[:1], outcomes.FANNED_OUT)

    return step


@prepare.register
def _(card: cards.Paginate, site: Site) -> Step:
    query, world = _Query(card, site), site.world
    rounds = world.platform.paginate_rounds

    def step(execution: Execution) -> Process[None]:
        records = query.open(execution)
        for name, value in {"break": False, **card.object}.items():
            execution.write(name, value)
        for offset in range(0, rounds * card.page_size, card.page_size):
            page = yield from query.fetch(execution, records, offset, card.page_size)
            if card.helper:
                await_helpers(execution)
                helper = execution.helper(world.plans[card.helper], Start.SYNC, page)
                yield from run_to_end(helper)
                execution.values = helper.values
            _apply_stop_rule(card, execution, page, is_last=offset + len(page) >= len(records))
            if "break" not in execution.values:
                break
        else:
            world.fact("paginate_rounds")
            world.note(Happening.PAGINATE_CAP, site.plan.flow.name, card.stop)
            if world.fact("paginate_cap_fails"):
                raise CardError(f"{quoted(card.title)} reached its last round")
        if card.helper:
            execution.mark(execution.items[:1], outcomes.FANNED_OUT)
        else:
            query.keep(execution, records[: offset + card.page_size])

    return step


def _apply_stop_rule(
    card: cards.Paginate, execution: Execution, page: range, is_last: bool
) -> None:
    if (card.stop == "last page" and is_last) or (card.stop == "empty page" and not page):
        execution.remove("break")
    elif card.stop == "set to true" and is_last and execution.read("break") is False:
        execution.write("break", True)


@prepare.register
def _(card: cards.ReadPage, site: Site) -> Step:
    query, asked = _Query(card, site), (card.service, card.records)

    def step(execution: Execution) -> Process[None]:
        if execution.cursor is None or execution.cursor.query != asked:
            if execution.cursor is not None:
                execution.remove("offset")
            execution.cursor = Cursor(asked, query.open(execution))
        offset = execution.read("offset") or 0
        if not isinstance(offset, int) or not 0 <= offset < 2**62:
            raise CardError(f"{quoted(card.title)} needs an offset that is a whole number")
        page = yield from query.fetch(execution, execution.cursor.records, offset, card.page_size)
        execution.write("offset", offset + len(page))
        execution.write("rows", len(page))
        query.keep(execution, page)

    return step
