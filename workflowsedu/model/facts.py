"""The limits, assumptions and service presets in `data/`, each with its source."""

import datetime
import math
import tomllib
from dataclasses import dataclass
from typing import Any, Literal

from workflowsedu.files import DATA
from workflowsedu.words import duration, number

Standing = Literal["documented", "reported", "disputed", "assumed", "set here"]


@dataclass(frozen=True)
class Fact:
    """One figure that a run can rest on. `data/limits.toml` explains the fields."""

    name: str
    topic: str
    meaning: str
    value: Any
    unit: str
    standing: Standing
    source: str
    date: datetime.date
    ideal: float | None = None
    least: float = 0

    @property
    def text(self) -> str:
        """The value with its unit, for a reader."""
        if self.unit == "switch":
            return "yes" if self.value else "no"
        if isinstance(self.value, str):
            return self.value
        if self.value == math.inf:
            return "no limit"
        return (
            duration(self.value) if self.unit == "seconds" else f"{number(self.value)} {self.unit}"
        )


def _read(name: str) -> dict[str, dict[str, Any]]:
    return tomllib.loads((DATA / name).read_text(encoding="utf-8"))


FACTS = {name: Fact(name, **entry) for name, entry in _read("limits.toml").items()}
PRESETS = _read("services.toml")
