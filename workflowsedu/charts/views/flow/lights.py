"""Lights up each card that has run. Where modes matter, it does so in the colour of its mode."""

from workflowsedu.charts.marks import FOREVER, Icon, Label
from workflowsedu.charts.scene import Scene, Stage, text_width
from workflowsedu.charts.views.flow.layout import Shape, Strip, Where
from workflowsedu.model.positions import Place
from workflowsedu.model.terms import Fate, Mode, State
from workflowsedu.results.history import History
from workflowsedu.words import listing, quoted

_DEMOTES_WIDTH, _MOST_SPANS_TO_FOLLOW = 110, 60


def name_mode(scene: Scene, x: float, trigger: Shape, mode: Mode) -> None:
    """Write a mode under a trigger."""
    y = trigger.y + trigger.h + 12
    scene.add(Icon(x + 5, y, mode, mode, 8))
    scene.add(Label(x + 13, y, mode, mode, limit=scene.width - x - 13))


class Lights:
    """The cards of one run. A strip has no room for words under them."""

    def __init__(self, history: History, stage: Stage, is_strip: bool) -> None:
        self._history, self._rows, self._is_strip = history, history.own_executions, is_strip
        self._demoted = self._rows.without(demoted_on=None)
        self._has_modes = bool(
            self._rows.without(demoted_by=None)
            or self._rows.where(mode=Mode.THROTTLED)
            or ("queues" in stage.views and history.platform.low_latency)
        )
        self._first_runs = {history.places[card]: time for card, time in history.first_runs.items()}

    def _modes(self, flow: str) -> list[Mode]:
        return [mode for mode, _ in self._rows.where(flow=flow).by("mode")]

    def widths(self) -> dict[Where, float]:
        """The cards that must not be folded away, with how much is written under each."""
        demoting = [(at.flow, at.position) for at, _ in self._demoted.by("demoted_on")]
        if self._is_strip or not self._has_modes:
            return dict.fromkeys(demoting, 0)
        widths: dict[Where, float] = dict.fromkeys(demoting, _DEMOTES_WIDTH)
        for flow, _ in self._rows.by("flow"):
            widths[flow, "trigger"] = sum(text_width(mode) + 22 for mode in self._modes(flow))
        return widths

    def draw(self, scene: Scene, strip: Strip) -> None:
        """Light one flow's cards."""
        name, trigger = strip.flow.name, strip.shape_of("trigger")
        if not (rows := self._rows.where(flow=name)):
            scene.summary += f"{quoted(name)} never runs. "
            return
        self._tint(scene, trigger, rows.first().mode, rows.first().created)
        lit = set[Shape]()
        for place, time in self._first_runs.items():
            if place.flow == name and (shape := strip.shape_of(place.position)) not in lit:
                lit.add(shape)
                self._tint(scene, shape, self._mode_at(place, time), time)
        demotions = self._demoted.where(flow=name).by("demoted_on")
        for place, demoted in demotions:
            shape, start = strip.shape_of(place.position), demoted["demoted_at"].min()
            scene.during(start, FOREVER, shape.box.frame("demoted"))
            scene.add(Icon(shape.x + 12, shape.y + shape.h + 4, "down", "demoted", 11, start))
            if not self._is_strip:
                scene.add(Label(shape.x + 21, shape.y + shape.h + 12, "demotes", "demoted", start))
        if self._is_strip:
            self._follow(scene, strip)
        elif self._has_modes:
            x = trigger.x
            for mode in self._modes(name):
                name_mode(scene, x, trigger, mode)
                x += text_width(mode) + 22
        if demotions:
            titles = listing(quoted(place.title) for place, _ in demotions)
            scene.summary += f"{quoted(name)} is demoted at {titles}. "
        elif self._has_modes:
            scene.summary += f"{quoted(name)} runs in {listing(self._modes(name))} mode. "

    def _mode_at(self, place: Place, time: float) -> Mode:
        """The mode in which a card first ran."""
        rows = self._rows.where(flow=place.flow)
        first = (rows[(rows["created"] <= time) & ~(rows["ended"] < time)] or rows).first()
        is_after = first.demoted_on and first.demoted_on.position < place.position
        is_demoted = first.demoted_at < time or (first.demoted_at == time and is_after)
        return first.final_mode if is_demoted else first.mode

    def _tint(self, scene: Scene, shape: Shape, mode: Mode, start: float) -> None:
        if shape.role == "container":
            return
        tone = mode if self._has_modes else "flow 2"
        scene.add(shape.box._replace(tone=tone, start=start, alpha=0.15))
        if self._has_modes:
            scene.add(Icon(shape.x + shape.w - 16, shape.y + 1, mode, mode, 8, start))

    def _follow(self, scene: Scene, strip: Strip) -> None:
        """With no travellers, a frame shows the card that is at work, or that has failed."""
        history, name = self._history, strip.flow.name
        if len(self._rows.where(flow=name)) <= 3 and len(history.spans) <= _MOST_SPANS_TO_FOLLOW:
            spans = history.own_spans(by_card=True).where(place=lambda at: at.flow == name)
            for _, _, _, place, start, end in spans.without(state=State.QUEUED):
                assert place
                scene.during(start, end, strip.shape_of(place.position).box.frame("ink"))
        for error, own in history.failures.where(error=lambda e: e.place.flow == name).by("error"):
            frame = strip.shape_of(error.place.position).box.frame(Fate.FAILED)
            scene.during(own["time"].min(), FOREVER, frame)
