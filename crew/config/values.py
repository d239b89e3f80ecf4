"""The kinds of value that settings have. Scalars arrive as text, and each kind reads its own."""

import ast
import re
from contextlib import suppress
from difflib import get_close_matches
from ipaddress import ip_network
from typing import Annotated, Any, Literal, TypeVar, get_args
from unicodedata import normalize
from urllib.parse import urlsplit
from zoneinfo import available_timezones

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationInfo,
)

from crew.base.addresses import host_of, url_of
from crew.base.errors import ToolError, suggest
from crew.base.secrets import VARIABLE_NAME
from crew.text import recurrence, t, timing

T = TypeVar("T")


def _listed(value: Any) -> Any:
    return [] if value in (None, "") else value if isinstance(value, list) else [value]


def _names(value: Any) -> Any:
    return value.replace(",", " ").split() if isinstance(value, str) else _listed(value)


def as_section(value: Any) -> Any:
    return {} if value in (None, "") else value


def _blank_is_none(value: Any) -> Any:
    return None if isinstance(value, str) and not value.strip() else value


def _cap(value: Any) -> Any:
    if isinstance(value, str):
        off = value.lower() in ("off", "none", "null", "no", "false", "unlimited")
        return None if off else value
    return value


def _without_sign(value: Any) -> Any:
    return value.removeprefix("$") if isinstance(value, str) else value


def _thousands(value: Any) -> Any:
    short = re.fullmatch(r"(\d+) ?[kK]", value) if isinstance(value, str) else None
    return int(short[1]) * 1000 if short else value


def _off_is_none(value: Any) -> Any:
    return (
        None if str(value).strip().lower() in ("", "off", "none", "no", "false", "never") else value
    )


def _route_text(value: Any) -> Any:
    # "- local: model", with a space after the colon, is a mapping to YAML.
    if isinstance(value, dict) and len(value) == 1:
        [(provider, model)] = value.items()
        return f"{provider}:{model or ''}"
    return value


def _route(route: str, info: ValidationInfo) -> str:
    provider, _, model = (part.strip() for part in route.partition(":"))
    if not provider or not model or "/" in provider:
        raise ValueError(t("a route is provider:model, such as openrouter:openai/gpt-4o-mini"))
    if provider not in (known := (info.context or {}).get("providers", [provider])):
        raise ValueError(
            t(
                "there is no provider '{provider}'. {hint}",
                provider=provider,
                hint=suggest(provider, known),
            )
        )
    return f"{provider}:{model}"


def check_url(url: str) -> str:
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid or not url.isprintable() or " " in url or parts.query:
        raise ValueError(t("write a whole address, such as http://127.0.0.1:8081/v1"))
    if parts.username or parts.password:
        raise ValueError(t("keep secrets out of addresses. Use api_key_env and the env file"))
    return re.sub(r"/chat/completions$|(?<=/v1)/(responses|messages)$", "", url.rstrip("/"))


def _variable_name(name: str) -> str:
    if not VARIABLE_NAME.fullmatch(name):
        raise ValueError(
            t("give a variable's name, such as MY_API_KEY. Its value goes in the env file")
        )
    return name


def _zone(name: str) -> str:
    zones = {zone.lower(): zone for zone in available_timezones()}
    if found := zones.get(name.lower().replace(" ", "_")):
        return found
    cities = {zone.rpartition("/")[2]: zones[zone] for zone in zones}
    near = get_close_matches(name.lower().replace(" ", "_").rpartition("/")[2], cities, 1, 0.85)
    hint = (
        t("Did you mean '{near}'?", near=cities[near[0]])
        if near
        else t("An example is Europe/Berlin.")
    )
    raise ValueError(t("there is no time zone '{name}'. {hint}", name=name, hint=hint))


def _host(name: str) -> str:
    host = urlsplit(name if "//" in name else f"//{name}").hostname
    if not host or "*" in host:
        raise ValueError(t("give one host name, such as crew.example.com. Wildcards do not work"))
    return host


def _source(text: str) -> str:
    """A source of outside text, as marks name it."""
    if re.fullmatch(r"[a-z]+:(?!//|\d+/?$)[^*]+", text := text.strip().lower().replace(": ", ":")):
        return text  # Such as mcp:github.
    wildcard = "*." if text.startswith("*.") else ""
    with suppress(ToolError):
        url = url_of(text.removeprefix(wildcard))
        if url.raw_path != b"/":
            raise ValueError(
                t("a whole site is trusted or none of it. Write just {host}", host=host_of(url))
            )
        if wildcard and "." not in host_of(url):
            raise ValueError(
                t("anyone can have a site under .{host}. Name one site", host=host_of(url))
            )
        if re.fullmatch(r"[\w.:\[\]-]+", host_of(url)):
            return wildcard + host_of(url)
    raise ValueError(
        t("give a host such as example.com or *.example.com, or a name such as mcp:wiki")
    )


def _python(code: str) -> str:
    try:
        ast.parse(code)
    except (SyntaxError, RecursionError, MemoryError) as error:
        raise ValueError(
            t("it is not valid Python: {error}", error=error).replace("<unknown>, ", "its ")
        ) from None
    return code


def _host_or_network(text: str) -> str:
    try:
        return str(ip_network(text, strict=False))
    except ValueError:
        return _host(text)


def _by_tool(value: Any) -> Any:
    """Both `shell_run: ask` and `ask: [shell_run]` are read."""
    if not isinstance(value := as_section(value), dict):
        return value
    rules = {key: str(rule).lower() for key, rule in value.items() if key not in get_args(Rule)}
    return rules | {tool: rule for rule in get_args(Rule) for tool in _names(value.get(rule))}


def _lower(value: Any) -> Any:
    return value.lower() if isinstance(value, str) else value


def _language_code(value: Any) -> Any:
    """From a locale, such as vi_VN, or the language's name."""
    name = re.split("[-_.]", normalize("NFKC", str(value or "en")).strip().lower())[0]
    return {"english": "en", "vietnamese": "vi", "tiếng việt": "vi", "vn": "vi"}.get(name, name)


def _not_crews_own(params: dict[str, Any]) -> dict[str, Any]:
    own = ("messages", "input", "system", "instructions", "tools", "stream", "model")
    if taken := [key for key in params if key in own]:
        raise ValueError(t("Crew sets '{taken}' itself. Take it out", taken=taken[0]))
    if joined := [key for key in params if ":" in key]:
        raise ValueError(t("put a space after the colon in '{joined}'", joined=joined[0][:40]))
    return params


AnyCase = Annotated[T, BeforeValidator(_lower)]
Many = Annotated[list[T], BeforeValidator(_listed)]
Names = Annotated[list[T], BeforeValidator(_names)]
Section = Annotated[T, BeforeValidator(as_section)]
Maybe = Annotated[T | None, BeforeValidator(_blank_is_none)]
Dollars = Annotated[float, Field(ge=0, allow_inf_nan=False), BeforeValidator(_without_sign)]
Cap = Annotated[Dollars | None, BeforeValidator(_cap)]
Days = Annotated[float, Field(gt=0, le=10**5)]  # Zero could mean at once, or never.
Seconds = Annotated[float, Field(ge=1, le=10**9)]
Route = Annotated[str, BeforeValidator(_route_text), AfterValidator(_route)]
Language = Annotated[Literal["en", "vi"], BeforeValidator(_language_code)]
Rule = Literal["allow", "ask", "deny"]
Tokens = Annotated[int, BeforeValidator(_thousands), Field(ge=1000, le=10**8)]
Cron = Annotated[str, AfterValidator(timing.read_cron)]
Repetition = Annotated[str, Field(max_length=500), AfterValidator(recurrence.read_rule)]
Url = Annotated[str, AfterValidator(check_url)]
VariableName = Annotated[str, AfterValidator(_variable_name)]
OrOff = Annotated[T | None, BeforeValidator(_off_is_none)]
Python = Annotated[str, Field(max_length=100_000), AfterValidator(_python)]
Zone = Annotated[str, AfterValidator(_zone)]
Host = Annotated[str, AfterValidator(_host)]
Source = Annotated[str, AfterValidator(_source)]
HostOrNetwork = Annotated[str, AfterValidator(_host_or_network)]
Params = Annotated[Section[dict[str, Any]], AfterValidator(_not_crews_own)]
Permissions = Annotated[dict[str, Rule], BeforeValidator(_by_tool)]


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)
