"""Runs a script from its start or from a snapshot, up to its next call or its end."""

import json
import os
import re
import shlex
import signal
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pydantic_monty as monty

from crew.base.files import storable
from crew.config.settings import config
from crew.scripts import waits
from crew.text import t

CPU_SECONDS = 5
MOST_MEMORY = 100_000_000
MOST_PRINTED = 100_000
LARGEST_STORE = 1_000_000
LARGEST_SNAPSHOT = 10_000_000
MOST_HOST_CALLS = 10_000

# A feed of its own, so that the script's lines keep their numbers. The functions in _calls are the
# host's, so that a pause is placed in the script and not here.
_PRELUDE = """
class _Names:
    pass

def _deferred(name):
    return lambda **arguments: {"tool": name, "arguments": arguments}

tools, llm, later = _Names(), _Names(), _Names()
for _alias, (_name, _function) in _calls.items():
    setattr(tools, _alias, _function)
    setattr(later, _alias, _deferred(_name))
llm.classify, llm.summarise, llm.summarize = _classify, _summarise, _summarise
"""
_TOOL = "tools."
_PRELUDE_FILE = "<python-input-0>"


class ScriptFault(Exception):
    pass


class Interrupted(ScriptFault):
    """The interpreter's process died. Going on from the last snapshot repeats no call."""


class Unreadable(ScriptFault):
    """This version of the interpreter cannot load the snapshot."""


@dataclass(frozen=True)
class Paused:
    tool: str
    arguments: dict[str, Any]
    snapshot: bytes
    offset: int  # Of the call, in the script's bytes.
    is_own: bool  # One of waits.FUNCTIONS, and no tool.

    def line_in(self, code: str) -> int:
        return code.encode()[: self.offset].count(b"\n") + 1


class Interpreter:
    """`printed` and `kept` change as the script runs, also if it then fails."""

    def __init__(
        self,
        printed: str,
        kept: dict[str, Any],
        is_wanted: Callable[[], bool],
        may_wait: bool = False,
    ) -> None:
        self.printed, self.kept, self._is_wanted = printed, dict(kept), is_wanted
        self._may_wait = may_wait
        self._worker: int | None = None

    def start(self, code: str, held: list[str], variables: dict[str, Any]) -> Paused | None:
        names = {name: name for name in re.findall(r"(?:tools|later)\s*\.\s*(\w+)", code)}
        for name in held:
            is_wanted = (
                not name.startswith("mcp__") or name in code or name.replace("-", "_") in code
            )
            names |= dict.fromkeys((name.replace("-", "_"), name), name) if is_wanted else {}
        given = {
            "_calls": {alias: (name, _hosts(_TOOL + name)) for alias, name in names.items()},
            "_classify": _hosts("llm.classify"),
            "_summarise": _hosts("llm.summarise"),
        }

        def begin(session: monty.MontySession) -> Any:
            session.feed_run(_PRELUDE, inputs=given | variables)
            return session.feed_start(code, print_callback=self._print)

        return self._run(begin)

    def resume(self, snapshot: bytes, answer: object) -> Paused | None:
        """An exception is raised in the script."""

        def go_on(session: monty.MontySession) -> Any:
            try:
                at = session.load_snapshot(snapshot, print_callback=self._print)
            except monty.MontyRuntimeError as error:
                raise Unreadable(
                    t(
                        "pydantic-monty {version} cannot load it as it was paused ({error}). "
                        "Install the version that Crew names.",
                        version=monty.__version__,
                        error=str(error).rpartition(": ")[2],
                    )
                ) from None
            return _answered(at, answer)

        return self._run(go_on)

    def _run(self, first: Callable[[monty.MontySession], Any]) -> Paused | None:
        limits = monty.ResourceLimits(
            max_feed_duration_secs=None if self._may_wait else CPU_SECONDS,
            max_turn_duration_secs=CPU_SECONDS,
            max_memory=MOST_MEMORY,
            max_suspensions=MOST_HOST_CALLS,
        )
        clock: Any = "cpu" if sys.platform == "linux" else "wall"
        policy = monty.OSPolicy(timezone=getattr(config().zone, "key", "utc"), sleep="call_host")
        try:
            with (
                monty.Monty(max_processes=1, request_timeout=100, execution_clock=clock) as pool,
                pool.checkout(limits=limits, os_policy=policy) as session,
            ):
                self._worker = session.worker_pid
                at = first(session)
                while not isinstance(at, monty.MontyComplete | Paused) and self._is_wanted():
                    at = self._serve(at)
        except monty.MontyError as error:
            self._check_printed()
            if isinstance(error, monty.MontyCrashedError) and not error.timed_out:
                raise Interrupted(t("The interpreter was killed, or ran out of memory.")) from None
            raise ScriptFault(_described(error)) from None
        self._check_printed()
        return at if isinstance(at, Paused) else None

    def _serve(self, at: Any) -> Any:
        if isinstance(at, monty.NameLookupSnapshot):
            return at.resume()
        name = {"time.sleep": "sleep"}.get(at.function_name, at.function_name)
        try:
            if self._may_wait and name in waits.FUNCTIONS:
                return _paused(at, name, waits.FUNCTIONS[name](*at.args, **at.kwargs), True)
            if at.is_os_function:
                is_sleep = self._may_wait and "sleep" in name
                raise PermissionError(
                    t("Use sleep(seconds), with no await.") if is_sleep else _no_way_out()
                )
            if call := _call_in(name, at.args, at.kwargs):
                return _paused(at, *call)
            serving: Any = {"store": self.store, "load": self.load, "quote": quote}.get(name)
            if serving is None:
                hint = ". " + t("Only a saved script has it") if name in waits.FUNCTIONS else ""
                raise NameError(f"name '{name}' is not defined{hint}")
            answer = serving(*at.args, **at.kwargs)
        except (PermissionError, NameError, TypeError, ValueError, RecursionError) as error:
            answer = error
        return _answered(at, answer)

    def store(self, key: str, value: object) -> None:
        """Storing None removes the key."""
        kept = self.kept | {storable(str(key)): value}
        text = json.dumps({k: v for k, v in kept.items() if v is not None}, allow_nan=False)
        if len(text) > LARGEST_STORE:
            raise ValueError(
                t("That passes the limit of {n} bytes on stored size.", n=f"{LARGEST_STORE:,}")
            )
        self.kept = json.loads(text)

    def load(self, key: str, default: object = None) -> object:
        return self.kept.get(str(key), default)

    def _print(self, stream: str, text: str) -> None:
        self.printed += storable(text[: MOST_PRINTED + 1 - len(self.printed)])
        if len(self.printed) > MOST_PRINTED and self._worker:  # Raising here would not stop it.
            os.kill(self._worker, signal.SIGKILL)
            self._worker = None

    def _check_printed(self) -> None:
        if len(self.printed) > MOST_PRINTED:
            raise ScriptFault(
                t("It passed its limit of {n} printed characters.", n=f"{MOST_PRINTED:,}")
            )


def _hosts(name: str) -> Callable[[], None]:
    """The interpreter keeps only its name, and pauses where it is called."""

    def function() -> None: ...

    function.__name__ = name
    return function


def quote(text: object) -> str:
    return shlex.quote(str(text))


def classify(text: object, labels: object) -> tuple[str, dict[str, Any]]:
    return "llm_classify", {"text": text, "labels": labels}


def summarise(text: object) -> tuple[str, dict[str, Any]]:
    return "llm_summarise", {"text": text}


def _call_in(name: str, args: Any, kwargs: Any) -> tuple[str, dict[str, Any]] | None:
    """The tool that a function stands for, and its arguments."""
    if name == "_call":  # As the snapshots of formats 1 and 2 have it.
        name, args, kwargs = _TOOL + str(args[0]), args[1], args[2]
    if name.startswith(_TOOL):
        if args:
            raise TypeError(f"Give the arguments of {name} by name, as in path='notes.txt'.")
        return name.removeprefix(_TOOL), dict(kwargs)
    asking: Any = {"llm.classify": classify, "llm.summarise": summarise}.get(name)
    return asking(*args, **kwargs) if asking else None


def _paused(at: Any, tool: str, given: dict[str, Any], is_own: bool = False) -> Paused:
    arguments = json.loads(storable(json.dumps(given, ensure_ascii=False, allow_nan=False)))
    if len(snapshot := at.dump()) > LARGEST_SNAPSHOT:
        raise ScriptFault(
            t(
                "At a call it held over {n} MB, the limit on its stored size.",
                n=LARGEST_SNAPSHOT // 10**6,
            )
        )
    return Paused(storable(tool)[:200], arguments, snapshot, at.position.start, is_own)


def _answered(at: Any, answer: object) -> Any:
    return at.resume({"exception" if isinstance(answer, Exception) else "return_value": answer})


def _described(error: monty.MontyError) -> str:
    if isinstance(error, monty.MontyCrashedError):
        return _limits_named()["time limit exceeded"]
    if not isinstance(error, monty.MontyRuntimeError | monty.MontySyntaxError):
        return t("The interpreter failed: {error}", error=error)
    said = storable(error.display("type-msg"))[:4000]
    named = (words for sign, words in _limits_named().items() if sign in said[:60])
    frames = [frame for frame in error.traceback() if frame.filename != _PRELUDE_FILE]
    return "".join(t("Line {n}", n=frame.line) + ": " for frame in frames[-1:]) + next(named, said)


def _limits_named() -> dict[str, str]:
    return {
        "time limit exceeded": t("It passed its limit of {n} s of CPU time.", n=CPU_SECONDS),
        "memory limit exceeded": t("It passed its memory limit of {n} MB.", n=MOST_MEMORY // 10**6),
        "suspension": t(
            "It passed its limit of {n} uses of store and load.", n=f"{MOST_HOST_CALLS:,}"
        ),
    }


def _no_way_out() -> str:
    return t(
        "A script has no files, environment, network or sleep. It can import only modules such as "
        "json, re, math, datetime, collections, itertools, csv and hashlib; `tools` needs no "
        "import."
    )
