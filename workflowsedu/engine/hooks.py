"""Okta's side of event hooks and inline hooks: batching, timeouts and retries."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

import numpy as np

from workflowsedu.engine.callers import at_each, one_by_one
from workflowsedu.engine.chance import one_time, uniform
from workflowsedu.engine.clock import ARRIVAL, SECOND, Alarm, Process, Task, microseconds
from workflowsedu.engine.execution import Plan
from workflowsedu.engine.items import ItemSource, What
from workflowsedu.engine.requests import Attempt, Request
from workflowsedu.engine.rows import NONE
from workflowsedu.engine.triggers import receive
from workflowsedu.engine.world import World
from workflowsedu.model.durations import Exponential
from workflowsedu.model.terms import Reply
from workflowsedu.model.traffic import HOOK_KINDS, EventHook, InlineHook


class Org:
    """What an org's event hooks share: the numbering of its users."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._users = 0

    def event_hook(self, plan: Plan, index: int, hook: EventHook) -> None:
        """Deliver a hook's events, batch by batch."""
        world = self._world
        source, batches = self._events(index, hook)
        events = world.open(source)
        if plan.flow.trigger.runs_each_record:
            world.items.record(events, 0, What.CAME_FIRST, 0, NONE, hook.flow)
        else:
            for _, first, end in batches:
                world.items.hand_over(events[first:end], 0, hook.flow)

        key, mean = (world.seed, index), world.fact("delivery_delay")
        delay = one_time((*key, "delay"), mean and Exponential(mean))
        luck, duplicates = uniform((*key, "duplicates")), world.fact("duplicate_chance")
        sender = _Sender(plan, microseconds(world.fact("event_hook_timeout")), "event_hook_retries")

        def deliver(delivery: int) -> None:
            _, first, end = batches[delivery - 1]
            if batch := world.quota.allowed(events[first:end], world.env.now):
                attempt = Attempt(index, delivery, events=len(batch))
                Task(world.env, sender.send(attempt, batch, delay()))
                if duplicates and luck() < duplicates:
                    Task(world.env, sender.send(attempt._replace(duplicate=True), batch, delay()))

        at_each(world.env, [time for time, _, _ in batches], deliver)

    def _events(
        self, index: int, hook: EventHook
    ) -> tuple[ItemSource, list[tuple[float, int, int]]]:
        """A hook's events in the order that they are ready to go, and their batches."""
        happened = np.array(self._world.moments(index, hook.arrivals), float)
        n = len(happened)
        ready = happened + np.rint(np.resize(hook.delays or 0.0, n) * SECOND)
        order = np.argsort(ready, kind="stable")
        batches = list(self._batches(ready[order].tolist()))
        users = np.resize(hook.subjects, n)[order] if hook.subjects else self._users + order + 1
        self._users = max(self._users, *hook.subjects or [self._users + len(hook.arrivals)])
        sizes = [end - first for _, first, end in batches]
        source = ItemSource(
            "event",
            hook.flow,
            index,
            numbers=(order + 1).tolist(),
            subjects=users.tolist(),
            states=[hook.states[i % len(hook.states)] for i in order] if hook.states else (),
            happened=happened[order].tolist(),
            deliveries=np.repeat(np.arange(1, len(sizes) + 1), sizes).tolist(),
        )
        return source, batches

    def _batches(self, ready: list[float]) -> Iterator[tuple[float, int, int]]:
        """When each batch closes, with the bounds of its events. A full one closes early."""
        window = microseconds(self._world.fact("batch_window"))
        most, first = self._world.platform.events_per_delivery, 0
        while first < len(ready):
            closes = ready[first] + window
            end = bisect_right(ready, closes, first, min(first + most, len(ready)))
            if end - first == most:
                self._world.fact("events_per_delivery")
                closes = ready[end - 1]
            yield closes, first, end
            first = end


def inline_hook(plan: Plan, index: int, hook: InlineHook) -> None:
    """Call the flow once for each user who is waiting."""
    world = plan.world
    happened = world.moments(index, hook.arrivals)
    events = one_by_one(world, hook.flow, index, happened)
    at_once = max(Counter(happened).values(), default=0)
    world.hold_to("senders waiting at one time", at_once)
    timeout, retries = world.fact("inline_hook_timeout"), HOOK_KINDS[hook.kind].retries
    sender = _Sender(plan, microseconds(timeout), retries, microseconds(hook.overhead))

    def call(n: int) -> None:
        Task(world.env, sender.send(Attempt(index, n, events=1), events[n - 1 : n]))

    at_each(world.env, happened, call)


@dataclass(frozen=True)
class _Sender:
    """Sends a hook's requests. `retries` names the platform's field that counts its retries."""

    plan: Plan
    timeout: float
    retries: str
    overhead: float = 0

    def send(self, attempt: Attempt, events: range, delay: float = 0) -> Process[None]:
        """Try until an answer is not 5xx, or no retry is left."""
        world = self.plan.world
        for number in count(1):
            if delay:
                yield Alarm(world.env, delay, ARRIVAL)
            request = Request(world, attempt._replace(number=number), self.timeout)
            self._hand_over(request, events)
            request.start_clock()
            yield request
            has_failed = request.value in (Reply.TIMEOUT, Reply.ERROR)
            if not has_failed or number > world.fact(self.retries):
                return
            delay = microseconds(world.fact("retry_gap"))

    def _hand_over(self, request: Request, events: range) -> None:
        if self.overhead:
            on_its_way = request.env.timeout(self.overhead)
            on_its_way.callbacks.append(lambda _: receive(self.plan, request, events))
        else:
            receive(self.plan, request, events)
