"""Queues: executions stand in line, step into a worker's slot, park, and finish."""

import math
from collections.abc import Iterator

from workflowsedu.charts.marks import ALWAYS, FOREVER, Box, Icon, Label, Token
from workflowsedu.charts.panel import Panel
from workflowsedu.charts.scene import Scene, Stage, stretches, text_width
from workflowsedu.charts.views import seating
from workflowsedu.charts.views.floor_plan import MARGIN, PITCH, Area, FloorPlan, floor_plan
from workflowsedu.charts.views.seating import LANES, ZONES, Occupant, Snapshot, Zone
from workflowsedu.model.terms import Demotion, Mode, State, Status
from workflowsedu.results.history import NONE, History
from workflowsedu.words import count, duration

_MOST_FOLLOWED, _MOST_MOVES = 150, 700
_HIGHEST_NUMBER = 99
"""A token has room for two characters."""
_LONG_LINE = 3
_DEMOTED_FOR = {
    Demotion.RESOURCES: "resource use",
    Demotion.RATE_LIMIT: "rate limit",
    Demotion.WAIT: "a wait",
    Demotion.TIMEOUT: "ran too long",
    Demotion.STREAM: "streaming",
    Demotion.CLOSE: "Close",
}


def draw(history: History, stage: Stage) -> Panel:
    """The view, with only the places that a run on the stage uses."""
    executions = history.executions
    if not len(executions):
        return Scene(stage, "Queues").empty("No flow ran.")
    peaks = seating.peaks(history, stage.clock)
    others = [(run, seating.peaks(run, stage.clock)) for run in stage.runs if run is not history]
    plan = floor_plan(stage, [(history, peaks), *others])
    room = {zone: plan.areas[zone].room if zone in plan.areas else 0 for zone in ZONES}
    followed = _can_follow(history, peaks, room)
    scene = Scene(stage, "Queues", _note(history, stage, followed))
    snapshots = [
        Snapshot(ALWAYS, {zone: [] for zone in ZONES}, dict.fromkeys(ZONES, 0)),
        *(
            seating.follow_each(history, room)
            if followed
            else seating.sample_counts(history, room, stage.clock)
        ),
    ]
    for mode, (line, _) in LANES.items():
        if line in plan.areas:
            _lane(scene, history, mode, plan, snapshots)
    for zone, title in plan.titles.items():
        _sideline(scene, plan.areas[zone], title, *_counts(snapshots, zone))
    _demotions(scene, history, plan.demotions_y)
    scene.add(*_tokens(history, stage, plan.areas, snapshots))
    scene.height = plan.height

    busiest = max(snapshots, key=_crowding)
    waiting = busiest.counts["line"] + busiest.counts["fast line"]
    if waiting:  # A long line, late enough that the other views have something to show.
        scene.opening_time = max(
            snapshots, key=lambda each: _crowding(each) * (each.time + 1e-9)
        ).time
        scene.opening_time = max(scene.opening_time, 0)
    fast = len(executions.where(mode=Mode.LOW_LATENCY))
    scene.summary = (
        f"{fast:,} of {count(len(executions), 'execution')} started in low-latency mode. "
    )
    scene.summary += (
        f"At {duration(busiest.time)}, {waiting:,} stood in line."
        if waiting
        else "No line was seen."
    )
    return scene.panel()


def _crowding(snapshot: Snapshot) -> int:
    return snapshot.counts["line"] + snapshot.counts["fast line"]


def _can_follow(history: History, peaks: dict[Zone, int], room: dict[Zone, int]) -> bool:
    """Whether there are few enough executions, and steps along a line, to draw each."""
    if len(history.executions) > _MOST_FOLLOWED or len(history.own_executions) > _HIGHEST_NUMBER:
        return False
    longest = max(min(peaks[line], room[line]) for line, _ in LANES.values())
    queued = len(history.spans.where(state=State.QUEUED))
    return max(len(history.spans), queued * longest / 2) <= _MOST_MOVES


def _note(history: History, stage: Stage, followed: bool) -> str:
    if not followed:
        return "aggregated: sampled, with exact counts"
    if history.executions["is_own"].all():
        return "each shape is one execution"
    if stage.narrow:
        return "grey executions are other tenants'"
    return "each shape is one execution; grey ones are other tenants'"


def _counts(snapshots: list[Snapshot], zone: Zone) -> tuple[list[float], list[int]]:
    """The times, and how many are in the zone from each of them on."""
    return [each.time for each in snapshots], [each.counts[zone] for each in snapshots]


def _lane(
    scene: Scene, history: History, mode: Mode, plan: FloorPlan, snapshots: list[Snapshot]
) -> None:
    line, workers = LANES[mode]
    head, slots = plan.areas[line], plan.areas[workers]
    staffing = [(time, n) for time, queue, n in history.workers if queue is mode]
    if not staffing:
        absent = "No low-latency queue: all share the one below"
        scene.add(Label(scene.width / 2, head.top + head.height / 2, absent, align="center"))
        return
    title, y = (
        mode.capitalize() if scene.stage.narrow else f"{mode.capitalize()} queue",
        head.title_y,
    )
    scene.add(
        Box(0, head.top, scene.width, head.height, mode, radius=8, alpha=0.09),
        Icon(MARGIN + 4, y, mode, mode, 9),
        Label(MARGIN + 14, y, title, mode, bold=True),
        Icon((head.x + slots.x) / 2, head.y, "right", "muted", 9),
    )
    _line(scene, head, MARGIN + 26 + text_width(title), *_counts(snapshots, line))
    _workers(scene, slots, mode, staffing, *_counts(snapshots, workers))


def _line(scene: Scene, area: Area, left: float, times: list[float], counts: list[int]) -> None:
    """The line's length, as a band behind those who stand in it and as a number right of `left`."""
    right, top = area.x + PITCH / 2 + 1, area.y - PITCH / 2 - 1
    large = max(min(22, (right - left) / text_width(f"{max(counts):,} in line", 1.05)), 11)
    for n, start, end in stretches(times, counts):
        label = Label(right, area.title_y, "no line", "muted", start, end, 11, "right")
        if n:
            size = large if n >= _LONG_LINE else min(large, 13)
            label = label._replace(text=f"{n:,} in line", tone="ink", size=size, bold=True)
        scene.add(label)
    for n, start, end in stretches(times, (min(n, area.room) for n in counts)):
        if n:
            w, h = min(n, area.columns) * PITCH + 2, math.ceil(n / area.columns) * PITCH + 2
            band = Box(right - w, top, w, h, State.QUEUED, start, end, radius=7, alpha=0.3)
            scene.add(band._replace(outline=State.QUEUED, thickness=1.5))


def _workers(
    scene: Scene,
    area: Area,
    mode: Mode,
    staffing: list[tuple[float, float]],
    times: list[float],
    busy: list[int],
) -> None:
    """A slot for each worker, and how many of them are busy."""
    for n, start, end in stretches(*zip(*staffing, strict=True)):
        for index in range(int(min(n, area.room))):
            x, y = area.seat(index)
            scene.add(Box(x - 11, y - 11, 22, 22, mode, start, end, radius=6, alpha=0.16))
    busy_from, staff_from = dict(zip(times, busy, strict=True)), dict(staffing)
    moments, texts = sorted({*busy_from, *staff_from}), []
    working, staff = 0, staffing[0][1]
    for time in moments:
        working, staff = busy_from.get(time, working), staff_from.get(time, staff)
        texts.append(_staffing_text(working, staff, scene.stage.narrow))
    left = area.x - 11
    label = Label(left, area.title_y, "", size=11, limit=scene.width - left)
    scene.ticker(label, moments, texts)


def _staffing_text(busy: int, workers: float, short: bool) -> str:
    if workers == math.inf:
        return f"{busy:,} busy" if short else f"{busy:,} busy, workers to spare"
    return f"{busy:,} of {f'{workers:,.0f}' if short else count(workers, 'worker')} busy"


def _sideline(scene: Scene, area: Area, title: str, times: list[float], counts: list[int]) -> None:
    scene.add(Box(area.left, area.top, area.width, area.height, "panel", radius=8))
    label = Label(area.left + MARGIN, area.y, "", size=11)
    scene.ticker(label, times, (f"{title}: {n:,}" for n in counts))


def _demotions(scene: Scene, history: History, y: float) -> None:
    """Name the reason for a while after each demotion."""
    rows = history.executions[history.executions["demoted_by"] != NONE]
    demotions = dict(
        sorted((r.demoted_at, r.demoted_by or Demotion.WAIT) for r in rows[:: len(rows) // 40 + 1])
    )
    x = MARGIN + 4
    times = list(demotions)
    for time, following in zip(times, [*times[1:], FOREVER], strict=False):
        end = min(following, scene.stage.clock.after(time, 2))
        text = f"demoted: {_DEMOTED_FOR[demotions[time]]}"
        scene.add(
            Icon(x, y, "down", "ink", 8, time, end),
            Label(x + 8, y, text, "ink", time, end, size=11, bold=True),
        )


def _tokens(
    history: History, stage: Stage, areas: dict[Zone, Area], snapshots: list[Snapshot]
) -> Iterator[Token | Icon]:
    stays = []
    for zone, area in areas.items():
        for index in range(max(len(each.seats[zone]) for each in snapshots)):
            occupants = (
                s.seats[zone][index] if index < len(s.seats[zone]) else None for s in snapshots
            )
            stays += [
                (start, end, occupant, zone, area.seat(index))
                for occupant, start, end in stretches((each.time for each in snapshots), occupants)
                if occupant
            ]
    last_seen: dict[int, tuple[float, float]] = {}
    for start, end, occupant, zone, (x, y) in sorted(stays):
        if not occupant.id:
            yield Token(x, y, occupant.mode, occupant.mode, start, end)
            continue
        from_x, from_y = last_seen.get(occupant.id) or _entrance(history, occupant, areas)
        last_seen[occupant.id] = x, y
        glide = min(stage.clock.glide(start), end - start)
        token = _token(history, occupant, zone)
        yield token._replace(
            x=x, y=y, start=start, end=end, dx=from_x - x, dy=from_y - y, glide=glide
        )
        if zone == "finished" and history.execution(occupant.id).status is not Status.SUCCESS:
            yield Icon(x + 9, y - 10, Mode.LOW_LATENCY, "failed", 11, start + glide, end)
            yield Icon(x + 9, y - 10, "failed", "paper", 6, start + glide, end)


def _entrance(history: History, occupant: Occupant, areas: dict[Zone, Area]) -> tuple[float, float]:
    fast = history.execution(occupant.id).mode is Mode.LOW_LATENCY
    return MARGIN + 10, areas["fast line" if fast else "line"].y


def _token(history: History, occupant: Occupant, zone: Zone) -> Token:
    row = history.execution(occupant.id)
    flow = row.flow
    if not row.is_own:
        return Token(0, 0, occupant.mode, "other tenant", 0, tip="Another tenant's execution")
    number = row.number
    tip = f"Execution {number} of {flow}, {occupant.mode}"
    if zone == "finished":
        tip += f": {row.status}"
    return Token(0, 0, occupant.mode, occupant.mode, 0, text=str(number), tip=tip)
