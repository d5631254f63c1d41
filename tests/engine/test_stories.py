"""Troubles that admins really meet, each with its cure, to show that the mechanisms compose."""

import pytest

import workflowsedu as wf
from tests.builders import (
    at_once,
    calls,
    counts,
    each_event,
    endpoint,
    events,
    helper,
    job,
    loop,
    of,
    rows,
    simulate,
)

UPDATE = wf.Action("Update", "API")
API = wf.Service("API")


def test_a_flow_that_passes_by_hand_loses_people_in_a_burst():
    flow = each_event(wf.Action(fails_on={4: 500}))
    assert list(simulate(flow, calls()).executions.status) == ["success"]
    assert simulate(flow, events(10)).fates()["done"] == 3


def test_one_event_opens_two_tickets_until_the_flow_closes_first():
    ticket = UPDATE.but(seconds=5)
    assert len(simulate(endpoint(ticket), API, events()).calls) == 2
    assert len(simulate(endpoint(wf.Close(), ticket), API, events()).calls) == 1


def test_an_impatient_caller_gives_up_long_before_the_endpoint_does():
    run = simulate(endpoint(wf.Lookup(seconds=90)), wf.Calls("Main", wf.Burst(1), timeout=10))
    assert (run.requests.ended.item(), run.duration) == (10, 90)


@pytest.mark.parametrize(("kind", "ends"), [("token", [3]), ("registration", [3, 6])])
def test_fetching_a_token_first_makes_a_fast_hook_time_out(kind, ends):
    hook = wf.InlineHook("Main", wf.Burst(1), kind, overhead=0.8)
    run = simulate(endpoint(wf.Lookup(seconds=2.5)), hook)
    assert rows(run.requests, "outcome", "ended") == [("timeout", end) for end in ends]


@pytest.mark.parametrize(("marks", "repeats"), [(False, 70), (True, 0)])
def test_marking_each_user_makes_a_bulk_job_safe_to_run_again(marks, repeats):
    user = wf.Value("item")
    check = wf.ReadRow("Done", user), wf.ContinueIf(wf.Compare("row", "==", None))
    cards = [*check[: 2 * marks], UPDATE.but(seconds=1), wf.WriteRow("Done", user)]
    halt = wf.BrokenConnection("API", at=70, until=200)
    run = simulate(*loop(100, *cards), API, halt, calls(at=300))
    assert counts(run.calls.status) == {200: 100 + repeats, 401: 1}


@pytest.mark.parametrize(("second_at", "refused"), [(0, 50), (900, 0)])
def test_two_export_cards_share_one_allowance(second_at, refused):
    cards = wf.Search(records=125), wf.ForEach("Helper", ignore_errors=True)
    jobs = *job(*cards, name="Flows"), *job(*cards, name="Folders", at=second_at)
    run = simulate(*jobs, helper(UPDATE), wf.Service("API", wf.FixedWindow(200, 900)))
    assert run.calls.limited.sum() == refused


def test_a_table_search_misses_rows_until_it_is_paged():
    capped = job(wf.Search(records=5000, first=3500), wf.ForEach("Helper"))
    assert simulate(*capped, helper(wf.Action())).fates() == {"done": 3500, "skipped": 1500}
    more = wf.ContinueIf(wf.Compare("rows", "==", 3500)), wf.CallFlow("Main")
    paged = job(wf.ReadPage(records=5000, page_size=3500), wf.ForEach("Helper"), *more)
    assert simulate(*paged, helper(wf.Action())).fates() == {"done": 5000}


def test_a_clean_up_outgrows_the_first_200_until_it_streams():
    capped = job(wf.Search(records=1000, first=200), wf.ForEach("Helper"))
    streamed = job(wf.Stream(None, "Helper", records=1000))
    assert [simulate(*j, helper(wf.Action())).fates()["done"] for j in (capped, streamed)] == [
        200,
        1000,
    ]


def test_if_error_lets_a_loop_pass_an_unknown_user():
    run = simulate(*loop(100, wf.IfError([wf.Action(fails_on={37: 404})])))
    assert run.fates() == {"done": 99, "skipped": 1}


def test_leavers_are_removed_from_every_group_but_everyone():
    run = simulate(
        *job(wf.Stream(None, "Helper", records=200)),
        helper(wf.Stream(None, "Group", records=12)),
        helper(wf.ContinueIf(wf.Compare("item", "!=", 1)), UPDATE, name="Group"),
        API,
    )
    assert (len(run.executions), len(run.calls)) == (2601, 2200)


def test_a_departing_admins_connection_fails_every_flow_that_shares_it():
    hooks = [wf.EventHook(flow, wf.Steady(60, 60)) for flow in ("Main", "Other")]
    flows = each_event(UPDATE), each_event(UPDATE, name="Other")
    run = simulate(*flows, *hooks, API, wf.BrokenConnection("API", at=1200, until=3000))
    assert run.fates() == {"done": 60, "failed": 60}


def test_a_sweep_catches_up_after_four_hours_down():
    update = wf.Action()
    down = each_event(update), wf.EventHook("Main", wf.Steady(240, 60)), wf.Deactivate("Main")
    assert simulate(*down).fates() == {"never started": 240}
    sweep = job(wf.Stream(None, "Helper", records=240, subjects=True), name="Sweep", at=14_400)
    assert set(simulate(*down, *sweep, helper(update)).fates()) == {"done"}


def test_an_event_used_only_as_a_prompt_cannot_undo_newer_state():
    hook = wf.EventHook("Main", wf.Steady(4, 2), subjects=[1], states=["off", "on"], delays=[9, 0])
    assert not simulate(each_event(wf.Action()), hook).subjects.right.any()
    assert simulate(each_event(wf.ReadSubject(), wf.Action()), hook).subjects.right.all()


def test_five_calls_too_many_cost_two_minutes():
    call = UPDATE.but(seconds=1, retries=1, retry_after=120)
    run = simulate(*at_once(80, call), wf.Service("API", wf.InFlight(75)))
    assert counts(of(run, "Helper").ended) == {1: 75, 122: 5}


def test_pacing_saves_the_calls_that_retries_cannot():
    run = simulate(
        *loop(2000, UPDATE.but(seconds=0.25)), wf.Service("API", wf.FixedWindow(600, 60))
    )
    assert (run.fates(), run.duration) == ({"done": 2000}, 500)


@pytest.mark.parametrize(("stop", "empty"), [("never", 4997), ("empty page", 1)])
def test_a_log_that_always_offers_a_next_page(stop, empty):
    run = simulate(*job(wf.Paginate(records=2500, page_size=1000, stop=stop)))
    assert counts(run.pages["rows"])[0] == empty


@pytest.mark.parametrize(
    ("fetch", "pages", "found"),
    [(wf.Search(records=450, first=200), 1, 0), (wf.Paginate(records=450), 3, 10)],
)
def test_filtering_only_the_first_page_finds_nothing(fetch, pages, found):
    match = [wf.ContinueIf(wf.Compare("item", *test)) for test in ((">", 300), ("<=", 310))]
    run = simulate(*job(fetch, wf.ForEach("Helper")), helper(*match, wf.Action()))
    assert (len(run.pages), run.fates().get("done", 0)) == (pages, found)


def test_two_runs_that_both_look_before_either_writes_make_two_rows():
    unless_there = wf.ReadRow("Users", "ada"), wf.ContinueIf(wf.Compare("row", "==", None))
    run = simulate(endpoint(*unless_there, wf.CreateRow("Users", "ada")), calls(2))
    assert run.table("Users") == [("ada", True), ("ada", True)]
