"""A stream stops before its last match, or its helper does not get the records."""

from collections.abc import Iterator, Sequence

from workflowsedu.model.cards import Query
from workflowsedu.model.paths import Visit
from workflowsedu.model.platform import Platform
from workflowsedu.model.triggers import Helper
from workflowsedu.problems.design import Design
from workflowsedu.problems.finding import Finding
from workflowsedu.problems.problem import Problem, says
from workflowsedu.problems.repair import Repair, SetFields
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
    obstacle = says(
        "A stream hands over {self.platform.stream_records:,} records at most. " + _SPLIT
    )

    @classmethod
    def foresee(cls, design: Design) -> Iterator[Finding]:
        for visit, query in design.queries("stream"):
            yield from cls._of_limit(design.platform, visit, query)
            helper = design.flows_by_name.get(visit.card.calls or "")
            if helper and isinstance(trigger := helper.trigger, Helper) and trigger.stream_faults():
                yield cls.finding(
                    visit,
                    "note" if trigger.takes_all_in_one else "warning",
                    _ONE_INPUT if trigger.takes_all_in_one else _OTHER_INPUTS,
                    f"In {quoted(helper.name)}, {listing(trigger.stream_faults())}.",
                    rule="stream-inputs",
                )

    @classmethod
    def _of_limit(cls, platform: Platform, visit: Visit, query: Query) -> Iterator[Finding]:
        most, limit = platform.stream_records, query.limit
        is_guess = "records" in visit.card.guessed
        if not is_guess and (lost := query.matches - query.returned(most)):
            told = f"Of {query.matches:,} matches, {lost:,} {_GREEN}"
            fix = _RAISE_IT if query.returned(most) < most else _SPLIT
            yield cls.finding(visit, "error", told, fix)
        elif limit is not None and limit > most:
            told = f"The limit is {limit:,}, but a stream hands over {most:,} records at most."
            fix = f"Set it to {most:,}. If more can match, split the query."
            yield cls.finding(visit, "note", told, fix)
        elif is_guess and limit is not None and limit < platform.search_records:
            told = f"The limit is {limit:,}. Any further matches {_GREEN}"
            yield cls.finding(visit, "warning", told, _RAISE_IT)

    def repairs(self, alike: Sequence[Problem]) -> Iterator[Repair]:
        if self.place and "limit" in self.place.card.given():
            yield (SetFields(self.place, "On {}, empty the Record Limit.", {"limit": None}),)
