import math
from functools import partial

import pytest

import workflowsedu as wf
from tests.builders import calls, each_event, endpoint, events, helper, job, simulate


@pytest.mark.parametrize("time", [-1, math.nan, math.inf, "soon"])
@pytest.mark.parametrize(
    ("make", "place"),
    [
        (lambda t: wf.Action("Suspend", seconds=t), "Action 'Suspend': seconds="),
        (wf.WaitFor, "WaitFor: seconds="),
        (wf.Exponential, "Exponential: mean="),
        (wf.Scheduled, "Scheduled: every="),
        (lambda t: wf.Burst(1, t), "Burst: at="),
        (lambda t: wf.At(0, t), "At: times holds "),
        (lambda t: wf.Cancel("Main", t), "Cancel: at="),
        (lambda t: wf.FixedWindow(1, t), "FixedWindow: seconds="),
        (lambda t: wf.Platform(batch_window=t), "Platform: batch_window="),
        (lambda t: wf.simulate(wf.Scenario(), until=t), "Scenario: until="),
    ],
)
def test_a_time_is_finite_and_not_negative(make, place, time):
    with pytest.raises(wf.ScenarioError, match=f"^{place}{time!r}.* Give .*finite"):
        make(time)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: wf.ForEach("Helper", 0), "ForEach: concurrency=0 .* 1 or more"),
        (lambda: wf.InFlight(0), "InFlight: calls=0 .* 1 or more"),
        (lambda: wf.TokenBucket(1, 0), "TokenBucket: per_second=0 .* above 0"),
        (lambda: wf.Platform(standard_workers=0), "standard_workers=0 .* 1 or more"),
        (lambda: wf.Platform(card_spread=9), "card_spread=9 .* from 0 to 5"),
        (lambda: wf.Platform(standard_worker=1), r"Did you mean 'standard_workers'\?"),
        (lambda: wf.WaitFor(second=1), r"no field 'second'. Did you mean 'seconds'\?"),
        (lambda: wf.ForEach(), "ForEach lacks 'helper'"),
        (lambda: wf.ForEach(helper()), "helper=.* Give a name"),
        (lambda: wf.Burst(1, 2, 3), "Burst got too many .* Give n and at by position"),
        (lambda: wf.Action(fails_on={0: 500}), "item numbers from 1"),
        (lambda: wf.OktaEvent("all"), "mode='all' .*'each' or 'list'"),
        (lambda: wf.Flow("Main", wf.ApiEndpoint), "Add brackets, as in ApiEndpoint"),
        (lambda: wf.Flow("Main", wf.Helper(), wf.Action()), "Give a list of cards"),
        (lambda: wf.EventHook("Main", 10), r"such as Burst\(10\)"),
        (lambda: wf.Deactivate("Main", at=5, until=2), "until=2 is before at=5"),
        (lambda: wf.Service.preset("slack"), r"Did you mean 'Slack'\?"),
        (lambda: wf.simulate(endpoint()), "takes a Scenario, not a Flow"),
        (lambda: wf.simulate(wf.Scenario(), seed=-1), "seed=-1"),
        (lambda: simulate().play(beside=wf.Scenario()), "beside takes a Run, not a Scenario"),
        (lambda: simulate().table(["Counts"]), "table: name=.* Give text"),
        (lambda: wf.export(simulate(), "a.svg", title=5), "export: title=5 .* Give text"),
        (lambda: wf.export(simulate(), "a.svg", dark="very"), "dark='very' .* True or False"),
        (lambda: wf.parse_export("{}"), r"Give text as text.encode\(\)"),
        (lambda: wf.parse_export(10**12), "takes a file's bytes"),
        (lambda: wf.Flow("", wf.Helper()), "a name that is not empty"),
        (lambda: wf.OktaEvent("\ud800"), "mode=.* is not allowed"),
        (lambda: wf.Action(fails_on={"\ud800": 500}), "item numbers from 1"),
    ],
)
def test_a_wrong_field_is_refused_when_the_part_is_made(make, message):
    with pytest.raises(wf.ScenarioError, match=message):
        make()


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        (
            [endpoint(wf.IfError([wf.CallFlow("Helpr")])), helper()],
            "Flow 'Main', card 'Call Flow': there is no flow named 'Helpr'. Did you mean 'Helper'",
        ),
        (
            [endpoint(wf.Action("Suspend", "Slak")), wf.Service("Slack")],
            "card 'Suspend': there is no service named 'Slak'. Did you mean 'Slack'",
        ),
        ([endpoint(wf.Action(service="Slack"))], "Add a service of that name"),
        ([endpoint(), events(flow="Mian")], "EventHook: .* 'Mian'. Did you mean 'Main'"),
        ([endpoint(wf.SetValue("a", wf.Value("itme")))], "value named 'itme'. Did you mean 'item'"),
        ([endpoint(), endpoint()], "2 flows are named 'Main'"),
        ([wf.Service("Slack")] * 2, "2 services are named 'Slack'"),
        ([each_event(wf.Close())], "card 'Close': no caller can reach this flow"),
        ([endpoint(wf.CallFlowAsync("Helper")), helper(wf.Close())], "'Helper', card 'Close'"),
        ([wf.Flow("Main", wf.Scheduled(60))], "every 60 s, so the run has no end.* until=180"),
        ([*job(), events()], "EventHook cannot start 'Main'.* ApiEndpoint or OktaEvent"),
    ],
)
def test_parts_that_do_not_fit_are_refused_before_the_run(parts, message):
    with pytest.raises(wf.ScenarioError, match=message):
        simulate(*parts)


def test_a_sync_helper_may_close_its_callers_connection():
    run = simulate(endpoint(wf.CallFlow("Helper"), wf.WaitFor(9)), helper(wf.Close()), calls())
    assert list(run.requests.ended) == [0]


@pytest.mark.parametrize(
    "use", [wf.Scenario().save, wf.Scenario.load, wf.read_export, partial(wf.export, simulate())]
)
@pytest.mark.parametrize(
    ("path", "message"),
    [
        *((path, "is no name for a file") for path in (None, 3, b"a.svg", "", "a\0.svg")),
        ("~nobody-here/a.svg", "there is no home folder ~nobody-here"),
    ],
)
def test_a_wrong_path_is_refused(use, path, message):
    with pytest.raises(wf.ScenarioError, match=message):
        use(path)


def test_a_tilde_is_the_home_folder_unless_it_begins_a_files_name(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    wf.Scenario().save("~/~draft.json")
    assert wf.Scenario.load("~draft.json") == wf.Scenario()
