"""Errors meant for the owner. Each message names the cause and the fix; the class is the code."""

from collections.abc import Callable, Iterable
from difflib import get_close_matches

from crew.base.translation import t


class CrewError(Exception):
    @property
    def code(self) -> str:
        return type(self).__name__


class BadInput(CrewError):
    pass


class ConfigError(BadInput):
    pass


class NotFound(BadInput):
    pass


class TooLarge(BadInput):
    pass


class TooMany(BadInput):
    """Past a limit on rate, or on how much may wait. It can be sent again later."""


class Conflict(CrewError):
    """The request is well formed, but things have moved on."""


class InboundBusy(Conflict):
    pass


class Superseded(Conflict):
    pass


class AlreadyDecided(Conflict):
    pass


class NeedsConfirmation(Conflict):
    pass


class ChangedMeanwhile(Conflict):
    pass


class Clash(Conflict):
    """Later work on a file stands in the way."""


class StorageUnavailable(CrewError):
    """The database cannot be written just now, and nothing was changed."""


class Damaged(StorageUnavailable):
    pass


def suggest(word: str, choices: Iterable[str]) -> str:
    """A sentence that offers the nearest choice, or else all of them."""
    known = sorted(set(choices))
    if near := get_close_matches(word.lower(), known, n=1):
        return t("Did you mean '{near}'?", near=near[0])
    return (
        t("Choose from: {names}.", names=", ".join(known))
        if known
        else t("There are none to choose from.")
    )


class ToolError(Exception):
    """A failure whose message is the call's result, for the model to act on."""


class CutOff(ToolError):
    """The call was sent and no answer came, so what it did is not known."""


class Unavailable(ToolError):
    """A server is down, and trying the call again later would do no harm."""

    def __init__(self, words: Callable[[], str]) -> None:
        # The owner reads them during the wait, and the model if it is given up.
        self._words = words

    def __str__(self) -> str:
        return self._words()
