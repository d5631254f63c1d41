"""Three workloads as one would write them without this package. Each ends with DataFrames."""

import random

import ciw
import pandas as pd
import simpy

RATE, WORKERS, STEPS, STEP = 40.0, 10, 8, 0.025
BATCH, BATCH_EVERY, CALL, LIMIT, WINDOW, RETRIES, RETRY_AFTER = 20, 1.4, 0.05, 150, 10.0, 3, 4.0
GROUPS, CONCURRENCY = 10, 5


def queue_in_ciw(jobs):
    """Ciw cannot hold a server over several steps, so they are drawn as one service."""

    class Steps(ciw.dists.Distribution):
        def sample(self, t=None, ind=None):
            return sum(random.expovariate(1 / STEP) for _ in range(STEPS))

    ciw.seed(0)
    simulation = ciw.Simulation(
        ciw.create_network(
            arrival_distributions=[ciw.dists.Exponential(RATE)],
            service_distributions=[Steps()],
            number_of_servers=[WORKERS],
        )
    )
    simulation.simulate_until_max_customers(jobs, method="Finish")
    return pd.DataFrame(simulation.get_all_records())


class Plain:
    """What both SimPy models need: workers, one row for each execution, and a log of its states."""

    def __init__(self):
        self.env, self.random = simpy.Environment(), random.Random(0)
        self.workers = simpy.Resource(self.env, WORKERS)
        self.executions, self.log = [], []

    def begin(self, flow, parent=None):
        row = {"id": len(self.executions), "flow": flow, "parent": parent, "created": self.env.now}
        self.executions.append(row)
        return row

    def note(self, row, state):
        self.log.append((row["id"], state, self.env.now))

    def work(self, row, mean):
        with self.workers.request() as turn:
            yield turn
            row.setdefault("started", self.env.now)
            self.note(row, "running")
            yield self.env.timeout(self.random.expovariate(1 / mean))

    def end(self, row, status="success"):
        row.update(ended=self.env.now, status=status)

    def tables(self):
        self.env.run()
        return pd.DataFrame(self.executions), pd.DataFrame(self.log)


def batches_in_simpy(events):
    """Batches handled one event at a time, each a call to a shared window, retried on refusal."""
    model, calls = Plain(), []
    env, window = model.env, {"resets": 0, "used": 0}

    def admit():
        if env.now >= window["resets"]:
            window.update(resets=env.now + WINDOW, used=0)
        window["used"] += 1
        calls.append((env.now, 200 if window["used"] <= LIMIT else 429))
        return window["used"] <= LIMIT

    def execution():
        row = model.begin("Offboard")
        for attempt in range(RETRIES + 1):
            admitted = admit()
            yield from model.work(row, CALL)
            if admitted:
                model.end(row)
                return True
            if attempt < RETRIES:
                model.note(row, "backing off")
                yield env.timeout(RETRY_AFTER)
        model.end(row, "error")
        return False

    def delivery():
        for _ in range(BATCH):
            if not (yield env.process(execution())):
                return

    def hook():
        for _ in range(events // BATCH):
            env.process(delivery())
            yield env.timeout(BATCH_EVERY)

    env.process(hook())
    return *model.tables(), pd.DataFrame(calls)


def helpers_in_simpy(users):
    """A loop over users, each a loop over groups, each of which calls one more helper."""
    model = Plain()
    env = model.env

    def flow(name, parent, then=None):
        row = model.begin(name, parent)
        yield from model.work(row, CALL)
        if then:
            model.note(row, "waiting for helper")
            yield from then(row["id"])
        model.end(row)

    def for_each(n, concurrency, helper):
        def lane(pending, parent):
            for _ in pending:
                yield env.process(helper(parent))

        def loop(parent):
            pending = iter(range(n))
            yield env.all_of([env.process(lane(pending, parent)) for _ in range(concurrency)])

        return loop

    def call_leaf(parent):
        yield env.process(flow("Remove", parent))

    groups = for_each(GROUPS, 1, lambda parent: flow("One group", parent, call_leaf))
    everyone = for_each(users, CONCURRENCY, lambda parent: flow("One user", parent, groups))
    env.process(flow("Clean up", None, everyone))
    return model.tables()
