"""Pages: a result set being fetched and handled, the records missed, and the count kept."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from workflowsedu.charts.marks import Box, Icon, Label
from workflowsedu.charts.panel import Panel
from workflowsedu.charts.scene import TOP, Scene, Stage, passed, stretches, text_width
from workflowsedu.charts.views.holdings import holdings, large_size, running_total
from workflowsedu.model.cards import Card
from workflowsedu.model.terms import Fate
from workflowsedu.results.fates.items import Kind
from workflowsedu.results.history import History
from workflowsedu.results.people import once_each
from workflowsedu.results.rows import PageRow
from workflowsedu.results.table import Floats, Table
from workflowsedu.words import count

_MOST_CARDS = 2
_ROW, _THICK, _NAMES, _ALARM = 22, 14, 52, 32
_HANDLED = [Fate.DONE, Fate.DONE_TWICE]
_MISSED = [Fate.FAILED, Fate.NEVER_STARTED, Fate.SKIPPED]


def draw(history: History, stage: Stage) -> Panel:
    """The view, for the first cards that matched records."""
    scene = Scene(stage, "Pages", "records fetched and handled, of all that match")
    sources = _sources(history)
    if not sources:
        return scene.empty("No card searched, streamed or paged through records.")
    y = running_total(scene, history, TOP)
    for source in sources:
        y = _result_set(scene, history, source, y) + 4
    scene.height = holdings(scene, history, y)
    return scene.panel()


def _sources(history: History) -> list[Kind]:
    """The first kinds of item that are records which a card fetched."""
    kinds = (kind for kind, _ in history.items.by("kind"))
    return [k for k in kinds if k.place and k.place.card.kind_of_call][:_MOST_CARDS]


class _Track:
    """One labelled row with a track, along which `total` things are laid out."""

    def __init__(self, scene: Scene, y: float, name: str, total: int, largest: int) -> None:
        self.scene, self.y, self.total = scene, y, total
        self.width = scene.width - _NAMES - text_width(f"{largest:,} of {largest:,}") - 8
        scene.add(
            Label(0, y, name, size=11),
            Box(_NAMES, y - _THICK / 2, self.width, _THICK, "panel", radius=3),
        )

    def x(self, n: float) -> float:
        return _NAMES + self.width * min(n / max(self.total, 1), 1)

    def fill(
        self, moments: Floats, counts: Iterable[int], tone: str, *, blocks: bool = False
    ) -> None:
        """Fill the track as the count grows, smoothly or in a block for each step."""
        scene, before, top = self.scene, 0, self.y - _THICK / 2
        for n, start, end in stretches(moments.tolist(), counts):
            if n and blocks:
                width = self.x(n) - self.x(before)
                width = width - 1.5 if width > 4 else width + 0.5
                tip = f"{before + 1:,} to {n:,}"
                scene.add(Box(self.x(before), top, width, _THICK, tone, start, tip=tip))
            elif n:
                scene.add(Box(_NAMES, top, self.x(n) - _NAMES, _THICK, tone, start, end))
            if blocks:
                scene.add(Icon(self.x(n), top - 3, "down", "ink", 8, start, end))
            text = f"{n:,} of {self.total:,}"
            scene.add(Label(scene.width, self.y, text, "ink", start, end, align="right"))
            before = n

    def fill_from_end(self, moments: Floats, counts: Iterable[int], tone: str) -> None:
        """Fill the track leftwards from its end, with an outlined box."""
        for n, start, end in stretches(moments.tolist(), counts):
            if n:
                x = self.x(self.total - n)
                box = Box(x, self.y - _THICK / 2, self.x(self.total) - x, _THICK, tone, start, end)
                self.scene.add(box._replace(alpha=0.25, outline=tone, tip=f"{n:,} missed"))


def _result_set(scene: Scene, history: History, source: Kind, top: float) -> float:
    """Draw one card's tracks, and in large type what went wrong. Returns the bottom."""
    assert source.place
    flow, card = source.flow, source.place.card
    pages, mine = (
        history.pages.where(place=source.place),
        once_each(history.items.where(kind=source)),
    )
    matched, clock = len(mine), scene.stage.clock
    rounds = _rounds(history, card, pages)
    largest = max(matched, rounds[1] if rounds else 0)
    room = scene.width - text_width(count(len(pages), "call")) - 16
    scene.add(Label(0, top + 7, f"{card.title} in {flow}", "ink", bold=True, limit=room))
    label = Label(scene.width, top + 7, "", "ink", align="right", bold=True)
    scene.counter(label, pages["time"], lambda n: count(n, "call"))

    y = top + 31
    moments = clock.moments(pages["time"][pages["rows"] > 0])
    fetched = np.append(0, pages["rows"].cumsum())
    track = _Track(scene, y, "Fetched", matched, largest)
    track.fill(moments, fetched[passed(pages["time"], moments)].tolist(), "calls", blocks=True)

    y += _ROW
    done, missed = (mine.where(fate=fates)["settled"] for fates in (_HANDLED, _MISSED))
    moments, losses = clock.moments(done), clock.moments(missed)
    lost = passed(missed, losses).tolist()
    track = _Track(scene, y, "Handled", matched, largest)
    track.fill(moments, passed(done, moments).tolist(), Fate.DONE)
    track.fill_from_end(losses, lost, Fate.FAILED)
    scene.summary += (
        f"{card.title} fetched {fetched[-1]:,} of {count(matched, 'record')} in "
        f"{count(len(pages), 'call')}, and {len(done):,} were handled. "
    )

    alarms = [(losses, [_missed_text(n) for n in lost])]
    if rounds:
        y += _ROW
        name, cap, reached = rounds
        fetches = clock.moments(pages["time"])
        calls = passed(pages["time"], fetches)
        highest = np.append(0, np.maximum.accumulate(reached))[calls].tolist()
        tone = Fate.FAILED if highest[-1] >= cap else "muted"
        _Track(scene, y, name, cap, largest).fill(fetches, highest, tone)
        at_cap = f"{name} hit the cap of {cap:,}."
        alarms.append((fetches, [at_cap if n >= cap else "" for n in highest]))
    bottom = y + _ROW / 2
    return next((_alarm(scene, bottom, *alarm) for alarm in alarms if alarm[1][-1]), bottom)


def _missed_text(n: int) -> str:
    return f"{count(n, 'record was', 'records were')} missed." if n else ""


def _rounds(
    history: History, card: Card, pages: Table[PageRow]
) -> tuple[str, int, NDArray[np.intp]] | None:
    """What limits the card's paging, if anything: its name, its cap, and its value at each page."""
    platform, offsets = history.scenario.platform, pages["offset"]
    if card.helper_gets == "each page":
        page_size = offsets[offsets > 0].min() if offsets.any() else 1
        return "Rounds", platform.paginate_rounds, offsets // page_size + 1
    if card.query and card.query.kind == "pages":
        depths = pages.join()["depth"]
        return "Depth", platform.recursion_depth, depths
    return None


def _alarm(scene: Scene, top: float, moments: Floats, texts: list[str]) -> float:
    """Say in large type what is wrong at each moment. Returns the bottom."""
    width, y = scene.width - 24, top + _ALARM / 2 + 1
    size = large_size(texts[-1], width)
    label = Label(24, y, "", Fate.FAILED, size=size, bold=True, limit=width)
    scene.ticker(label, moments.tolist(), texts)
    since = next(time for time, text in zip(moments.tolist(), texts, strict=True) if text)
    scene.add(Icon(8, y - 1, Fate.FAILED, Fate.FAILED, 16, since))
    scene.summary += f"{texts[-1]} "
    return top + _ALARM
