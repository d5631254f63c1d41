"""Okta's watch on each flow's use of resources."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Literal

from workflowsedu.engine.clock import microseconds
from workflowsedu.engine.trace import Happening
from workflowsedu.engine.world import World

Resource = Literal["CPU time", "table requests", "memory", "helper count"]

THRESHOLDS: dict[Resource, str] = {
    "CPU time": "throttle_cpu_seconds",
    "table requests": "throttle_table_requests",
    "memory": "throttle_megabytes",
    "helper count": "throttle_helpers",
}


class Meter:
    """Adds up a flow's use, window by window. Past a threshold, new executions are throttled.

    `org` has the meters of all the org's flows.
    """

    def __init__(self, world: World, flow: str, org: Sequence["Meter"]) -> None:
        self._world, self._flow, self._org = world, flow, org
        most = {resource: getattr(world.platform, name) for resource, name in THRESHOLDS.items()}
        self.thresholds = {resource: n for resource, n in most.items() if n < math.inf}
        """Only use of these resources can throttle the flow."""
        self._used: defaultdict[Resource, float] = defaultdict(float)
        self._resets = -math.inf
        self.throttled_until = -math.inf

    def add(self, resource: Resource, amount: float = 1) -> None:
        """Count some use."""
        if resource not in self.thresholds:
            return
        world = self._world
        now = world.env.now
        if now >= self._resets:
            self._used.clear()
            self._resets = now + microseconds(world.platform.throttle_window)
        self._used[resource] += amount
        if self._used[resource] > self.thresholds[resource]:
            if now >= self.throttled_until:
                world.trace.facts |= {"throttle_window", THRESHOLDS[resource]}
                world.note(Happening.THROTTLED, self._flow, resource)
            until = now + microseconds(world.fact("throttle_seconds"))
            for meter in self._org if world.fact("throttles_org") else [self]:
                meter.throttled_until = until
