"""Limits that count one kind of call, and the switches on what a refusal leads to."""

import pytest

import workflowsedu as wf
from tests.builders import at_once, calls, counts, endpoint, job, loop, rows, simulate

OKTA, SLACK, GRAPH = map(wf.Service.preset, ("Okta", "Slack", "Microsoft Graph"))
SLACK = SLACK.but(retries_itself=False)


@pytest.mark.parametrize(
    ("kind", "n", "refused"),
    [(wf.ReadSubject, 15, 0), (wf.ReadSubject, 16, 1), (wf.Action, 16, 0), (wf.Action, 31, 1)],
)
def test_okta_allows_fewer_user_reads_at_once_than_other_calls(kind, n, refused):
    run = simulate(*at_once(n, kind(service="Okta", seconds=1)), OKTA)
    assert run.calls.limited.sum() == refused


def test_reads_leave_graphs_bucket_of_writes_alone():
    cards = wf.Lookup("Read", GRAPH.name), wf.Action("Write", GRAPH.name)
    run = simulate(*at_once(3001, *cards), GRAPH)
    assert list(run.calls.query("limited").card) == ["Write"]


def test_each_slack_method_has_its_own_count():
    cards = [wf.IfError([wf.Action(name, "Slack")]) for name in ("Invite", "Kick")]
    run = simulate(*at_once(60, *cards), SLACK)
    assert counts(run.calls.query("not limited").card) == {"Invite": 50, "Kick": 50}


def test_slack_posts_have_a_limit_of_their_own():
    post = wf.Action("Post", "Slack", call="post")
    assert simulate(*at_once(30, post), SLACK).fates() == {"done": 20, "failed": 10}
    assert simulate(*loop(100, post.but(seconds=1)), SLACK).fates() == {"done": 100}


@pytest.mark.parametrize(("counts_refused", "last"), [(False, 200), (True, 429)])
def test_a_refused_call_can_use_a_limit_up(counts_refused, last):
    api = wf.Service("API", wf.TokenBucket(1, per_second=1, counts_refused=counts_refused))
    run = simulate(endpoint(wf.Action("Update", "API")), wf.Calls("Main", wf.At(0, 0.5, 1)), api)
    assert list(run.calls.status) == [200, 429, last]


def test_two_kinds_of_call_take_turns_at_a_shared_limit():
    api = wf.Service("API", wf.InFlight(1), wf.InFlight(5, only="read"), waits_for_reset=True)
    read = endpoint(wf.Lookup("Read", "API", seconds=1))
    write = endpoint(wf.Action("Write", "API", seconds=1), name="Other")
    passed = simulate(read, write, calls(3), calls(3, "Other"), api).calls.query("not limited")
    assert list(passed.time) == [0, 1, 2, 3, 4, 5]
    assert counts(passed.card) == {"Read": 3, "Write": 3}


@pytest.mark.parametrize(
    ("service", "switch", "demoted"), [("Okta", True, 1), ("Okta", False, 0), ("API", False, 1)]
)
def test_a_switch_says_whether_oktas_own_limit_demotes(service, switch, demoted):
    parts = endpoint(wf.Action("Update", service)), calls(2), wf.Service(service, wf.FixedWindow(1))
    run = simulate(*parts, okta_limit_demotes=switch)
    assert (run.executions.demoted_by == "rate limit").sum() == demoted


@pytest.mark.parametrize(
    ("endless", "fates"), [(True, {"done": 3}), (False, {"done": 2, "failed": 1})]
)
def test_a_switch_says_whether_a_connector_waits_for_more_than_one_reset(endless, fates):
    api = wf.Service("API", wf.FixedWindow(1, 60), waits_for_reset=True)
    run = simulate(*at_once(3, wf.Action("Update", "API")), api, endless_reset_waits=endless)
    assert run.fates() == fates


def test_a_card_can_name_its_kind_of_call():
    api = wf.Service("API", wf.FixedWindow(1, only="search"))
    search = wf.Lookup("Find", "API", call="search")
    run = simulate(*job(search, wf.Lookup("Get", "API"), search), api)
    assert sorted(rows(run.calls, "card", "status")) == [("Find", 200), ("Find", 429), ("Get", 200)]
