"""Makes the Altair charts that learners write draw offline. Altair's default fetches from a CDN."""

import sys
from typing import Any


def draw_altair_offline() -> None:
    """In a notebook, take over the display of Altair charts, without importing Altair yet."""
    if "IPython" in sys.modules and (shell := sys.modules["IPython"].get_ipython()):
        formatter = shell.display_formatter.mimebundle_formatter
        formatter.for_type_by_name("altair.vegalite.v6.api", "TopLevelMixin", display_chart)


def display_chart(chart: Any) -> Any:
    """What a notebook shows for an Altair chart."""
    from workflowsedu.charts.widget import draw_offline

    return draw_offline(chart)
