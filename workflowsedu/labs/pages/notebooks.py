"""Reads a notebook, or a Python file, as prose and labs. That runs its code."""

import ast
import json
import mimetypes
import re
import sys
from base64 import b64encode
from collections.abc import Iterator, Mapping
from contextlib import chdir, contextmanager, redirect_stdout
from dataclasses import dataclass, field
from functools import cached_property
from io import StringIO
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from pydantic import BaseModel, Field, ValidationError

from workflowsedu.labs.lab import Lab, lab_of_runs
from workflowsedu.model.part import ScenarioError
from workflowsedu.runs.run import Run

NOT_IN_A_PAGE = {"notebook-only", "how-to-run"}
"""The tags of the cells that a page leaves out. In a notebook's own metadata, of the notebook."""

_MAGIC = re.compile(r"^[%!].*$", re.MULTILINE)
_NEEDS_PYTHON = "*This part needs Python. Open the notebook to use it.*"


class _Tagged(BaseModel):
    tags: set[str] = set()


class _Cell(BaseModel):
    cell_type: str
    source: str | list[str]
    metadata: _Tagged = _Tagged()
    attachments: dict[str, dict[str, str | list[str]]] = Field(default_factory=dict)


class _Notebook(BaseModel):
    cells: list[_Cell]
    metadata: _Tagged = _Tagged()


@dataclass(frozen=True)
class Markdown:
    """Some prose, with the images that its cell holds."""

    text: str
    attachments: Mapping[str, Mapping[str, str | list[str]]] = field(default_factory=dict)


class Lesson:
    """A notebook or a Python file. Its code runs only when `parts` is asked for."""

    def __init__(self, path: Path) -> None:
        self.path, content = path, path.read_bytes()
        if path.suffix.lower() == ".py":
            self._content, self._notebook = content, None
            return
        try:
            self._notebook = _Notebook.model_validate(json.loads(content))
        except (ValueError, ValidationError, RecursionError):
            raise ScenarioError(
                f"{path}: it is not a notebook. Save it again from JupyterLab."
            ) from None

    @property
    def has_page(self) -> bool:
        """False for a notebook that is tagged as needing Python."""
        return not (self._notebook and self._notebook.metadata.tags & NOT_IN_A_PAGE)

    @cached_property
    def text(self) -> str:
        """All its Markdown."""
        cells = self._notebook.cells if self._notebook else ()
        return "\n\n".join("".join(cell.source) for cell in cells if cell.cell_type == "markdown")

    @property
    def title(self) -> str:
        """Its first heading, or else its file's name."""
        heading = re.search(r"^# (.+)$", self.text, re.MULTILINE)
        return heading[1].strip() if heading else self.path.stem

    def section(self, heading: str) -> str:
        """The Markdown under a heading of the second level, or nothing."""
        found = re.search(rf"^## {re.escape(heading)}\n(.*?)(?=^## |\Z)", self.text, re.M | re.S)
        return found[1].strip() if found else ""

    def image(self, cell: Markdown, url: str) -> str | None:
        """An attached image, or one in the lesson's folder, as a `data:` address."""
        name, folder = unquote(url.removeprefix("attachment:")), self.path.resolve().parent
        for kind, content in cell.attachments.get(name, {}).items():
            return f"data:{kind};base64,{''.join(content)}"
        file, kind = (folder / name).resolve(), mimetypes.guess_type(name)[0] or ""
        if kind.startswith("image/") and file.is_relative_to(folder) and file.is_file():
            return f"data:{kind};base64,{b64encode(file.read_bytes()).decode()}"
        return None

    def parts(self) -> list[Markdown | Lab]:
        """The prose and the labs in order. Of a Python file, its docstring and each of its labs."""
        names: dict[str, Any] = {"__name__": "__lesson__", "__file__": str(self.path.resolve())}
        with _beside(self.path), redirect_stdout(StringIO()):
            if self._notebook:
                return [*self._of_cells(self._notebook.cells, names)]
            self._run(self._content, names, "its code")
        labs = dict.fromkeys(each for each in names.values() if isinstance(each, Lab))
        text = (names.get("__doc__") or "").strip()
        return [Markdown(text if text.startswith("# ") else f"# {self.title}\n\n{text}"), *labs]

    def _of_cells(self, cells: list[_Cell], names: dict[str, Any]) -> Iterator[Markdown | Lab]:
        shown: list[object] = []
        names["display"] = lambda *objects: shown.extend(objects)
        for number, cell in enumerate(cells, 1):
            source = "".join(cell.source)
            if cell.metadata.tags & NOT_IN_A_PAGE:
                continue
            if cell.cell_type == "markdown":
                yield Markdown(source, cell.attachments)
            elif cell.cell_type == "code":
                shown.append(self._run(_MAGIC.sub("", source), names, f"cell {number}"))
                yield from (part for each in shown for part in _shown_as(each))
                shown.clear()

    def _run(self, source: str | bytes, names: dict[str, Any], place: str) -> object:
        """Run the code, and return the value of a last line that is an expression."""
        try:
            tree = ast.parse(source)
            last = tree.body.pop() if self._notebook and tree.body else None
            exec(compile(tree, self.path.name, "exec"), names)
            if isinstance(last, ast.Expr):
                return eval(compile(ast.Expression(last.value), self.path.name, "eval"), names)
            exec(compile(ast.Module([last] if last else [], []), self.path.name, "exec"), names)
        except Exception as error:
            problem = f"{type(error).__name__}: {error}"
            raise ScenarioError(
                f"{self.path}: {place} failed with {problem} Mend it first."
            ) from error
        return None


def _shown_as(shown: Any) -> list[Markdown | Lab]:
    if isinstance(shown, Lab):
        return [shown]
    if isinstance(shown, Run):
        return [lab_of_runs({"": shown})]
    if hasattr(shown, "labs_for_a_page"):
        labs = shown.labs_for_a_page()
        return [part for lab in labs for part in (Markdown(f"## {lab.title}"), lab)]
    is_displayed = hasattr(shown, "_repr_mimebundle_") or hasattr(shown, "_repr_html_")
    return [Markdown(_NEEDS_PYTHON)] if is_displayed else []


@contextmanager
def _beside(path: Path) -> Iterator[None]:
    """As in a notebook, the code finds files and modules in its own folder."""
    sys.path.insert(0, folder := str(path.resolve().parent))
    try:
        with chdir(folder):
            yield
    finally:
        sys.path.remove(folder)
