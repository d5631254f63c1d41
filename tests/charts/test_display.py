"""Which Altair charts a notebook draws with our widget."""

from types import SimpleNamespace

import altair as alt
import pytest

import workflowsedu as wf
from workflowsedu.jupyter import display
from workflowsedu.labs.lessons import batches

MINE = alt.Chart(alt.Data(values=[{"x": 1}])).mark_bar().encode(x="x:Q")


@pytest.fixture(autouse=True)
def somebody_elses_jupyter(monkeypatch):
    monkeypatch.delenv("WORKFLOWSEDU_OFFLINE", raising=False)


def is_widget(chart):
    shown = display.display_chart(chart)
    data = shown[0] if isinstance(shown, tuple) else shown
    return "application/vnd.jupyter.widget-view+json" in data


@pytest.mark.parametrize(
    "chart", [MINE, MINE + MINE, MINE | MINE, MINE.facet("x:N"), MINE.repeat(["x"])]
)
def test_other_charts_keep_altairs_output(chart):
    assert list(display.display_chart(chart)) == ["text/html"]


def test_other_charts_are_widgets_under_our_launchers(monkeypatch):
    monkeypatch.setenv("WORKFLOWSEDU_OFFLINE", "1")
    assert is_widget(MINE)


def test_other_charts_are_widgets_in_pyodide(monkeypatch):
    monkeypatch.setattr(display, "sys", SimpleNamespace(platform="emscripten"))
    assert is_widget(MINE)


def test_our_charts_are_widgets_however_they_are_composed():
    ours = batches.lab.run().chart("fates")
    assert is_widget(ours)
    assert is_widget(ours + MINE)
    assert is_widget(MINE & (MINE | ours))
    assert is_widget(wf.sweep(batches.lab, {"batch_size": [5, 10]}, replications=1).chart())


def test_a_chosen_renderer_draws_every_chart(monkeypatch):
    monkeypatch.setenv("WORKFLOWSEDU_OFFLINE", "1")
    with alt.renderers.enable("mimetype"):
        assert not is_widget(MINE)
        assert not is_widget(batches.lab.run().chart("fates"))
