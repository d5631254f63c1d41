"""For the Pages view: the running total in large type, and what each kind of state holds."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from operator import itemgetter

import numpy as np

from workflowsedu.charts.marks import ALWAYS, Box, Icon, Label
from workflowsedu.charts.scene import Scene, passed, stretches, text_width, wrapped
from workflowsedu.model.terms import Fate
from workflowsedu.results.history import History
from workflowsedu.results.totals import Reading, Total, totals
from workflowsedu.words import count, number, quoted, shortened

_LARGEST, _LARGEST_IF_RIGHT, _NOTE_LINE = 26, 18, 15
_MOST_STORES, _STORE, _STORE_WIDTH, _GAP = 3, 24, 300, 4

_Log = list[tuple[float, str, object]]


def large_size(text: str, width: float) -> float:
    """The largest size of bold type, within reason, at which the text fits the width."""
    return max(min(_LARGEST, int(width / text_width(text, 1.04))), 11)


def running_total(scene: Scene, history: History, top: float) -> float:
    """Draw the last total that is wrong, or else the last, if any. Returns the bottom."""
    found = totals(history)
    if not found:
        return top
    wrong = [each for each in found if each.flaw]
    total = (wrong or found)[-1]
    log = _with_earlier_runs(total, found)
    moments = scene.stage.clock.moments(np.array([entry[0] for entry in log])).tolist()
    if moments[-1] < log[-1][0]:
        moments.append(log[-1][0])
    seen = (bisect_right(log, time, key=itemgetter(0)) for time in moments)
    readings = [None, *(log[n - 1][2:] if n else None for n in seen)]
    shown = list(stretches([ALWAYS, *moments], readings))

    left, width = 38, scene.width - 46
    sentences = [_sentences(total.name, reading) for reading, _, _ in shown]
    if scene.width >= 480:
        sentences = [[" ".join(each)] for each in sentences]
    size = min(large_size(line, width) for each in sentences for line in each)
    size = size if wrong else min(size, _LARGEST_IF_RIGHT)
    pitch, lines = size + 3, max(map(len, sentences))
    kept = "Kept in a value."
    why = f"{kept} It ends wrong." if wrong else kept
    if len(wrong) > 1:
        why += f" {len(wrong):,} of {count(len(found), 'total')} are wrong."
    notes = wrapped(why, width - 12, 12)
    notes_top = top + 7 + lines * pitch
    height = notes_top + len(notes) * _NOTE_LINE + 7 - top

    def is_wrong(reading: tuple[float, float] | None) -> bool:
        return reading is not None and reading[0] != reading[1]

    for (reading, start, end), said in zip(shown, sentences, strict=True):
        tone = Fate.FAILED if is_wrong(reading) else "ink"
        for index, line in enumerate(said):
            y = top + 6 + (index + 0.5) * pitch
            scene.add(Label(left, y, line, tone, start, end, size, bold=True, limit=width))
    for is_red, start, end in stretches([ALWAYS, *moments], map(is_wrong, readings)):
        tone, alpha = (Fate.FAILED, 0.1) if is_red else ("panel", 1)
        scene.add(Box(0, top, scene.width, height, tone, start, end, 8, alpha))
        if is_red:
            scene.add(Icon(19, top + 6 + pitch / 2, Fate.FAILED, Fate.FAILED, 16, start, end))
        for index, line in enumerate(notes if is_red else [kept]):
            y = notes_top + (index + 0.5) * _NOTE_LINE
            scene.add(Label(left, y, line, "ink", start, end, limit=width))
    scene.summary += " ".join([*_sentences(total.name, total.log[-1][2:]), why, ""])
    return top + height + 6


def _with_earlier_runs(total: Total, found: Sequence[Total]) -> list[Reading]:
    """The total's log, after those of its namesakes that were over before it began."""
    logs = [total.log]
    for other in reversed(found):
        is_namesake = (other.name, other.place) == (total.name, total.place)
        if is_namesake and other.log[-1][0] < logs[-1][0][0]:
            logs.append(other.log)
    return [entry for log in reversed(logs) for entry in log]


def _sentences(name: str, reading: tuple[float, float] | None) -> list[str]:
    subject = f"The {name}" if name in ("count", "total", "sum") else quoted(shortened(name, 16))
    if reading is None:
        return ["Nothing added yet."]
    value, expected = reading
    says = f"{subject} says {number(value)}."
    return [says, f"It should be {number(expected)}."] if value != expected else [says]


def _stores(history: History) -> Iterator[tuple[str, _Log]]:
    """Each place that holds state, with the time, name and value of every change to it."""
    for card in (place.card for place in history.places):
        if not (card.query and (names := card.sets)):
            continue
        log = [(time, name, value) for time, _, name, value, _ in history.values if name in names]
        if card.query.kind == "stream":
            yield "State, as each helper gets it", [(0, *p) for p in card.starting_values.items()]
            if log:
                yield "State, as the last helper left it", log
        else:
            yield (
                "Paginate's object"
                if card.helper_gets == "each page"
                else "Passed to the next call",
                log,
            )
    if history.writes:
        yield "Table row", [(w.time, w.table, w.value) for w in history.writes]


def holdings(scene: Scene, history: History, top: float) -> float:
    """Draw what each place holds, from moment to moment. Returns the bottom."""
    stores = list(dict(_stores(history)).items())[:_MOST_STORES]
    columns = max(min(scene.width // _STORE_WIDTH, len(stores)), 1)
    width, bottom = (scene.width - _GAP * (columns - 1)) / columns, top
    for index, (title, log) in enumerate(stores):
        row, column = divmod(index, columns)
        x, y, indent = column * (width + _GAP), top + row * (_STORE + _GAP), text_width(title, 11)
        middle, bottom = y + _STORE / 2, y + _STORE
        scene.add(Box(x, y, width, _STORE, "panel", radius=6), Label(x + 8, middle, title, size=11))
        times = np.array([time for time, _, _ in log], float)
        moments, seen, texts = scene.stage.clock.moments(times), 0, []
        held: dict[str, object] = {}
        for upto in passed(times, moments).tolist():
            held |= {name: value for _, name, value in log[seen:upto]}
            seen = upto
            texts.append(", ".join(_shown(*pair) for pair in held.items()))
        label = Label(x + indent + 16, middle, "", "ink", bold=True, limit=width - indent - 22)
        scene.ticker(label, moments.tolist(), (text or "nothing yet" for text in texts))
    return bottom


def _shown(name: str, value: object) -> str:
    if value is None:
        text = "(removed)"
    elif isinstance(value, bool):
        text = str(value).lower()
    else:
        text = f"{value:,}" if isinstance(value, int | float) else shortened(str(value), 30)
    return f"{name.removeprefix('State.')}: {text}"
