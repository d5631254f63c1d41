"""The parts of scenarios that several lessons use."""

from collections.abc import Sequence
from typing import Any

import workflowsedu as wf
from workflowsedu.model.arrivals import Arrivals
from workflowsedu.model.traffic import Traffic


def ideal(
    flows: Sequence[wf.Flow], *traffic: Traffic, services: Sequence[wf.Service] = (), **changes: Any
) -> wf.Scenario:
    """A scenario on the ideal platform, with any `changes` to that.

    Without traffic, the first flow is started once. Without services, none has a limit.
    """
    named = (card.uses_service for flow in flows for _, card in flow.walk())
    return wf.Scenario(
        flows,
        services or [wf.Service(name) for name in dict.fromkeys(named) if name],
        traffic or [wf.Calls(flows[0].name, wf.At(0))],
        wf.Platform.ideal(**changes),
    )


def large_flows(n: int) -> wf.OtherTenants:
    """Other orgs' work, which joins the standard line first."""
    return wf.OtherTenants(wf.Burst(n), seconds=4)


def people(flow: str, arrivals: Arrivals) -> wf.Calls:
    """Starts of a flow, each for a person with a name."""
    return wf.Calls(flow, arrivals, with_fates=True)
