"""Adds to the wheel what is not in the package's folder: Vega, the template, data and notebooks."""

import json
import sys
from pathlib import Path
from typing import Any

import vl_convert
from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class Assets(BuildHookInterface):  # type: ignore[type-arg]
    """Takes the JavaScript from vl-convert, so that building needs no Node.js and no network."""

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        sys.path.insert(0, self.root)
        from workflowsedu.charts.template import player_setup

        static = Path(self.root, "workflowsedu", "charts", "static")
        bundle = vl_convert.javascript_bundle()  # type: ignore[call-arg]
        (static / "vega-bundle.js").write_text(bundle, encoding="utf-8")
        (static / "setup.json").write_text(json.dumps(player_setup()), encoding="utf-8")
        if version != "editable":
            for pattern in ("data/**/*.*", "notebooks/*.ipynb"):
                for path in Path(self.root).glob(pattern):
                    name = path.relative_to(self.root).as_posix()
                    build_data["force_include"][name] = f"workflowsedu/{name}"
