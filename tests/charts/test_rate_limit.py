"""The Rate limit view, as Vega draws it."""

import altair as alt
import pytest
from pytest import approx

import workflowsedu as wf
from tests.charts.drawn import texts
from tests.charts.plots import LIGHT, Plot, rule_at, zoomed
from workflowsedu.charts.picture import Picture
from workflowsedu.labs.lessons import rate_limits

VIEW = "rate limit"


@pytest.fixture(scope="module")
def overload():
    """Offboard's third call is refused at 2.5 s, and tried again at 303.5 s."""
    return rate_limits.lab.run(concurrency=8)


def run_of(services, **flows):
    """Each flow is a card and the times at which it is called."""
    return wf.simulate(
        wf.Scenario(
            [wf.Flow(name, wf.Webhook(), [card]) for name, (card, _) in flows.items()],
            services,
            [wf.Calls(name, times) for name, (_, times) in flows.items()],
            wf.Platform.ideal(),
        )
    )


def post(name="Post", service="Slack", **options):
    return wf.Action(name, service, seconds=1, retries=0, **options)


def stack_at(plot, seconds, tone="flow 1"):
    return [(low, high) for start, end, low, high in plot.bars(tone) if start < seconds < end]


def test_calls_are_stacked_by_the_flow_that_the_trigger_started(overload):
    plot = Plot(overload.chart(VIEW))
    assert plot.bars("flow 1")[0] == approx((0, 11, 0, 8), abs=0.05)
    assert plot.bars("flow 2")[0] == approx((2.5, 7.5, 8, 10), abs=0.05)
    legend = [item for item in plot.items if item.role in ("legend-symbol", "legend-label")]
    assert [item.text or item.fill for item in legend] == [
        LIGHT["flow 1"], "Sync", LIGHT["flow 2"], "Offboard: 1 refused",
    ]  # fmt: skip


def test_a_refusal_stands_above_the_limit(overload):
    plot = Plot(overload.chart(VIEW))
    (line,) = plot.marks("rect", fill=LIGHT["ink"])
    (cross,) = plot.marks("symbol", fill=LIGHT["failed"])
    (verdict,) = plot.marks("text", text="1 refused", fill=LIGHT["failed"])
    assert line.y + line.height == approx(plot.y[10], abs=1)
    assert "limit 10" in plot.texts
    assert plot.seconds(cross.x) == approx(2.5, abs=0.05)
    assert verdict.y + verdict.fontSize < cross.y < line.y - 10


@pytest.mark.parametrize(("at", "refusals"), [(2, 0), (6, 1)])
def test_it_fills_in_up_to_the_cursor(overload, at, refusals):
    plot = Plot(overload.chart(VIEW, at=at))
    (cursor,) = plot.marks("rule", stroke=LIGHT["muted"])
    assert plot.seconds(cursor.x) == approx(at, abs=0.05)
    assert plot.bars("flow 1") == [approx((0, at, 0, 8), abs=0.05)]
    assert len(plot.marks("symbol")) == refusals


def test_a_retry_after_a_long_lull_is_told_and_does_not_crush_the_rest(overload):
    plot = Plot(overload.chart(VIEW))
    assert max(plot.x) == 12
    assert "Not drawn: 1 call from 5 min 4 s on." in str(plot.texts)


def test_a_user_can_resize_layer_restyle_stack_and_zoom_it(overload):
    chart = overload.chart(VIEW)
    assert isinstance(chart, alt.LayerChart)
    small = Plot(chart.properties(width=500, height=300))
    assert (small.width, small.y[0]) == approx((500, 300), abs=1)
    assert small.bars("flow 2")[0][0] == approx(2.5, abs=0.05)

    layered = Plot(chart + rule_at(7))
    assert layered.seconds(layered.marks("rule", stroke="orange")[0].x) == approx(7, abs=0.05)

    styled = Plot(chart.configure_axis(labelColor="teal").configure_legend(labelColor="teal"))
    assert {item.fill for item in styled.items if item.role.endswith("-label")} == {"teal"}

    note = alt.Chart(alt.Data(values=[{}])).mark_text().properties(width=100)
    stacked = Plot(alt.vconcat(chart, note))
    assert stacked.width == approx(chart.width, abs=1)
    assert stacked.bars("flow 2")[0][0] == approx(2.5, abs=0.05)

    close = Plot(zoomed(chart, 2, 6))
    assert close.marks("rect", fill=LIGHT["flow 2"])[0].x == approx(close.width / 8, abs=1)
    assert close.x[4] == approx(close.width / 2, abs=1)
    assert len(Plot(zoomed(chart, 100, 200)).x) > 2


@pytest.mark.parametrize(
    ("limit", "in_use"),
    [
        (wf.InFlight(4), [4, None, None]),
        (wf.FixedWindow(4, 5), [4, 4, None]),
        (wf.FixedWindow(4, 5, counts_refused=True), [6, 6, None]),
        (wf.TokenBucket(4, 0.5), [4, 3, 1]),
    ],
    ids=str,
)
def test_a_call_holds_its_place_for_as_long_as_the_limit_says(limit, in_use):
    run = run_of(
        [wf.Service("Slack", limit)],
        Post=(post().but(seconds=3), wf.Burst(6)),
        Slow=(wf.Function(seconds=1.5), wf.At(0, 1, 2, 3, 4, 5, 6)),
    )
    plot = Plot(run.chart(VIEW))
    assert [stack_at(plot, time) for time in (0.5, 3.5, 6.5)] == [
        [(0, n)] if n else [] for n in in_use
    ]
    assert {"Post: 2 refused", f"Slack allows {limit}."} <= {
        str(t).strip("[']") for t in plot.texts
    }


def test_a_window_is_full_until_it_resets():
    run = run_of([wf.Service("Slack", wf.FixedWindow(2, 5))], Post=(post(), wf.At(0, 0, 1, 7)))
    bars = Plot(run.chart(VIEW)).bars("flow 1")
    assert bars == [approx(bar, abs=0.05) for bar in [(0, 5, 0, 2), (7, 8, 0, 1)]]


def test_it_shows_the_limit_that_refused_most_and_names_the_others():
    slack = wf.Service("Slack", wf.InFlight(50), wf.InFlight(2, only="write"))
    run = run_of(
        [wf.Service("HR", wf.InFlight(1)), slack],
        Ask=(post(service="HR"), wf.Burst(2)),
        Read=(post("Read", call="read"), wf.Burst(9)),
        Post=(post(call="write"), wf.Burst(5)),
    )
    plot = Plot(run.chart(VIEW))
    assert (
        "Slack allows 2 calls at a time (“write” calls only). Not drawn: 1 refused by HR."
        in str(plot.texts)
    )
    assert stack_at(plot, 0.5) == [(0, 2)]
    assert "Read" not in plot.texts


def test_with_no_refusal_it_shows_the_fullest():
    services = [wf.Service("HR", wf.InFlight(20)), wf.Service("Slack", wf.InFlight(3))]
    run = run_of(services, Ask=(post(service="HR"), wf.Burst(9)), Post=(post(), wf.Burst(2)))
    assert "limit 3" in set(map(str, texts(run.chart(VIEW))))


def test_a_limit_for_each_method_shows_the_method_that_was_refused():
    run = run_of(
        [wf.Service("Slack", wf.InFlight(2, per_method=True))],
        Steady=(post("Read"), wf.At(0, 1.5, 3, 4.5, 6)),
        Sudden=(post(), wf.Burst(3)),
    )
    plot = Plot(run.chart(VIEW))
    assert "here “Post”" in str(plot.texts)
    assert plot.bars("flow 1") == [approx((0, 1, 0, 2), abs=0.05)]


def test_a_big_run_of_many_flows_is_aggregated_with_exact_totals():
    times = wf.At(*(n / 10 for n in range(500)))
    run = run_of(
        [wf.Service("Slack", wf.InFlight(37))], **{f"F{n}": (post(), times) for n in range(7)}
    )
    ((cell,),) = Picture({"": run}, [VIEW]).layout()
    data = cell.panel.data
    assert sum(map(len, data.values())) <= 800
    assert max(bar.y + bar.h for bar in data["MovingBox"] if bar.tip) == 37
    assert data["Label"][-1].text == f"{run.history.calls['limited'].sum():,} refused"
    assert cell.panel.options["names"]["flow 4"].startswith("other flows")


def test_two_runs_share_their_scales_and_colours(overload):
    runs = {"A": rate_limits.lab.run(other=None), "B": overload}
    _, (left, right) = Picture(runs, [VIEW]).layout()
    for option in ("seconds", "domain"):
        assert left.panel.options[option] == right.panel.options[option]
    assert left.panel.options["tones"] == right.panel.options["tones"][:1]


def test_without_a_limit_it_says_so():
    assert "No service with a rate limit was called." in texts(
        wf.simulate(wf.Scenario()).chart(VIEW)
    )
