"""Where the project's own files are, and how a user's file is written."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

_PACKAGE = Path(__file__).parent
# The wheel carries data/ and notebooks/ inside the package; a checkout has them beside it.
_HOME = _PACKAGE if (_PACKAGE / "data").is_dir() else _PACKAGE.parent

DATA = _HOME / "data"
NOTEBOOKS = _HOME / "notebooks"

StrPath = str | os.PathLike[str]


def write_whole(path: StrPath, content: bytes) -> None:
    """Replace the file in one step, so that a failure leaves the old one as it was."""
    target = Path(path).resolve()
    if not target.parent.is_dir():
        raise FileNotFoundError(
            f"There is no folder {target.parent}. Create it, or choose another."
        )
    with TemporaryDirectory(dir=target.parent) as scratch:
        draft = Path(scratch, target.name)
        draft.write_bytes(content)
        if target.exists():
            draft.chmod(target.stat().st_mode)
        draft.replace(target)
