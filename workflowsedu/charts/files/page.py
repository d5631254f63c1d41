"""One self-contained web page of prose and labs. Its controls choose among runs made beforehand."""

import gzip
import hashlib
from base64 import b64encode
from collections.abc import Hashable
from functools import cache
from html import escape
from string import Template
from typing import Any, NamedTuple

from workflowsedu.charts.assets import asset
from workflowsedu.charts.panel import to_json
from workflowsedu.charts.theme import PALETTES

WIDTHS = (330, 680, 900)
"""A page has no Python, so it holds a layout for each of these, and enlarges the nearest."""

_PIXELS = {"x", "y", "w", "h", "x2", "y2", "dx", "dy", "limit", "radius", "size"}
_TONES = ("paper", "panel", "line", "muted", "ink", "low-latency", "done", "failed")


class Look(NamedTuple):
    """How a page opens, if not as its reader's browser would have it."""

    at: float | None = None
    dark: bool = False
    width: int | None = None


class Store:
    """A page's data, with each list or mapping kept once. Runs share most of their marks.

    It is one line of JSON for each. Inside a line, `[n]` stands for the value of line n.
    """

    def __init__(self) -> None:
        self._numbers: dict[Hashable, int] = {}
        self._lines: list[str] = []

    def add(self, value: Any) -> int:
        """Keep a list, a mapping or a flat named tuple, and return the number of its line."""
        if is_row := hasattr(value, "_fields"):
            key = value
        elif isinstance(value, dict):
            key = to_json({name: self._inner(each) for name, each in value.items()})
        else:
            key = to_json([self._inner(each) for each in value])
        if (number := self._numbers.get(key)) is None:
            number = self._numbers[key] = len(self._lines)
            self._lines.append(_rounded(value) if is_row else key)
        return number

    def _inner(self, value: Any) -> Any:
        return [self.add(value)] if isinstance(value, (tuple, list, dict)) else value

    def packed(self) -> str:
        """The lines, compressed."""
        return b64encode(gzip.compress("\n".join(self._lines).encode(), 6, mtime=0)).decode()


def _rounded(row: Any) -> str:
    pairs = zip(row._fields, row, strict=True)
    return to_json([round(value, 1) if name in _PIXELS else value for name, value in pairs])


def html(title: str, body: str, store: Store | None = None, look: Look | None = None) -> bytes:
    """The page. Its policy allows only its own style and script, and no request.

    `body` is HTML, with an element of the class "wfe-lab" for each lab. The last line of the store
    has what `page.js` reads.
    """
    look = look or Look()
    style, script, parts = _style(look), asset("progress.js"), ""
    if store:
        script = _script()
        parts = (
            f'<script type="text/plain" id="data">{store.packed()}</script>\n'
            f'<pre id="notices" hidden>{escape(asset("vega-notices.txt"), quote=False)}</pre>\n'
        )
    policy = f"default-src 'none'; script-src {_digest(script)}; style-src {_digest(style)}"
    return (
        Template(asset("page.html"))
        .substitute(
            policy=policy + ("; img-src data:" if "<img" in body else ""),
            style=style,
            title=escape(title),
            theme=' data-jp-theme-light="false"' if look.dark else "",
            body=body,
            parts=f'{parts}<script type="module">{script}</script>',
        )
        .encode()
    )


@cache
def _script() -> str:
    # Vega goes in a block, so that its top-level names stay out of ours.
    ours = "".join(map(asset, ("panels.js", "player.js", "progress.js", "lab.js", "page.js")))
    return f"{{{asset('vega-bundle.js')}}}\n{ours}"


def _style(look: Look) -> str:
    light, dark = (
        f"color-scheme:{theme};" + "".join(f"--wfe-{tone}:{palette[tone]};" for tone in _TONES)
        for theme, palette in PALETTES.items()
    )
    themes = (
        f":root{{{dark if look.dark else light}}}@media "
        f"(prefers-color-scheme:dark){{:root{{{dark}}}}}\n"
    )
    width = f"body main{{max-width:{look.width}px}}" if look.width else ""
    return themes + asset("player.css") + asset("page.css") + width


def _digest(source: str) -> str:
    return f"'sha256-{b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
