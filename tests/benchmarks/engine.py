"""The engine against its peers, in CPU time. Both sides keep a trace and build DataFrames."""

from functools import partial

import workflowsedu as wf
from tests.benchmarks import peers
from tests.benchmarks.timing import best_seconds

ROUNDS = 7
POOLS = wf.Platform.ideal(low_latency_workers=peers.WORKERS, standard_workers=peers.WORKERS)
CALL = wf.Exponential(peers.CALL)


def simulate(*parts):
    return wf.simulate(wf.Scenario(*parts, POOLS), progress=lambda _: None)


def queue(jobs):
    cards = [wf.Function(seconds=wf.Exponential(peers.STEP))] * peers.STEPS
    traffic = [wf.Calls("Job", wf.Poisson(jobs, rate=peers.RATE))]
    return simulate([wf.Flow("Job", wf.Webhook(), cards)], [], traffic).executions


def batches(events):
    action = wf.Action(
        "Suspend", "Slack", seconds=CALL, retries=peers.RETRIES, retry_after=peers.RETRY_AFTER
    )
    times = [n // peers.BATCH * peers.BATCH_EVERY for n in range(events)]
    run = simulate(
        [wf.Flow("Offboard", wf.OktaEvent(), [action])],
        [wf.Service("Slack", wf.FixedWindow(peers.LIMIT, peers.WINDOW))],
        [wf.EventHook("Offboard", wf.At(*times))],
    )
    return run.executions, run.spans, run.calls


def helpers(users):
    everyone = [wf.Search(records=users, seconds=CALL), wf.ForEach("One user", peers.CONCURRENCY)]
    groups = [wf.Search(records=peers.GROUPS, seconds=CALL), wf.ForEach("One group")]
    flows = [
        wf.Flow("Clean up", wf.Scheduled(), everyone),
        wf.Flow("One user", wf.Helper(), groups),
        wf.Flow("One group", wf.Helper(), [wf.Function(seconds=CALL), wf.CallFlow("Remove")]),
        wf.Flow("Remove", wf.Helper(), [wf.Action(seconds=CALL)]),
    ]
    run = simulate(flows, [], [wf.Calls("Clean up", wf.Burst(1))])
    return run.executions, run.spans


def against_peers():
    """The engine against its peers"""
    yield "Workload", "Peer", "Size", "Ours, a second", "Peer's, a second", "Ratio"
    for title, name, ours, peer, sizes in (
        ("Reference queue, jobs", "Ciw", queue, peers.queue_in_ciw, (2000, 20_000)),
        ("Batches under a limit, events", "SimPy", batches, peers.batches_in_simpy, (2000, 20_000)),
        ("Nested helpers, users", "SimPy", helpers, peers.helpers_in_simpy, (100, 1000)),
    ):
        for size in sizes:
            mine, theirs = best_seconds(partial(ours, size), partial(peer, size), rounds=ROUNDS)
            yield (
                title,
                name,
                f"{size:,}",
                f"{size / mine:,.0f}",
                f"{size / theirs:,.0f}",
                f"{theirs / mine:.2f}",
            )


TABLES = (against_peers,)
