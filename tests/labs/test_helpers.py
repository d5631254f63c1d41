"""What the helpers lesson says will happen."""

import pytest

import workflowsedu as wf
from workflowsedu.labs.lessons import helpers
from workflowsedu.labs.lessons.helpers import challenge, fan_out, lab, throttling


@pytest.mark.parametrize("call_async", [False, True])
@pytest.mark.parametrize(
    ("depth", "pass_name", "name"),
    [(1, False, "Offboard"), (3, False, "Revoke"), (4, True, "Offboard")],
)
def test_alerts_one_card_shows_the_name_that_it_read(call_async, depth, pass_name, name):
    run = lab.run(depth=depth, call_async=call_async, pass_name=pass_name)
    assert [card.title for card in run.scenario.flows[-1].cards] == [f"Report “Error in {name}”"]
    assert lab.figure(run) == f"Alert names {name}"


def test_nested_loops_multiply():
    assert fan_out.run().executions.flow.tolist().count("One group") == 12
    assert len(fan_out.run().executions) == 16
    assert len(wf.simulate(helpers.clean_up(2000, 12)).history.executions) == 26_001


def test_a_throttled_flow_finishes_but_later():
    assert wf.Platform().throttle_slowdown == 4
    runs = throttling.run(threshold=None), throttling.run()
    assert [run.duration for run in runs] == [12.5, 30.5]
    assert [set(run.executions.status) for run in runs] == [{"success"}] * 2


def test_a_lower_threshold_bites_sooner_and_fewer_helpers_avoid_it():
    assert throttling.run(threshold=2).duration == 42.5
    assert throttling.run(groups=1).duration == throttling.run(groups=1, threshold=None).duration


@pytest.mark.parametrize(("listed", "started"), [(helpers.ALL_GROUPS, 96), (helpers.PAID_ONLY, 24)])
def test_a_helper_that_stops_at_continue_if_still_counts(listed, started):
    assert challenge.run(chosen_by=listed).executions.flow.tolist().count("One group") == started


@pytest.mark.parametrize(
    ("change", "met"),
    [
        ({"chosen_by": helpers.ALL_GROUPS}, [False, False]),
        ({"chosen_by": helpers.FIRST_ONLY}, [False, False]),
        ({"concurrency": 1}, [True, False]),
        ({"concurrency": 5}, [False, False]),
        ({"chosen_by": helpers.ALL_GROUPS, "concurrency": 5}, [False, False]),
    ],
)
def test_half_a_fix_does_not_solve_the_challenge(change, met):
    run = challenge.run(**challenge.answer | change)
    assert [goal.met(run) for goal in challenge.goals] == met
