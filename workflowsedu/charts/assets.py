"""The JavaScript and CSS that draw a picture. None of it comes from the network."""

from functools import cache
from pathlib import Path


@cache
def asset(name: str) -> str:
    """A file from `static/`. `vega-bundle.js` is put there when the package is built."""
    return (Path(__file__).parent / "static" / name).read_text(encoding="utf-8")
