"""The JupyterLab extension that runs a lesson's labs when the lesson is opened."""

import json
from hashlib import sha256
from pathlib import Path

from workflowsedu.files import NOTEBOOKS

NAME = "workflowsedu-lessons"
_HERE = Path(__file__).parent


def lab_cells(lesson: Path) -> list[str]:
    """The code of each cell that is tagged `lab`."""
    cells = json.loads(lesson.read_bytes())["cells"]
    return ["".join(cell["source"]) for cell in cells if "lab" in cell["metadata"].get("tags", ())]


def write_extension(extensions: Path, lessons_at: str = "") -> Path:
    """Write the extension into this folder of extensions, and return its own folder.

    It holds the only code that it will run: the lab cells of each lesson, by the lesson's path.
    `lessons_at` is the lessons' folder as JupyterLab sees it, such as "notebooks/".
    """
    shipped = {
        lessons_at + each.name: lab_cells(each) for each in sorted(NOTEBOOKS.glob("*.ipynb"))
    }
    style = (_HERE / "lessons.css").read_text(encoding="utf-8")
    constants = {"NAME": NAME, "SHIPPED": shipped, "STYLE": style}
    lines = [f"const {name} = {json.dumps(value)};" for name, value in constants.items()]
    code = (_HERE / "lessons.js").read_text(encoding="utf-8")
    script = "\n".join(["(() => {", *lines, code, "})();"]).encode()
    # Browsers cache the script, so each version of it has its own name.
    script_name = f"lessons.{sha256(script).hexdigest()[:16]}.js"
    package = {
        "name": NAME,
        "version": "1.0.0",
        "description": "Runs the labs of a workflowsedu lesson when it is opened.",
        "jupyterlab": {"extension": True, "_build": {"load": script_name, "extension": "./plugin"}},
    }
    folder = extensions / NAME
    folder.mkdir(parents=True, exist_ok=True)
    (folder / script_name).write_bytes(script)
    (folder / "package.json").write_text(json.dumps(package), encoding="utf-8")
    return folder
