"""A learner's progress outlives the kernel, and is never overwritten unread."""

from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial

import pytest

from workflowsedu.labs import saved_progress
from workflowsedu.labs.lessons import batches
from workflowsedu.labs.widgets.overview import Overview


@pytest.fixture
def course(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "00-start-here.ipynb").touch()
    return tmp_path


def answer_the_first_step():
    view = replace(batches.lab).widget
    view.options(*view.step.options).buttons["3"].click()


def test_a_new_lab_goes_on_at_the_first_unfinished_step(course):
    answer_the_first_step()
    view = replace(batches.lab).widget
    assert view.step.title == "Nine missed"
    assert view.tabs.tabs[0].description == "✓ One error"


def test_the_overview_counts_each_lessons_core_steps(course):
    overview = Overview()
    answer_the_first_step()
    overview.refresh()
    assert overview.lessons.value.count("1 of 7 steps") == 1


def test_a_file_of_format_1_opens(course):
    stored = '{"format": "workflowsedu progress", "version": 1, "steps": {"tour": ["One event"]}}'
    (course / "my-progress.json").write_text(stored, encoding="utf-8-sig")
    assert saved_progress.saved().steps == {"tour": ["One event"]}


@pytest.mark.parametrize(
    "content", ["{", "[]", '{"format": "workflowsedu progress", "version": 9}']
)
def test_a_file_that_cannot_be_read_is_set_aside(course, content):
    (course / "my-progress.json").write_text(content)
    answer_the_first_step()
    assert (course / "my-progress-unreadable-1.json").read_text() == content
    assert saved_progress.saved().steps == {"batches": ["One error"]}


def test_outside_the_course_nothing_is_written(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    answer_the_first_step()
    assert list(tmp_path.iterdir()) == []


def test_lessons_that_save_at_once_lose_nothing_of_each_other(course):
    steps = [f"Step {n}" for n in range(40)]
    with ProcessPoolExecutor(4) as lessons:
        list(lessons.map(partial(saved_progress.finish, "batches"), steps))
    assert sorted(saved_progress.saved().steps["batches"]) == sorted(steps)
