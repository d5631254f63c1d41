"""Where each execution is in the Queues view, from moment to moment."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import groupby
from operator import itemgetter
from typing import Literal, NamedTuple

import numpy as np

from workflowsedu.charts.clock import Clock
from workflowsedu.charts.scene import passed, under_way
from workflowsedu.model.terms import Mode, State
from workflowsedu.results.history import History
from workflowsedu.results.rows import SpanRow
from workflowsedu.results.table import Table

Zone = Literal["fast line", "fast workers", "line", "workers", "parked", "finished"]
ZONES: tuple[Zone, ...] = ("fast line", "fast workers", "line", "workers", "parked", "finished")

LANES: dict[Mode, tuple[Zone, Zone]] = {
    Mode.LOW_LATENCY: ("fast line", "fast workers"),
    Mode.STANDARD: ("line", "workers"),
}
"""Each queue's line and workers."""

_MODES = list(Mode)
_GONE = -1
"""Another tenant's execution leaves the picture when it ends."""


class Occupant(NamedTuple):
    """An execution in a seat. Its id is 0 when the view is aggregated."""

    id: int
    mode: Mode


class Snapshot(NamedTuple):
    """Who has each of a zone's seats from this time on, and how many are in the zone in all."""

    time: float
    seats: dict[Zone, list[Occupant | None]]
    counts: dict[Zone, int]


def _zones(spans: Table[SpanRow]) -> np.ndarray:
    """For each span, the index of its zone."""
    lane = np.where(spans.has(mode=Mode.LOW_LATENCY), 0, 2)
    in_lane = [spans.has(state=State.QUEUED), spans.has(state=State.RUNNING)]
    return np.select(in_lane, [lane, lane + 1], ZONES.index("parked"))


def _stays(history: History) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """The spans and their zones. What the end of the run cut off stays where it was."""
    spans = history.spans
    is_cut_off = np.isnan(spans.join()["ended"]) & (spans["end"] >= history.duration)
    columns = {name: spans[name] for name in ("start", "execution", "mode")}
    return columns | {"end": np.where(is_cut_off, np.inf, spans["end"])}, _zones(spans)


def peaks(history: History, clock: Clock) -> dict[Zone, int]:
    """The most executions that each zone was seen to hold at once: at least 1 if it was used."""
    spans, zones = history.spans, _zones(history.spans)
    most: dict[Zone, int] = {"finished": int((~np.isnan(history.own_executions["ended"])).sum())}
    for index, zone in enumerate(ZONES[:-1]):
        starts, ends = spans["start"][zones == index], spans["end"][zones == index]
        moments = starts if len(starts) < 5000 else clock.samples
        most[zone] = int(under_way(starts, ends, moments).max(initial=min(len(starts), 1)))
    return most


def follow_each(history: History, room: Mapping[Zone, int]) -> Iterator[Snapshot]:
    """Lines close up as their heads leave; elsewhere an execution keeps its seat."""
    spans, zones = _stays(history)
    ended = history.executions[~np.isnan(history.executions["ended"])]
    exits = np.where(ended["is_own"], ZONES.index("finished"), _GONE).tolist()
    moves = [
        *zip(
            *(spans[name].tolist() for name in ("start", "execution", "mode")),
            zones.tolist(),
            strict=True,
        ),
        *zip(*(ended[name].tolist() for name in ("ended", "id", "final_mode")), exits, strict=True),
    ]
    members: dict[Zone, list[Occupant | None]] = {zone: [] for zone in ZONES}
    whereabouts: dict[int, tuple[Zone, Occupant]] = {}
    for time, batch in groupby(sorted(moves), itemgetter(0)):
        arrivals: list[tuple[Zone, Occupant]] = []
        for _, id_, mode, index in batch:
            arrival = ZONES[index], Occupant(id_, _MODES[mode])
            if (before := whereabouts.get(id_)) != arrival or index == _GONE:
                if before:
                    members[before[0]][members[before[0]].index(before[1])] = None
                if index != _GONE:
                    whereabouts[id_] = arrival
                    arrivals.append(arrival)
        for zone in ZONES:
            newcomers = [occupant for where, occupant in arrivals if where == zone]
            members[zone] = _seated(members[zone], newcomers, 0 if "line" in zone else room[zone])
        yield Snapshot(
            time,
            {zone: members[zone][: room[zone]] for zone in ZONES},
            {zone: len(members[zone]) - members[zone].count(None) for zone in ZONES},
        )


def _seated(
    members: list[Occupant | None], newcomers: list[Occupant], fixed: int
) -> list[Occupant | None]:
    """The first `fixed` stay put. Everyone else fills the gaps among them, then lines up."""
    standing = iter([*filter(None, members[fixed:]), *newcomers])
    return [*(seat or next(standing, None) for seat in members[:fixed]), *standing]


def sample_counts(history: History, room: Mapping[Zone, int], clock: Clock) -> Iterator[Snapshot]:
    """For a run too large to follow: as many seats filled as each zone has executions."""
    spans, zones = _stays(history)
    executions, moments = history.own_executions, clock.samples
    counts: defaultdict[Zone, list[list[int]]] = defaultdict(list)
    for mode in Mode:
        in_mode = history.spans.has(mode=mode)
        for index, zone in enumerate(ZONES[:-1]):
            rows = np.flatnonzero((zones == index) & in_mode)
            present = under_way(spans["start"][rows], spans["end"][rows], moments)
            counts[zone].append(present.tolist())
        ended = executions.where(final_mode=mode)["ended"]
        counts["finished"].append(passed(ended, moments).tolist())
    for step, time in enumerate(moments.tolist()):
        now = {zone: [column[step] for column in counts[zone]] for zone in ZONES}
        seats = {zone: _filled(now[zone], room[zone]) for zone in ZONES}
        yield Snapshot(time, seats, {zone: sum(now[zone]) for zone in ZONES})


def _filled(counts: list[int], room: int) -> list[Occupant | None]:
    """Seats shared among the modes in proportion."""
    share = min(room / max(sum(counts), 1), 1)
    seats: list[Occupant | None] = []
    for mode, n in zip(Mode, counts, strict=True):
        seats += [Occupant(0, mode)] * max(round(n * share), n > 0)
    return seats[-room:]
