"""What the engine noted on the way."""

from collections.abc import Iterator

from workflowsedu.engine.trace import Happening
from workflowsedu.results.explain.phrases import how_often
from workflowsedu.results.history import History
from workflowsedu.words import count, duration, number, quoted

_PAGINATE_FAULTS = {
    "never": "the break key was never removed",
    "set to true": "the break key was set to true, not removed",
}


def notes(history: History) -> Iterator[str]:
    """Quotas, throttling, cancels, caps, and errors that no fate tells of."""
    platform = history.scenario.platform
    explained = {reason for _, reason in history.items.verdicts}
    for (what, flow, detail), note in history.trace.notes.items():
        at, name = f"At {duration(note.time)}", quoted(flow)
        match what:
            case Happening.QUOTA_WARNING:
                event = platform.daily_events_warning
                yield f"{at} the System Log warned of the daily quota, at event {event:,}."
            case Happening.QUOTA_SPENT:
                yield (
                    f"{at} the quota of {platform.daily_events:,} events was spent. It resets "
                    f"{duration(platform.quota_seconds)} after its first event."
                )
            case Happening.THROTTLED:
                yield (
                    f"{at} Okta throttled {name} for its {detail}: its later executions use the "
                    f"standard queue and take {number(platform.throttle_slowdown)} times as long."
                )
            case Happening.CANCELED:
                yield f"{at} {name} was canceled, with its callers and helpers."
            case Happening.PAGINATE_CAP:
                fault = _PAGINATE_FAULTS.get(detail, "there were more pages than that")
                rounds = count(platform.paginate_rounds, "round")
                yield f"In {name}, Paginate ran all {rounds}: {fault}."
            case Happening.ERROR if not any(reason.startswith(detail) for reason in explained):
                yield f"{name} failed {how_often(note.count)}: {detail}."
