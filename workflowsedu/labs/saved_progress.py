"""What a learner has done, kept in a file in the course's folder. Several lessons can be open."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from workflowsedu.files import write_whole

FILE = "my-progress.json"


class Sitting(BaseModel):
    """One round of the incidents."""

    seed: int
    answers: dict[str, dict[str, bool]] = {}
    """Under a lab's name and a step's title, whether the first answer was right."""


class Saved(BaseModel):
    """The file's content."""

    format: Literal["workflowsedu progress"]
    version: Literal[1]
    steps: dict[str, list[str]]
    """The titles of the finished steps, under each lab's name."""
    sitting: Sitting | None = None


def is_in_course() -> bool:
    """Whether the notebook stands in a copy of the course. Anywhere else, we keep nothing."""
    return Path("00-start-here.ipynb").exists()


def _nothing() -> Saved:
    return Saved(format="workflowsedu progress", version=1, steps={})


def _read() -> Saved:
    return Saved.model_validate(json.loads(Path(FILE).read_bytes()))


def saved() -> Saved:
    """What is in the file, if there is one that we can read."""
    with suppress(OSError, ValueError):
        if is_in_course():
            return _read()
    return _nothing()


@contextmanager
def changing() -> Iterator[Saved]:
    """What is in the file, to be changed and saved while no other lesson does so.

    A file that cannot be read is set aside, never overwritten. In a read-only folder nothing is
    saved, as a lesson must still work there.
    """
    from filelock import FileLock

    lock, progress, file = FileLock(f".{FILE}.lock"), _nothing(), Path(FILE)
    with suppress(OSError):
        if is_in_course():
            lock.acquire()
            try:
                progress = _read()
            except FileNotFoundError:
                pass
            except (OSError, ValueError):
                spares = (file.with_stem(f"{file.stem}-unreadable-{n}") for n in count(1))
                file.rename(next(name for name in spares if not name.exists()))
    try:
        yield progress
        if lock.is_locked:
            with suppress(OSError):
                write_whole(
                    file, f"{progress.model_dump_json(indent=2, exclude_none=True)}\n".encode()
                )
    finally:
        lock.release()


def finish(lab: str, step: str) -> None:
    """Save that a step is done."""
    with changing() as progress:
        progress.steps[lab] = [*dict.fromkeys([*progress.steps.get(lab, ()), step])]
