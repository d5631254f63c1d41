"""Stopwatches. They read CPU time unless given another clock."""

import gc
import time


def timed(work, *arguments, clock=time.process_time):
    """The seconds that the work took, and its result."""
    gc.collect()
    start = clock()
    result = work(*arguments)
    return clock() - start, result


def best_seconds(*contenders, rounds, clock=time.process_time):
    """The least time of each, run in turn."""
    times = [[timed(work, clock=clock)[0] for work in contenders] for _ in range(rounds)]
    return [min(seconds) for seconds in zip(*times, strict=True)]
