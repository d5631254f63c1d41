"""The Latency view, as Vega draws it."""

import altair as alt
import pytest
from pytest import approx

import workflowsedu as wf
from tests.charts.drawn import texts
from tests.charts.plots import LIGHT, Plot, rule_at, zoomed
from workflowsedu.charts.picture import Picture

VIEW = "latency"


def in_line(callers, seconds):
    """Inline hooks, with 3 s to answer, that all arrive at once for one worker."""
    flow = wf.Flow("Token", wf.ApiEndpoint(), [wf.Function(seconds=seconds)])
    traffic = [wf.InlineHook("Token", wf.Burst(callers))]
    return wf.simulate(wf.Scenario([flow], [], traffic, wf.Platform.ideal(low_latency_workers=1)))


def deadline_of(plot):
    (line,) = plot.marks("rule")
    return line


def test_each_wait_is_in_its_bin_and_green_only_if_in_time():
    plot = Plot(in_line(5, 0.9).chart(VIEW))
    for tone, waits in {"done": [0.9, 1.8, 2.7], "failed": [3.6, 4.5]}.items():
        for wait, (start, end, low, high) in zip(waits, plot.bars(tone), strict=True):
            assert start - 0.02 < wait < end + 0.02 < start + 0.2
            assert (low, high) == (0, 1)
    assert plot.seconds(deadline_of(plot).x) == approx(3, abs=0.02)
    assert "3 s deadline" in plot.texts
    (verdict,) = plot.marks("text", text="40% too late (2 of 5)", fill=LIGHT["failed"])
    assert verdict.fontSize == 20


def test_it_fills_in_as_the_answers_come():
    plot = Plot(in_line(5, 0.9).chart(VIEW, at=2))
    assert (len(plot.bars("done")), plot.bars("failed")) == (2, [])
    assert "0% too late (0 of 2)" in plot.texts


@pytest.mark.parametrize("width", [328, 900])
@pytest.mark.parametrize(("callers", "seconds"), [(4, 1), (300, 0.013), (200, 2)])
def test_no_bin_straddles_the_deadline(callers, seconds, width):
    plot = Plot(in_line(callers, seconds).chart(VIEW, width=width))
    line = deadline_of(plot).x
    green, red = (
        plot.marks("rect", fill=LIGHT[tone], stroke=LIGHT["paper"]) for tone in ("done", "failed")
    )
    assert max(bar.x + bar.width for bar in green) <= line + 0.01
    assert min(bar.x for bar in red) >= line - 0.01
    assert sum(high - low for *_, low, high in plot.bars("done") + plot.bars("failed")) == callers


def test_a_user_can_resize_layer_restyle_and_zoom_it():
    chart = in_line(5, 0.9).chart(VIEW)
    assert isinstance(chart, alt.LayerChart)
    small = Plot(chart.properties(width=500, height=300))
    assert (small.width, small.y[0]) == approx((500, 300), abs=1)

    layered = Plot(chart + rule_at(2))
    assert layered.marks("rule", stroke="orange")[0].x == approx(layered.x[2], abs=1)

    styled = Plot(chart.configure_axis(labelColor="teal").configure_legend(labelColor="teal"))
    assert {item.fill for item in styled.items if item.role.endswith("-label")} == {"teal"}

    close = Plot(zoomed(chart, 2, 6))
    assert deadline_of(close).x == approx(close.width / 4, abs=1)


def test_two_runs_share_their_scales():
    _, (left, right) = Picture({"A": in_line(9, 1), "B": in_line(40, 0.001)}, [VIEW]).layout()
    for option in ("seconds", "domain"):
        assert left.panel.options[option] == right.panel.options[option]


def test_one_miss_among_many_is_not_rounded_away():
    assert "<1% too late (1 of 429)" in texts(in_line(429, 0.007).chart(VIEW))


def test_when_nothing_finished_it_says_so():
    assert "Nothing was called, or nothing finished." in texts(
        wf.simulate(wf.Scenario()).chart(VIEW)
    )
