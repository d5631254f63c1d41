"""What a learner can change in a lab. Each control has a finite list of values."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

from workflowsedu.model.part import ScenarioError
from workflowsedu.words import duration, number, suggestion

Settings = Mapping[str, Any]
"""A value for each control, by name."""


@dataclass(frozen=True)
class Control:
    """`name` is the scenario function's parameter. `needs` greys it out when it has no effect."""

    name: str
    label: str
    values: Sequence[Any]
    default: Any
    _: KW_ONLY
    needs: Callable[[Settings], bool] = lambda settings: True

    def text(self, value: Any) -> str:
        """A value as the learner sees it."""
        return str(value)

    def parse(self, given: Any) -> Any:
        """The value that was meant: itself, its text, or its plain spelling, in any case."""
        spellings = {
            spelling.casefold(): value
            for value in self.values
            for spelling in (self.text(value), str(value))
        }
        typed = str(given).strip().casefold()
        if typed in spellings:
            return spellings[typed]
        if given in self.values:
            return self.values[self.values.index(given)]
        raise ScenarioError(f"{self.name} cannot be {given!r}. {self._cure(given)}")

    def _cure(self, given: Any) -> str:
        return suggestion(given, map(self.text, self.values))


@dataclass(frozen=True)
class Choice(Control):
    """One of a few named options."""


@dataclass(frozen=True)
class Slider(Control):
    """A number. The unit "s" reads as a duration, and the value None as "none"."""

    unit: str = ""

    def text(self, value: Any) -> str:
        if value is None:
            return "none"
        return duration(value) if self.unit == "s" else f"{number(value)} {self.unit}".strip()

    def _cure(self, given: Any) -> str:
        return f"Choose from {', '.join(str(value).lower() for value in self.values)}."


@dataclass(frozen=True)
class Toggle(Control):
    """On or off, such as whether the flow has a card."""

    values: Sequence[bool] = (False, True)
    default: bool = False

    def text(self, value: Any) -> str:
        return "on" if value else "off"
