"""When events happen or calls are made."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

from workflowsedu.model.fields import Count, Many, Rate, Seconds, expects
from workflowsedu.model.part import Part

if TYPE_CHECKING:
    from numpy.random import RandomState


class Arrivals(Part, abstract=True):
    """A pattern of moments."""

    def __len__(self) -> int:
        raise NotImplementedError

    @property
    def last(self) -> float:
        """About when the last one comes."""
        raise NotImplementedError

    def moments(self, random: "RandomState") -> Sequence[float]:
        """Each moment in seconds, earliest first."""
        raise NotImplementedError


class _Counted(Arrivals, abstract=True):
    n: Count

    def __len__(self) -> int:
        return self.n


class Burst(_Counted):
    """All at one instant."""

    at: Seconds = 0

    @property
    def last(self) -> float:
        return self.at

    def moments(self, random: "RandomState") -> Sequence[float]:
        return [self.at] * self.n


class Steady(_Counted):
    """Evenly spaced."""

    every: Seconds = 1
    at: Seconds = 0

    @property
    def last(self) -> float:
        return self.at + self.n * self.every

    def moments(self, random: "RandomState") -> Sequence[float]:
        return [self.at + step * self.every for step in range(self.n)]


class Poisson(_Counted):
    """At random moments, at an average rate a second."""

    rate: Rate = 1
    at: Seconds = 0

    @property
    def last(self) -> float:
        return self.at + self.n / self.rate

    def moments(self, random: "RandomState") -> Sequence[float]:
        # In whole microseconds, so that the clock can tell drift from them.
        offsets = random.exponential(1 / self.rate, self.n).cumsum().round(6)
        moments: list[float] = (self.at + offsets).tolist()
        return moments


class At(Arrivals):
    """One at each of the given times."""

    times: Annotated[Many[Seconds], expects("times in seconds, each finite and 0 or more")]

    def __init__(self, *moments: float, times: Sequence[float] = ()) -> None:
        object.__setattr__(self, "times", (*moments, *times) if moments else times)
        self.__post_init__()

    def __len__(self) -> int:
        return len(self.times)

    @property
    def last(self) -> float:
        return max(self.times, default=0)

    def moments(self, random: "RandomState") -> Sequence[float]:
        return sorted(self.times)
