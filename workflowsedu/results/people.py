"""A run's items as a reader counts them: in groups that are never added up, each person once."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from workflowsedu.model.terms import Fate
from workflowsedu.results.fates.items import ItemRow, Kind
from workflowsedu.results.table import Table
from workflowsedu.words import count, quoted

CAST = (
    "Ana", "Ben", "Cy", "Dev", "Eve", "Fay", "Gus", "Hal", "Ivy", "Jo", "Kai", "Lea", "Max",
    "Nia", "Oz", "Pia", "Quin", "Raj", "Sam", "Tia", "Uma", "Vic", "Wes", "Xia",
)  # fmt: skip
"""The people of the course. The same user has the same name in every picture."""

Items = Table[ItemRow]


class People(NamedTuple):
    """Events, records or users, with one item for each."""

    noun: str
    label: str
    """What tells them from the run's other groups, such as " in “Sync”"; or nothing."""
    items: Items

    @property
    def fates(self) -> dict[Fate, int]:
        """How many met each fate."""
        return fates_of(self.items)

    def counted(self, n: int) -> str:
        """Such as "1 event" or "20 users in “Sync”"."""
        return count(n, self.noun) + self.label


def fates_of(items: Items) -> dict[Fate, int]:
    """How many of the items met each fate. Zeros are left out."""
    counts = np.bincount(items["fate"], minlength=len(Fate)).tolist()
    return {fate: n for fate, n in zip(Fate, counts, strict=True) if n}


def once_each(items: Items) -> Items:
    """Of one card's records, one for each user: one done twice, or else done, or the latest."""
    if len(items.first_of_each("subject")) == len(items) or not _are_users(items):
        return items
    rank = items.has(fate=Fate.DONE) + 2 * items.has(fate=Fate.DONE_TWICE)
    return items[np.lexsort((-items["id"], -rank))].first_of_each("subject").sorted("subject")


def people_of(items: Items) -> list[People]:
    """A group for each kind. Records about users whom an earlier group has join that group."""
    kinds, groups = list[Kind](), list[Items]()
    for kind, own in items.by("kind"):
        own = once_each(own)
        holders = (n for n, group in enumerate(groups) if _has_all(group, own))
        if (n := next(holders, None) if _are_users(own) else None) is None:
            kinds.append(kind._replace(noun=_noun(kind, own)))
            groups.append(own)
        else:
            kinds[n] = kinds[n]._replace(noun=_noun(kind, own))
            groups[n] = _gravest(items[np.append(groups[n]["id"], own["id"])])
    in_several_flows = len({kind.flow for kind in kinds}) > 1
    return [
        People(kind.noun, label or (f" in {quoted(kind.flow)}" if in_several_flows else ""), group)
        for kind, label, group in zip(kinds, labels_of(kinds), groups, strict=True)
    ]


def _are_users(items: Items) -> bool:
    return bool(items["subject"][0]) and not items["delivery"][0]


def _noun(kind: Kind, items: Items) -> str:
    noun = getattr(kind.place.card, "noun", kind.noun) if kind.place else kind.noun
    return "user" if noun == "record" and _are_users(items) else noun


def _has_all(group: Items, others: Items) -> bool:
    """Whether the group has just one item for each of its users, and all the others' users."""
    is_once_each = len(group.first_of_each("subject")) == len(group)
    return is_once_each and bool(np.isin(others["subject"], group["subject"]).all())


def _gravest(items: Items) -> Items:
    """For each user, an item with a loss, or else in progress, or else done."""
    rank = 2 * items.has(fate=lambda fate: fate.is_loss) + items.has(fate=Fate.IN_PROGRESS)
    order = np.lexsort((items.has(fate=Fate.FILTERED), -rank))
    return items[order].first_of_each("subject").sorted("subject")


def labels_of(kinds: Sequence[Kind]) -> list[str]:
    """What tells each kind from others with the same noun, such as " of “List users”"."""
    nouns, sources = Counter(k.noun for k in kinds), Counter(k.source for k in kinds)
    labels, seen = [], Counter[str]()
    for kind in kinds:
        label = f" {'of' if kind.place else 'for'} {quoted(kind.source)}"
        if kind.place and sources[kind.source] > 1:
            label += f" in {quoted(kind.flow)}"
        seen[label] += 1
        if seen[label] > 1:
            label += f" ({seen[label]})"
        labels.append(label if nouns[kind.noun] > 1 else "")
    return labels


def names_of(items: Items, has_guesses: bool) -> dict[int, str]:
    """By id, the name of each item that is about a person, in each kind that has few enough.

    Whoever calls a flow is taken for a person too, unless it is a real flow that is only started.
    """
    names: dict[int, str] = {}
    for kind, own in items.by("kind"):
        users = own["subject"]
        if not (kind.place or users.all() or (has_guesses and kind.noun in ("run", "request"))):
            users = own["number"]
        if users.all() and users.max() <= len(CAST) and len(own) <= 3 * len(CAST):
            names |= {id_: CAST[n - 1] for id_, n in zip(own["id"].tolist(), users, strict=True)}
    return names
