"""The headline gives the consequence, then its cause, then what Okta's screen shows."""

import pytest
from hypothesis import given

import workflowsedu as wf
from tests.builders import calls, each_event, endpoint, events, helper, job, loop, simulate
from tests.strategies import scenarios, seeded
from workflowsedu.labs.lessons import pagination, streaming

SUSPEND = wf.Action("Suspend", fails_on={4: 500})
SIGN_INS = wf.InlineHook("Main", wf.Steady(10))
NO_ERRORS = " Execution History shows no errors."
ADD_ONE = wf.ReadRow("Sum", 1), wf.AddToValue("row"), wf.WriteRow("Sum", 1, wf.Value("row"))
COPY = wf.ReadRow("Users", 1), wf.WriteRow("Users", 1, wf.Value("row"))


@pytest.mark.parametrize(
    ("parts", "headline"),
    [
        ([], "No flow ran."),
        ([each_event(wf.Action(seconds=1)), events(3)], "All 3 events were done in 3 s."),
        (
            [each_event(SUSPEND), events(10)],
            "7 of 10 events were missed: one error ended the batch, when “Suspend” got 500. "
            "Execution History shows one error.",
        ),
        (
            [endpoint(SUSPEND), events(3)],
            "2 of 3 events were missed: no loop walked the batch, so the flow handled only its "
            "first." + NO_ERRORS,
        ),
        (
            [each_event(wf.Action("Tell IT"), wf.IfError([SUSPEND])), events(5)],
            "1 of 5 events was only partly done: “Suspend” got 500, and If Error caught it."
            + NO_ERRORS,
        ),
        (
            [endpoint(wf.Action(seconds=5)), events()],
            "The event was done twice: Okta got no answer within 3 s, and called again."
            + NO_ERRORS,
        ),
        (
            [endpoint(wf.Lookup(seconds=4)), SIGN_INS],
            "All 10 users got a token without your claim: the flow did not answer within 3 s."
            + NO_ERRORS,
        ),
        (
            [endpoint(wf.Close(), wf.Lookup(seconds=1)), SIGN_INS],
            "All 10 users got a token without your claim: the flow answered before it had done "
            "any work." + NO_ERRORS,
        ),
        ([endpoint(wf.Lookup(seconds=1)), SIGN_INS], "All 10 users got an answer in time."),
        (
            loop(10, *ADD_ONE, concurrency=5),
            "8 updates to table “Sum” were lost, so it ends at 2, not 10: executions read a row at "
            "the same time, and wrote over each other." + NO_ERRORS,
        ),
        (
            [endpoint(*COPY), calls(3)],
            "2 updates to table “Users” were lost: executions read a row at the same time, and "
            "wrote over each other." + NO_ERRORS,
        ),
        (
            [*loop(10, wf.Action(seconds=1)), wf.Cancel("Main", 3.5)],
            "7 of 10 records were missed: the execution was canceled. Execution History shows no "
            "errors and 2 canceled executions.",
        ),
        (
            [each_event(wf.WaitFor(300)), events(10)],
            "All 10 events were done in 50 min, but 9 events started up to 45 min late: a batch "
            "waits behind each event's wait.",
        ),
        (
            [
                each_event(wf.Action("Tell IT"), wf.Action("Suspend", "App")),
                events(),
                wf.Service("App"),
                wf.BrokenConnection("App", at=0),
            ],
            "The event was missed: the connection was broken, so “Suspend” got 401 from App, after "
            "“Tell IT” had run. Execution History shows one error.",
        ),
        (
            [*job(wf.CallFlowAsync("Helper")), helper(wf.ReturnError(name="Stop"))],
            "“Helper” failed once: “Stop” ended the flow with an error. Execution History shows "
            "one error.",
        ),
    ],
)
def test_each_kind_of_outcome_has_its_headline(parts, headline):
    assert simulate(*parts).headline() == headline


def test_a_total_in_state_is_named_although_every_record_is_done():
    assert pagination.lab.run().headline().startswith("The last helper's “count” ends at 1, not 30")


def test_a_run_that_is_repeated_counts_users_and_not_records():
    solved = streaming.challenge.run(**streaming.challenge.answer)
    assert solved.headline().startswith("All 300 users were done")
    assert streaming.challenge.run().headline().startswith("100 of 300 users were missed")


def test_an_empty_answer_is_not_counted_as_applied():
    run = simulate(endpoint(wf.Close(), wf.Lookup(seconds=1)), SIGN_INS)
    assert set(run.requests.end_user) == {"the token is issued unchanged"}


@seeded(150)
@given(scenarios())
def test_the_explanation_starts_with_a_headline_that_hides_no_loss(scenario):
    run = wf.simulate(scenario)
    headline, *rest = run.explain().splitlines()
    assert headline == run.headline()
    assert "carried out once" not in " ".join(rest)
    lost = run.items[~run.items.fate.isin(["done", "filtered", "in progress"])]
    if (lost.kind == "event").any() or lost.subject.isna().any():
        assert ". Execution History shows " in headline
