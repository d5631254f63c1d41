"""Traffic other than hooks: direct calls, schedules, polls, other tenants and cancels."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable
from http import HTTPStatus
from itertools import chain
from operator import attrgetter

from simpy import Environment

from workflowsedu.engine.clock import ARRIVAL, DEADLINE, Alarm, Process, Task, microseconds
from workflowsedu.engine.execution import Execution, Plan
from workflowsedu.engine.items import NO_ITEMS, ItemSource, What
from workflowsedu.engine.limits import Gate
from workflowsedu.engine.load import Load
from workflowsedu.engine.requests import Attempt, Request
from workflowsedu.engine.rows import NONE
from workflowsedu.engine.trace import Happening
from workflowsedu.engine.triggers import each_record, is_refused, receive
from workflowsedu.engine.world import World
from workflowsedu.model.terms import Reply
from workflowsedu.model.traffic import Calls, NewItems
from workflowsedu.model.triggers import ApiEndpoint, Delegated, Polling


def at_each(env: Environment, times: Iterable[float], arrive: Callable[[int], None]) -> None:
    """Call `arrive(1)`, `arrive(2)` and so on, at these times."""

    def arrivals() -> Process[None]:
        now = env.now
        for number, time in enumerate(times, 1):
            if time > now:
                yield Alarm(env, time - now, ARRIVAL)
                now = time
            arrive(number)

    Task(env, arrivals())


def start_at(plan: Plan, times: Iterable[float], items: range = NO_ITEMS) -> None:
    """Fire the flow's trigger at each time, with nobody waiting for an answer."""

    def start(number: int) -> None:
        item = items and items[number - 1 : number]
        if not (plan.off.bounds and is_refused(plan, item)):
            Execution(plan, Load(item), number).launch()

    at_each(plan.world.env, times, start)


def one_by_one(world: World, flow: str, index: int, happened: list[float], noun: str = "") -> range:
    """An item for each of these times, each handed to the flow alone."""
    numbers = range(1, len(happened) + 1)
    items = world.open(
        ItemSource("event", flow, index, numbers, happened=happened, deliveries=numbers, noun=noun)
    )
    world.items.record(items, 0, What.CAME_FIRST, 0, NONE, flow)
    return items


def schedule(plan: Plan, every: float) -> None:
    """Start a flow at 0 and after each period, until the run ends."""
    ticks = range(math.ceil((plan.world.scenario.until or 0) / every))
    start_at(plan, (microseconds(tick * every) for tick in ticks))


def call(plan: Plan, index: int, calls: Calls, gate: Gate) -> None:
    """Call an API Endpoint through its gate, or start any other trigger."""
    world, trigger = plan.world, plan.flow.trigger
    times = world.moments(index, calls.arrivals)
    noun = "request" if isinstance(trigger, Delegated) else "run"
    noun = "call" if trigger.has_caller else noun
    items = one_by_one(world, calls.flow, index, times, noun) if calls.carries_items else NO_ITEMS
    if isinstance(trigger, Polling):
        times = [_next_poll(trigger, time) for time in times]
    is_endpoint = isinstance(trigger, ApiEndpoint)
    if not (is_endpoint or (trigger.has_caller and calls.retries)):
        return start_at(plan, times, items)

    dropped = world.fact("caller_timeout" if calls.waits == "sync" else "async_caller_timeout")
    timeout = microseconds(min(calls.timeout or dropped, dropped))

    def send(number: int, attempt: int = 1) -> None:
        request = Request(world, Attempt(index, number, attempt), timeout)
        item = items[number - 1 : number]
        if attempt <= calls.retries:
            Task(world.env, retry(request, number, attempt + 1))
        if is_endpoint and gate.refuses():
            world.fact("calls_per_second")
            world.items.record(item, world.env.now, What.TOO_MANY_CALLS)
            request.answer(HTTPStatus.TOO_MANY_REQUESTS)
        else:
            request.start_clock()
            receive(plan, request, item, number)

    def retry(request: Request, number: int, attempt: int) -> Process[None]:
        yield request
        if request.value is not Reply.SUCCESS:
            yield Alarm(world.env, microseconds(calls.retry_after), ARRIVAL)
            send(number, attempt)

    return at_each(world.env, times, send)


def _next_poll(trigger: Polling, time: float) -> float:
    return time + -time % max(microseconds(trigger.every), 1)


def poll(plan: Plan, index: int, new: NewItems) -> None:
    """At each poll, take the items that have shown up since the last one, in turn."""
    world, trigger = plan.world, plan.flow.trigger
    happened = world.moments(index, new.arrivals)
    assert isinstance(trigger, Polling)
    world.fact("polling_low_latency")
    items = one_by_one(world, new.flow, index, happened, "item")
    found_at = [_next_poll(trigger, time + microseconds(new.shows_after)) for time in happened]
    polls = list(dict.fromkeys(found_at))

    def take(number: int) -> None:
        now = polls[number - 1]
        first, end = bisect_left(found_at, now), bisect_right(found_at, now)
        if trigger.look_back is not None:
            since = now - microseconds(trigger.every + trigger.look_back)
            too_old, first = first, bisect_left(happened, since, first, end)
            world.items.record(items[too_old:first], now, What.SHOWED_LATE)
        if first < end and not is_refused(plan, items[first:end]):
            world.env.process(each_record(plan, items[first:end]))

    at_each(world.env, polls, take)


def cancel(plan: Plan, at: float, plans: Iterable[Plan]) -> Process[None]:
    """End the flow's executions, and all that share a root with one."""
    yield Alarm(plan.world.env, microseconds(at), DEADLINE)
    if roots := {execution.root for execution in plan.under_way.values()}:
        under_way = chain.from_iterable(each.under_way.values() for each in plans)
        doomed = (execution for execution in under_way if execution.root in roots)
        # In order of id, callers come first, so a loop knows of its end before its helpers do.
        for execution in sorted(doomed, key=attrgetter("id")):
            execution.cancel()
        plan.world.note(Happening.CANCELED, plan.flow.name)
