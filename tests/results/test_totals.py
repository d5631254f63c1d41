"""Running totals: what they say, what they should say, and when that cannot be known."""

import pytest

import workflowsedu as wf
from tests.builders import at_once, calls, each_event, helper, job, loop, simulate
from workflowsedu.labs.lessons import pagination, streaming
from workflowsedu.results.totals import Flaw, totals

STATE, OBJECT, ROW = "Stream", "Paginate", "Write Row"
COPIED, LOST, FIXED = Flaw.STATE_IS_COPIED, Flaw.UPDATES_LOST, Flaw.KEY_IS_FIXED
READ, ADD = wf.ReadRow("T", "k", seconds=1), wf.AddToValue("row")
WRITE = wf.WriteRow("T", "k", wf.Value("row"), seconds=1)


IN_TURN = {"fetch": pagination.FOR_EACH}


def found(run):
    return [
        (each.place.card.kind, *each.log[-1][2:], each.flaw or "") for each in totals(run.history)
    ]


def streamed(*cards, start=0):
    stream = wf.Stream(None, "Helper", records=4, state={"n": start}, concurrency=1)
    return simulate(*job(stream), helper(*cards))


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, [(STATE, 1, 30, COPIED)]),
        ({"twice": True}, [(STATE, 1, 30, COPIED)] * 2),
        ({"store": pagination.RUN_ROW}, [(ROW, 15, 30, LOST)]),
        (IN_TURN | {"store": pagination.RUN_ROW, "twice": True}, [(ROW, 30, 30, "")] * 2),
        (IN_TURN | {"store": pagination.FIXED_ROW}, [(ROW, 30, 30, "")]),
        (IN_TURN | {"store": pagination.FIXED_ROW, "twice": True}, [(ROW, 60, 30, FIXED)]),
    ],
)
def test_each_place_to_keep_a_count(settings, expected):
    assert found(pagination.lab.run(**settings)) == expected


def test_paginates_object_keeps_its_count():
    run = pagination.break_key.run(stop=pagination.SHORT_PAGE, counts=True)
    assert found(run) == [(OBJECT, 3, 3, "")]


def test_the_log_follows_each_addition_from_the_starting_value():
    run = streamed(wf.Function(seconds=1), wf.AddToValue("State.n", wf.Value("item")), start=10)
    (total,) = totals(run.history)
    assert (total.name, total.flaw) == ("n", COPIED)
    assert [(each.time, each.value, each.expected) for each in total.log] == [
        (1, 11, 11),
        (2, 12, 13),
        (3, 13, 16),
        (4, 14, 20),
    ]


def test_additions_in_a_helper_of_paginates_helper_are_lost():
    paginate = wf.Paginate(records=6, page_size=2, helper="Page", object={"n": 0})
    page = helper(wf.ForEach("Helper"), name="Page")
    run = simulate(*job(paginate), page, helper(wf.AddToValue("n")))
    assert found(run) == [(OBJECT, 0, 6, Flaw.HELPER_HAS_A_COPY)]


def test_a_row_starts_from_its_default_and_tolerates_rounding():
    run = simulate(*loop(10, READ.but(default=5), ADD.but(amount=0.1), WRITE))
    assert found(run) == [(ROW, pytest.approx(6), pytest.approx(6), "")]


def test_a_row_that_each_run_resets_is_right():
    start = job(wf.WriteRow("T", "k", 0), wf.Search(records=3), wf.ForEach("Helper"))
    assert found(simulate(*start, calls(at=50), helper(READ, ADD, WRITE))) == [(ROW, 3, 3, "")]


def test_a_count_of_events_is_meant_to_go_on_from_run_to_run():
    run = simulate(each_event(READ, ADD, WRITE), wf.EventHook("Main", wf.At(0, 10, 20)))
    assert found(run) == [(ROW, 3, 3, "")]


def test_a_count_of_emails_is_right_whether_a_second_run_repeats_or_finishes_the_first():
    def counting(**settings):
        [scenario] = streaming.stop.scenarios({"again": True, **settings}).values()
        main, helper = scenario.flows
        read, write = wf.ReadRow("Sent", "n", default=0), wf.WriteRow("Sent", "n", wf.Value("row"))
        helper = helper.but(cards=[*helper.cards, read, wf.AddToValue("row"), write])
        return wf.simulate(scenario.but(flows=[main, helper]))

    assert found(counting()) == [(ROW, 80, 80, "")]
    assert found(counting(stop=streaming.CANCEL, marks=streaming.MARK_AFTER)) == [(ROW, 40, 40, "")]


@pytest.mark.parametrize(
    "cards",
    [
        [READ, WRITE],
        [READ, wf.SetValue("row", 7), ADD, WRITE],
        [READ.but(default=1), ADD.but(amount=wf.Value("row")), WRITE],
        [READ.but(key="other"), ADD, WRITE],
        [wf.If(wf.Chance(0.5), [READ]), ADD, WRITE],
        [READ, ADD, WRITE, wf.WriteRow("T", "k", wf.Value("item"))],
    ],
)
def test_nothing_is_said_of_a_row_that_is_not_only_added_to(cards):
    assert found(simulate(*at_once(4, *cards))) == []


def test_nothing_is_said_of_state_that_is_set_or_left_alone():
    assert found(streamed(wf.SetValue("State.n", 5), wf.AddToValue("State.n"))) == []
    assert found(streamed(wf.Function())) == []
