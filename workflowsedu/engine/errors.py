"""The errors that a card can have."""

from enum import StrEnum, auto
from typing import NamedTuple

from workflowsedu.model.positions import Place


class Failure(StrEnum):
    """Why a card failed."""

    REFUSED = auto()
    """A service's limit had no room for the call."""
    DISCONNECTED = auto()
    TOO_SOON = auto()
    """The service did not show an earlier write yet."""
    REJECTED = auto()
    """The card's `fails_on` names the item."""
    RETURN_ERROR = auto()
    TOO_DEEP = auto()
    OUT_OF_MEMORY = auto()
    WAIT_TOO_LONG = auto()
    BAD_VALUE = auto()
    LAST_ROUND = auto()


class Error(NamedTuple):
    """What went wrong at which card, with the service's answer if there was one."""

    failure: Failure
    place: Place
    status: int | None = None


class CardError(Exception):
    """Carries an error from its card to whatever catches it."""

    def __init__(self, error: Error) -> None:
        self.error = error
