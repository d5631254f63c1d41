"""The mode that each flow and card ran in, and the cards that demoted an execution."""

from workflowsedu.charts.marks import Box, Icon, Label
from workflowsedu.charts.scene import Scene, text_width
from workflowsedu.charts.views.flow.layout import Shape, Site, Strip, Where
from workflowsedu.model.terms import Mode, State
from workflowsedu.results.history import History
from workflowsedu.results.rows import ExecutionRow, SpanRow
from workflowsedu.results.table import Table
from workflowsedu.words import listing, quoted

DEMOTES_WIDTH = 68
"""What the note on a demoting card takes of the lane under it."""


def name_mode(scene: Scene, x: float, trigger: Shape, mode: Mode, start: float = 0) -> Label:
    """Draw a mode's sign under a trigger. Returns the label that goes with it, not yet drawn."""
    x, y = min(x, scene.width - 16), trigger.y + trigger.h + 11
    scene.add(Icon(x + 5, y, mode, mode, 8, start))
    return Label(x + 13, y, mode, mode, start, size=11, limit=scene.width - x - 13)


class Modes:
    """The modes of one run. `spans` are those of its own executions."""

    def __init__(self, history: History, spans: Table[SpanRow]) -> None:
        rows = history.own_executions
        self._starts = {flow: dict(own.by("mode")) for flow, own in rows.by("flow")}
        self._entered: dict[Where, dict[Mode, float]] = {
            (flow, "trigger"): {mode: each["created"].min() for mode, each in starts.items()}
            for flow, starts in self._starts.items()
        }
        for place, own in spans.without(place=None).without(state=State.QUEUED).by("place"):
            firsts = {mode: each["start"].min() for mode, each in own.by("mode")}
            self._entered[place.flow, place.position] = firsts
        self._demoted = rows.without(demoted_by=None)
        self.demotions: dict[Where, float] = {
            (place.flow, place.position): each["demoted_at"].min()
            for place, each in self._demoted.without(demoted_on=None).by("demoted_on")
        }
        """When each card first demoted an execution."""

    def widths(self) -> dict[Where, float]:
        """How much of the lane under each trigger and demoting card is written on."""
        triggers: dict[Where, float] = {
            (name, "trigger"): sum(_width(mode, starts) for mode in starts) - 10
            for name, starts in self._starts.items()
        }
        return triggers | dict.fromkeys(self.demotions, DEMOTES_WIDTH)

    def draw(self, scene: Scene, strip: Strip) -> None:
        """Colour one flow's cards, and say which modes it starts in and where it is demoted."""
        name, trigger = strip.flow.name, strip.shape_of("trigger")
        starts, x = self._starts.get(name, {}), trigger.x
        for mode, rows in starts.items():
            label = name_mode(scene, x, trigger, mode, self._entered[name, "trigger"][mode])
            if len(starts) > 1:
                scene.counter(label, rows["created"], f"{{:,}} {mode}".format)
            else:
                scene.add(label)
            x += _width(mode, starts)
        for shape in strip.shapes:
            if shape.role != "container":
                self._tint(scene, name, shape)
            for site in shape.sites:
                self._note_demotion(scene, name, site, shape)
        scene.summary += self._sentence(name)

    def _tint(self, scene: Scene, name: str, shape: Shape) -> None:
        entered: dict[Mode, float] = {}
        for site in shape.sites:
            entered = self._entered.get((name, site), {}) | entered
        for index, (mode, start) in enumerate(sorted(entered.items())):
            box = Box(shape.x, shape.y, shape.w, shape.h, mode, start, radius=6, tip=shape.tip)
            scene.add(
                box._replace(alpha=0.16 / len(entered), w=shape.w - 1),
                Icon(shape.x + shape.w - 16 - 10 * index, shape.y + 2, mode, mode, 7, start),
            )

    def _note_demotion(self, scene: Scene, name: str, site: Site, shape: Shape) -> None:
        if (start := self.demotions.get((name, site))) is not None:
            y = shape.y + shape.h + 11
            scene.add(
                Icon(shape.x + 12, y, "down", "ink", 8, start),
                Label(shape.x + 19, y, "demotes", "ink", start, size=11, bold=True),
            )

    def _sentence(self, name: str) -> str:
        if not (starts := self._starts.get(name)):
            return f"{quoted(name)} never runs. "
        if not (places := self._demoted.where(flow=name).most_common("demoted_on")):
            return f"{quoted(name)} runs in {listing(starts)} mode. "
        titles = [quoted(place.title) for place, _ in places if place]
        return f"{quoted(name)} is demoted at {listing(titles) or 'its trigger'}. "


def _width(mode: Mode, starts: dict[Mode, Table[ExecutionRow]]) -> float:
    text = f"{len(starts[mode]):,} {mode}" if len(starts) > 1 else mode
    return text_width(text, 11) + 22
