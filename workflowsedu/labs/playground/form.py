"""A form's entries as ipywidgets."""

from collections.abc import Callable
from html import escape
from typing import Any

import ipywidgets as widgets

from workflowsedu.labs.playground.entries import Form, FormEntry
from workflowsedu.labs.widgets.frame import grid, set_class

_LONG_LABEL = 32


class FormView(widgets.VBox):  # type: ignore[misc]
    """Shows one form after another in the same inputs, so the kernel does not grow.

    That also keeps the keyboard's focus in an input whose change brings other entries.
    """

    def __init__(self, on_change: Callable[[FormEntry, Any], object]) -> None:
        self._on_change = on_change
        self._inputs: dict[tuple[bool, int, type], Any] = {}
        self._entries: dict[Any, FormEntry] = {}
        self._heading, self._usual, self._rare = widgets.HTML(), grid(), grid()
        self._more = widgets.Accordion([self._rare], titles=["More settings"])
        super().__init__([self._heading, self._usual, self._more], _dom_classes=["wfe-form"])

    def show(self, form: Form) -> None:
        """Replace the form."""
        self._entries = {}  # Until the inputs are filled, a change in one is not the user's.
        self._heading.value = f"<p><b>{escape(form.title)}.</b> {escape(form.about)}</p>"
        shown: dict[Any, FormEntry] = {}
        for box, rare in ((self._usual, False), (self._rare, True)):
            entries = [entry for entry in form.entries if entry.rare is rare]
            box.children = [self._input(index, entry) for index, entry in enumerate(entries)]
            shown |= dict(zip(box.children, entries, strict=True))
        set_class(self._more, "wfe-hidden", not self._rare.children)
        set_class(self, "wfe-long", any(len(each.label) > _LONG_LABEL for each in form.entries))
        self._entries = shown

    def input(self, label: str) -> Any:
        """The input that has this label now."""
        return next(widget for widget, entry in self._entries.items() if entry.label == label)

    def _input(self, index: int, entry: FormEntry) -> Any:
        switch = isinstance(entry.value, bool)
        kind = widgets.Dropdown if entry.options else widgets.Checkbox if switch else widgets.Text
        key = (entry.rare, index, kind)
        if key not in self._inputs:
            self._inputs[key] = self._new(kind)
        widget = self._inputs[key]
        widget.description = entry.label
        if entry.options:
            widget.options = tuple(entry.options)
            widget.index = list(entry.options.values()).index(entry.value)
        else:
            widget.value = entry.value
        if kind is widgets.Text:
            widget.placeholder = entry.hint or "\u200b"
        return widget

    def _new(self, kind: type) -> Any:
        traits = {widgets.Checkbox: {"indent": False}, widgets.Text: {"continuous_update": False}}
        widget = kind(**traits.get(kind, {}))
        set_class(widget, "wfe-field", kind is not widgets.Checkbox)
        widget.observe(self._changed, "value")
        return widget

    def _changed(self, change: Any) -> None:
        if entry := self._entries.get(change.owner):
            self._on_change(entry, entry.options[change.new] if entry.options else change.new)
