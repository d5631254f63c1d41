"""What the batches lesson says will happen."""

from workflowsedu.labs.lessons import batches
from workflowsedu.labs.lessons.batches import API_ENDPOINT, LIST_OF_RECORDS, challenge, lab

REMEDY = {"trigger": LIST_OF_RECORDS, "concurrency": 5}
REMEDY |= {"for_each": True, "ignore_errors": True, "call_async": True}


def test_an_earlier_failure_costs_more():
    assert lab.run(failing_event=2).fates() == {"done": 1, "failed": 1, "never started": 8}


def test_a_wait_holds_up_the_batch():
    assert lab.run(failing_event=None, wait=True).executions.started.max() > 9 * 300


def test_a_list_with_no_loop_handles_only_the_first():
    for trigger in (API_ENDPOINT, LIST_OF_RECORDS):
        assert lab.run(trigger=trigger).fates() == {"done": 1, "skipped": 9}


def test_an_endpoint_that_needs_over_three_seconds_does_the_work_twice():
    looped = lab.but(trigger=API_ENDPOINT, for_each=True, failing_event=None)
    assert looped.run().fates() == {"done twice": 10}
    assert looped.run(batch_size=7).fates() == {"done": 7}
    assert looped.run(batch_size=8).fates() == {"done twice": 8}


def test_under_the_remedy_one_error_costs_one_person():
    assert lab.run(**REMEDY, batch_size=7, failing_event=2).fates() == {"done": 6, "failed": 1}


def test_the_remedy_sends_every_call_at_once_under_a_green_main_flow():
    run = lab.run(**REMEDY, rate_limit=5, failing_event=None)
    assert set(run.calls.time) == {0}
    assert run.fates() == {"done": 5, "failed": 5}
    assert run.executions.status[0] == "success"


def test_the_ticket():
    assert challenge.run().fates() == {"done": 2, "failed": 1, "never started": 17}


def test_handing_over_the_calls_too_holds_for_twenty_but_not_for_a_hundred():
    *on_screen, others = challenge.scores(challenge.answer | {"handed_over": batches.ALL_THREE})
    assert all(score.is_met for score in on_screen)
    assert others.measured == "with 100 leavers, 76 missed"  # Of the 25 let in, one fails.


def test_the_loops_readout_tells_its_time_and_how_often_the_batch_came():
    step = lab.steps[-1]
    figures = [step.figure(lab.run(**step.settings, batch_size=n)) for n in (7, 8)]
    assert figures == ["done in 2.8 s, sent once", "done in 3.2 s, sent twice"]
