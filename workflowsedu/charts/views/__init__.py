"""The views. Each lays one run out on a `Scene`; a new one needs a module and a line in `VIEWS`."""

from collections.abc import Callable

from workflowsedu.charts.scene import Scene, Stage
from workflowsedu.charts.views import fates, flow, latency, pages, queues, rate_limit, timeline
from workflowsedu.results.history import History

VIEWS: dict[str, Callable[[History, Stage], Scene]] = {
    "fates": fates.draw,
    "queues": queues.draw,
    "timeline": timeline.draw,
    "rate limit": rate_limit.draw,
    "pages": pages.draw,
    "flow": flow.draw,
    "latency": latency.draw,
}


def suited_to(runs: list[History]) -> list[str]:
    """The views that have something to show of these runs."""
    wanted = {
        "fates": any(len(run.items) for run in runs),
        "queues": True,
        "timeline": True,
        "rate limit": any(run.calls["limited"].any() for run in runs),
        "pages": any(run.pages["offset"].any() for run in runs),
    }
    return [name for name, suits in wanted.items() if suits]
