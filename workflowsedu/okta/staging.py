"""Makes a scenario of one imported flow: its guesses filled in, its services and its traffic."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

from workflowsedu.model import cards
from workflowsedu.model.arrivals import Arrivals, Burst, Steady
from workflowsedu.model.facts import PRESETS, UNKNOWNS
from workflowsedu.model.flow import Flow, all_calls, event_loops, helpers_of, run_once
from workflowsedu.model.lengths import user_lists
from workflowsedu.model.part import ScenarioError
from workflowsedu.model.positions import Position, at, put
from workflowsedu.model.services import Service
from workflowsedu.model.terms import Demotion
from workflowsedu.model.traffic import Calls, EventHook, InlineHook, NewItems, Source
from workflowsedu.model.triggers import Helper, OktaEvent, Polling, Scheduled
from workflowsedu.okta import conditions
from workflowsedu.okta.assumptions import CARD_TIMES, GUESSES, LISTS, Assumption, assume
from workflowsedu.okta.entries import ExportedFlow
from workflowsedu.words import few, quoted, suggestion

USUAL_BURST = 10

Guessed = tuple[str, Position, str]
"""A flow's name, a card's position, and the name of the guess that the card rests on."""


class Staging:
    """The first of some entries, which is to be run, and its helpers."""

    def __init__(self, entries: Sequence[ExportedFlow], known: Sequence[Service]) -> None:
        self._entries, self._main = entries, entries[0]
        self._flows = {entry.flow.name: entry.flow for entry in entries}
        self.services = services_of([*self._flows.values()], known)
        self._once = run_once([*self._flows.values()], [self._main.flow.name])
        self._cycles = all_calls([*self._flows.values()]).cycles()

    @cached_property
    def _guessed(self) -> list[Guessed]:
        """Only a job's lists are large: those that it fetches once, and those of its users."""
        main = self._main
        large = {
            "users": user_lists([*self._flows.values()], main.flow.name) if main.is_job else {},
            "job_records": {
                (entry.flow.name, position)
                for entry in self._entries
                if main.is_job and entry.flow.name in self._once - self._cycles.keys()
                for position, _ in entry.guesses
            },
        }
        return [
            (
                name,
                at,
                "list_length" if guess in large and (name, at) not in large[guess] else guess,
            )
            for entry in self._entries
            for name in [entry.flow.name]
            for at, guess in entry.guesses
        ]

    def _title(self, flow: str, position: Position) -> str:
        return str(at(self._flows[flow].cards, position).title)

    @cached_property
    def assumptions(self) -> list[Assumption]:
        """Everything that the file does not say, and that a run of this flow needs."""
        guessed: dict[str, list[tuple[str, str]]] = defaultdict(list)
        fixed: dict[str, list[tuple[str, str]]] = defaultdict(list)
        for flow, calls in self._cycles.items():
            guessed["recursion_rounds"].append((flow, self._title(flow, calls[0].position)))
        for flow, position, guess in self._guessed:
            guessed[guess].append((flow, self._title(flow, position)))
        retrying = {s.name for s in self.services if s.retries_itself}
        for flow, each in self._flows.items():
            for _, card in each.walk():
                if card.uses_service in retrying:
                    guessed["connector_retries"].append((flow, card.title))
                if isinstance(card, cards.Stream):
                    guessed["stream_helpers"].append((flow, card.title))
            if errors := [(flow, c.title) for _, c in each.walk() if c.exits == ("error",)]:
                guessed["error_odds"] += errors
        for entry in self._entries:
            for meaning, title in entry.fixed_assumptions:
                fixed[meaning].append((entry.flow.name, title))
        return [
            *(
                Assumption(guess.meaning, name, guess.default, tuple(guessed[name]))
                for name, guess in GUESSES.items()
                if name in guessed or name in CARD_TIMES
            ),
            *(Assumption(meaning, cards=tuple(places)) for meaning, places in fixed.items()),
        ]

    def guesses_left(self, changes: Mapping[str, Any], lists: Mapping[str, int]) -> Iterator[str]:
        """In words, each guess that the user has not replaced."""
        for each in self.assumptions:
            titles = [t for _, t in each.cards if not (each.name in LISTS and t in lists)]
            if each.name is None:
                yield each.meaning[0].lower() + each.meaning[1:]
            elif titles and each.name not in changes:
                yield GUESSES[each.name].words.format(few(map(quoted, titles)))
            elif titles and each.name == "users":
                yield f"that the records are those of {few(map(quoted, titles))}"
        if unlimited := [s.name for s in self.services if not s.limits]:
            yield f"that no rate limit holds for {few(map(quoted, unlimited))}"
        if not changes.keys() >= set(CARD_TIMES):
            yield "how long each card takes"

    def unknowns(self, flows: Sequence[Flow], stated: Collection[str]) -> list[str]:
        """The guesses that have a range, and that the user has not replaced."""
        names = {each.name for each in self.assumptions}
        if any(conditions.is_open(card) for flow in flows for _, card in flow.walk()):
            names.add("odds")
        if not self._main.is_job:
            names.add("spread")
        return [name for name in UNKNOWNS if name in names and name not in stated]

    def flows(
        self, changes: Mapping[str, Any], lists: Mapping[str, int], burst: int | None
    ) -> list[Flow]:
        """The flows with their guesses filled in, so that `simulate` takes them and ends."""
        values = {name: guess.default for name, guess in GUESSES.items()} | dict(changes)
        flows = self._filled_in(values, changes, lists)
        flows = conditions.ending_recursion(flows, self._rounds(values, changes))
        flows = self._sharing_out(flows, int(values["users"]), lists)
        flows = conditions.avoiding_errors(flows, values["error_odds"])
        main = self._main
        is_one_of_many = main.gets_bursts or (not main.is_job and (burst or 1) > 1)
        if not is_one_of_many or (main.batches and not main.takes_one):
            flows = conditions.doing_most(flows, self._once)
        name, every = main.flow.name, [*flows.values()]
        answering = helpers_of(every, [name], sync=True) if main.flow.trigger.has_caller else ()
        endless = {(v.flow, v.position) for v in event_loops([*self._flows.values()], certain=True)}
        return [_as_started(f, f.name == name, f.name in answering, endless) for f in every]

    def _rounds(self, values: Mapping[str, Any], stated: Collection[str]) -> dict[str, int]:
        """A job that pages through its users goes round until it has had them all."""
        rounds = dict.fromkeys(self._flows, int(values["recursion_rounds"]))
        if self._main.is_job and "recursion_rounds" not in stated:
            for name in self._cycles:
                below = helpers_of([*self._flows.values()], [name])
                if size := max(e.page_size for e in self._entries if e.flow.name in below):
                    rounds[name] = max(math.ceil(values["users"] / size), 1)
        return rounds

    def _sharing_out(
        self, flows: dict[str, Flow], users: int, lists: Collection[str]
    ) -> dict[str, Flow]:
        """The flows, with the lists of users that a card makes adding up to `users`."""
        shares = user_lists([*flows.values()], self._main.flow.name) if self._main.is_job else {}
        for (name, position), times in shares.items():
            card = at(flows[name].cards, position)
            if times > 1 and card.title not in lists:
                card = card.but(records=math.ceil(users / times), guessed=card.guessed)
                flows[name] = flows[name].but(cards=put(flows[name].cards, position, card))
        return flows

    def _filled_in(
        self, values: Mapping[str, Any], stated: Collection[str], lists: Mapping[str, int]
    ) -> dict[str, Flow]:
        titles = {(f, at): self._title(f, at) for f, at, guess in self._guessed if guess in LISTS}
        for title in lists.keys() - titles.values():
            cure = suggestion(title, dict.fromkeys(titles.values()))
            raise ScenarioError(f"No card named {title!r} has a list whose length we guess. {cure}")
        steps = {name: flow.cards for name, flow in self._flows.items()}
        for flow, position, guess in self._guessed:
            value = values[guess]
            if guess in LISTS:
                value = lists.get(titles[flow, position], value)
            new = assume(old := at(steps[flow], position), guess, value)
            if guess in stated or titles.get((flow, position)) in lists:
                new = new.but(guessed={f: name for f, name in new.guessed.items() if name != guess})
            if new != old:
                steps[flow] = put(steps[flow], position, new)
        return {name: flow.but(cards=steps[name]) for name, flow in self._flows.items()}

    def traffic(self, flows: Sequence[Flow], burst: int | None) -> Source:
        """`burst` events or calls at once, or that many starts of a schedule."""
        main, trigger = self._main, self._main.flow.trigger
        n = burst if burst is not None else USUAL_BURST if main.gets_bursts else 1
        if main.gets_bursts:
            return source_for(main, Burst(n))
        every = trigger.every if isinstance(trigger, Scheduled) else None
        once = (flow for flow in flows if flow.name in self._once)
        has_records = any(v.card.query for flow in once for v in conditions.reached(flow))
        arrivals = Steady(n, every) if every else Burst(n)
        return Calls(main.flow.name, arrivals, with_fates=not has_records)


def source_for(entry: ExportedFlow, arrivals: Arrivals) -> Source:
    """The kind of traffic that starts this flow."""
    name, trigger = entry.flow.name, entry.flow.trigger
    if entry.batches or isinstance(trigger, OktaEvent):
        return EventHook(name, arrivals)
    if entry.inline_hook:
        return InlineHook(name, arrivals).but(kind=entry.inline_hook)
    if isinstance(trigger, Polling):
        return NewItems(name, arrivals)
    return Calls(name, arrivals, with_fates=True)


def services_of(flows: Sequence[Flow], known: Sequence[Service]) -> list[Service]:
    """Each service that the cards call: one that is `known`, a preset, or one with no limit."""
    names = {card.uses_service for flow in flows for _, card in flow.walk()}
    own = {service.name: service for service in known}
    return [
        own.get(name) or (Service.preset(name) if name in PRESETS else Service(name))
        for name in sorted(filter(None, names))
    ]


def _as_started(
    flow: Flow, is_main: bool, has_caller: bool, endless: Collection[tuple[str, Position]]
) -> Flow:
    """The flow as this run starts it. With no caller on the line, Close does nothing.

    Only the Actions in `endless` trigger a flow, as dice must not decide whether that goes on.
    """
    steps, trigger = flow.cards, flow.trigger
    for position, card in flow.walk():
        if card.demotes is Demotion.CLOSE and not has_caller:
            steps = put(steps, position, cards.Function(card.title))
        elif card.triggers_flow and (flow.name, position) not in endless:
            steps = put(steps, position, card.but(triggers=None))
    if not (is_main or isinstance(trigger, Helper)):
        trigger = Helper()
    elif isinstance(trigger, Scheduled):
        trigger = Scheduled()  # Its traffic keeps the period, and has an end.
    return Flow(flow.name, trigger, steps)
