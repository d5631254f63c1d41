"""The top of the Timeline: each hook's or caller's attempts, on the sender's own clock."""

import math

import numpy as np

from workflowsedu.charts.views.plots import Bar, Pin, Remark
from workflowsedu.charts.views.timeline.plot import AXIS, Plot
from workflowsedu.model.terms import Fate, Reply
from workflowsedu.model.traffic import Calls, InlineHook
from workflowsedu.results.history import NONE, History
from workflowsedu.results.rows import RequestRow
from workflowsedu.results.table import Floats
from workflowsedu.words import count, duration, listing

_MOST_ROWS, _ROW, _POOLED_ROW, _GAP = 3, 20, 15, 5

_LOOKS = {
    Reply.SUCCESS: (Fate.DONE, "answered"),
    Reply.TIMEOUT: (Fate.FAILED, "timed out"),
    Reply.ERROR: (Fate.FAILED, "got a 5xx"),
    Reply.REFUSED: (Fate.FAILED, "got a 4xx"),
    Reply.IN_PROGRESS: (Fate.IN_PROGRESS, "still waiting"),
}


def horizon(history: History, end: float) -> float:
    """The end of the time axis: that of the playback, or a deadline that lies just beyond it."""
    requests = history.requests
    # An event card answers at once, so its deadline is of no interest.
    deadlines = requests["deadline"][requests["execution"] != NONE]
    return float(deadlines[deadlines <= max(2 * end, 3)].max(initial=end))


def draw(plot: Plot, history: History) -> str:
    """Draw the attempts. Returns their outcomes in words."""
    requests = history.requests
    if not len(requests):
        return ""
    outcomes = {reply: requests.has(outcome=reply) for reply in Reply}
    outcomes = {reply: chosen for reply, chosen in outcomes.items() if chosen.any()}
    firsts = np.flatnonzero(requests["attempt"] == 1)
    if len(firsts) > _MOST_ROWS:
        for reply, chosen in outcomes.items():
            _pooled(plot, np.fmax(requests["ended"], requests["sent"])[chosen], reply)
    else:
        for first in requests[firsts]:
            attempts = requests.where(
                traffic=first.traffic, delivery=first.delivery, duplicate=first.duplicate
            )
            y = plot.row(_ROW, _name(history, first), first.sent)
            for attempt in attempts:
                _attempt(plot, history, attempt, y, is_alone=len(firsts) == 1)
    plot.row(_GAP)
    totals = (f"{chosen.sum():,} {_LOOKS[reply][1]}" for reply, chosen in outcomes.items())
    return f"Of {count(len(requests), 'attempt')} by senders: {listing(totals)}."


def _name(history: History, request: RequestRow) -> str:
    source = request.traffic
    if isinstance(source, Calls):
        return f"Caller {request.delivery}"
    if isinstance(source, InlineHook):
        item = history.items.where(traffic=source, delivery=request.delivery).first()
        person = history.names.get(item.id, f"User {request.delivery}")
        return f"{person} waits"
    if request.duplicate:
        return "Okta repeats itself"
    return f"Okta: {count(request.events, 'event')}"


def _attempt(
    plot: Plot, history: History, attempt: RequestRow, y: float, *, is_alone: bool
) -> None:
    """One attempt. The deadline of a sender that is alone crosses the executions below."""
    reply, is_last = attempt.outcome, attempt.is_last
    fate, text = _LOOKS[reply]
    sent, deadline = attempt.sent, attempt.deadline
    ended = history.duration if math.isnan(attempt.ended) else attempt.ended
    if attempt.status != NONE:
        text = f"got {attempt.status}"
    tip = f"Attempt {attempt.attempt} {text} after {duration(ended - sent)}"
    if attempt.attempt > 1:
        text = f"retry {text}"
    tone = fate if fate.is_loss else "muted"
    plot.add(Bar(sent, ended, y - 8, y + 8, tone, tip, alpha=0.2))
    is_long = plot.x(ended - sent) > 20
    plot.add(Pin(ended, y, fate, fate, 11, tip, -10 if is_long else 10))

    has_deadline = attempt.execution != NONE and deadline <= plot.horizon
    has_deadline = has_deadline and (is_last or reply is Reply.TIMEOUT)
    limit = deadline if has_deadline and deadline > ended else None
    after = 6 if is_long else 20
    if is_inside := plot.fits(text, sent, ended, spare=24):
        plot.add(Remark(ended, y, text, tone, ended, -19))
    elif is_last and plot.fits(text, ended, limit, spare=after):
        plot.add(Remark(ended, y, text, tone, ended, after))
    if not has_deadline:
        return
    allowed = f"{duration(deadline - sent)} deadline"
    plot.add_rule(deadline, y - _ROW / 2, AXIS if is_alone else y + _ROW / 2, allowed, sent)
    if plot.fits(text + allowed, sent, ended, spare=40) and reply is Reply.TIMEOUT:
        plot.add(Remark(sent, y, allowed, "ink", sent, 6))
    elif plot.fits(allowed if is_inside else text + allowed, ended, deadline, spare=after + 14):
        plot.add(Remark(deadline, y, allowed, "ink", sent, -6))
    elif is_last and (is_inside or limit) and plot.fits(allowed, deadline, spare=8):
        plot.add(Remark(deadline, y, allowed, "ink", sent, 6))
    else:
        plot.has_bare_deadline = True


def _pooled(plot: Plot, times: Floats, reply: Reply) -> None:
    """One row for all the attempts with an outcome, marking when it occurred."""
    fate, text = _LOOKS[reply]
    y = plot.row(_POOLED_ROW, f"{len(times):,} {text}", times.min())
    for time, n in plot.clusters(times):
        tip = f"{count(n, 'attempt')} {text} at about {duration(time)}"
        plot.add(Pin(time, y, fate, fate, 10 if fate.is_loss else 8, tip, 5))
