"""Lesson 8: where a running total survives, and what makes paging stop."""

from dataclasses import replace
from typing import Literal

import workflowsedu as wf
from workflowsedu.labs import causes
from workflowsedu.labs.controls import Choice, Slider, Toggle
from workflowsedu.labs.figures import is_all_done, matches, missed_of_all
from workflowsedu.labs.lab import Lab
from workflowsedu.labs.steps import Goal, Step
from workflowsedu.model.cards import Card
from workflowsedu.results.totals import totals
from workflowsedu.words import count, duration

PAGE = 10
"""Records on a page. The counting labs use only whole pages."""

STATE, OBJECT, RUN_ROW, FIXED_ROW = STORES = (
    "State",
    "Paginate's object",
    "Table row, keyed by run",
    "Table row, fixed key",
)
STOPS: dict[str, Literal["last page", "empty page", "never", "set to true"]] = {
    "Remove it at a short page": "last page",
    "Remove it at an empty page": "empty page",
    "Remove it if no next link": "never",
    "Set it to true": "set to true",
}
SHORT_PAGE, EMPTY_PAGE, NO_NEXT_LINK, SET_TO_TRUE = STOPS
ADD_TO_REPORT = wf.Action("Add to report", whole_list=True)


def _scenario(cards: list[Card], helpers: list[wf.Flow], *starts: float) -> wf.Scenario:
    return wf.Scenario(
        flows=[wf.Flow("Report", wf.Scheduled(), cards), *helpers],
        services=[wf.Service("API")],
        traffic=[wf.Calls("Report", wf.At(*starts))],
        platform=wf.Platform.ideal(stream_page_size=PAGE),
    )


def counting(
    records: int, store: str, concurrency: int, twice: bool = False, stop: str = EMPTY_PAGE
) -> wf.Scenario:
    """A report checks each record, and tries to keep count."""
    work: list[Card] = [wf.Action("Check record", seconds=0.5)]
    helpers = []
    if store == OBJECT:
        one_page = [
            wf.ContinueIf(wf.Compare("item", "!=", None)),
            wf.ForEach("One record", concurrency),
            wf.AddToValue("count", PAGE),
        ]
        helpers.append(wf.Flow("One page", wf.Helper(), one_page))
        fetch: Card = wf.Paginate(
            "API",
            records=records,
            seconds=0.2,
            page_size=PAGE,
            stop=STOPS[stop],
            helper="One page",
            object={"count": 0},
        )
    else:
        fetch = wf.Stream(
            "API", "One record", records=records, seconds=0.2, concurrency=concurrency
        )
        if store == STATE:
            fetch = fetch.but(state={"count": 0})
            work.append(wf.AddToValue("State.count"))
        else:
            key = wf.Value("root") if store == RUN_ROW else "total"
            work += [
                wf.ReadRow("count", key, "count", default=0, seconds=0.1),
                wf.AddToValue("count"),
                wf.WriteRow("count", key, wf.Value("count"), seconds=0.1),
            ]
    helpers.append(wf.Flow("One record", wf.Helper(), work))
    return _scenario([fetch], helpers, *((0, records) if twice else (0,)))


def total(run: wf.Run) -> object:
    """The count that the report ends with, wherever it is kept."""
    return next((each.log[-1].value for each in reversed(totals(run.history))), 0)


STORE = Choice("store", "Keep the count in", STORES, STATE)
CONCURRENCY = Slider("concurrency", "Concurrency", (1, 2, 5, 10), 1)

lab = Lab(
    "pagination",
    "Count the records",
    controls=(
        Slider("records", "Records", range(PAGE, 101, PAGE), 30),
        STORE,
        CONCURRENCY,
        Toggle("twice", "Run the report twice"),
    ),
    scenario=counting,
    views=("flow", "pages"),
    figure=lambda run: f"the count says {total(run)}",
    steps=(
        Step(
            "State",
            "The flow streams 30 records to a helper, and sends along a count of 0 in State. Each "
            "helper adds 1 to it. What does the count say after the last record?",
            options=("0", "1", "10", "30"),
            outcome=lambda run: str(total(run)),
            why="Each helper gets a fresh copy of State, adds 1 to 0, and is gone. Nothing "
            "warns you.",
        ),
        Step(
            "A safe place",
            "Paginate is a card that fetches a page in each round, and hands an object on to the "
            "next round. A table lives outside the flow. Find a place where the count reaches 30.",
            controls=("store",),
            goal=lambda run: total(run) == 30,
            answer={"store": OBJECT},
            why="Paginate's object and a table row both outlive a helper. State does not.",
        ),
        Step(
            "A race",
            "Each helper reads the row, adds 1, and writes it back. Concurrency is how many "
            "helpers run at one time. Can you make the count go wrong?",
            settings={"store": RUN_ROW},
            controls=("concurrency",),
            goal=lambda run: total(run) != 30,
            answer={"concurrency": 5},
            why="Helpers that run together read the same number, and overwrite each other.",
        ),
        Step(
            "Twice",
            "The report now runs twice, and each run should count only its own 30 records. Which "
            "place does that?",
            settings={"store": FIXED_ROW, "twice": True},
            controls=("store",),
            goal=lambda run: total(run) == 30,
            answer={"store": RUN_ROW},
            why="With a fixed key, one run adds to the last. Each run needs a count of its own.",
            is_more=True,
        ),
    ),
)


def reading_the_log(stop: str) -> wf.Scenario:
    """Paginate reads a log that always offers a next page."""
    card = wf.Paginate("API", records=2_500, seconds=0.5, page_size=1_000, stop=STOPS[stop])
    return _scenario([card, ADD_TO_REPORT], [], 0)


break_key = Lab(
    "pagination-break",
    "2,500 log events, 1,000 on a page",
    controls=(Choice("stop", "The break key", tuple(STOPS), EMPTY_PAGE),),
    scenario=reading_the_log,
    views=("flow", "pages"),
    figure=lambda run: count(len(run.history.calls), "call"),
    steps=(
        Step(
            "Break",
            "Paginate's object has a key named break, which decides when the paging ends. This "
            "log has three pages, and after the last you set break to true. How many calls are "
            "made?",
            settings={"stop": SET_TO_TRUE},
            options=("3", "4", "5,000"),
            outcome=lambda run: f"{len(run.history.calls):,}",
            why="Paginate stops when the key is gone, whatever its value. So it runs on to its "
            "cap of 5,000 rounds.",
        ),
        Step(
            "The last page",
            "This log always offers a link to a next page, as Okta's System Log does when you "
            "poll it. A short page is one that is not full. Read the log in the fewest calls.",
            settings={"stop": NO_NEXT_LINK},
            controls=("stop",),
            goal=lambda run: len(run.history.calls) == 3,
            answer={"stop": SHORT_PAGE},
            why="A short page must be the last. Waiting for an empty one costs one more call.",
        ),
    ),
)


def recursing(rows: int, page_size: int) -> wf.Scenario:
    """A helper reads one page, and calls itself unless the page was short."""
    cards = [
        wf.ReadPage("API", records=rows, seconds=0.5, page_size=page_size),
        ADD_TO_REPORT,
        wf.ContinueIf(wf.Compare("rows", "==", page_size)),
        wf.CallFlow("Next page"),
    ]
    return _scenario([wf.CallFlow("Next page")], [wf.Flow("Next page", wf.Helper(), cards)], 0)


recursion = Lab(
    "pagination-recursion",
    "A helper that calls itself",
    controls=(
        Slider("rows", "Rows", (1_000, 2_500, 5_000, 10_000, 15_000, 20_000), 5_000),
        Slider("page_size", "Rows on a page", (50, 100, 200, 1_000, 3_500), 50),
    ),
    scenario=recursing,
    views=("flow", "pages"),
    figure=missed_of_all,
    steps=(
        Step(
            "Too deep",
            "This helper reads a page, and calls itself unless the page was short. Depth is how "
            "many of those calls are open, one inside another. Raise the rows until it fails.",
            controls=("rows",),
            goal=lambda run: not is_all_done(run),
            answer={"rows": 15_000},
            why="At 250 levels it fails with “Stack limit exceeded”. That is 12,500 rows at 50 a "
            "page.",
            is_more=True,
        ),
        Step(
            "Further",
            "The table has 20,000 rows. Read them all.",
            settings={"rows": 20_000},
            controls=("page_size",),
            goal=is_all_done,
            answer={"page_size": 100},
            why="The limit is on pages, not rows, so bigger pages reach further.",
            is_more=True,
        ),
    ),
)


challenge = Lab(
    "pagination-challenge",
    "Count 100 log events",
    controls=(
        replace(STORE, default=RUN_ROW),
        replace(CONCURRENCY, default=5),
        Choice(
            "stop",
            "The break key",
            (SET_TO_TRUE, EMPTY_PAGE, NO_NEXT_LINK),
            SET_TO_TRUE,
            needs=lambda s: s["store"] == OBJECT,
        ),
    ),
    scenario=lambda records=100, **design: counting(records, **design),
    views=("flow", "pages"),
    steps=(
        causes.diagnosis(
            "The log has 100 events, and the report says that it checked 20.",
            (causes.CAPPED, causes.OVERWRITTEN, causes.ENDED_EARLY),
            "All 100 helpers ran and succeeded, five at the same moment. Each five added only 1.",
        ),
    ),
    task="You are building a connector for that endless log. Make its count right, and quick.",
    goals=(
        Goal(
            "The count is right",
            lambda run: total(run) == matches(run),
            lambda run: f"{total(run)} of {matches(run)}",
        ),
        Goal(
            "It checks five events a second",
            lambda run: is_all_done(run) and run.duration <= matches(run) / 5,
            lambda run: f"{duration(run.duration)} for {matches(run)}",
        ),
    ),
    loads={"300 events": {"records": 300}},
    hint="To be fast, you need concurrency. Which place is updated once a page, by one helper at "
    "a time? Then make sure that the paging ends.",
    answer={"store": OBJECT, "concurrency": 5, "stop": EMPTY_PAGE},
    why="Paginate's rounds run in turn, so no two helpers race for the count.",
)
