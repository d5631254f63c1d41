"""The docs are current, their links lead somewhere, and their examples run."""

import re
from importlib import import_module
from pathlib import Path

import pytest

from docs import write_limits

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE = re.compile(r"^```python\n(.*?)^```", re.DOTALL | re.MULTILINE)


def read(page):
    return page.read_text(encoding="utf-8")


def test_the_limits_page_matches_the_data():
    assert read(write_limits.PAGE) == write_limits.page(), "Run python docs/write_limits.py"


@pytest.mark.parametrize(
    "page", [p for p in PAGES if EXAMPLE.search(read(p))], ids=lambda p: p.name
)
def test_the_examples_run_in_order(page, tmp_path, monkeypatch):
    """A line that ends in `# -> value` must also have that value."""
    monkeypatch.chdir(tmp_path)
    names = {}
    for example in EXAMPLE.findall(read(page)):
        exec(
            re.sub(r"^(\S.*?)  # -> (.*)$", r"assert (\1) == \2", example, flags=re.MULTILINE),
            names,
        )
    assert "wf" in names


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_within_the_project_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http|#)([^)#]+)", read(page))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("notebook", sorted(ROOT.glob("notebooks/0*.ipynb")), ids=lambda p: p.stem)
def test_the_workshops_answers_are_the_lessons(notebook):
    name = re.search(r"lessons import (\w+)", read(notebook))[1]
    lesson = import_module(f"workflowsedu.labs.lessons.{name}")
    settings = lesson.challenge.describe(lesson.challenge.answer).items()
    answer = "; ".join(f"{label}: {text}" for label, text in settings)
    row = f"| {notebook.stem} | {lesson.prediction.outcome()} | {answer} |"
    assert row in read(ROOT / "docs" / "workshop.md")
