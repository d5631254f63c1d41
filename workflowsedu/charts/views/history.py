"""History: the rows that Execution History would show, under the System Log's count of events."""

import math
from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from workflowsedu.charts.marks import FOREVER, NO_FOCUS, Box, Icon, Label, Line, focus_on
from workflowsedu.charts.panel import Panel, Target
from workflowsedu.charts.scene import TOP, Scene, Stage, passed, text_width
from workflowsedu.model.terms import Fate, Mode, Status
from workflowsedu.problems import reasons
from workflowsedu.results.history import History
from workflowsedu.results.rows import ExecutionRow
from workflowsedu.results.table import Floats, Table
from workflowsedu.words import count, duration, listing

_ROW, _MOST_DOWN, _BETWEEN, _PADDING = 19, 5, 16, 10
_LEAST_COLUMN = {False: 190, True: 330}
"""The width that a row needs, without its flow's name and with it."""

_LOOKS = {
    Status.SUCCESS: ("Success", Fate.DONE),
    Status.ERROR: ("Error", Fate.FAILED),
    Status.CANCELED: ("Canceled", Fate.NEVER_STARTED),
    Status.IN_PROGRESS: ("In Progress", Fate.IN_PROGRESS),
}
_MODE_MARKS = {Mode.LOW_LATENCY: "bolt", Mode.STANDARD: "dash", Mode.THROTTLED: "exclamation"}


def draw(history: History, stage: Stage) -> Panel:
    """The view."""
    scene, rows = Scene(stage, "Execution History", "what Okta shows"), history.own_executions
    top = _system_log(scene, history, TOP + 15) + 14
    has_flows = len(np.unique(rows["flow"])) > 1
    inner = stage.width - 2 * _PADDING
    most_columns = max(int((inner + _BETWEEN) // (_LEAST_COLUMN[has_flows] + _BETWEEN)), 1)
    shown = _worth_showing(rows, most_columns * _MOST_DOWN)
    columns = min(math.ceil(len(shown) / 5), most_columns) or 1
    down = math.ceil(len(shown) / columns)
    width = (inner - _BETWEEN * (columns - 1)) / columns

    places = {}
    for index, row in enumerate(shown):
        x, y = _PADDING + index // down * (width + _BETWEEN), top + index % down * _ROW
        places[row.id] = place = Box(x - 4, y, width + 8, _ROW, "panel", radius=4)
        _row(scene, history, row, place, has_flows)
    y = _totals(
        scene, history, rows["created"][~np.isin(rows["id"], shown["id"])], top + down * _ROW + 13
    )
    if "fates" in stage.views and (names := history.names):
        _links(scene, history, names, places, y := y + 19)
        last = "The run is cut off" if np.isnan(rows["ended"]).any() else "Nothing is under way"
        if history.scenario.until is None:
            last = "No more rows will come"
        scene.add(Label(_PADDING, y, last, start=history.own_duration, focus=NO_FOCUS))
    if stage.showing == "the symptom":
        y = _clues(scene, history, y)
    scene.height = y + 13
    frame = Box(0.5, TOP, stage.width - 1, scene.height - TOP, "paper", radius=8, alpha=0)
    scene.add(frame._replace(outline="line"))
    return scene.panel()


def _system_log(scene: Scene, history: History, y: float) -> float:
    """Draw the count of events, if there are any. Returns the y below it."""
    events = history.items.where(kind=lambda kind: kind.noun == "event")["happened"]
    if not len(events):
        return y - 23
    label = Label(_PADDING, y, "", "ink", size=12, bold=True)
    scene.counter(label, events, lambda n: f"System Log: {count(n, 'event')}")
    scene.add(Line(1, y + 12, scene.width - 1, y + 12))
    scene.summary = f"The System Log has {count(len(events), 'event')}. "
    return y + 2


def _worth_showing(rows: Table[ExecutionRow], most: int) -> Table[ExecutionRow]:
    """All the rows; or the first ones, with as many of the failed and throttled as will fit."""
    if len(rows) <= most:
        return rows
    is_fault = ~rows.has(status=Status.SUCCESS) | rows.has(mode=Mode.THROTTLED)
    faults = np.flatnonzero(is_fault)[: most * 2 // 3]
    others = np.setdiff1d(np.arange(most), faults)[: most - len(faults)]
    return rows[np.union1d(faults, others)]


def _row(scene: Scene, history: History, row: ExecutionRow, place: Box, has_flows: bool) -> None:
    """One execution. It shows as in progress until it ends."""
    created, left, y = row.created, place.x + 4, place.y + _ROW / 2
    ended, demoted = (FOREVER if math.isnan(t) else t for t in (row.ended, row.demoted_at))
    first_mode, status, number, flow = row.mode, row.status, row.number, row.flow
    for mode, start, end in ((first_mode, created, demoted), (Mode.STANDARD, demoted, FOREVER)):
        if start < end:
            scene.add(Icon(left + 5, y, _MODE_MARKS[mode], mode, 12, start, end, f"{mode} mode"))

    right = left + place.w - 8
    status_x = right - 76
    x = left + 15 + text_width(f"#{len(history.own_executions):,}") + 6
    scene.add(
        Label(left + 15, y, f"#{number:,}", "ink", created),
        Label(x, y, f"at {duration(created)}", start=created, limit=status_x - x - 4),
    )
    x += 70
    has_time_taken = status_x - x > (190 if has_flows else 90)
    took_x = status_x - 90 if has_flows else x
    if has_flows:
        limit = (took_x if has_time_taken else status_x) - x - 6
        scene.add(Label(x, y, flow, "ink", created, limit=limit))
    if has_time_taken and ended < FOREVER:
        scene.add(Label(took_x, y, f"took {duration(ended - created)}", start=ended))

    tip = reasons.of_error(history.platform, row.error) if row.error else ""
    if status is Status.ERROR:
        scene.add(place._replace(tone=Fate.FAILED, start=ended, alpha=0.13, tip=tip))
    for now, start, end in ((Status.IN_PROGRESS, created, ended), (status, ended, FOREVER)):
        if start < end:
            text, tone = _LOOKS[now]
            scene.add(
                Icon(status_x + 4, y, tone, tone, 10, start, end, tip),
                Label(status_x + 14, y, text, tone, start, end, bold=now is Status.ERROR, tip=tip),
            )


def _totals(scene: Scene, history: History, hidden: Floats, y: float) -> float:
    """Draw a running count of the rows by status. Returns its y.

    `hidden` has the times at which the rows that are not drawn were made.
    """
    rows = history.own_executions
    moments = scene.stage.clock.moments(np.append(rows["created"], rows["ended"]))
    ended = {status: passed(rows.where(status=status)["ended"], moments) for status in Status}
    ended[Status.IN_PROGRESS] = passed(rows["created"], moments) - sum(ended.values())
    texts = []
    for counts in zip(*(column.tolist() for column in ended.values()), strict=True):
        parts = (f"{n:,} {_LOOKS[status][0]}" for status, n in zip(ended, counts, strict=True) if n)
        texts.append(
            f"{count(sum(counts), 'row')}: {', '.join(parts)}" if any(counts) else "No rows"
        )
    scene.summary += f"Execution History has {texts[-1].replace('No rows', 'no rows')}."
    label = Label(_PADDING, y, "", "ink", bold=True, limit=scene.width - 2 * _PADDING)
    scene.ticker(label, moments.tolist(), texts)
    if len(hidden):
        note = "not all drawn"
        if max(text_width(text, 12.5) for text in texts) + text_width(note) + 12 > label.limit:
            y += 17
        scene.add(Label(scene.width - _PADDING, y, note, start=hidden.min(), align="right"))
    return y


def _clues(scene: Scene, history: History, y: float) -> float:
    """Draw a key to the marks, and the first error, as opening its row would. Returns the y."""
    x, y = _PADDING + 5.0, y + 19
    for mode, shape in _MODE_MARKS.items():
        scene.add(Icon(x, y, shape, mode, 12), Label(x + 10, y, mode))
        x += text_width(mode) + 32
    for row in history.own_executions.where(status=Status.ERROR)[:1]:
        text = f"#{row.number}: {row.error and reasons.of_error(history.platform, row.error)}"
        scene.add(Label(_PADDING, y := y + 19, text, Fate.FAILED, limit=scene.width - 2 * _PADDING))
        scene.summary += f" {text}."
    return y


def _links(
    scene: Scene, history: History, names: Mapping[int, str], places: dict[int, Box], y: float
) -> None:
    """For each person, what lights up their rows, and a line that names them or says none."""
    rows, rows_of = history.own_executions, defaultdict[int, list[ExecutionRow]](list)
    for item in names:
        rows_of[item] = list(rows[(rows["item"] <= item) & (item < rows["item"] + rows["size"])])
    for item, name in names.items():
        focus, own = focus_on(item), [row for row in rows_of[item] if row.size == 1]
        for row in rows_of[item]:
            if place := places.get(row.id):
                lit = place._replace(alpha=0, outline="ink", thickness=2, focus=focus)
                scene.add(lit._replace(start=row.created))
                if row.size == 1:
                    scene.targets.append(Target(*place[:4], focus, ""))
        numbers = [f"#{row.number:,}" for row in own or rows_of[item]]
        if len(numbers) > 3:
            numbers[2:] = [f"{len(numbers) - 2} more"]
        text, since = f"No row for {name}", 0.0
        if own:
            text = f"{name}: {'rows' if len(own) > 1 else 'row'} {listing(numbers)}"
        elif numbers:
            text = f"No row for {name} alone, only the batch's {listing(numbers)}"
        label = Label(_PADDING, y, text, "ink", size=13, bold=True, focus=focus)
        label = label._replace(limit=scene.width - 2 * _PADDING)
        if numbers:
            since = (own or rows_of[item])[0].created
            scene.add(label._replace(text=f"No row for {name} yet", end=since))
        scene.add(label._replace(start=since, tone="ink" if own else Fate.FAILED))
