"""Numbers, times and names as they read in a sentence."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from difflib import get_close_matches

TIME_UNITS = (("days", 86_400), ("h", 3_600), ("min", 60), ("s", 1))

_YEAR = 365 * 86_400
_UNPRINTABLE = re.compile(
    r"[\x00-\x1f\x7f-\x9f\u2028\u2029"  # Controls and line breaks, which drive a terminal.
    r"\u202a-\u202e\u2066-\u2069"  # Overrides of direction, which reorder the text after them.
    r"\ud800-\udfff\ufffe\uffff]"  # What UTF-8 or XML cannot hold.
)


def number(value: float) -> str:
    """1200 -> '1,200'; 0.256 -> '0.26'; 0.005 -> '0.005'."""
    if 0 < abs(value) < 0.1:
        return f"{value:.2g}"
    return f"{value:,.{2 if abs(value) < 10 else 1}f}".rstrip("0").rstrip(".")


def time_unit(seconds: float) -> tuple[str, int]:
    """The largest unit that fits more than twice, and its length in seconds."""
    return next((unit for unit in TIME_UNITS if seconds > 2 * unit[1]), TIME_UNITS[-1])


def duration(seconds: float) -> str:
    """A time as people say it: 90 -> '90 s'; 305 -> '5 min 5 s'; 2700 -> '45 min'."""
    name, length = time_unit(seconds)
    if length == 1:
        return f"{number(round(seconds, 3))} s"
    smaller, part = TIME_UNITS[TIME_UNITS.index((name, length)) + 1]
    whole, rest = divmod(round(seconds / part), length // part)
    return f"{whole:,} {name} {rest} {smaller}" if rest else f"{whole:,} {name}"


def roughly(n: float) -> str:
    """A figure that rests on guesses, to one digit: 4 -> '4'; 1,640 -> '2,000'."""
    return number(float(f"{n:.1g}"))


def rough_time(seconds: float) -> str:
    """A time that rests on guesses, in one unit: 6,100 -> '100 min'; 2.6e8 -> '8 years'."""
    name, length = ("years", _YEAR) if seconds > 2 * _YEAR else time_unit(seconds)
    return f"{number(float(f'{math.ceil(seconds / length):.2g}'))} {name}"


def count(n: float, noun: str, plural: str = "") -> str:
    """1, 'event' -> '1 event'; 2000, 'event' -> '2,000 events'."""
    return f"{number(n)} {noun if n == 1 else plural or noun + 's'}"


def share(n: int, total: int, noun: str) -> str:
    """'3 of 10 events'; or if that is all of them, 'the event', 'both events', 'all 10 events'."""
    if n < total:
        return f"{n:,} of {count(total, noun)}"
    return {1: f"the {noun}", 2: f"both {noun}s"}.get(n, f"all {count(n, noun)}")


def was_or_were(n: int) -> str:
    """'was' for 1, or else 'were'."""
    return "was" if n == 1 else "were"


def how_often(n: int) -> str:
    """'once', 'twice' or '3 times'."""
    return {1: "once", 2: "twice"}.get(n, f"{n:,} times")


def capital(text: str) -> str:
    """The text with a capital first letter, and the rest as it is."""
    return text[:1].upper() + text[1:]


def listing(parts: Iterable[str], last: str = "and") -> str:
    """'a, b and c'."""
    *most, final = list(parts) or [""]
    return f"{', '.join(most)} {last} {final}" if most else final


def few(parts: Iterable[str], most: int = 3, rest: str = "more") -> str:
    """A listing of the distinct parts. Past `most`, the rest are counted: 'a, b and 4 more'."""
    named = [*dict.fromkeys(parts)]
    if len(named) > most:
        named[most - 1 :] = [f"{len(named) - most + 1} {rest}"]
    return listing(named)


def printable(text: str) -> str:
    r"""The text as one line that is safe in an image, a page or a terminal.

    Each unsafe character is spelt out, as in `\n` or `\x1b`, so that names which differ in one
    stay apart. Text that is safe already comes back unchanged.
    """
    return _UNPRINTABLE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def quoted(name: object) -> str:
    """A name that a user chose, set apart from our own words."""
    return f"“{name}”"


def shortened(text: str, most: int) -> str:
    """The text, cut to `most` characters with an ellipsis."""
    return text if len(text) <= most else text[: max(most - 1, 0)].rstrip() + "…"


def clean_name(name: str | None) -> str:
    """A name from a file, as one printable line of at most 200 characters."""
    return shortened(printable(name or ""), 200)


def unique_names(names: Sequence[str]) -> list[str]:
    """The names, with " (2)", " (3)" and so on after those that repeat."""
    taken, seen, result = set(names), Counter[str](), []
    for name in names:
        seen[name] += 1
        numbered = name
        if seen[name] > 1:
            while (numbered := f"{name} ({seen[name]})") in taken:
                seen[name] += 1
        result.append(numbered)
    return result


def suggestion(wrong: object, names: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or else the first few."""
    known = list(names)
    if nearest := get_close_matches(str(wrong), known, n=1, cutoff=0.5):
        return f"Did you mean {nearest[0]!r}?"
    if not known:
        return "There are none to choose from."
    shown = [repr(name) for name in known[:12]]
    if len(known) > 12:
        shown.append(f"one of {len(known) - 12} more")
    return f"Choose {listing(shown, 'or')}."
