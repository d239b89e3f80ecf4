"""The keys of config.yaml and agent.yaml. Scalars arrive as text; each key converts its own."""

import ast
import re
from datetime import UTC, datetime, tzinfo
from difflib import get_close_matches
from functools import cached_property
from ipaddress import ip_network
from typing import Annotated, Any, Literal, Self, TypeVar, get_args
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo, available_timezones

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationInfo,
    field_validator,
    model_validator,
)
from tzlocal import get_localzone

from crew import timing
from crew.errors import suggest
from crew.secrets import VARIABLE_NAME

T = TypeVar("T")

BUILT_IN_PROVIDERS = {
    "openrouter": {"base_url": "https://openrouter.ai/api/v1", "api_key_env": "OPENROUTER_API_KEY"},
    "ollama": {"base_url": "http://localhost:11434/v1"},
}
ASK_PATTERNS = [
    *("rm -r", "rm -fr", "rm -f -r", "rm --recursive", " -delete", "shred ", "mkfs", "dd if="),
    *("of=/dev/", "sudo ", "doas ", "chmod -R", "chown -R", "| sh ", "| bash", "|sh ", "|bash"),
    *("git push", "git reset --hard", "git clean", "drop table", "drop database", "crontab "),
    *("shutdown ", "reboot ", "systemctl ", "launchctl ", "killall ", "pkill ", ".ssh/", ".crew"),
]


def _listed(value: Any) -> Any:
    return [] if value in (None, "") else value if isinstance(value, list) else [value]


def _names(value: Any) -> Any:
    return value.replace(",", " ").split() if isinstance(value, str) else _listed(value)


def _section(value: Any) -> Any:
    return {} if value in (None, "") else value


def _blank_is_none(value: Any) -> Any:
    return None if isinstance(value, str) and not value.strip() else value


def _cap(value: Any) -> Any:
    if isinstance(value, str):
        off = value.lower() in ("off", "none", "null", "no", "false", "unlimited")
        return None if off else value.removeprefix("$")
    return value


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
        raise ValueError("a route is provider:model, such as openrouter:openai/gpt-4o-mini")
    if provider not in (known := (info.context or {}).get("providers", [provider])):
        raise ValueError(f"there is no provider '{provider}'. {suggest(provider, known)}")
    return f"{provider}:{model}"


def check_url(url: str) -> str:
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid or not url.isprintable() or " " in url or parts.query:
        raise ValueError("write a whole address, such as http://127.0.0.1:8081/v1")
    if parts.username or parts.password:
        raise ValueError("keep secrets out of addresses. Use api_key_env and the env file")
    return url.rstrip("/").removesuffix("/chat/completions")


def _variable_name(name: str) -> str:
    if not VARIABLE_NAME.fullmatch(name):
        raise ValueError(
            "give a variable's name, such as MY_API_KEY. Its value goes in the env file"
        )
    return name


def _zone(name: str) -> str:
    zones = {zone.lower(): zone for zone in available_timezones()}
    if found := zones.get(name.lower().replace(" ", "_")):
        return found
    cities = {zone.rpartition("/")[2]: zones[zone] for zone in zones}
    near = get_close_matches(name.lower().replace(" ", "_").rpartition("/")[2], cities, 1, 0.85)
    hint = f"Did you mean '{cities[near[0]]}'?" if near else "An example is Europe/Berlin."
    raise ValueError(f"there is no time zone '{name}'. {hint}")


def _host(name: str) -> str:
    host = urlsplit(name if "//" in name else f"//{name}").hostname
    if not host or "*" in host:
        raise ValueError("give one host name, such as crew.example.com. Wildcards do not work")
    return host


def _python(code: str) -> str:
    try:
        ast.parse(code)
    except (SyntaxError, RecursionError, MemoryError) as error:
        raise ValueError(
            f"it is not valid Python: {error}".replace("<unknown>, ", "its ")
        ) from None
    return code


def _host_or_network(text: str) -> str:
    try:
        return str(ip_network(text, strict=False))
    except ValueError:
        return _host(text)


def _by_tool(value: Any) -> Any:
    """Both `shell_run: ask` and `ask: [shell_run]` are read."""
    if not isinstance(value := _section(value), dict):
        return value
    rules = {key: str(rule).lower() for key, rule in value.items() if key not in get_args(Rule)}
    return rules | {tool: rule for rule in get_args(Rule) for tool in _names(value.get(rule))}


Many = Annotated[list[T], BeforeValidator(_listed)]
Names = Annotated[list[T], BeforeValidator(_names)]
Section = Annotated[T, BeforeValidator(_section)]
Maybe = Annotated[T | None, BeforeValidator(_blank_is_none)]
Dollars = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Cap = Annotated[Dollars | None, BeforeValidator(_cap)]
Days = Annotated[float, Field(ge=0, le=10**5)]
Seconds = Annotated[float, Field(ge=1, le=10**9)]
Route = Annotated[str, BeforeValidator(_route_text), AfterValidator(_route)]
Rule = Literal["allow", "ask", "deny"]
Tokens = Annotated[int, BeforeValidator(_thousands), Field(ge=1000, le=10**8)]
Cron = Annotated[str, AfterValidator(timing.read_cron)]
Url = Annotated[str, AfterValidator(check_url)]
VariableName = Annotated[str, AfterValidator(_variable_name)]


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


class Provider(Strict):
    base_url: Url
    api_key_env: Maybe[VariableName] = None


class Price(Strict):
    """US dollars for a million tokens."""

    input: Dollars
    output: Dollars


class Telegram(Strict):
    token_env: VariableName = "TELEGRAM_BOT_TOKEN"
    allow: Names[int] = []
    api_url: Url = "https://api.telegram.org"
    approval_ttl_seconds: Seconds = 3600


class WebSearch(Strict):
    provider: Maybe[Literal["brave", "tavily", "searxng", "keyless"]] = None
    url: Maybe[Url] = None
    api_key_env: Maybe[VariableName] = None

    @model_validator(mode="before")
    @classmethod
    def _just_a_name(cls, value: Any) -> Any:
        return {"provider": value.lower()} if isinstance(value, str) else value

    @model_validator(mode="after")
    def _has_what_it_needs(self) -> Self:
        if self.provider == "searxng" and not self.url:
            raise ValueError("searxng needs a url, such as http://127.0.0.1:8888")
        if (self.url or self.api_key_env) and not self.provider:
            raise ValueError("name its provider too: brave, tavily or searxng")
        return self


class McpServer(Strict):
    """With neither command nor url, it adds to the entry of its name in .mcp.json."""

    model_config = ConfigDict(coerce_numbers_to_str=True)
    type: Maybe[Literal["stdio", "http", "streamable-http"]] = None
    command: Maybe[str] = None
    args: Many[str] = []
    env: Section[dict[str, str]] = {}
    url: Maybe[str] = None
    headers: Section[dict[str, str]] = {}
    read_only: Names[str] = []
    timeout_seconds: Annotated[float, Field(ge=1, le=3600)] = 120

    @model_validator(mode="after")
    def _one_way_to_reach_it(self) -> Self:
        if self.command and self.url:
            raise ValueError("give either a command or a url")
        return self


class ScheduleSpec(Strict):
    id: Maybe[Annotated[str, Field(max_length=64)]] = None
    cron: Maybe[Cron] = None
    every: Maybe[str] = None
    at: Maybe[str] = None
    prompt: Maybe[Annotated[str, Field(max_length=100_000)]] = None
    message: Maybe[Annotated[str, Field(max_length=3000)]] = None
    script: Maybe[Annotated[str, Field(max_length=100_000), AfterValidator(_python)]] = None
    then_prompt: Maybe[Annotated[str, Field(max_length=100_000)]] = None
    flow: Maybe[str] = None
    memory: Maybe[Literal["consolidate", "wiki"]] = None
    inputs: Section[dict[str, str]] = {}
    output: Maybe[str] = None
    missed: Literal["run", "skip"] = "run"
    approval_ttl_seconds: Seconds | None = None

    @property
    def task(self) -> str:
        named = f"flow {self.flow}" if self.flow else f"memory {self.memory}"
        return self.prompt or self.message or self.script or named

    @field_validator("every", "at")
    @classmethod
    def _readable(cls, text: str | None, info: ValidationInfo) -> str | None:
        if text and info.field_name == "every":
            timing.seconds_in(text)
        elif text:
            timing.moment_in(text, UTC, 0)
        return text

    @model_validator(mode="after")
    def _one_time_and_one_thing(self) -> Self:
        if sum(map(bool, (self.cron, self.every, self.at))) != 1:
            raise ValueError("give exactly one of cron, every and at, such as every: 30m")
        if re.fullmatch(r"j\d+", self.id or ""):
            raise ValueError("ids such as j2 are Crew's own. Choose a name, such as morning")
        if sum(map(bool, (self.prompt, self.message, self.script, self.flow, self.memory))) != 1:
            raise ValueError("give exactly one of prompt, message, script, flow and memory")
        if self.then_prompt and not self.script:
            raise ValueError("then_prompt goes with a script")
        if (self.inputs or self.output) and not self.flow:
            raise ValueError("inputs and output go with a flow")
        return self


class Shared(Strict):
    """What config.yaml sets for every agent, and agent.yaml may set for one."""

    routes: Names[Route] = []
    max_steps: Annotated[int, Field(ge=1, le=10**6)] = 30
    cost_cap_usd: Cap = 0.50
    context_window: Maybe[Tokens | dict[Route, Tokens]] = None
    tool_output_chars: Annotated[int, Field(ge=50, le=10**6)] = 8000
    approval_ttl_seconds: Seconds = 3600
    autonomous: bool = False
    shell_ask_patterns: Many[Annotated[str, Field(min_length=1)]] = ASK_PATTERNS

    @field_validator("shell_ask_patterns", mode="before")
    @classmethod
    def _only_an_explicit_list_turns_patterns_off(cls, value: Any) -> Any:
        return ASK_PATTERNS if value in (None, "") else value


class Config(Shared):
    providers: dict[str, Provider] = Field(default={}, validate_default=True)
    prices: Section[dict[Route, Price]] = {}
    vision_routes: Names[Route] = []
    transcription_route: Maybe[Route] = None
    whisper_model: str = "base"
    model_timeout_seconds: Seconds = 300
    timezone: Maybe[Annotated[str, AfterValidator(_zone)]] = None
    language: Literal["en", "vi"] = "en"
    workers: Annotated[int, Field(ge=1, le=256)] = 16
    daily_cost_cap_usd: Cap = 5
    prune_after_days: Annotated[Days | None, BeforeValidator(_off_is_none)] = 30
    allowed_hosts: Names[Annotated[str, AfterValidator(_host)]] = []
    telegram: Section[Telegram] = Field(default_factory=Telegram)
    mcp_servers: Section[dict[str, McpServer]] = {}
    web_search: Section[WebSearch] = Field(default_factory=WebSearch)
    fetch_allow: Names[Annotated[str, AfterValidator(_host_or_network)]] = []

    @field_validator("providers", mode="before")
    @classmethod
    def _with_built_in_providers(cls, value: Any) -> Any:
        given = _section(value)
        if not isinstance(given, dict):
            return given
        providers: dict[str, Any] = dict(BUILT_IN_PROVIDERS)
        for name, entry in given.items():
            fields = {"base_url": entry} if entry and isinstance(entry, str) else _section(entry)
            built_in = BUILT_IN_PROVIDERS.get(name, {})
            providers[name] = built_in | fields if isinstance(fields, dict) else fields
        return providers

    @cached_property
    def zone(self) -> tzinfo:
        try:
            return ZoneInfo(self.timezone) if self.timezone else get_localzone()
        except (KeyError, ValueError):  # TZ may hold a rule, such as ICT-7, instead of a name.
            return datetime.now().astimezone().tzinfo or UTC


class AgentSettings(Shared):
    name: str = ""
    description: str = ""
    tools: Names[str] | None = None
    permissions: Annotated[dict[str, Rule], BeforeValidator(_by_tool)] = {}
    delegates: Names[str] | None = None
    workspace: str = ""
    shell_env: Names[VariableName] = []
    shell_network: bool = True
    private: bool = False
    mcp: Names[str] = []
    script_calls: Literal["read_only", "gated", "none"] = "read_only"
    memory_consolidate: Annotated[Cron | None, BeforeValidator(_off_is_none)] = None
    schedules: Many[ScheduleSpec] = []

    @property
    def all_schedules(self) -> list[ScheduleSpec]:
        if not self.memory_consolidate:
            return self.schedules
        upkeep = {"id": "memory_consolidate", "cron": self.memory_consolidate}
        return [*self.schedules, ScheduleSpec.model_validate(upkeep | {"memory": "consolidate"})]

    @field_validator("schedules")
    @classmethod
    def _each_has_its_own_id(cls, listed: list[ScheduleSpec]) -> list[ScheduleSpec]:
        if len({spec.id for spec in listed} - {None}) != len(listed):
            raise ValueError("give each schedule an id of its own, such as id: morning")
        return listed
