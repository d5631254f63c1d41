"""The figures that a sweep takes from each run."""

from collections.abc import Callable

import numpy as np

from workflowsedu.model.terms import Fate, Reply, State
from workflowsedu.results.history import code
from workflowsedu.results.run import Run

Measure = Callable[[Run], float]


def standard_measures(run: Run) -> dict[str, float]:
    """Each fate's count, and figures on time, timeouts and refusals."""
    history, fates = run.history, run.fates()
    own = history.executions["flow"] < len(run.scenario.flows)
    spans = history.spans
    queued = spans[(spans["state"] == code(State.QUEUED)) & own[spans["execution"] - 1]]
    return {
        "seconds to finish": run.duration,
        "executions": int(own.sum()),
        "mean seconds in line": float(np.sum(queued["end"] - queued["start"]) / max(own.sum(), 1)),
        "timeouts": int(np.sum(history.requests["outcome"] == code(Reply.TIMEOUT))),
        "refused calls": int(history.calls["limited"].sum()),
        **{fate.value: fates.get(fate, 0) for fate in Fate},
    }
