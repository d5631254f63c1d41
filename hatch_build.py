"""Adds to the wheel what is not in the package's folder: Vega, the data and the notebooks."""

from pathlib import Path
from typing import Any

import vl_convert
from hatchling.builders.hooks.plugin.interface import BuildHookInterface

BUNDLE = "workflowsedu/charts/static/vega-bundle.js"


class Bundle(BuildHookInterface):  # type: ignore[type-arg]
    """Takes the JavaScript from vl-convert, so that building needs no Node.js and no network."""

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        bundle = vl_convert.javascript_bundle()  # type: ignore[call-arg]
        Path(self.root, BUNDLE).write_text(bundle, encoding="utf-8")
        if version != "editable":
            for pattern in ("data/**/*.*", "notebooks/*.ipynb"):
                for path in Path(self.root).glob(pattern):
                    name = path.relative_to(self.root).as_posix()
                    build_data["force_include"][name] = f"workflowsedu/{name}"
