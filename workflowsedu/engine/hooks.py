"""Okta's side of event hooks and inline hooks: batching, the quota, timeouts and retries."""

import math
from bisect import bisect_right
from collections.abc import Iterator
from itertools import count

import numpy as np

from workflowsedu.engine import outcomes
from workflowsedu.engine.chance import total_time, uniform
from workflowsedu.engine.clock import INSTANT, Process, arrive_at
from workflowsedu.engine.ledger import Lot
from workflowsedu.engine.requests import Envelope, Request
from workflowsedu.engine.trace import Happening
from workflowsedu.engine.triggers import receive
from workflowsedu.engine.world import World
from workflowsedu.model.durations import Exponential
from workflowsedu.model.terms import Reply
from workflowsedu.model.traffic import HOOK_KINDS, EventHook, InlineHook, Source


class Org:
    """What an org's hooks share: its users and its daily quota."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._users = 0
        self._counted = 0
        self._resets = -math.inf

    def event_hook(self, index: int, hook: EventHook) -> Process[None]:
        """Deliver a hook's events, batch by batch."""
        world = self._world
        lot, batches = self._events(index, hook)
        tickets = world.open(lot)

        key, mean = (world.seed, index), world.fact("delivery_delay")
        delay = total_time([((*key, "delay"), mean and Exponential(mean))])
        luck, duplicates = uniform((*key, "duplicates")), world.fact("duplicate_chance")
        rules = world.fact("event_hook_timeout"), "event_hook_retries"
        for delivery, (time, first, end) in enumerate(batches, 1):
            yield from arrive_at(world.env, time)
            if items := self._within_quota(tickets[first:end]):
                envelope = Envelope(index, delivery, events=len(items))
                world.env.process(self._send(hook, envelope, items, *rules, delay()))
                if duplicates and luck() < duplicates:
                    copy = envelope._replace(duplicate=True)
                    world.env.process(self._send(hook, copy, items, *rules, delay()))

    def inline_hook(self, index: int, hook: InlineHook) -> Process[None]:
        """Call the flow once for each user who is waiting."""
        world = self._world
        happened = world.moments(index, hook.arrivals)
        numbers = range(1, len(happened) + 1)
        tickets = world.open(
            Lot("event", hook.flow, index, numbers, happened=happened, deliveries=numbers)
        )
        rules = world.fact("inline_hook_timeout"), HOOK_KINDS[hook.kind].retries
        for n, time in enumerate(happened):
            yield from arrive_at(world.env, time)
            world.tick()
            envelope = Envelope(index, n + 1, events=1)
            world.env.process(self._send(hook, envelope, tickets[n : n + 1], *rules))

    def _events(self, index: int, hook: EventHook) -> tuple[Lot, list[tuple[float, int, int]]]:
        """A hook's events in the order that they are ready to go, and their batches."""
        happened = np.array(self._world.moments(index, hook.arrivals), float)
        n = len(happened)
        ready = happened + np.resize(hook.delays or 0.0, n)
        order = np.argsort(ready, kind="stable")
        batches = list(self._batches(ready[order].tolist()))
        users = np.resize(hook.subjects, n)[order] if hook.subjects else self._users + order + 1
        self._users = max(self._users, *hook.subjects or [self._users + len(hook.arrivals)])
        sizes = [end - first for _, first, end in batches]
        lot = Lot(
            "event",
            hook.flow,
            index,
            numbers=(order + 1).tolist(),
            subjects=users.tolist(),
            states=[hook.states[i % len(hook.states)] for i in order] if hook.states else (),
            happened=happened[order].tolist(),
            deliveries=np.repeat(np.arange(1, len(sizes) + 1), sizes).tolist(),
        )
        return lot, batches

    def _batches(self, ready: list[float]) -> Iterator[tuple[float, int, int]]:
        """When each batch closes, with the bounds of its events. A full one closes early."""
        window, most = self._world.fact("batch_window"), self._world.platform.events_per_delivery
        first = 0
        while first < len(ready):
            closes = ready[first] + window
            end = bisect_right(ready, closes + INSTANT, first, min(first + most, len(ready)))
            if end - first == most:
                self._world.fact("events_per_delivery")
                closes = ready[end - 1]
            yield closes, first, end
            first = end

    def _within_quota(self, items: range) -> range:
        world = self._world
        now, platform = world.env.now, world.platform
        if now >= self._resets - INSTANT:
            self._counted, self._resets = 0, now + platform.quota_seconds
        allowed = items[: max(platform.daily_events - self._counted, 0)]
        if self._counted < platform.daily_events_warning <= self._counted + len(allowed):
            world.fact("daily_events_warning")
            world.note(Happening.QUOTA_WARNING)
        self._counted += len(allowed)
        if len(allowed) < len(items):
            world.trace.facts |= {"daily_events", "quota_seconds"}
            world.note(Happening.QUOTA_SPENT)
            world.ledger.mark(items[len(allowed) :], outcomes.OVER_QUOTA, now)
        return allowed

    def _send(
        self,
        hook: Source,
        envelope: Envelope,
        items: range,
        timeout: float,
        retries: str,
        delay: float = 0,
    ) -> Process[None]:
        """Try until an answer is not 5xx, or the platform's field `retries` allows no more."""
        world = self._world
        for attempt in count(1):
            if delay:  # In whole microseconds, so that the clock can tell drift from it.
                yield from arrive_at(world.env, world.env.now + round(delay, 6))
            if attempt > 1:
                envelope = envelope._replace(attempt=attempt)
            request = Request(world, envelope, timeout)
            first_try = attempt == 1 and not envelope.duplicate
            self._hand_over(hook, request, items if first_try else world.ledger.again(items))
            request.start_clock()
            if (yield request) not in (Reply.TIMEOUT, Reply.ERROR) or attempt > world.fact(retries):
                return
            delay = world.fact("retry_gap")

    def _hand_over(self, hook: Source, request: Request, tickets: range) -> None:
        world, plan = self._world, self._world.plans[hook.flow]

        def arrive(_: object = None) -> None:
            if job := receive(world, plan, request, tickets):
                world.env.process(job)

        if isinstance(hook, InlineHook) and hook.overhead:
            world.env.timeout(hook.overhead).callbacks.append(arrive)
        else:
            arrive()
