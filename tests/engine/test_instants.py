"""What happens at one instant, also where sums of floats would miss it by a hair."""

import pytest

import workflowsedu as wf
from tests.builders import counts, each_event, endpoint, events, helper, loop, rows, simulate

CALL = wf.Action("Update", "API")


def test_thirty_tenths_of_a_second_meet_a_hooks_deadline():
    run = simulate(endpoint(wf.ForEach("Helper")), helper(wf.Action(seconds=0.1)), events(30))
    assert (run.fates(), run.duration) == ({"done": 30}, 3)


def test_an_answer_at_the_deadline_is_in_time_whenever_the_hook_was_sent():
    cards = wf.Lookup(seconds=1.1), wf.Action(seconds=1.9)
    assert simulate(endpoint(*cards), wf.EventHook("Main", wf.Poisson(50))).fates() == {"done": 50}


def test_an_outage_catches_the_call_at_its_first_instant():
    calls = loop(20, CALL.but(seconds=0.1), ignore_errors=True)
    run = simulate(*calls, wf.Service("API"), wf.BrokenConnection("API", at=1))
    assert run.fates() == {"done": 10, "failed": 10}


def test_nothing_starts_at_the_end_of_the_run():
    flows = wf.Flow("Job", wf.Scheduled(0.7)), each_event()
    run = simulate(*flows, wf.EventHook("Main", wf.Steady(9, 0.7)), until=2.1)
    assert (counts(run.executions.flow), run.fates()) == ({"Job": 3, "Main": 3}, {"done": 3})


def test_news_at_the_instant_of_a_poll_is_found_by_it():
    run = simulate(wf.Flow("Main", wf.Polling(0.7)), wf.Calls("Main", wf.At(2.1)))
    assert list(run.executions.started) == [2.1]


@pytest.mark.parametrize("source", [wf.Calls, wf.EventHook, wf.InlineHook])
def test_a_call_that_ends_makes_room_for_one_that_arrives(source):
    flow, api = endpoint(CALL.but(seconds=1)), wf.Service("API", wf.InFlight(1))
    assert counts(simulate(flow, api, source("Main", wf.Steady(6, 1))).calls.status) == {200: 6}


def test_a_worker_that_is_free_just_in_time_brings_no_extra_workers():
    flow, traffic = endpoint(wf.Function(seconds=1)), wf.Calls("Main", wf.Steady(9, 1))
    run = simulate(flow, traffic, low_latency_workers=1, extra_workers=1, capacity_lag=0)
    assert "raised" not in run.explain()


def test_a_delay_does_not_change_which_of_two_states_came_last():
    hook = wf.EventHook("Main", wf.Burst(2), subjects=[1], states=["off", "on"], delays=[5, 0])
    run = simulate(each_event(wf.Action()), hook)
    assert rows(run.subjects, "state", "downstream") == [("on", "off")]


def test_a_user_is_read_in_the_state_of_the_event_that_has_just_come():
    hook = wf.EventHook("Main", wf.Steady(9, 0.1), states=["off"])
    assert simulate(each_event(wf.ReadSubject(), wf.Action()), hook).subjects.right.all()


def test_calls_paced_at_a_buckets_own_rate_all_pass():
    api = wf.Service("API", wf.TokenBucket(1, per_second=3))
    assert simulate(*loop(1000, CALL.but(seconds=1 / 3)), api).fates() == {"done": 1000}
