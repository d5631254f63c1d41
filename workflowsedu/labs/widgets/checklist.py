"""A challenge's goals, which tick themselves off."""

from collections.abc import Mapping
from html import escape

from workflowsedu.labs.widgets.frame import note

_MET = '<span class="wfe-tick wfe-met" role="img" aria-label="Met:">✓</span>'
_UNMET = '<span class="wfe-tick" role="img" aria-label="Not met:"></span>'


def checklist(marks: Mapping[str, bool]) -> str:
    """HTML for each goal's text with whether it is met; nothing, if there are no goals."""
    if not marks:
        return ""
    items = "".join(
        f"<li>{_MET if met else _UNMET}{escape(text)}</li>" for text, met in marks.items()
    )
    solved = note("Solved. Every goal is met.", "right") if all(marks.values()) else ""
    return f'<ul class="wfe-goals">{items}</ul>{solved}'
