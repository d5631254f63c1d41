from pathlib import Path

import pytest

import workflowsedu as wf
from tests.builders import calls, each_event, endpoint, events, helper, job, scenario, simulate
from workflowsedu.model.size import LIMITS, estimate

AGAIN = wf.CallFlowAsync("Main")
ALWAYS = wf.ContinueIf(wf.Chance(1))


def nested_streams(users, groups, *cards):
    return (
        *job(wf.Stream(None, "Helper", records=users, concurrency=1)),
        helper(wf.Stream(None, "Group", records=groups, concurrency=1)),
        helper(*cards, name="Group"),
    )


def test_a_million_records_with_nested_helpers_are_within_the_limit():
    size = estimate(scenario(*nested_streams(1_000_000, 2)))
    assert size.executions == 3_000_001 < LIMITS["executions"]


def test_a_loop_is_sized_by_the_latest_list():
    cards = wf.Search(records=50), wf.ReadPage(records=2), wf.ForEach("Helper")
    made = scenario(*job(*cards), helper())
    assert estimate(made).executions <= len(wf.simulate(made).executions)


@pytest.mark.parametrize(
    ("parts", "until"),
    [
        (nested_streams(10**6, 100), None),
        (nested_streams(10**6, 100), 60),
        (nested_streams(10**6, 100, wf.Action(seconds=1)), 10**9),
        (
            [
                *job(wf.IfError([wf.Stream(None, "Helper", records=10**6)])),
                *nested_streams(1, 9)[2:],
            ],
            None,
        ),
        ([endpoint(), events(10**9)], 60),
        ([endpoint(), calls(10**9)], None),
        ([wf.Flow("Main", wf.Scheduled(1))], 10**8),
        ([wf.Flow("Main", wf.Scheduled(1), [wf.Search(records=10_000)])], 1000),
    ],
)
def test_what_is_plainly_too_large_is_refused_at_once(parts, until):
    with pytest.raises(wf.ScenarioError, match=r"would have at least .* the limit is"):
        simulate(*parts, until=until)


@pytest.mark.parametrize(("until", "cancel"), [(5.5, []), (None, [wf.Cancel("Main", 5.5)])])
def test_a_large_run_that_is_cut_short_is_allowed(until, cancel):
    run = simulate(*nested_streams(10_000, 1000, wf.Action(seconds=1)), *cancel, until=until)
    assert run.fates()["done"] == 5


@pytest.mark.parametrize(
    ("parts", "until"),
    [
        ([endpoint(AGAIN)], None),
        ([endpoint(AGAIN)], 60),
        ([endpoint(wf.WaitFor(1), AGAIN)], None),
        ([endpoint(wf.CallFlow("Helper")), helper(AGAIN)], None),
        ([endpoint(wf.IfError([AGAIN]))], None),
        ([endpoint(AGAIN), helper(wf.CallFlow("Helper"))], None),
    ],
)
def test_a_flow_that_always_starts_itself_is_refused(parts, until):
    with pytest.raises(wf.ScenarioError, match="always starts itself again"):
        simulate(*parts, calls(), until=until)


def test_it_may_start_itself_if_it_takes_time_and_the_run_ends():
    flows = endpoint(wf.CallFlow("Helper"), AGAIN), helper(wf.WaitFor(1))
    assert len(simulate(*flows, calls(), until=2.5).executions) == 6


@pytest.mark.parametrize(
    ("limit", "parts", "platform"),
    [
        ("executions", [endpoint(ALWAYS, AGAIN), calls()], {}),
        (
            "executions under way at one time",
            [endpoint(ALWAYS, AGAIN, AGAIN, wf.WaitFor(1)), calls()],
            {},
        ),
        ("events and records", [endpoint(ALWAYS, wf.Search(), AGAIN), calls()], {}),
        (
            "executions",
            [endpoint(wf.ReturnRaw(500)), events(100)],
            {"event_hook_retries": 10**9},
        ),
        ("senders waiting at one time", [endpoint(), calls(5000)], {"calls_per_second": 5000}),
        ("senders waiting at one time", [endpoint(), wf.InlineHook("Main", wf.Burst(5000))], {}),
        (
            "MB of trace",
            [each_event(wf.Paginate(stop="never")), events()],
            {"paginate_rounds": 10**9},
        ),
    ],
)
def test_any_other_runaway_stops_at_the_limit(limit, parts, platform, monkeypatch):
    monkeypatch.setitem(LIMITS, limit, 1 if "MB" in limit else 2000)
    with pytest.raises(wf.ScenarioError, match=f"was stopped when it reached .* {limit}, and"):
        simulate(*parts, **platform)


def test_the_docs_give_the_limits():
    page = (Path(__file__).parents[2] / "docs/model.md").read_text(encoding="utf-8")
    assert "\n".join(f"| {what} | {most:,} |" for what, most in LIMITS.items()) in page
