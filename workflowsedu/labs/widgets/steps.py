"""The tabs of a lab's steps, and the buttons with which a learner answers a question."""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from typing import Any

from workflowsedu.labs.steps import Step
from workflowsedu.labs.widgets.frame import button, row, set_class


class StepTabs:
    """A button for each step, and then Reset and Next. Each calls `go_to` with a step's index."""

    def __init__(self, steps: Sequence[Step], go_to: Callable[[int], object]) -> None:
        self._steps, self._current = steps, 0
        self.tabs = [button(step.title, partial(go_to, n)) for n, step in enumerate(steps)]
        self.reset = button("Reset", lambda: go_to(self._current), tooltip="Start this step again")
        self.next = button("Next →", lambda: go_to(self._current + 1), tooltip="The next step")
        moves = [self.reset, self.next] if len(steps) > 1 else [self.reset]
        self.box = row(row(*self.tabs).add_class("wfe-tabs"), *moves).add_class("wfe-steps")

    def show(self, current: int, finished: Collection[str]) -> None:
        """Mark the current step, and those that are done."""
        self._current = current
        for index, (step, tab) in enumerate(zip(self._steps, self.tabs, strict=True)):
            mark = "✓" if step.title in finished else "●" if index == current else "○"
            tab.description = f"{mark} {'More: ' if step.is_more else ''}{step.title}"
            set_class(tab, "wfe-current", index == current)
            set_class(tab, "wfe-finished", step.title in finished)
            # It would give away the answer to a question that keeps its secret.
            earlier = self._steps[:index]
            tab.disabled = any(not (each.reveals or each.title in finished) for each in earlier)
        self.next.disabled = current == len(self._steps) - 1 or self.tabs[current + 1].disabled
        is_due = self._steps[current].title in finished and not self.next.disabled
        self.next.button_style = "primary" if is_due else ""


class Options:
    """A button for each answer to a question, and one to skip it, which calls `choose(None)`."""

    def __init__(self, options: Sequence[str], choose: Callable[[str | None], object]) -> None:
        self.buttons: dict[str, Any] = {
            option: button(option, partial(choose, option)) for option in options
        }
        self.skip = button("Skip", lambda: choose(None), tooltip="Show me without a guess")
        self.box = row(*self.buttons.values(), self.skip.add_class("wfe-skip"))
        self.box.add_class("wfe-options")

    def mark(self, chosen: str | None, marks: Mapping[str, bool]) -> None:
        """Show which was chosen, and some as right or wrong. Texts stay, so that nothing moves."""
        for option, is_right in marks.items():
            set_class(self.buttons[option], "wfe-chosen", option == chosen)
            self.buttons[option].add_class("wfe-is-right" if is_right else "wfe-is-wrong")

    def clear(self) -> None:
        """Take the marks away."""
        for each in self.buttons.values():
            for name in ("wfe-is-right", "wfe-is-wrong", "wfe-chosen"):
                each.remove_class(name)
