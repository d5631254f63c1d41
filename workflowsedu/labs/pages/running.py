"""Has IPython run a lesson's cells, and makes a page of its prose and of what they display.

`site.py` starts this as a program, so that a lesson's code cannot touch its caller's shell. It
reads its orders on stdin, and leaves the page, or the refusal, in the file that they name.
"""

import json
import pickle
import runpy
import sys
from base64 import b64encode
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, cast

import ipywidgets as widgets
from IPython.core.displayhook import DisplayHook
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from traitlets.config import Config

from workflowsedu.charts.files import images
from workflowsedu.charts.widget import Player, Still
from workflowsedu.labs.lab import Lab, lab_of_runs
from workflowsedu.labs.pages.notebooks import Lesson, Markdown
from workflowsedu.labs.pages.prose import prose
from workflowsedu.labs.pages.site import INDEX, LessonPage, link_in
from workflowsedu.labs.pages.writing import Block, names_of, page_of
from workflowsedu.model.part import ScenarioError

_WIDGET = "application/vnd.jupyter.widget-view+json"
_NEEDS_PYTHON = "*This part needs Python. Open the notebook to use it.*"

Part = Markdown | Lab


class _ShowsResults(DisplayHook):
    """Displays the value of a cell's last line as a notebook does, and not as printed text."""

    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, format_dict: Any, md_dict: Any = None) -> None:
        cast(Any, self.shell).display_pub.publish(format_dict)


def _failed(lesson: Lesson, place: str, error: BaseException) -> ScenarioError:
    return ScenarioError(
        f"{lesson.path}: {place} failed with {type(error).__name__}: {error} Mend it first."
    )


def _of_script(lesson: Lesson) -> list[Part]:
    """A Python file's docstring, and each of its labs."""
    try:
        names = runpy.run_path(lesson.path.name, run_name="__lesson__")
    except (Exception, SystemExit) as error:
        raise _failed(lesson, "its code", error) from error
    labs = dict.fromkeys(each for each in names.values() if isinstance(each, Lab))
    text = (names.get("__doc__") or "").strip()
    return [Markdown(text if text.startswith("# ") else f"# {lesson.title}\n\n{text}"), *labs]


def _of_cells(lesson: Lesson, folder: Path, left_out: list[str]) -> Iterator[Part]:
    """The prose, and what each cell displays. What a page cannot hold is added to `left_out`."""
    settings = Config({"HistoryManager": {"enabled": False}})
    shell: Any = InteractiveShell.instance(
        config=settings, ipython_dir=str(folder), display_page=True, displayhook_class=_ShowsResults
    )
    if any("chart" in cell.lower() for cell in lesson.cells.values() if isinstance(cell, str)):
        import altair as alt

        formatter = shell.display_formatter.ipython_display_formatter
        formatter.for_type(
            alt.TopLevelMixin, lambda chart: shell.display_pub.publish(_drawn(chart.to_dict()))
        )
    for number, cell in lesson.cells.items():
        if isinstance(cell, Markdown):
            yield cell
            continue
        with capture_output() as captured:
            result = shell.run_cell(cell, store_history=True)
        if error := result.error_before_exec or result.error_in_exec:
            raise _failed(lesson, f"cell {number}", error)
        if captured.stdout.strip():
            left_out.append(f"the text that cell {number} prints")
        for output in captured.outputs:
            if parts := _parts_of(output.data):
                yield from parts
            elif _WIDGET in output.data:
                left_out.append(f"the widget that cell {number} shows")
                yield Markdown(_NEEDS_PYTHON)
            elif output.data:
                left_out.append(f"the text that cell {number} shows")


def _drawn(spec: dict[str, Any]) -> dict[str, str]:
    return {"image/svg+xml": images.still(spec, ".svg").decode()}


def _parts_of(shown: Mapping[str, Any]) -> list[Part]:
    """What a page makes of one output, which is its content by media type."""
    if _WIDGET in shown:
        find = widgets.widget_serialization["from_json"]
        return _of_widget(find(f"IPY_MODEL_{shown[_WIDGET]['model_id']}", None))
    for kind in (kind for kind in shown if kind.startswith("image/")):
        content = shown[kind].encode() if kind == "image/svg+xml" else shown[kind]
        data = b64encode(content).decode() if isinstance(content, bytes) else content
        return [
            Markdown("![A picture from the notebook](attachment:shown)", {"shown": {kind: data}})
        ]
    text = shown.get("text/markdown") or shown.get("text/html")
    return [Markdown(text)] if text and "<script" not in text else []


def _of_widget(widget: Any) -> list[Part]:
    if isinstance(widget, Still):
        return _parts_of(_drawn(json.loads(widget.content)))
    if isinstance(widget, Player) and widget.picture:
        return [replace(lab_of_runs(widget.picture.runs), views=widget.picture.views)]
    if hasattr(widget, "labs_for_a_page"):
        return [
            part for lab in widget.labs_for_a_page() for part in (Markdown(f"## {lab.title}"), lab)
        ]
    return [widget.lab] if isinstance(getattr(widget, "lab", None), Lab) else []


def _page(lesson: Lesson, pages: Collection[str], folder: Path) -> LessonPage:
    """Run the lesson and make its page. IPython keeps its own files in the folder."""
    left_out: list[str] = []
    parts = _of_script(lesson) if lesson.is_script else [*_of_cells(lesson, folder, left_out)]
    blocks: list[Block] = [prose(f"[All lessons]({INDEX})")] if pages else []
    for part in parts:
        if isinstance(part, Markdown):
            blocks.append(prose(part.text, partial(link_in, pages), partial(lesson.image, part)))
        else:
            blocks.append(part)
    labs = [part for part in parts if isinstance(part, Lab)]
    named = zip(names_of(labs), labs, strict=True)
    steps = [f"{name}/{step.title}" for name, lab in named for step in lab.core_steps]
    return LessonPage(page_of(lesson.title, blocks), steps, left_out)


def main() -> None:
    """Carry out the orders."""
    path, pages, result = pickle.load(sys.stdin.buffer)
    sys.path.insert(0, "")  # As in a notebook, the code finds modules in its own folder.
    try:
        result.write_bytes(pickle.dumps(_page(Lesson(path), pages, result.parent)))
    except ScenarioError as error:
        result.write_bytes(pickle.dumps(error))


if __name__ == "__main__":
    main()
