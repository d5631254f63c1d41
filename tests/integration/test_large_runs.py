"""Runs that take too long for every change."""

import pytest

import workflowsedu as wf
from tests.builders import scenario
from tests.engine.test_records import helper, job, stream


def test_a_stream_stops_at_a_million_records_after_25_hours():
    parts = scenario(*job(stream(1_200_000)), helper(wf.Function()))
    run = wf.simulate(parts.but(platform=wf.Platform()))
    hours = run.history.executions["ended"] / 3600
    assert run.fates() == {"done": 1_000_000, "skipped": 200_000}
    assert "1,000,001 executions" in run.explain()
    assert "all succeeded" in run.explain()
    assert hours[500_000] == pytest.approx(13, rel=0.1)
    assert hours[0] == pytest.approx(25, rel=0.1)
