"""Runs a scenario over a grid of settings, and sums the runs up with confidence intervals."""

import math
import reprlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import cache, partial
from inspect import signature
from itertools import islice, product
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple, Protocol, runtime_checkable

import numpy as np
from pydantic import InstanceOf

from workflowsedu.model.checks import check
from workflowsedu.model.fields import Count, Name, Size, expects
from workflowsedu.model.part import Check, ScenarioError
from workflowsedu.model.scenario import Scenario
from workflowsedu.model.signatures import with_plain_help
from workflowsedu.model.terms import Fate
from workflowsedu.progress import progress_bar
from workflowsedu.runs.measures import Measure, fates_of_each_kind, standard_measures
from workflowsedu.runs.run import simulate
from workflowsedu.words import printable, suggestion

if TYPE_CHECKING:
    import altair as alt
    import pandas as pd

MOST_RUNS = 100_000
CONFIDENCE = 0.95

_Measures = Annotated[
    Mapping[Name, Measure] | None,
    expects('names with functions of a run, as {"rows": lambda run: len(run.items)}'),
]
OptionalExecutor = Annotated[
    InstanceOf[Executor] | None,
    expects("an Executor, such as ProcessPoolExecutor() or a Dask client's get_executor()"),
]


@runtime_checkable
class _MakesScenarios(Protocol):
    def scenarios(self, changes: Mapping[str, Any]) -> dict[str, Scenario]: ...

    def settings(self, changes: Mapping[str, Any]) -> dict[str, Any]: ...

    def describe(self, settings: Mapping[str, Any]) -> dict[str, str]: ...


_Source = Callable[..., Scenario] | Scenario | _MakesScenarios


class Estimate(NamedTuple):
    """A measure's mean at one point of the grid. One replication gives no interval."""

    settings: dict[str, Any]
    measure: str
    mean: float
    low: float
    high: float


@with_plain_help
@dataclass(frozen=True)
class Sweep:
    """The measures of every run of a grid, as `sweep` returns them.

    Args:
        points: The settings at each point of the grid.
        seeds: The seed of each replication.
        results: `results[point][replication]` holds each measure of that run.
        has_kinds: Whether a run has several kinds of item, which the measure of a fate adds up.
        held: The settings that stayed the same, each with its value in words.

    Example:
        >>> len(wf.sweep(wf.Scenario(), {"standard_workers": [1, 2]}, replications=3).runs)
        6
    """

    points: list[dict[str, Any]]
    seeds: range
    results: list[list[dict[str, float]]]
    has_kinds: bool = False
    held: Sequence[tuple[str, str]] = ()

    def estimates(self, *measures: str) -> Iterator[Estimate]:
        """The named measures, or all, at each point, with 95 % confidence intervals.

        Args:
            measures: Their names, such as "done".

        Example:
            >>> from workflowsedu.labs.lessons import batches
            >>> swept = wf.sweep(batches.lab, {"batch_size": [2, 9]})
            >>> [each.mean for each in swept.estimates("done")]
            [2.0, 3.0]
        """
        known = self.results[0][0]
        for name in measures:
            if not isinstance(name, str) or printable(name) not in known:
                raise ScenarioError(f"The sweep has no measure {name!r}. {suggestion(name, known)}")
        n = len(self.seeds)
        for settings, runs in zip(self.points, self.results, strict=True):
            for name in map(printable, measures or known):
                values = np.array([run[name] for run in runs], float)
                mean = float(values.mean())
                margin = _student_t(n - 1) * values.std(ddof=1) / n**0.5 if n > 1 else math.nan
                yield Estimate(settings, name, mean, mean - margin, mean + margin)

    @property
    def table(self) -> "pd.DataFrame":
        """One row for each point and measure: the settings, `measure`, `mean`, `low`, `high`."""
        from workflowsedu.runs.frames import from_rows

        rows = [estimate._asdict() for estimate in self.estimates()]
        return from_rows([row.pop("settings") | row for row in rows])

    @property
    def runs(self) -> "pd.DataFrame":
        """One row for each run: the settings, `seed` and a column for each measure."""
        from workflowsedu.runs.frames import from_rows

        return from_rows(
            [
                settings | {"seed": seed} | measured
                for settings, runs in zip(self.points, self.results, strict=True)
                for seed, measured in zip(self.seeds, runs, strict=True)
            ]
        )

    def chart(self, *measures: str) -> "alt.ConcatChart":
        """An Altair chart of the named measures, or those that vary, against the first setting.

        Args:
            measures: Their names, such as "done".

        Example:
            >>> from workflowsedu.labs.lessons import batches
            >>> chart = wf.sweep(batches.lab, {"batch_size": [2, 9]}).chart("done", "never started")
        """
        from workflowsedu.charts.sweep import sweep_chart

        return sweep_chart(self, measures)

    def _repr_mimebundle_(self, **options: Any) -> Any:
        from workflowsedu.jupyter.display import display_chart

        return display_chart(self.chart())

    def __repr__(self) -> str:
        return f"<Sweep of {len(self.points):,} points, {len(self.seeds):,} runs each>"


@with_plain_help
def sweep(
    scenario: _Source,
    grid: Mapping[str, Iterable[Any]],
    replications: int = 5,
    seed: int = 0,
    measures: Mapping[str, Measure] | None = None,
    executor: Executor | None = None,
) -> Sweep:
    """Run every combination of the grid's values, in at most 100,000 runs.

    Every point uses the same seeds, so points differ by their settings and not by luck.

    Args:
        scenario: A function that makes a scenario, a lab, or a scenario.
        grid: Lists of values for the function's arguments, the lab's controls, or the fields of the
            scenario's platform.
        replications: The runs at each point.
        seed: The seed of the first replication.
        measures: Figures of your own: names, each with a function of a run.
        executor: Any `concurrent.futures.Executor`, such as a process pool or Dask's
            `client.get_executor()`. It must be able to pickle the measures.

    Example:
        >>> from workflowsedu.labs.lessons import batches
        >>> swept = wf.sweep(batches.lab, {"batch_size": [3, 10, 30]}, replications=2)
    """
    seed = Check(Count).apply(seed, "sweep", "seed")
    seeds = range(seed, seed + Check(Size).apply(replications, "sweep", "replications"))
    measures = Check(_Measures).apply(measures, "sweep", "measures")
    executor = Check(OptionalExecutor).apply(executor, "sweep", "executor")
    if not (isinstance(scenario, Scenario | _MakesScenarios) or callable(scenario)):
        raise ScenarioError(
            f"sweep cannot run {reprlib.repr(scenario)}. "
            "Give a Scenario, a lab, or a function that makes a Scenario."
        )
    points = _points(grid, len(seeds))
    scenarios = [_scenario_at(scenario, point) for point in points]
    jobs = zip(*product(scenarios, seeds), strict=True)
    measure = partial(_measure, measures=dict(measures or {}))
    measured: list[dict[str, float]] = []
    by_kind: list[Counter[tuple[str, Fate]]] = []
    with progress_bar("runs", len(points) * len(seeds)) as show:
        for figures, fates in executor.map(measure, *jobs) if executor else map(measure, *jobs):
            measured.append(figures)
            by_kind.append(fates)
            show(len(measured))
    has_kinds = any(len({source for source, _ in fates}) > 1 for fates in by_kind)
    if has_kinds:
        seen = dict.fromkeys(key for fates in by_kind for key in fates)
        for figures, fates in zip(measured, by_kind, strict=True):
            figures |= {f"{source}: {fate}": fates[source, fate] for source, fate in seen}
    n = len(seeds)
    results = [measured[first : first + n] for first in range(0, len(measured), n)]
    return Sweep([*map(_as_labels, points)], seeds, results, has_kinds, _held(scenario, grid))


def _held(source: _Source, grid: Mapping[str, Any]) -> list[tuple[str, str]]:
    """A lab's other controls, or those of a function's other arguments that are plain values."""
    if isinstance(source, Scenario):
        return []
    if isinstance(source, _MakesScenarios):
        others = {name: value for name, value in source.settings({}).items() if name not in grid}
        return [*source.describe(others).items()]
    free = (each for each in signature(source).parameters.values() if each.name not in grid)
    plain = (each for each in free if isinstance(each.default, int | float | str))
    return [(each.name, str(each.default)) for each in plain]


def _points(grid: Mapping[str, Iterable[Any]], replications: int) -> list[dict[str, Any]]:
    example = 'as in {"concurrency": [1, 5, 10]}'
    if not isinstance(grid, Mapping) or not grid:
        raise ScenarioError(f"sweep: the grid names no setting. Give some with values, {example}.")
    axes, runs = {}, replications
    for name, values in grid.items():
        if not isinstance(name, str):
            raise ScenarioError(f"sweep: {name!r} is no name for a setting. Give text, {example}.")
        listed = isinstance(values, Iterable) and not isinstance(values, str)
        axes[name] = [*islice(values, MOST_RUNS // runs + 1)] if listed else []
        if not axes[name]:
            raise ScenarioError(
                f"sweep: {name}={values!r} lists no values. Give a list, {example}."
            )
        if (runs := runs * len(axes[name])) > MOST_RUNS:
            raise ScenarioError(
                f"sweep: with the values of {name} there are too many runs: "
                f"the limit is {MOST_RUNS:,}. Give fewer values or fewer replications."
            )
    return [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]


def _as_labels(point: dict[str, Any]) -> dict[str, Any]:
    return {
        printable(name): printable(value) if isinstance(value, str) else value
        for name, value in point.items()
    }


def _scenario_at(source: _Source, point: dict[str, Any]) -> Scenario:
    """Built and checked here, so that a bad point is found before any run and on no worker."""
    try:
        if isinstance(source, Scenario):
            made = source.but(platform=source.platform.but(**point))
        elif isinstance(source, _MakesScenarios):
            *_, made = source.scenarios(point).values()
        else:
            made = _call(source, point)
        if not isinstance(made, Scenario):
            raise ScenarioError(f"the function returned {made!r}. Make it return a Scenario.")
        check(made)
    except ScenarioError as error:
        raise ScenarioError(f"sweep at {point}: {error}") from None
    return made


def _call(function: Callable[..., Scenario], point: dict[str, Any]) -> Scenario:
    accepted = signature(function)
    try:
        accepted.bind(**point)
    except TypeError as error:
        names = ", ".join(accepted.parameters)
        raise ScenarioError(
            f"the grid does not fit the function: {error}. It takes {names}."
        ) from None
    return function(**point)


def _measure(
    scenario: Scenario, seed: int, measures: Mapping[str, Measure]
) -> tuple[dict[str, float], Counter[tuple[str, Fate]]]:
    run = simulate(scenario, seed, progress=lambda _: None)
    own = {name: _as_number(name, measure(run)) for name, measure in measures.items()}
    return standard_measures(run) | own, fates_of_each_kind(run)


def _as_number(measure: str, value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError):
        raise ScenarioError(
            f"sweep: the measure {measure!r} returned {reprlib.repr(value)}. "
            "Make it return a number."
        ) from None


@cache
def _student_t(freedom: int) -> float:
    """The two-sided critical value, as SciPy would be a large dependency for one number.

    With t = sqrt(freedom) * tan(angle), the density of the angle is cos(angle) ** (freedom - 1).
    """
    angles = np.linspace(0, math.pi / 2, 100_001)
    mass = np.cumsum(np.cos((angles[1:] + angles[:-1]) / 2) ** (freedom - 1))
    return math.sqrt(freedom) * math.tan(np.interp(CONFIDENCE, mass / mass[-1], angles[1:]))
