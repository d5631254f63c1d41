"""What the package sets up in a notebook's kernel. It imports nothing heavy."""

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


def set_up() -> None:
    """Make learners' own Altair charts draw offline, and watch for cells that run again."""
    if "IPython" in sys.modules and (shell := sys.modules["IPython"].get_ipython()):
        # Altair's default fetches Vega from a CDN. Naming the type does not import Altair.
        formatter = shell.display_formatter.mimebundle_formatter
        formatter.for_type_by_name("altair.vegalite.v6.api", "TopLevelMixin", display_chart)
        shell.events.register("pre_run_cell", _CELLS.begin)


def until_cell_runs_again(widget: _W) -> _W:
    """Close the widget when its cell replaces it, so that neither kernel nor page keeps growing."""
    if _CELLS.running:
        _CELLS.widgets[_CELLS.running].append(widget)
    return widget


def display_chart(chart: Any) -> Any:
    """What a notebook shows for an Altair chart."""
    from workflowsedu.charts.widget import draw_offline

    return draw_offline(chart)
