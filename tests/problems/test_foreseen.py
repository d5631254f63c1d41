"""Each rule on hand-built flows: where it speaks, and where it keeps quiet."""

import subprocess
import sys

import pytest
from hypothesis import given

import workflowsedu as wf
from tests.strategies import scenarios, seeded
from workflowsedu.files import NOTEBOOKS
from workflowsedu.model.terms import Demotion, Mode, Status
from workflowsedu.problems.kinds import KINDS

ACT, WAIT, HALF = wf.Action("Suspend"), wf.WaitFor(300), wf.Chance(0.5)
API, EACH, LIST, JOB = wf.ApiEndpoint(), wf.OktaEvent(), wf.OktaEvent("list"), wf.Scheduled()
EACH_H, SAFE_H = wf.ForEach("H"), wf.ForEach("H", 5, ignore_errors=True)
HOOK = [wf.EventHook("Main", wf.Burst(10))]


def findings(*flow, **more):
    """Those of the rules on batches, records, load and demotion. `test_more_rules` has the rest."""
    others = {"work-before-answer", "no-retry", "bad-record-ends-job", "ignored-errors"}
    return [each for each in all_findings(*flow, **more) if each.rule not in others]


def all_findings(trigger, cards, helper=(), leaf=(), **more):
    helpers = [wf.Flow("H", wf.Helper(), helper), wf.Flow("Leaf", wf.Helper(), leaf)]
    return wf.review(wf.Scenario([wf.Flow("Main", trigger, cards), *helpers], **more)).findings


def rules(*flow, **more):
    return [finding.rule for finding in findings(*flow, **more)]


@pytest.mark.parametrize(
    ("cards", "helper", "found"),
    [
        ([WAIT], [], [("demoted-by-wait", None, True)]),
        ([wf.Close(), WAIT], [], [("demoted-by-close", None, True)]),
        ([wf.Stream(None, "H")], [WAIT], [("demoted-by-stream", None, True)]),
        ([wf.If(HALF, [wf.Pause()])], [], [("demoted-by-wait", None, False)]),
        ([wf.ContinueIf(HALF), WAIT], [], [("demoted-by-wait", None, False)]),
        ([wf.IfError([WAIT])], [], [("demoted-by-wait", None, True)]),
        ([wf.CallFlow("H")], [WAIT], [("demoted-by-wait", "H", True)]),
        ([wf.If(HALF, [wf.CallFlow("H")])], [WAIT], [("demoted-by-wait", "H", False)]),
        ([wf.CallFlowAsync("H")], [WAIT], []),
        ([wf.Return(), WAIT], [], []),
        ([wf.IfError([WAIT]), WAIT], [], [("demoted-by-wait", None, True)]),
        ([wf.If(HALF, [wf.Return()], [wf.Return()]), WAIT], [], []),
        ([wf.If(HALF, [WAIT, WAIT, wf.CallFlow("H")])], [WAIT], [("demoted-by-wait", None, False)]),
        ([wf.IfError([ACT, WAIT])], [], [("demoted-by-wait", None, False)]),
    ],
)
def test_demotion(cards, helper, found):
    assert [(f.rule, f.helper, f.always) for f in findings(API, cards, helper)] == found


def test_a_demotion_says_who_is_demoted_and_when():
    [own], [waited] = (
        findings(API, [wf.If(HALF, [WAIT])]),
        findings(API, [wf.CallFlow("H")], [WAIT]),
    )
    assert own.consequence.startswith("The flow itself is demoted here, only on a branch")
    assert waited.consequence.startswith("A sync helper is always demoted here. The flow keeps")


def test_only_a_low_latency_flow_can_be_demoted():
    assert rules(JOB, [WAIT]) == []
    assert rules(API, [WAIT], platform=wf.Platform(low_latency=False)) == []


@pytest.mark.parametrize(
    ("trigger", "cards", "helper", "found"),
    [
        (API, [ACT], [], ["first-event-only"]),
        (LIST, [wf.CallFlow("H")], [ACT], ["first-event-only"]),
        (API, [wf.Search(records=5), SAFE_H], [ACT], ["first-event-only"]),
        (API, [SAFE_H], [ACT], []),
        (API, [wf.Return(), SAFE_H], [ACT], ["first-event-only"]),
        (API, [wf.CallFlowAsync("H")], [wf.ForEach("Leaf", ignore_errors=True), ACT], []),
        (API, [EACH_H], [ACT], ["failure-drops-batch"]),
        (EACH, [ACT], [], ["failure-drops-batch"]),
        (EACH, [wf.CallFlow("H")], [wf.ReturnError()], ["failure-drops-batch"]),
        (EACH, [wf.IfError([ACT], [wf.Action("Tell IT")])], [], ["failure-drops-batch"]),
        (EACH, [wf.IfError([wf.CallFlow("H")])], [ACT], []),
        (EACH, [wf.CallFlowAsync("H")], [ACT, WAIT], []),
        (EACH, [WAIT], [], ["wait-blocks-batch", "demoted-by-wait"]),
        (EACH, [wf.CallFlow("H")], [WAIT], ["wait-blocks-batch", "demoted-by-wait"]),
        (LIST, [SAFE_H], [WAIT], ["wait-blocks-batch", "demoted-by-wait"]),
        (LIST, [SAFE_H], [wf.CallFlowAsync("Leaf")], []),
    ],
)
def test_batches(trigger, cards, helper, found):
    assert rules(trigger, cards, helper, traffic=HOOK) == found


BULK = wf.Action("Suspend all", whole_list=True)


@pytest.mark.parametrize(
    ("cards", "helper", "named"),
    [
        ([wf.CreateRow("T", 1)], [], "Create Row"),
        ([wf.Function(), wf.WriteRow("T", 1)], [], "Write Row"),
        ([wf.Function()], [], "Function"),
        ([], [], "API Endpoint"),
        ([wf.Search(records=5), BULK], [], "Suspend all"),
        ([wf.Search(records=5), wf.CallFlow("H")], [wf.ForEach("Leaf")], "Suspend"),
        ([BULK], [], None),
        ([wf.CallFlow("H")], [BULK], None),
        ([wf.CallFlowAsync("H")], [wf.ForEach("Leaf")], None),
    ],
)
def test_first_event_only_is_found_just_when_the_run_skips_events(cards, helper, named):
    helpers = [wf.Flow("H", wf.Helper(), helper), wf.Flow("Leaf", wf.Helper(), [ACT])]
    scenario = wf.Scenario([wf.Flow("Main", API, cards), *helpers], [], HOOK, wf.Platform.ideal())
    found = [f.card for f in wf.review(scenario).findings if f.rule == "first-event-only"]
    assert found == ([named] if named else [])
    assert wf.simulate(scenario).fates().get("skipped", 0) == (9 if named else 0)


def test_a_helpers_loop_over_its_callers_search_is_not_held_to_the_advice_for_batches():
    cards, loop = [wf.Search(records=5), wf.CallFlow("H")], wf.ForEach("Leaf", 20)
    assert rules(LIST, cards, [loop], [ACT]) == ["first-event-only"]


def test_an_endpoint_that_no_event_hook_calls_has_no_batch():
    assert rules(API, [ACT], traffic=[wf.Calls("Main", wf.Burst(10))]) == []


@pytest.mark.parametrize(
    ("cards", "helper", "found"),
    [
        ([wf.Search(records=1_000, first=200), EACH_H], [ACT], ["capped-search"]),
        ([wf.Search(records=12_000)], [], ["capped-search"]),
        ([wf.Search(records=200, first=200), wf.Search(first=1)], [], []),
        ([wf.Stream(None, "H", records=1_200_000)], [], ["record-limit"]),
        ([wf.Stream(None, "H", records=100, limit=10)], [], ["record-limit"]),
        ([wf.Stream(None, "H", limit=10_000_000)], [], ["record-limit"]),
        ([wf.Stream(None, "H", limit=1_000_000)], [], []),
        ([wf.Stream(None, "H")], [wf.Stream(None, "Leaf")], ["fan-out"]),
    ],
)
def test_records_and_load(cards, helper, found):
    assert rules(JOB, cards, helper) == found


@pytest.mark.parametrize(("first", "assumed"), [(None, True), (200, False)])
def test_the_silent_stop_of_a_plain_search_is_called_an_assumption(first, assumed):
    [found] = findings(JOB, [wf.Search(records=12_000, first=first)])
    assert ("our assumption" in found.consequence) == assumed
    assert wf.Platform().fact("search_records").standing == "assumed"


@pytest.mark.parametrize(
    ("concurrency", "work", "found"),
    [(19, ACT, 0), (20, ACT, 1), (20, wf.ReadRow("T", 1), 1), (100, wf.Function(), 0)],
)
def test_a_loop_over_a_batch_is_held_to_oktas_advice(concurrency, work, found):
    loop = wf.ForEach("Leaf", concurrency, ignore_errors=True)
    for cards, helper in ([loop], []), ([wf.CallFlow("H")], [loop]):
        said = [finding.consequence for finding in findings(LIST, cards, helper, [work])]
        assert ["Okta advises 19 at most" in each for each in said] == [True] * found


@pytest.mark.parametrize(
    ("work", "most"),
    [(wf.Action(service="Okta"), 30), (wf.ReadSubject("Okta"), 15)],
)
def test_another_loop_is_held_only_to_a_services_calls_in_flight(work, most):
    okta = [wf.Service.preset("Okta")]
    assert rules(JOB, [wf.ForEach("H", 100)], [ACT, wf.ReadRow("T", 1)], services=okta) == []
    assert rules(JOB, [wf.ForEach("H", most)], [work], services=okta) == []
    [found] = findings(JOB, [wf.ForEach("H", most + 1)], [work], services=okta)
    assert f"“Okta” takes {most}," in found.consequence


@pytest.mark.parametrize("caps", [[4], [4, 10], [10, 4]])
def test_a_service_can_allow_less_concurrency(caps):
    jira = [wf.Service("Jira", *map(wf.InFlight, caps))]
    [found] = findings(JOB, [wf.ForEach("H", 5)], [wf.Action(service="Jira")], services=jira)
    assert found.fix.startswith("Lower the concurrency to 4 or less")


@pytest.mark.parametrize(("only", "found"), [("write", ["high-concurrency"]), ("read", [])])
def test_a_limit_on_one_kind_of_call_holds_only_the_loops_that_make_it(only, found):
    app = [wf.Service("App", wf.InFlight(4, only=only))]
    assert rules(JOB, [wf.ForEach("H", 5)], [wf.Action(service="App")], services=app) == found


def test_a_deep_nest_is_reported_once():
    [found] = findings(JOB, [EACH_H], [wf.ForEach("Leaf")], [wf.ForEach("Missing")])
    assert (found.rule, found.flow) == ("fan-out", "Main")


@pytest.mark.parametrize(
    ("cards", "severity", "words"),
    [
        ([wf.CallFlowAsync("H")], "error", "always calls itself"),
        ([wf.If(HALF, [wf.CallFlow("H")])], "note", "Past 250 levels"),
        ([wf.If(HALF, [wf.CallFlowAsync("H")])], "note", "asynchronously"),
    ],
)
def test_recursion(cards, severity, words):
    [found] = findings(JOB, [wf.CallFlow("H")], cards)
    assert (found.rule, found.flow, found.severity) == ("recursion", "H", severity)
    assert words in found.consequence


def test_it_takes_what_simulate_refuses():
    flows = [
        wf.Flow("Job", wf.Scheduled(60), [wf.Stream("Nowhere", "H"), wf.CallFlow("Missing")]),
        wf.Flow("H", wf.Helper(["Item", "More"]), [wf.Close()]),
        wf.Flow("Job", API, [WAIT]),
    ]
    review = wf.review(wf.Scenario(flows))
    starts = [(flow.name, flow.starts) for flow in review.flows]
    assert starts == [("Job", "standard"), ("H", None), ("Job (2)", "low-latency")]
    assert [f.rule for f in review.findings] == ["stream-inputs", "demoted-by-wait"]
    assert "remove the input 'Item'" in review.findings[0].fix


def test_anything_else_is_refused():
    with pytest.raises(wf.ScenarioError, match="Give it a Scenario"):
        wf.review("flow.folder")


def test_names_stay_text_in_a_notebook():
    html = wf.review(wf.Scenario([wf.Flow("<i>", API, [wf.Close(name="<u>")])]))._repr_html_()
    assert "&lt;i&gt;" in html
    assert "&lt;u&gt;" in html
    assert '<a href="03-timeouts.ipynb">' in html


def test_each_rule_has_a_lesson():
    assert all((NOTEBOOKS / f"{kind.lesson}.ipynb").exists() for kind in KINDS)


def test_review_stays_a_function_beside_its_package():
    code = (
        "import workflowsedu.problems.finding, workflowsedu as wf; print(wf.review(wf.Scenario()))"
    )
    assert subprocess.check_output([sys.executable, "-c", code]) == b"0 flows: no findings.\n"


@seeded(150)
@given(scenarios())
def test_a_card_that_always_demotes_does_so_in_the_run(scenario):
    history = wf.simulate(scenario).history
    executions = history.executions
    said = [f for f in wf.review(scenario).findings if f.rule.startswith("demoted-by")]
    for finding in (finding for finding in said if finding.always):
        passed = executions.where(flow=finding.helper or finding.flow, status=Status.SUCCESS)
        caught = len(finding.position) > 1  # An earlier error in If Error passes it by.
        assert caught or not passed.where(final_mode=Mode.LOW_LATENCY)

    places = {(finding.helper or finding.flow, finding.position) for finding in said}
    for row in executions.where(demoted_by=[Demotion.WAIT, Demotion.STREAM, Demotion.CLOSE]):
        place = row.demoted_on
        # A caller that is demoted with its helper is on a card that demotes nothing itself.
        if place.card.demotes:
            assert (place.flow, place.position) in places
