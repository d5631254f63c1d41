"""Timeline: outages, what each sender saw and what each execution did, on one axis of time."""

import numpy as np

from workflowsedu.charts.panel import Panel
from workflowsedu.charts.scene import Scene, Stage, text_width
from workflowsedu.charts.views.plots import Bar
from workflowsedu.charts.views.timeline import executions, senders
from workflowsedu.charts.views.timeline.plot import AXIS, Plot
from workflowsedu.model.terms import Fate
from workflowsedu.model.traffic import BrokenConnection, Cancel, Deactivate, Outage
from workflowsedu.results.history import History
from workflowsedu.words import count, duration

_INCIDENTS = {Deactivate: "Flow is off", BrokenConnection: "No connection", Cancel: "Canceled"}
_INCIDENT_ROW = 16


def draw(history: History, stage: Stage) -> Panel:
    """The view. Other tenants' work shows only as the time that it makes others stand in line."""
    if not len(history.own_executions) and not len(history.requests):
        return Scene(stage, "Timeline").empty("No flow ran.")
    runs = stage.runs or [history]
    horizon = max(senders.horizon(run, stage.clock.end) for run in runs)
    plot = Plot(stage, horizon, max(_label_width(run, stage) for run in runs))
    summary = [
        f"{count(len(history.own_executions), 'execution')} over {duration(history.duration)}.",
        _incidents(plot, history),
        senders.draw(plot, history),
        executions.draw(plot, history),
    ]
    return plot.panel(" ".join(filter(None, summary)))


def _label_width(history: History, stage: Stage) -> int:
    """The room for the rows' labels: what numbers and names need, up to a quarter of the width."""
    longest = max((text_width(flow.name, 12) for flow in history.scenario.flows), default=0)
    last = len(history.own_executions)
    numbers = max(text_width(f">> #{last}-{last} ", 12), 70)
    return int(np.clip(longest + numbers + 6, 108, max(stage.width / 4, 108)))


def _incidents(plot: Plot, history: History) -> str:
    """Draw a row for each kind of outage or cancel. Returns them in words."""
    traffic, said = history.scenario.traffic, []
    incidents = [each for each in traffic if isinstance(each, Outage | Cancel)]
    for kind, text in _INCIDENTS.items():
        alike = [each for each in incidents if isinstance(each, kind) and each.at <= plot.horizon]
        if not alike:
            continue
        first = min(each.at for each in alike)
        y = plot.row(_INCIDENT_ROW, text, first)
        said.append(f"{text} at {duration(first)}.")
        for incident in alike:
            start = incident.at
            plot.add_rule(start, y - _INCIDENT_ROW / 2, AXIS, f"{text} at {duration(start)}", start)
            if isinstance(incident, Outage):
                end = plot.horizon if incident.until is None else min(incident.until, plot.horizon)
                tip = f"{text} for {duration(end - start)}"
                plot.add(Bar(start, end, y - 6, y + 6, Fate.FAILED, tip, alpha=0.55))
                plot.add(Bar(start, end, y + 6, AXIS, Fate.FAILED, alpha=0.08))
    return " ".join(said)
