"""Where secrets come from, and how they are kept out of everything else."""

import io
import json
import logging
import os
import re
import secrets
import unicodedata
from contextlib import suppress
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Any, TypeVar

from dotenv.parser import parse_stream

from crew.base.errors import ConfigError
from crew.base.files import read_text, write_file
from crew.base.home import home
from crew.base.translation import t
from crew.base.watching import Reloading

T = TypeVar("T")

MASK = "[secret]"
SHORTEST_MASKED = 6  # Masking a shorter value would garble ordinary words.
DEEPEST_MASKED = 100
VARIABLE_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_VARIABLE = re.compile(r"\$\{(\w+)(?::-([^}]*))?}")
_SECRET_NAME = re.compile(r"(^|_)(API_?KEY|KEY|TOKEN|SECRET|PASSWORD)$", re.IGNORECASE)
_SECRET_SETTING = re.compile(r"key|token|secret|password|authorization|cookie", re.IGNORECASE)
_QUOTES = "\"'“”‘’"

# Values seen once stay masked, since a key that was replaced may still be valid.
_known: frozenset[str] = frozenset()


def remember(*values: str) -> None:
    global _known
    long_enough = [value for value in values if len(value) >= SHORTEST_MASKED]
    in_json = (json.dumps(value, ensure_ascii=False)[1:-1] for value in long_enough)
    if new := {*long_enough, *in_json} - _known:
        _known = _known | new


def forget(*values: str) -> None:
    """For what is replaced every hour. Each known value makes masking slower."""
    global _known
    _known = _known - {*values}


def _trim(value: str) -> str:
    """Drops what copying and pasting adds: invisible characters, spaces and quotes."""
    visible = "".join(char for char in value if unicodedata.category(char) != "Cf")
    return visible.strip().strip(_QUOTES).strip()


def clean_key(name: str, pasted: str) -> str:
    """A key that is fit for a header. The error names the stray character, never the key."""
    key = _trim(pasted)
    remember(key)
    for position, char in enumerate(key, 1):
        if not "!" <= char <= "~":
            raise ConfigError(
                t(
                    "{name} has a stray character at position {position}: {char} (U+{code}). Copy "
                    "the key again.",
                    name=name,
                    position=position,
                    char=unicodedata.name(char, t("a control character")),
                    code=f"{ord(char):04X}",
                )
            )
    return key


def _read_env(path: Path) -> dict[str, str]:
    values = {}
    for entry in parse_stream(io.StringIO(read_text(path))):
        if entry.key is None and not entry.error:
            continue
        if entry.key is None or entry.value is None or not VARIABLE_NAME.fullmatch(entry.key):
            text = entry.original.string
            line = entry.original.line + text[: len(text) - len(text.lstrip())].count("\n")
            raise ConfigError(
                t("{path}:{line}: write this line as NAME=value.", path=path, line=line)
            )
        values[entry.key] = entry.value
        remember(entry.value, _trim(entry.value))
    return values


@cache
def _env_file(root: Path) -> Reloading[dict[str, str]]:
    remember(*(_trim(value) for name, value in os.environ.items() if _SECRET_NAME.search(name)))
    with suppress(ConfigError):
        remember(_trim(read_text(home.token)))
    return Reloading(partial(_read_env, home.env), home.env)


def env_problem() -> str | None:
    source = _env_file(home.root)
    with suppress(ConfigError):
        source.get()
    return source.problem


def variable(name: str) -> str | None:
    """A variable from the real environment, else from the home's env file."""
    return os.environ.get(name) or _env_file(home.root).get().get(name) or None


def is_in_env_file(name: str) -> bool:
    return name in _env_file(home.root).get()


def key(name: str) -> str | None:
    return clean_key(name, variable(name) or "") or None


def _env_without(name: str) -> str:
    entries = parse_stream(io.StringIO(read_text(home.env)))
    return "".join(entry.original.string for entry in entries if entry.key != name)


def remove_variable(name: str) -> None:
    write_file(home.env, _env_without(name).encode(), mode=0o600)


def save_variable(name: str, value: str) -> None:
    """Sets one line of the env file, and keeps the others as they are."""
    kept = _env_without(name).rstrip("\n")
    if not re.fullmatch(r"[\w.:/+=-]*", value):
        value = "'" + value.replace("\\", "\\\\").replace("'", "\\'") + "'"
    write_file(home.env, f"{kept}\n{name}={value}\n".lstrip("\n").encode(), mode=0o600)


def login_token() -> str:
    """The token for the page and the API, made on first use."""
    if token := key("CREW_TOKEN") or clean_key(str(home.token), read_text(home.token)):
        return token
    token = secrets.token_urlsafe(24)
    write_file(home.token, f"{token}\n".encode(), mode=0o600)
    remember(token)
    return token


def known_secrets() -> frozenset[str]:
    env_problem()  # Reading the file is what teaches us its values.
    return _known


@lru_cache(maxsize=1)
def _pattern(values: frozenset[str]) -> re.Pattern[str]:
    return re.compile("|".join(map(re.escape, sorted(values, key=len, reverse=True))) or "(?!)")


def redact(value: T) -> T:
    """Masks every known secret in a string, or anywhere inside lists and dicts."""
    masked: T = _masked(value, _pattern(known_secrets()))
    return masked


def _masked(value: Any, pattern: re.Pattern[str], levels: int = DEEPEST_MASKED) -> Any:
    if isinstance(value, str):
        return pattern.sub(MASK, value)
    if not isinstance(value, dict | list):
        return value
    if not levels:
        return "[nested too deep to show]"
    if isinstance(value, dict):
        return {name: _masked(item, pattern, levels - 1) for name, item in value.items()}
    return [_masked(item, pattern, levels - 1) for item in value]


def mask(text: str) -> str:
    """Like redact, but with the secrets known already: it does not look at the env file."""
    return _pattern(_known).sub(MASK, text)


class RedactingFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return mask(super().format(record))  # Reading the env file can itself log.


def with_variables(text: str) -> str:
    """With ${NAME} and ${NAME:-default} filled in, from the environment or the env file."""

    def value_of(match: re.Match[str]) -> str:
        if (value := variable(match[1]) or match[2]) is None:
            raise ConfigError(
                t("{name} is not set. Add it to {file}.", name=match[1], file=home.env)
            )
        return value

    return _VARIABLE.sub(value_of, text)


def has_keys(settings: dict[str, str]) -> bool:
    return any(map(_SECRET_SETTING.search, settings))


def remember_keys(settings: dict[str, str]) -> None:
    """Of headers and the like: those whose names say that they are secret."""
    for name, value in settings.items():
        if _SECRET_SETTING.search(name):
            remember(re.sub(r"(?i)^(bearer|basic|token) ", "", value))
