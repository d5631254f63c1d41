"""Which flow calls which."""

from collections.abc import Iterable, Sequence

import networkx as nx

from workflowsedu.model.cards import Position
from workflowsedu.model.flow import Flow
from workflowsedu.model.triggers import Helper


def call_graph(flows: Sequence[Flow]) -> "nx.MultiDiGraph[str]":
    """A node for each flow, and an edge, with its `card` and `position`, for each helper call."""
    graph: nx.MultiDiGraph[str] = nx.MultiDiGraph()
    graph.add_nodes_from((flow.name, {"flow": flow}) for flow in flows)
    for flow in flows:
        for position, card in flow.walk():
            if card.calls and card.calls in graph:
                graph.add_edge(flow.name, card.calls, card=card, position=position)
    return graph


def outline(flows: Sequence[Flow], first: Iterable[str] = ()) -> list[tuple[Flow, str | None]]:
    """Each flow once, under the first flow that calls it, with the name of that caller."""
    graph = call_graph(flows)
    triggered = (flow.name for flow in flows if not isinstance(flow.trigger, Helper))
    # No flow has an empty name, so that can be the one root of a single walk.
    graph.add_edges_from(("", root) for root in [*first, *triggered, *graph])
    walk = nx.dfs_edges(graph, "") if flows else ()
    return [(graph.nodes[name]["flow"], caller or None) for caller, name in walk]


def cycles(graph: "nx.MultiDiGraph[str]") -> dict[str, Position]:
    """Each flow that can come to call itself, with the place of a card that leads back to it."""
    group = {
        name: n for n, names in enumerate(nx.strongly_connected_components(graph)) for name in names
    }
    found: dict[str, Position] = {}
    for caller, helper, call in graph.edges(data=True):
        if group[caller] == group[helper]:
            found.setdefault(caller, call["position"])
    return found
