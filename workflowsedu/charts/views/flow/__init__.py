"""Flow: the cards as Okta's designer has them, with the items that travel through them.

`layout` places what `wording` says of each card, and `canvas` draws it. `modes` and `travel` add
a run, whose `stays` say who is where. `unrun` draws flows that have no run.
"""

from collections.abc import Mapping

from workflowsedu.charts.panel import Panel
from workflowsedu.charts.scene import HELD, Scene, Stage
from workflowsedu.charts.views.flow.canvas import draw_flows
from workflowsedu.charts.views.flow.layout import Needs, Where
from workflowsedu.charts.views.flow.modes import Modes
from workflowsedu.charts.views.flow.stays import before_the_start, stays_of
from workflowsedu.charts.views.flow.travel import LANE, Travel
from workflowsedu.model.flow import Flow, outline
from workflowsedu.results.history import NONE, History
from workflowsedu.review.analysis import review_of_cards

_MOST_FLOWS = 8
_MOST_SPANS_TO_SPLIT = 50_000
_ROOM_TO_PASS = 30
"""What a card's lane keeps free for a token, beside what is written there."""


def draw(history: History, stage: Stage) -> Panel:
    """The view."""
    if not history.scenario.flows:
        return Scene(stage, "Flow").empty("There are no flows.")
    return _draw_held(history, stage) if stage.showing in HELD else _draw_run(history, stage)


def _draw_held(history: History, stage: Stage) -> Panel:
    """The flows with no sign of what happens in them. At the start, the events wait before them."""
    stays = before_the_start(history) if stage.showing == "the start" else []
    travel = Travel(history, stays, stage)
    scene, needs = Scene(stage), _needs(stage, travel, {})
    travel.draw(scene, draw_flows(scene, _listed(history), needs, [], _MOST_FLOWS), {})
    scene.summary = "The flow, before it runs."
    return scene.panel()


def _needs(stage: Stage, travel: Travel, widths: Mapping[Where, float]) -> Needs:
    return Needs(LANE, widths, travel.crowds(), saves_height=len(stage.views) > 1)


def _listed(history: History) -> list[tuple[Flow, str | None]]:
    """The flows that were started, each followed by its helpers."""
    flows, rows = history.scenario.flows, history.own_executions
    if len(flows) < 2:
        return [(flow, None) for flow in flows]
    return outline(flows, (flow for flow, _ in rows.where(parent=NONE).by("flow")))


def _draw_run(history: History, stage: Stage) -> Panel:
    spans = history.own_spans(by_card=len(history.spans) < _MOST_SPANS_TO_SPLIT)
    modes, travel = Modes(history, spans), Travel(history, stays_of(history, spans), stage)
    taken, stopped = modes.widths(), travel.widths
    widths = {
        at: taken.get(at, 0) + stopped.get(at, 0) + (0 if at[1] == "trigger" else _ROOM_TO_PASS)
        for at in taken | stopped
    }
    findings = review_of_cards(history.scenario).findings if stage.has_findings else []
    scene, needs = Scene(stage), _needs(stage, travel, widths)
    strips = draw_flows(scene, _listed(history), needs, findings, _MOST_FLOWS)
    for strip in strips.values():
        modes.draw(scene, strip)
    travel.draw(scene, strips, taken)
    return scene.panel()
