"""A stream stops before its last match, or its helper does not get the records."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from workflowsedu.model.positions import Place
from workflowsedu.model.scenario import Scenario
from workflowsedu.model.triggers import Helper
from workflowsedu.problems.design import Design
from workflowsedu.problems.finding import Finding
from workflowsedu.problems.problem import Problem
from workflowsedu.problems.repair import Edit, Repair, named, with_fields
from workflowsedu.results.history import What
from workflowsedu.words import listing, quoted

_GREEN = "are skipped, and the execution shows green."
_OTHER_INPUTS = (
    "A streaming card passes exactly Record and State, both objects. The helper declares "
    "something else, so its inputs may arrive empty."
)
_ONE_INPUT = (
    "The helper has one input. An older version of Okta's page allows that, and today's asks for "
    "Record and State."
)
_RAISE_IT, _SPLIT = "Raise the limit, or leave it empty.", "Split the query into smaller ones."


class RecordLimit(Problem):
    rule, lesson, causes = "record-limit", "07-streaming", (What.PAST_LIMIT,)
    is_at_fixed_size = True

    @classmethod
    def foresee(cls, design: Design) -> Iterator[Finding]:
        most = design.platform.stream_records
        for visit, query in design.queries("stream"):
            limit, is_guess = query.limit, "records" in visit.card.guessed
            if not is_guess and (lost := query.matches - query.returned(most)):
                fix = _RAISE_IT if query.returned(most) < most else _SPLIT
                yield cls.finding(
                    visit, "error", f"Of {query.matches:,} matches, {lost:,} {_GREEN}", fix
                )
            elif limit is not None and limit > most:
                consequence = (
                    f"The limit is {limit:,}, but a stream hands over {most:,} records at most."
                )
                yield cls.finding(
                    visit,
                    "note",
                    consequence,
                    f"Set it to {most:,}. If more can match, split the query.",
                )
            elif is_guess and limit is not None and limit < design.platform.search_records:
                yield cls.finding(
                    visit,
                    "warning",
                    f"The limit is {limit:,}. Any further matches {_GREEN}",
                    _RAISE_IT,
                )
            helper = design.flows_by_name.get(visit.card.calls or "")
            if (
                helper
                and isinstance(helper.trigger, Helper)
                and (faults := helper.trigger.stream_faults())
            ):
                yield cls.finding(
                    visit,
                    "note" if helper.trigger.takes_all_in_one else "warning",
                    _ONE_INPUT if helper.trigger.takes_all_in_one else _OTHER_INPUTS,
                    f"In {quoted(helper.name)}, {listing(faults)}.",
                    rule="stream-inputs",
                )

    def repairs(self, alike: Sequence[Problem]) -> Iterator[Repair]:
        if self.place and "limit" in self.place.card.given():
            yield (LiftLimit(self.place),)

    @property
    def obstacle(self) -> str:
        return (
            f"A stream hands over {self.scenario.platform.stream_records:,} records at most. "
            f"{_SPLIT}"
        )


@dataclass(frozen=True)
class LiftLimit(Edit):
    stream: Place

    def applied_to(self, scenario: Scenario) -> Scenario:
        return with_fields(scenario, self.stream, limit=None)

    def step(self, scenario: Scenario) -> str:
        return f"On {named(scenario, self.stream)}, empty the Record Limit."
