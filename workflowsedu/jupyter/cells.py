"""Finds the running IPython shell, and closes a cell's widgets when that cell runs again."""

import sys
from collections import defaultdict
from typing import Any, TypeVar

_W = TypeVar("_W")


class _Cells:
    """The widgets that each cell has made. ipywidgets keeps a widget until it is closed."""

    def __init__(self) -> None:
        self.running: str | None = None
        self.widgets: defaultdict[str, list[Any]] = defaultdict(list)

    def begin(self, cell: Any) -> None:
        self.running = cell.cell_id
        for widget in self.widgets.pop(cell.cell_id, ()):
            widget.layout.close()
            widget.close()


_CELLS = _Cells()


def running_shell() -> Any:
    """The IPython shell that runs this code, or None. It does not import IPython."""
    return sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None


def watch_cells(shell: Any) -> None:
    """Have this IPython shell report each cell that starts to run."""
    shell.events.register("pre_run_cell", _CELLS.begin)


def until_cell_runs_again(widget: _W) -> _W:
    """Close the widget when its cell replaces it, so that neither kernel nor page keeps growing."""
    if _CELLS.running:
        _CELLS.widgets[_CELLS.running].append(widget)
    return widget
