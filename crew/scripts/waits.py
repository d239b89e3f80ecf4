"""The functions that only a saved script has. Each returns its arguments, checked."""

import json
import re
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from crew.text import t

LONGEST_WAIT = 5 * 366 * 86400
LONGEST_TEXT = 20_000
LARGEST_SIGNAL = 100_000
MOST_TOGETHER = 20

Arguments = dict[str, Any]


def sleep(seconds: object) -> Arguments:
    return {"seconds": _seconds(seconds)}


def wait_for(name: object, timeout: object = None) -> Arguments:
    return {"name": signal_name(name), "timeout": None if timeout is None else _seconds(timeout)}


def signal(name: object, data: object = None) -> Arguments:
    signal_text(data)
    return {"name": signal_name(name), "data": data}


def ask(question: object, options: object = None, timeout: object = None) -> Arguments:
    if not isinstance(options := options or [], list | tuple) or len(options) > 20:
        raise TypeError("Give options as a list of up to 20 answers.")
    asked = {"question": _text(question), "options": [_text(each) for each in options]}
    return asked | ({} if timeout is None else {"timeout": max(_seconds(timeout), 1)})


def notify(text: object) -> Arguments:
    return {"text": _text(text)}


def gather(*calls: Any) -> Arguments:
    given = calls[0] if len(calls) == 1 and isinstance(calls[0], list | tuple) else calls
    if not all(isinstance(each, dict) and {*each} == {"tool", "arguments"} for each in given):
        raise TypeError("Give gather calls that have not been made, as later.fetch_url(url=url).")
    if len(given) > MOST_TOGETHER:
        raise ValueError(t("gather takes at most {n} calls.", n=MOST_TOGETHER))
    return {"calls": [{"tool": str(e["tool"]), "arguments": dict(e["arguments"])} for e in given]}


def signal_name(name: object) -> str:
    if not (isinstance(name, str) and re.fullmatch(r"[\w.:@+=-]{1,200}", name)):
        raise ValueError(t("Name a signal with up to 200 letters, digits and . : @ + = - _"))
    return name


def signal_text(data: object) -> str:
    if len(text := json.dumps(data, allow_nan=False)) > LARGEST_SIGNAL:
        raise ValueError(t("A signal holds at most {n} bytes of JSON.", n=f"{LARGEST_SIGNAL:,}"))
    return text


def _seconds(given: object) -> float:
    seconds = given.total_seconds() if isinstance(given, timedelta) else given
    if not isinstance(seconds, int | float):
        raise TypeError(
            "Give a time as a number of seconds, or as a timedelta. Text needs float()."
        )
    if not 0 <= seconds <= LONGEST_WAIT:
        raise ValueError(t("Give a time from 0 seconds to 5 years."))
    return seconds


def _text(given: object) -> str:
    if not 0 < len(text := str(given).strip()) <= LONGEST_TEXT:
        raise ValueError(t("Give a text of 1 to {n} characters.", n=f"{LONGEST_TEXT:,}"))
    return text


FUNCTIONS: dict[str, Callable[..., Arguments]] = {
    each.__name__: each for each in (sleep, wait_for, signal, ask, notify, gather)
}
