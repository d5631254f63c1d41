import pickle
import subprocess
import sys

import pytest

import workflowsedu as wf
from tests.builders import each_event, endpoint, events, helper, job, rows, simulate

COLUMNS = {
    "executions": "id flow parent root created started ended mode final_mode demoted_by status",
    "items": "fate reason",
    "requests": "attempt sent ended outcome",
    "calls": "service time status",
    "spans": "execution state start end",
}


@pytest.mark.parametrize("name", COLUMNS)
def test_an_empty_run_has_every_column(name):
    table = getattr(simulate(), name)
    assert table.empty
    assert set(COLUMNS[name].split()) <= set(table.columns)


def test_items_tells_events_from_the_records_that_they_fan_out_into():
    flow = each_event(wf.Search(records=2), wf.ForEach("Helper", ignore_errors=True))
    run = simulate(flow, helper(wf.Action(fails_on={2: 500})), events())
    assert rows(run.items, "kind", "number", "fate") == [
        ("event", 1, "done"),
        ("record", 1, "done"),
        ("record", 2, "failed"),
    ]


def test_an_action_before_the_event_does_not_make_up_for_it():
    sweep = job(wf.Stream(None, "Helper", records=1, subjects=True), name="Sweep")
    run = simulate(each_event(wf.ReturnError()), events(at=9), *sweep, helper(wf.Action()))
    assert run.fates() == {"done": 1, "failed": 1}


def test_an_unknown_table_names_the_nearest():
    with pytest.raises(wf.ScenarioError, match="Did you mean 'Users'"):
        simulate(*job(wf.WriteRow("Users", 1))).table("User")


def test_a_run_can_be_sent_to_another_process():
    run = simulate(endpoint(wf.Action()), events(3))
    assert pickle.loads(pickle.dumps(run)).fates() == {"done": 1, "skipped": 2}


def test_without_pandas_a_table_says_where_to_get_one():
    code = "import sys; sys.modules['pandas'] = None; import workflowsedu.runs.frames"
    failed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "Tables need pandas, which a browser-only site lacks." in failed.stderr


@pytest.mark.parametrize("seconds", [0, 1])
def test_an_action_on_an_earlier_event_does_not_make_up_for_the_next(seconds):
    flow = each_event(wf.Action(seconds=seconds, fails_on={2: 500}))
    run = simulate(flow, wf.EventHook("Main", wf.Burst(3), subjects=[1]))
    assert list(run.items.fate) == ["done", "failed", "never started"]


def test_an_action_on_a_later_event_makes_up_for_a_miss():
    flow = each_event(wf.Action(fails_on={1: 500}))
    assert simulate(flow, wf.EventHook("Main", wf.Steady(2), subjects=[1])).fates() == {"done": 2}


def test_changing_a_table_or_a_given_dict_changes_no_result():
    fails_on = {2: 500}
    flow = each_event(wf.Action(seconds=1, fails_on=fails_on))
    fails_on.clear()
    run = simulate(flow, events(3))
    run.executions.loc[:, "ended"] = run.items.loc[:, "settled"] = 99.0
    assert (run.fates(), run.duration) == ({"done": 1, "failed": 1, "never started": 1}, 2)
