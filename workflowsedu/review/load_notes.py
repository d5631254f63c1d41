"""Notes on a flow's load test: what it did not cover, and what it shows short of a loss."""

from collections.abc import Iterator
from dataclasses import replace

from workflowsedu.model.flow import Flow
from workflowsedu.model.part import ScenarioError
from workflowsedu.model.triggers import Scheduled
from workflowsedu.okta.conditions import doing_most
from workflowsedu.okta.export import Export
from workflowsedu.okta.logs.log import Log
from workflowsedu.problems.finding import Finding
from workflowsedu.review.breaking import MOST_EXECUTIONS
from workflowsedu.review.load_test import LoadTest, finding_at
from workflowsedu.review.trial import trial
from workflowsedu.words import duration, few, quoted


def busiest_way(flow: Flow, test: LoadTest) -> Iterator[Finding]:
    """A stated load that holds only as our guessed odds send some items another way."""
    if test.result.lost or not test.is_stated:
        return
    flows = dict(test.scenario.flows_by_name)
    busiest = test.scenario.but(flows=[*doing_most(flows, flows, kept=()).values()])
    if busiest == test.scenario:
        return
    try:
        result = trial(busiest, most_executions=MOST_EXECUTIONS + 2 * test.result.executions)
    except ScenarioError:
        return
    if result.lost:
        consequence = (
            f"Nothing is lost of {test.load} at the odds that we guessed. But if each condition "
            f"goes the way that does most, as in a bulk change: {result.headline}"
        )
        fix = "Set your own odds in lesson 10, to get a tested fix."
        found = finding_at(busiest, flow.name, result.losses[0], consequence, fix)
        yield replace(found, rule="busiest-way", severity="note")


def overlap(flow: Flow, test: LoadTest) -> Iterator[Finding]:
    """A job that is still at work when its next run is due."""
    trigger, seconds = flow.trigger, test.result.seconds
    if isinstance(trigger, Scheduled) and trigger.every and seconds > trigger.every:
        consequence = (
            f"With {test.load}, a run takes {duration(seconds)}, by the card times that we assume. "
            f"The next is due after {duration(trigger.every)}, and may take the same records."
        )
        fix = "Run it less often, or have it end at once if a table says that a run is under way."
        yield Finding(
            "runs-overlap", "note", flow.name, trigger.title, consequence, fix, lesson="12-races"
        )


def users_not_applied(export: Export, flow: Flow, test: LoadTest) -> Iterator[Finding]:
    """A job with lists, none of which could take the stated size."""
    sizes = ("list_length", "recursion_rounds")
    if any(each.name in sizes for each in export.assumptions_of(flow.name)):
        consequence = (
            "We cannot tell which of its lists is as long as your tenant, so --users had no "
            f"effect. It ran with {test.load}."
        )
        fix = "Set the length of its lists in lesson 10."
        yield Finding("users-not-applied", "note", flow.name, flow.trigger.title, consequence, fix)


def not_in_log(flow: Flow, log: Log) -> Finding:
    """A flow for which the log has no events."""
    event_type = getattr(flow.trigger, "event_type", None)
    problem = f"The log has no event of the type {quoted(event_type)}"
    if not event_type:
        problem = "The file does not say which type of event this flow gets"
    consequence = (
        f"{problem}, so the log was not replayed through it. It has {few(log.counts, 25)}."
    )
    card = flow.trigger.name or flow.trigger.title
    return Finding("not-in-log", "note", flow.name, card, consequence, "State a load with --burst.")
