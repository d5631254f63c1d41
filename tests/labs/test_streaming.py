"""What the streaming lesson says will happen. tests/engine holds the million at full size."""

import pytest

import workflowsedu as wf
from workflowsedu.labs.lessons import streaming
from workflowsedu.labs.lessons.streaming import challenge, emails, lab, million, stop


def test_the_caps_in_the_prose():
    assert (wf.Platform().search_records, wf.Platform().stream_records) == (10_000, 1_000_000)


def test_a_cap_skips_records_under_a_green_history():
    first, stream = lab.runs({"limit": 400}).values()
    assert first.fates() == {"done": 200, "skipped": 300}
    assert stream.fates() == {"done": 400, "skipped": 100}
    assert {*first.executions.status, *stream.executions.status} == {"success"}
    assert lab.run().fates() == {"done": 500}


def test_a_plain_search_stops_at_ten_thousand():
    run = million.run(matches=12_000, result_set=streaming.SEARCH)
    assert run.fates() == {"done": 10_000, "skipped": 2_000}


def test_the_big_lab_streams_at_oktas_pace():
    run = million.run()
    assert run.scenario.platform == wf.Platform()
    assert run.duration * 1_000 / 3600 == pytest.approx(25, rel=0.1)


@pytest.mark.parametrize("inputs", streaming.WRONG_INPUTS)
def test_other_inputs_are_refused(inputs):
    with pytest.raises(wf.ScenarioError, match="exactly Record and State"):
        lab.run(inputs=inputs)


@pytest.mark.parametrize(
    ("settings", "deactivated", "canceled"),
    [({}, 40, 10), ({"again": True}, 80, 50), ({"again": True, "marks": True}, 40, 40)],
)
def test_emails_sent_after_deactivating_and_after_canceling(settings, deactivated, canceled):
    assert [emails(run) for run in stop.runs(settings).values()] == [deactivated, canceled]


def test_a_second_run_repeats_whatever_the_first_had_done():
    assert [run.fates()["done twice"] for run in stop.runs({"again": True}).values()] == [40, 10]


@pytest.mark.parametrize("left_out", challenge.answer)
def test_the_challenge_needs_every_part_of_its_answer(left_out):
    run = challenge.run(**{name: v for name, v in challenge.answer.items() if name != left_out})
    assert sum(goal.met(run) for goal in challenge.goals) == 2


def test_a_second_run_leaves_the_first_runs_records_as_they_ended():
    assert stop.run(again=True).fates() == {"done": 40, "done twice": 10, "never started": 30}
