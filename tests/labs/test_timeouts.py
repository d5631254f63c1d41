"""What the timeouts lesson says will happen."""

import math
from statistics import NormalDist

import pytest

import workflowsedu as wf
from workflowsedu.labs.figures import timeouts as missed
from workflowsedu.labs.lessons import timeouts
from workflowsedu.labs.lessons.timeouts import challenge, endpoint, lab, safety


def test_the_limits_in_the_prose():
    okta = wf.Platform()
    assert (okta.inline_hook_timeout, okta.inline_hooks) == (3, 100)
    assert (okta.caller_timeout, okta.async_caller_timeout) == (60, 120)


def test_a_refused_registration_leaves_two_contacts_and_two_green_executions():
    run = lab.run()
    assert run.fates() == {"done twice": 1}
    rows = run.executions[["started", "ended", "status"]].to_numpy().tolist()
    assert rows == [[0, 4, "success"], [3, 7, "success"]]


@pytest.mark.parametrize(
    ("kind", "attempts", "ending"),
    [
        ("Token", 1, "the token is issued unchanged"),
        ("SAML", 2, "the assertion is sent unchanged"),
        ("User import", 2, "the import carries on unchanged"),
        ("Telephony", 1, "Okta's own provider sends the code"),
        ("Registration", 2, "the user is refused"),
        ("Password import", 2, "the user is refused"),
    ],
)
def test_each_type_of_hook(kind, attempts, ending):
    run = lab.run(kind=kind)
    assert missed(run) == attempts
    assert run.requests.end_user.iloc[-1] == ending


def test_a_500_is_retried_and_a_400_is_not():
    assert lab.run(seconds=2, error="500").requests.attempt.tolist() == [1, 2]
    assert lab.run(seconds=2, error="400").requests.attempt.tolist() == [1]


def test_the_same_average_misses_more_often_as_times_vary():
    runs = [safety.run(spread=spread) for spread in timeouts.SPREADS]
    assert [missed(run) for run in runs] == [0, 11, 31]
    for run in runs:
        rows = run.executions.query("flow == 'Add claim'")
        assert len(rows) == 200
        assert (rows.ended - rows.created).mean() == pytest.approx(2.2, rel=0.1)


def test_tenfold_means_one_call_in_a_hundred():
    share = NormalDist(0, timeouts.SPREADS["Tenfold"]).cdf(-math.log(10))
    assert round(share, 2) == 0.01


def test_overhead_and_a_wait_come_out_of_the_deadline():
    assert missed(safety.run(overhead=0.8)) == 79
    waiting = safety.run(wait=True)
    assert missed(waiting) == 188
    assert set(waiting.executions.query("flow == 'Add claim'").demoted_by) == {"wait"}


@pytest.mark.parametrize(("waits", "cut"), [("Synchronously", 60), ("Asynchronously", 120)])
def test_the_caller_is_cut_off_and_the_flow_goes_on(waits, cut):
    run = endpoint.run(waits=waits, seconds=150)
    assert (run.requests.outcome[0], run.requests.ended[0]) == ("timeout", cut)
    assert (run.executions.status[0], run.executions.ended[0]) == ("success", 150)


@pytest.mark.parametrize("answer", [timeouts.CLOSE_FIRST, timeouts.HAND_OVER])
def test_an_early_answer_hides_a_failure_in_standard_mode(answer):
    run = endpoint.run(answer=answer, fails=True)
    assert (run.requests.outcome[0], run.requests.ended[0]) == ("success", 0)
    work = run.executions.iloc[-1]
    assert (work.final_mode, work.status) == ("standard", "error")


@pytest.mark.parametrize(
    ("change", "met"),
    [
        ({"close": True}, [False, True]),
        ({"source": timeouts.FROM_HR}, [False, True]),
        ({"audit": timeouts.IN_THE_FLOW}, [False, True]),
        ({"audit": timeouts.LEFT_OUT}, [True, False]),
    ],
)
def test_a_short_cut_does_not_solve_the_challenge(change, met):
    run = challenge.run(**challenge.answer | change)
    assert [goal.met(run) for goal in challenge.goals] == met
