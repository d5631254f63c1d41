"""Kinds, fields and values in an admin's words. What is not listed here reads as its name."""

import json
import re
from collections.abc import Mapping
from inspect import getdoc
from typing import Any

from workflowsedu.model.cards import Card
from workflowsedu.model.triggers import Trigger
from workflowsedu.words import quoted

_KINDS = {
    "At": "At set times",
    "Burst": "All at once",
    "Calls": "Direct calls",
    "Poisson": "At random",
    "Value": "A named value",
}

_FIELDS = {
    "at": "At (seconds)",
    "block": "Return ends only the branch",
    "cards": "Try",
    "every": "Every (seconds)",
    "fails_on": "Fails on (item: status)",
    "handler": "If error",
    "kind": "Hook type",
    "mean": "Mean (seconds)",
    "mode": "Run mode",
    "n": "How many",
    "otherwise": "If false",
    "overhead": "Overhead (seconds)",
    "rate": "How many a second",
    "retries": "Retries after a 429",
    "retry_after": "Retry after (seconds)",
    "then": "If true",
    "timeout": "Timeout (seconds)",
    "until": "Until (seconds)",
}

_OPTIONS = {
    "each": "Each Record",
    "list": "List of Records",
    "saml": "SAML",
    "==": "equal to",
    "!=": "not equal to",
    "<": "less than",
    "<=": "at most",
    ">": "greater than",
    ">=": "at least",
}


def kind_name(kind: type) -> str:
    """Okta's name for a kind of part, or else ours."""
    if issubclass(kind, Card):
        return kind.kind
    if issubclass(kind, Trigger):
        return kind.title
    return _KINDS.get(kind.__name__) or re.sub(r"\B(?=[A-Z])", " ", kind.__name__).capitalize()


def about(kind: type) -> str:
    """What a kind of part does: the first paragraph of its docstring."""
    paragraph = " ".join((getdoc(kind) or "").split("\n\n")[0].split())
    return re.sub("`(.+?)`", lambda code: quoted(code[1]), paragraph)


def label(field: str) -> str:
    """The label of a field."""
    return _FIELDS.get(field) or field.replace("_", " ").capitalize()


def option(value: str) -> str:
    """One of a field's few allowed values."""
    return _OPTIONS.get(value, value)


def written(value: Any) -> str:
    """A value as one would type it. Text that would be read as something else is in quotes."""
    match value:
        case None:
            return ""
        case Mapping():
            return ", ".join(f"{written(key)}: {written(each)}" for key, each in value.items())
        case tuple():
            return ", ".join(map(written, value))
        case float():
            return repr(value).removesuffix(".0")
        case str() if constant(value) == value and not re.search('[,:"]', value):
            return value
    return json.dumps(value, ensure_ascii=False)


def constant(text: str) -> Any:
    """What was typed: a number, true, false, nothing, or else text."""
    try:
        return json.loads(text.strip() or "null")
    except (ValueError, RecursionError):
        return text.strip()


def collection(text: str) -> list[Any] | dict[Any, Any]:
    """What was typed as "1, 2, 3", or as "4: 500, 7: 429"."""
    items = [
        [constant(piece) for piece in _split(item, ":")]
        for item in _split(text, ",")
        if item.strip()
    ]
    if items and all(len(item) == 2 and isinstance(item[0], int | str) for item in items):
        return dict(items)
    return [item[0] if len(item) == 1 else item for item in items]


def _split(text: str, mark: str) -> list[str]:
    """Split at a mark, except inside quotes."""
    return re.findall(rf'(?:^|{mark})((?:"(?:\\.|[^"\\])*"|[^{mark}])*)', text)
