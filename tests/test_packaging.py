"""The wheel, built from the sdist, works away from the checkout."""

import json
import os
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

from packaging.requirements import Requirement

ROOT = Path(__file__).parents[1]


def test_the_wheel_carries_the_course_the_data_and_vega(tmp_path):
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    site = tmp_path / "site"
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site)
    script = """
import json, pathlib
from workflowsedu import course, files
from workflowsedu.labs.lessons import batches
copied = [path.name for path in course.copy_course(pathlib.Path("course"))]
print(json.dumps([str(files.DATA), copied, len(batches.lab.widget.screen.player.runtime.bundle)]))
"""
    environment = os.environ | {"PYTHONPATH": str(site)}
    output = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, env=environment)
    data, copied, bundle_size = json.loads(output)
    assert Path(data) == site / "workflowsedu" / "data"
    assert copied == sorted(path.name for path in (ROOT / "notebooks").glob("*.ipynb"))
    assert bundle_size > 500_000


def test_binder_pins_every_dependency_to_a_version_that_the_package_allows():
    lines = (ROOT / "binder" / "requirements.txt").read_text().splitlines()
    pins = dict(line.split("==") for line in lines if "==" in line)
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    for needed in map(Requirement, project["dependencies"]):
        assert pins[needed.name] in needed.specifier
