"""The check of a file's name that a user gave."""

import os
import reprlib
from pathlib import Path

from workflowsedu.files import StrPath
from workflowsedu.model.part import ScenarioError


def checked_path(given: StrPath, example: str) -> Path:
    """The path, with `~` as the home folder. `example` is a right call, for the refusal."""
    name = os.fspath(given) if isinstance(given, os.PathLike) else given
    if not isinstance(name, str) or not _can_name_a_file(name):
        raise ScenarioError(
            f"{reprlib.repr(given)} is no name for a file. Give text or a Path, as in {example}."
        )
    path = Path(name)
    try:
        return path.expanduser()
    except RuntimeError:
        if len(path.parts) == 1 or Path(path.parts[0]).is_dir():
            return path
        raise ScenarioError(
            f"{name}: there is no home folder {path.parts[0]}. Write the folder's path in full."
        ) from None


def _can_name_a_file(name: str) -> bool:
    try:
        return bool(name) and b"\0" not in os.fsencode(name)
    except UnicodeEncodeError:
        return False


def check_is_ours(path: Path) -> None:
    """Refuse to replace a file that we did not write. Each of ours has our name in it."""
    if (
        path.is_file()
        and (content := path.read_bytes()).strip()
        and b"by workflowsedu" not in content
    ):
        raise ScenarioError(
            f"{path} is there already, and workflowsedu did not write it. Choose another name or "
            "folder, or move that file away."
        )
