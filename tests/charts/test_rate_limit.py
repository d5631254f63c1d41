"""The Rate limit view, as Vega draws it."""

import re
from itertools import pairwise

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
        LIGHT["flow 1"], "Sync", LIGHT["flow 2"], "Offboard", LIGHT["backing off"], "backing off",
    ]  # fmt: skip


def test_a_refusal_stands_above_the_limit_and_says_whose_it_was(overload):
    plot = Plot(overload.chart(VIEW))
    (line,) = plot.marks("rule", stroke=LIGHT["ink"])
    (cross,) = plot.marks("symbol", fill=LIGHT["failed"])
    (verdict,) = plot.marks("text", text="1 refused: Offboard", fill=LIGHT["failed"])
    assert line.y == approx(plot.y[10], abs=1)
    assert "limit 10" in plot.texts
    assert plot.seconds(cross.x) == approx(2.5, abs=0.05)
    assert verdict.y + verdict.fontSize < cross.y - 10 < line.y - 20
    (wait,) = plot.marks("rule", stroke=LIGHT["backing off"])
    assert plot.seconds(wait.x) == approx(3.5, abs=0.05)


@pytest.mark.parametrize(("at", "refusals"), [(2, 0), (6, 1)])
def test_it_fills_in_up_to_the_cursor(overload, at, refusals):
    plot = Plot(overload.chart(VIEW, at=at))
    (cursor,) = plot.marks("rule", stroke=LIGHT["muted"])
    assert plot.seconds(cursor.x) == approx(at, abs=0.05)
    assert plot.bars("flow 1") == [approx((0, at, 0, 8), abs=0.05)]
    assert len(plot.marks("symbol")) == refusals


@pytest.mark.parametrize("width", [328, 900, 1400])
def test_a_long_idle_stretch_is_squeezed_and_says_how_long_it_was(overload, width):
    plot = Plot(overload.chart(VIEW, width=width))
    (band,) = plot.marks("rect", fill=LIGHT["panel"])
    retry = plot.marks("rect", fill=LIGHT["flow 2"])[-1]
    assert plot.seconds(band.x) == approx(12, abs=0.2)
    assert band.x - plot.x[0] > plot.width / 2
    assert retry.x == approx(band.x + band.width)
    assert "4 min 52 s\nidle" in plot.texts
    assert retry.x - 1 <= plot.x[max(plot.x)] <= retry.x + retry.width
    assert min(right - left for left, right in pairwise(plot.x.values())) > 44


@pytest.mark.parametrize("concurrency", [7, 8], ids=["plain", "squeezed"])
def test_a_user_can_resize_layer_restyle_stack_and_zoom_it(concurrency):
    chart = rate_limits.lab.run(concurrency=concurrency).chart(VIEW)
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
    assert {"2 refused: Post", f"Slack allows {limit}."} <= {
        str(t).strip("[']") for t in plot.texts
    }


def test_a_window_resets_where_its_calls_end():
    plot = Plot(rate_limits.refusals.run(retries=3).chart(VIEW))
    resets = plot.marks("rule", strokeDash=[4, 2])
    assert [plot.seconds(rule.x) for rule in resets] == approx([120, 136 + 120], abs=0.5)
    assert plot.texts.count("reset") == 1


def test_it_shows_the_limit_that_refused_most_and_names_the_others():
    slack = wf.Service("Slack", wf.InFlight(50), wf.InFlight(2, only="write"))
    run = run_of(
        [wf.Service("HR", wf.InFlight(1)), slack],
        Ask=(post(service="HR"), wf.Burst(2)),
        Read=(post("Read", call="read"), wf.Burst(9)),
        Post=(post(call="write"), wf.Burst(5)),
    )
    plot = Plot(run.chart(VIEW))
    assert "Slack allows 2 calls at a time (“write” calls only). Not drawn: HR refused 1." in str(
        plot.texts
    )
    assert stack_at(plot, 0.5) == [(0, 2)]
    assert "Read" not in plot.texts


def test_with_no_refusal_it_shows_the_fullest():
    services = [wf.Service("HR", wf.InFlight(20)), wf.Service("Slack", wf.InFlight(3))]
    run = run_of(services, Ask=(post(service="HR"), wf.Burst(9)), Post=(post(), wf.Burst(2)))
    assert {"limit 3", "None refused"} <= set(map(str, texts(run.chart(VIEW))))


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
    assert max(bar.top for bar in data["Bar"]) == 37
    assert data["verdicts"][-1].text.startswith(f"{run.history.calls['limited'].sum():,} refused")
    assert re.fullmatch(r"[\d,]+ refused: F\d \d+, others [\d,]+", data["verdicts"][-1].text)
    assert "other flows" in cell.panel.options["names"].values()


def test_two_runs_share_their_scales_and_colours(overload):
    runs = {"A": rate_limits.lab.run(other=None), "B": overload}
    _, (left, right) = Picture(runs, [VIEW]).layout()
    for option in ("times", "shares", "calls"):
        assert left.panel.options[option] == right.panel.options[option]
    assert left.panel.options["tones"] == right.panel.options["tones"][:1]


def test_without_a_limit_it_says_so():
    assert "No service with a rate limit was called." in texts(
        wf.simulate(wf.Scenario()).chart(VIEW)
    )
