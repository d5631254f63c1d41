"""What a learner has done, kept in a file in the course's folder. Several lessons can be open."""

import json
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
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
    progress, can_save = _nothing(), False
    with ExitStack() as held:
        with suppress(OSError):
            if is_in_course():
                held.enter_context(_lock())
                progress, can_save = _read_or_set_aside(), True
        yield progress
        if can_save:
            with suppress(OSError):
                content = progress.model_dump_json(indent=2, exclude_none=True)
                write_whole(FILE, f"{content}\n".encode())


def _lock() -> AbstractContextManager[object]:
    """In a browser's storage a lock is never released, so the next save would wait for ever."""
    if sys.platform == "emscripten":
        return nullcontext()
    from filelock import FileLock

    return FileLock(f".{FILE}.lock")


def _read_or_set_aside() -> Saved:
    try:
        return _read()
    except FileNotFoundError:
        return _nothing()
    except (OSError, ValueError):
        file = Path(FILE)
        spares = (file.with_stem(f"{file.stem}-unreadable-{n}") for n in count(1))
        file.rename(next(name for name in spares if not name.exists()))
        return _nothing()


def finish(lab: str, step: str) -> None:
    """Save that a step is done."""
    with changing() as progress:
        progress.steps[lab] = [*dict.fromkeys([*progress.steps.get(lab, ()), step])]
