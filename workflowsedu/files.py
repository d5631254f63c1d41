"""Where the project's own files are, and how a user's file is written."""

import os
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

_PACKAGE = Path(__file__).parent
# The wheel carries data/ and notebooks/ inside the package; a checkout has them beside it.
_HOME = _PACKAGE if (_PACKAGE / "data").is_dir() else _PACKAGE.parent

DATA = _HOME / "data"
NOTEBOOKS = _HOME / "notebooks"

StrPath = str | os.PathLike[str]


def check_writable(path: StrPath) -> None:
    """Refuse a path that cannot be a file, before any work is spent on its content."""
    target = Path(path).resolve()
    if not target.parent.is_dir():
        raise FileNotFoundError(
            f"There is no folder {target.parent}. Create it, or choose another."
        )
    if target.is_dir():
        raise IsADirectoryError(f"{target} is a folder. Give the name of a file.")


def write_whole(path: StrPath, content: bytes, beside: Mapping[str, bytes] | None = None) -> None:
    """Replace the file, and any named beside it, only once all of them have been written."""
    contents = {Path(path).with_name(name): data for name, data in (beside or {}).items()}
    with ExitStack() as stack:
        drafts = {}
        for place, data in (contents | {Path(path): content}).items():
            check_writable(target := place.resolve())
            scratch = stack.enter_context(TemporaryDirectory(dir=target.parent))
            drafts[target] = Path(scratch, target.name)
            drafts[target].write_bytes(data)
            if target.exists():
                drafts[target].chmod(target.stat().st_mode)
        for target, draft in drafts.items():
            draft.replace(target)
