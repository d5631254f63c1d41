"""Keeps the playground's designs in the course's folder, each in a file of its own."""

from collections.abc import Callable
from datetime import datetime
from pathlib import Path

from workflowsedu.files import write_whole
from workflowsedu.labs.saved_progress import is_in_course

FOLDER = Path("my-designs")


class Keeper:
    """Writes only files that it has made, so no design replaces another."""

    def __init__(self) -> None:
        self.files: dict[int, Path] = {}
        """Under the editor's number for each design."""

    def last(self) -> Path | None:
        """Of the designs of other sittings, the one that was edited last."""
        others = set(FOLDER.glob("20*.json") if is_in_course() else ()) - {*self.files.values()}
        return max(others, key=lambda file: (file.stat().st_mtime_ns, file), default=None)

    def keep(self, design: int, content: Callable[[], bytes]) -> None:
        """Save a design, or raise `OSError`."""
        if is_in_course():
            new = FOLDER / f"{datetime.now():%Y-%m-%d %H.%M.%S.%f}.json"
            FOLDER.mkdir(exist_ok=True)
            write_whole(self.files.setdefault(design, new), content())
