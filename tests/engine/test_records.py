import networkx as nx
import pytest

import workflowsedu as wf
from tests.builders import calls, counts, helper, job, of, paging_by_recursion, rows, simulate


def stream(n, to="Helper", **options):
    return wf.Stream(None, to, records=n, **options)


@pytest.mark.parametrize(
    ("inputs", "cure"),
    [
        (["Record", "Extra"], "add an input named 'State'"),
        ({"Record": "text", "State": "object"}, "make 'Record' an object"),
        (["Record", "State", "Extra"], "remove the input 'Extra'"),
    ],
)
def test_a_streaming_helper_takes_record_and_state(inputs, cure):
    with pytest.raises(wf.ScenarioError, match=f"In 'Helper', {cure}"):
        simulate(*job(stream(1)), wf.Flow("Helper", wf.Helper(inputs)))


def test_a_streams_state_does_not_accumulate():
    count = wf.SetValue("read", wf.Value("State.count")), wf.AddToValue("State.count")
    run = simulate(*job(stream(1000, state={"count": 0})), helper(*count))
    assert counts(run.values.query("name == 'read'").value) == {0: 1000}


@pytest.mark.parametrize(("concurrency", "total"), [(1, 1000), (5, 200)])
def test_a_table_row_accumulates_unless_helpers_race(concurrency, total):
    key = wf.Value("root")
    count = wf.ReadRow("Runs", key), wf.AddToValue("row"), wf.WriteRow("Runs", key, wf.Value("row"))
    run = simulate(*job(stream(1000, concurrency=concurrency)), helper(*count))
    assert run.table("Runs") == [(1, total)]


def test_deactivating_refuses_only_new_starts():
    off = wf.Deactivate("Main", at=5), wf.Deactivate("Helper", at=5)
    run = simulate(*job(stream(100)), helper(wf.Action(seconds=1)), *off, calls(at=60))
    assert (run.fates(), len(of(run, "Main"))) == ({"done": 100}, 1)


@pytest.mark.parametrize("flow", ["Main", "Helper"])
@pytest.mark.parametrize(("n", "done"), [(100, 50), (500, 250)])
def test_cancel_ends_the_stream(flow, n, done):
    cancel = wf.Cancel(flow, at=done / 10 + 0.5)
    run = simulate(*job(stream(n)), helper(wf.Action(seconds=1)), cancel)
    assert run.fates() == {"done": done, "never started": n - done}
    assert counts(run.executions.status) == {"success": done, "canceled": 1 + 10}


@pytest.mark.parametrize(
    ("cards", "done", "skipped"),
    [
        ([wf.Search(records=1000, first=200), wf.ForEach("Helper")], 200, 800),
        ([wf.Search(records=12_000), wf.ForEach("Helper")], 10_000, 2000),
        ([stream(1000, limit=300)], 300, 700),
    ],
)
def test_a_cap_skips_records_under_a_green_execution(cards, done, skipped):
    run = simulate(*job(*cards), helper(wf.Action()))
    assert run.fates() == {"done": done, "skipped": skipped}
    assert of(run, "Main").status.item() == "success"


def test_nested_streams_multiply_the_executions():
    run = simulate(*job(stream(2000)), helper(stream(12, "Group")), helper(name="Group"))
    assert len(run.executions) == 26_001


@pytest.mark.parametrize(
    ("records", "stop", "n"),
    [
        (2500, "last page", 3),
        (2500, "empty page", 4),
        (2500, "never", 5000),
        (2000, "last page", 2),
        (2000, "empty page", 3),
        (0, "last page", 1),
    ],
)
def test_the_stop_rule_decides_the_calls(records, stop, n):
    card = wf.Paginate("API", records=records, page_size=1000, stop=stop)
    assert len(simulate(*job(card), wf.Service("API")).calls) == n


@pytest.mark.parametrize(
    ("stop", "card", "rounds"),
    [
        ("set to true", wf.Function(), 5000),
        ("never", wf.SetValue("break", True), 5000),
        ("never", wf.RemoveValue("break"), 1),
    ],
)
def test_only_removing_the_break_key_stops_paginate(stop, card, rounds):
    run = simulate(*job(wf.Paginate(stop=stop, helper="Helper")), helper(card))
    assert len(run.pages) == rounds


def test_paginates_object_survives_from_page_to_page():
    card = wf.Paginate(records=30, page_size=10, helper="Helper", object={"count": 0})
    run = simulate(*job(card), helper(wf.AddToValue("count")))
    assert list(run.values.query("name == 'count'").value) == [0, 1, 2, 3]


@pytest.mark.parametrize(
    ("n", "page_size", "pages", "status"),
    [
        (249, 50, 5, "success"),
        (250, 50, 6, "success"),
        (20_000, 50, 250, "error"),
        (20_000, 3500, 6, "success"),
    ],
)
def test_paging_by_recursion_goes_a_level_deeper_with_each_page(n, page_size, pages, status):
    run = simulate(*paging_by_recursion(n, page_size))
    assert (len(run.calls), run.executions.depth.max()) == (pages, pages)
    assert of(run, "Main").status.item() == status


def test_caller_names_one_flow_and_the_log_gives_the_tree():
    run = simulate(
        *job(wf.CallFlow("B"), name="A"),
        helper(wf.CallFlow("C"), name="B"),
        helper(wf.SetValue("seen", wf.Value("caller")), name="C"),
    )
    assert list(run.values.value) == ["B"]
    assert rows(of(run, "C"), "caller", "parent", "root") == [("B", 2, 1)]
    assert nx.to_dict_of_lists(run.call_tree()) == {1: [2], 2: [3], 3: []}


def test_records_of_a_failed_search_are_not_blamed_on_paging():
    search = wf.Search("API", records=3)
    run = simulate(*job(wf.IfError([search])), wf.Service("API"), wf.BrokenConnection("API"))
    assert counts(run.items.reason) == {"“Search” got 401 from API, and If Error caught it": 3}
