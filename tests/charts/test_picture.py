"""What the views show, read from their marks."""

import json

import altair as alt
import pytest
import vl_convert

import workflowsedu as wf
from workflowsedu.charts.assets import asset
from workflowsedu.charts.captions import captions
from workflowsedu.charts.marks import Bar, Icon, Label, Token
from workflowsedu.charts.picture import picture_of
from workflowsedu.charts.template import player_setup
from workflowsedu.charts.theme import PALETTES, SHAPES
from workflowsedu.charts.views import VIEWS
from workflowsedu.labs.lessons import batches, delivery


def run_of(flows, traffic, services=(), **platform):
    return wf.simulate(wf.Scenario(flows, services, traffic, wf.Platform.ideal(**platform)))


def shown(picture, kind, at):
    return [mark for mark in picture.marks if type(mark) is kind and mark.start <= at < mark.end]


def texts(run, view, at=None):
    picture = picture_of({"": run}, [view])
    return [label.text for label in shown(picture, Label, picture.clock.end if at is None else at)]


def slow_endpoint():
    flow = wf.Flow("Ticket", wf.ApiEndpoint(), [wf.Action("Open ticket", seconds=5)])
    return run_of([flow], [wf.EventHook("Ticket", wf.Burst(1))])


def streamed(records, cards=(), **options):
    flows = [
        wf.Flow("All", wf.Scheduled(), [wf.Stream(None, "One", records=records, **options)]),
        wf.Flow("One", wf.Helper(), [wf.Function(seconds=1), *cards]),
    ]
    return run_of(flows, [wf.Calls("All", wf.Burst(1))])


def test_fates_count_up_as_they_happen():
    run = batches.lab.run()
    assert {"1 done", "0 failed", "0 never started"} <= set(texts(run, "fates", 0.5))
    assert {"3 done", "1 failed", "6 never started"} <= set(texts(run, "fates"))


def test_a_line_closes_up_and_a_demoted_execution_joins_the_tail_of_the_standard_one():
    flows = [
        wf.Flow("Report", wf.Scheduled(), [wf.Function(seconds=10)]),
        wf.Flow(
            "Hook", wf.ApiEndpoint(), [wf.Function(seconds=1), wf.Close(), wf.Function(seconds=1)]
        ),
    ]
    traffic = [wf.Calls("Report", wf.Burst(3)), wf.Calls("Hook", wf.At(1))]
    run = run_of(flows, traffic, standard_workers=1)
    picture = picture_of({"": run}, ["queues"])

    def places(at):
        return {token.text: token for token in shown(picture, Token, at)}

    before, after, later = places(1.5), places(2), places(10)
    assert (before["4"].shape, after["4"].shape) == ("low-latency", "standard")
    assert before["4"].y < after["4"].y == after["1"].y
    assert after["4"].x < after["3"].x < after["2"].x < after["1"].x
    assert (after["4"].x + after["4"].dx, after["4"].y + after["4"].dy) == before["4"][:2]
    assert [later[n].x for n in "234"] == [after[n].x for n in "123"]
    assert {"demoted: Close", "3 in line", "1 busy"} <= set(texts(run, "queues", 2))


def test_the_timeline_shows_the_senders_deadline_timeout_and_retry():
    said = texts(slow_endpoint(), "timeline")
    assert {"3 s deadline", "timed out", "retry timed out", "#1 Ticket", "#2 Ticket"} <= set(said)


def test_the_caption_tells_of_the_timeout_and_the_retry():
    assert dict(captions(slow_endpoint().history))[3] == (
        "3 s: Okta gives up waiting, but the flow goes on. Okta sends the same delivery again."
    )


@pytest.mark.parametrize("limit", [wf.FixedWindow(4, 60), wf.TokenBucket(4, 0.01), wf.InFlight(4)])
def test_calls_fill_a_limit_up_to_its_line(limit):
    flow = wf.Flow("Post", wf.Webhook(), [wf.Action("Post", "Slack", seconds=1)])
    run = run_of([flow], [wf.Calls("Post", wf.Burst(6))], [wf.Service("Slack", limit)])
    assert {"4 calls let through", "2 refused"} <= set(texts(run, "rate limit"))
    assert {bar.tip for bar in shown(picture_of({"": run}, ["rate limit"]), Bar, 1)} == {
        "4 of 4 in use"
    }


def test_pages_show_what_state_and_the_table_hold_now():
    cards = [wf.AddToValue("State.count"), wf.WriteRow("Totals", "key", wf.Value("item"))]
    said = texts(streamed(10, cards, state={"count": 0}), "pages", 4.5)
    assert {"count: 0", "count: 1", "Totals: 4", "10 of 10"} <= set(said)


def test_the_flow_marks_the_demoting_card():
    flow = wf.Flow("Hook", wf.ApiEndpoint(), [wf.Function("A", 1), wf.Close(), wf.Function("B", 1)])
    picture = picture_of({"": run_of([flow], [wf.Calls("Hook", wf.Burst(1))])}, ["flow"])
    modes = [
        icon.shape for icon in shown(picture, Icon, 2) if icon.size == 7 and icon.shape != "right"
    ]
    assert modes == ["low-latency"] * 3 + ["standard"]
    assert picture.sides[0].summary == "“Hook” is demoted at “Close”."


def test_latency_counts_the_share_that_misses_the_deadline():
    flow = wf.Flow("Token", wf.ApiEndpoint(), [wf.Function(seconds=1)])
    run = run_of([flow], [wf.InlineHook("Token", wf.Burst(4))], low_latency_workers=1)
    assert "1 of 4 missed the 3 s deadline (25%)" in texts(run, "latency")


def test_a_big_run_is_aggregated_with_exact_totals():
    run = streamed(30_001, limit=30_000)
    assert {"30,000 done", "1 skipped"} <= set(texts(run, "fates"))
    assert "8 h" in texts(run, "timeline")
    for view in ("fates", "queues", "timeline"):
        assert any(text.startswith("aggregated") for text in texts(run, view))
    assert len(picture_of({"": run}, list(VIEWS)).marks) < 2000


def test_a_run_in_which_nothing_happens_says_so():
    run = wf.simulate(wf.Scenario())
    assert "No flow ran." in texts(run, "timeline")
    assert json.loads(picture_of({"": run}, list(VIEWS)).to_json())["clock"]["times"] == [0, 1]


def test_long_waits_do_not_fill_the_playback():
    clock = picture_of({"": batches.lab.run(wait=True)}).clock
    assert clock.times[1] / clock.end < 0.001
    assert clock.shares[1] > 0.02


def test_two_runs_share_one_clock_and_stay_on_their_sides():
    runs = {"Short": batches.lab.run(), "Long": batches.lab.run(wait=True)}
    picture = picture_of(runs, ["timeline"])
    ticks = [label.x for label in shown(picture, Label, 0) if label.text == "10 min"]
    assert picture.clock.end == runs["Long"].duration
    assert ticks[0] < picture.width / 2 < ticks[1]


def test_every_mark_has_a_known_colour_and_shape():
    for mark in picture_of({"": slow_endpoint()}, list(VIEWS)).marks:
        assert getattr(mark, "tone", "ink") in PALETTES["dark"]
        assert getattr(mark, "shape", "down") in SHAPES


def test_charts_compose_like_any_altair_chart():
    run = batches.lab.run()
    both = alt.vconcat(run.chart("fates", at=0.5), run.chart("fates"))
    drawn = vl_convert.vegalite_to_svg(both.to_dict())
    assert ">1 done<" in drawn
    assert ">3 done<" in drawn


def test_an_unknown_view_names_the_nearest():
    with pytest.raises(wf.ScenarioError, match="Did you mean 'timeline'"):
        batches.lab.run().chart("time line")


def test_a_repaired_miss_shows_as_missed_until_the_repair():
    run = delivery.lab.run(repair="Reconciling sweep")
    picture = picture_of({"": run}, ["fates"])
    crosses = [sum(i.shape == "failed" for i in shown(picture, Icon, at)) for at in (1200, 1600)]
    assert crosses == [8 + 1, 1]  # One is in the key.
    assert "8 failed at first" in texts(run, "fates")
    assert "No connection" in texts(run, "timeline")


def test_pages_show_that_the_break_key_is_removed():
    flow = wf.Flow("All", wf.Scheduled(), [wf.Paginate(records=5, page_size=2, seconds=1)])
    run = run_of([flow], [wf.Calls("All", wf.Burst(1))])
    assert "break: false" in texts(run, "pages", 2)
    assert "break: (removed)" in texts(run, "pages")


def test_the_built_template_is_current():
    assert json.loads(asset("setup.json")) == player_setup(), "Install the package again."


def test_the_last_caption_gives_the_verdict():
    def verdict(run):
        return captions(run.history)[-1][1]

    flow = wf.Flow("Job", wf.Webhook(), [wf.WaitFor(1)])
    assert verdict(batches.lab.run()) == "1.6 s: In the end, 3 done, 1 failed and 6 never started."
    assert verdict(run_of([flow], [wf.Calls("Job", wf.Burst(2))])) == (
        "1 s: In the end, every execution was in standard mode."
    )


def test_brief_work_over_a_long_time_still_shows_in_an_aggregated_timeline():
    flow = wf.Flow("Nightly", wf.Scheduled(), [wf.Function(seconds=1)])
    picture = picture_of(
        {"": run_of([flow], [wf.Calls("Nightly", wf.Steady(100, 86_400))])}, ["timeline"]
    )
    assert {bar.h for bar in shown(picture, Bar, picture.clock.end)} == {3}
