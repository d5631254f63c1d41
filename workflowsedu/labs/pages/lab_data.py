"""A lab as the data that `charts/static/lab.js` shows: each step, marked at each setting."""

from collections.abc import Hashable, Mapping, Sequence
from functools import lru_cache
from itertools import product
from typing import Any

from workflowsedu.charts.files.illustration import with_printable_keys
from workflowsedu.charts.files.page import Pictures, pack
from workflowsedu.charts.picture import Picture
from workflowsedu.charts.scene import Showing
from workflowsedu.charts.sources import facts_of
from workflowsedu.labs.controls import Settings, Slider
from workflowsedu.labs.lab import Lab
from workflowsedu.labs.pages import grids
from workflowsedu.labs.pages.grids import Grid
from workflowsedu.labs.steps import Score, Step
from workflowsedu.model.facts import Fact
from workflowsedu.model.part import ScenarioError
from workflowsedu.runs.run import Run
from workflowsedu.words import printable

MOST_RUNS, MOST_MEGABYTES = 1000, 10

Chosen = Mapping[str, Sequence[Any] | None]
"""The controls that a user wants in a page, each with its values, or None to let us choose."""


class LabData:
    """Runs one lab for a page. With `chosen`, the page has only its last step."""

    def __init__(self, lab: Lab, pictures: Pictures, chosen: Chosen | None = None) -> None:
        self.lab, self._pictures, self._chosen = lab, pictures, chosen
        self.steps = lab.all_steps if chosen is None else lab.all_steps[-1:]
        self.facts: dict[Fact, None] = {}
        self._runs = lru_cache(2 if lab.button else 200)(self._run)

    def _run(self, *values: Any) -> dict[str, Run] | str:
        """The runs, or why there are none."""
        names = (control.name for control in self.lab.controls)
        try:
            runs = self.lab.runs(dict(zip(names, values, strict=True)), lambda _: None)
        except ScenarioError as error:
            return str(error)
        return with_printable_keys(runs)

    def _at(self, settings: Settings) -> dict[str, Run] | str:
        return self._runs(*(settings[control.name] for control in self.lab.controls))

    def explanation(self) -> str:
        """What happens at the lab's own settings, for a reader who has no JavaScript."""
        runs = self._at(self.lab.settings({}))
        return runs if isinstance(runs, str) else " ".join(r.explain() for r in runs.values())

    def _is_fix(self, step: Step) -> bool:
        return bool(self.lab.goals) and step is self.steps[-1] and self._chosen != {}

    def marks(self, step: Step, settings: Settings) -> tuple[bool, list[Score]]:
        """Whether these settings complete the step, and in a challenge how they do on each goal."""
        runs = {} if isinstance(runs := self._at(settings), str) else runs
        if self._is_fix(step):
            scores = self.lab.scores(settings, runs)
            return all(score.is_met for score in scores), scores
        return bool(runs and step.goal and step.goal([*runs.values()][-1])), []

    def _outcome(self, step: Step, settings: Settings) -> Hashable:
        if step.goal or self._is_fix(step):
            is_met, scores = self.marks(step, settings)
            return is_met, *(score.is_met for score in scores)
        runs = self._at(settings)
        return runs if isinstance(runs, str) else tuple(frozenset(r.fates()) for r in runs.values())

    def grid(self, step: Step, most: float) -> Grid:
        """The values to keep: `most` combinations, unless the step needs more to be completed."""
        lab, start = self.lab, self.lab.settings(step.settings)
        has_answer = bool(step.goal) or self._is_fix(step)
        anchors = [start, lab.settings({**step.settings, **step.answer})] if has_answer else [start]
        names = list(step.controls)
        if self._chosen is not None:
            names = [
                *dict.fromkeys([*self._chosen, *(n for n in names if anchors[-1][n] != start[n])])
            ]
        elif not has_answer and step is self.steps[-1]:
            names = grids.usual_controls(lab)
        given = {
            name: values for name, values in (self._chosen or {}).items() if values is not None
        }

        def outcome(settings: Settings) -> Hashable:
            return self._outcome(step, settings)

        required = {}
        for name in names:
            control, is_scanned = lab.control(name), not (lab.button or name in given)
            required[name] = grids.needed(control, anchors, outcome if is_scanned else None)
            required[name] |= set(map(control.values.index, given.get(name, ())))
        while True:
            *roomy, tightest = grids.grids(lab, required, [*(names if lab.button else given)])
            grid = next((each for each in roomy if grids.size_of(each) <= most), tightest)
            if (
                grids.size_of(grid) <= most
                or has_answer
                or self._chosen is not None
                or not required
            ):
                return grid
            required.popitem()

    def picture_bytes(self, step: Step) -> int:
        """About how much one of the step's pictures takes."""
        runs = self._at(self.lab.settings(step.settings))
        return (
            1 if isinstance(runs, str) else len(pack(Picture(runs, step.views or self.lab.views)))
        )

    def step(self, step: Step, grid: Grid) -> dict[str, Any]:
        """The step, with a variant for each combination, the last control turning fastest."""
        lab, start = self.lab, self.lab.settings(step.settings)
        if (n := grids.size_of(grid)) > MOST_RUNS:
            raise _too_large(lab, grid, f"needs {n:,} runs, and the limit is {MOST_RUNS:,}")
        variants = []
        for values in product(*grid.values()):
            variants.append(self._variant(step, grid, start | dict(zip(grid, values, strict=True))))
            if n > 1 and self._pictures.size > (MOST_MEGABYTES - 1) * 10**6:
                raise _too_large(lab, grid, f"passes the limit of {MOST_MEGABYTES} MB")
        is_fix, is_alone = self._is_fix(step), len(self.steps) == 1
        return {
            "title": step.title,
            "text": ""
            if is_alone and not (is_fix and lab.task) and step not in lab.steps
            else step.text,
            "isMore": step.is_more,
            "controls": [self._control(name, values, start) for name, values in grid.items()],
            "variants": variants,
            "question": self._question(step, start),
            "why": f"✓ Solved. {lab.why}" if is_fix else step.why,
            "hint": lab.hint if is_fix else "",
            "answer": self._answer(step, grid) if is_fix or step.goal else None,
            "leftOut": printable(grids.left_out(lab, step.controls, grid, start)),
        }

    def _control(self, name: str, values: list[Any], start: Settings) -> dict[str, Any]:
        control = self.lab.control(name)
        return {
            "name": name,
            "label": printable(control.label),
            "options": [printable(control.text(value)) for value in values],
            "start": values.index(start[name]),
            "isSlider": isinstance(control, Slider),
        }

    def _picture(self, runs: Mapping[str, Run], views: Sequence[str], showing: Showing) -> int:
        findings = False if self.lab.controls else None
        return self._pictures.add(Picture(runs, views, showing, findings))

    def _variant(self, step: Step, grid: Grid, settings: Settings) -> dict[str, Any]:
        lab, runs = self.lab, self._at(settings)
        is_met, scores = self.marks(step, settings)
        idle = [n for n, name in enumerate(grid) if not lab.control(name).needs(settings)]
        variant = {"idle": idle, "isMet": is_met, "scores": scores, "figure": "", "message": ""}
        if isinstance(runs, str):
            return variant | {"picture": None, "message": runs}
        self.facts |= dict.fromkeys(facts_of(runs.values()))
        if (figure := step.figure or lab.figure) and not scores:
            variant["figure"] = printable(figure([*runs.values()][-1]))
        return variant | {"picture": self._picture(runs, step.views or lab.views, "as before")}

    def _question(self, step: Step, settings: Settings) -> dict[str, Any] | None:
        if not step.outcome or isinstance(runs := self._at(settings), str):
            return None
        right = step.outcome([*runs.values()][-1])
        wrong = [option for option in step.options if step.is_diagnosis and option != right]
        return {
            "options": step.options,
            "right": right,
            "replies": {option: step.reply_to(option) for option in wrong},
            "why": step.why,
            "reveals": step.reveals,
            "held": self._picture(runs, *step.held(step.views or self.lab.views)),
        }

    def _answer(self, step: Step, grid: Grid) -> dict[str, Any]:
        lab, settings = self.lab, self.lab.settings({**step.settings, **step.answer})
        values = {name: printable(lab.control(name).text(settings[name])) for name in grid}
        return {"text": printable(lab.answer_in_words(step)), "values": values}


def _too_large(lab: Lab, grid: Grid, problem: str) -> ScenarioError:
    sizes = " × ".join(
        f"{len(values)} ({lab.control(name).label})" for name, values in grid.items()
    )
    return ScenarioError(
        f"A page with {sizes} settings {problem}. Keep fewer controls, or list fewer values "
        "for each, as in controls={'name': [1, 5, 10]} or --control name=1,5,10."
    )
