"""The keys of config.yaml and agent.yaml."""

import re
from datetime import UTC, datetime, tzinfo
from functools import cached_property
from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import (
    AfterValidator,
    ConfigDict,
    Field,
    ValidationInfo,
    field_validator,
    model_validator,
)
from tzlocal import get_localzone

from crew.config.accounts import AccountName, CalendarAccount, MailAccount
from crew.config.providers import KNOWN_PROVIDERS, ProtocolName, built_in
from crew.config.triggers import NewMail, Pattern, Webhook
from crew.config.values import (
    AnyCase,
    Cap,
    Cron,
    Days,
    Dollars,
    Host,
    HostOrNetwork,
    Language,
    Many,
    Maybe,
    Names,
    OrOff,
    Params,
    Permissions,
    Python,
    Repetition,
    Route,
    Seconds,
    Section,
    Source,
    Strict,
    Tokens,
    Url,
    VariableName,
    Zone,
    as_section,
)
from crew.text import recurrence, t, timing

RECALL_MODEL = "Xenova/all-MiniLM-L6-v2"
ASK_PATTERNS = [
    *("rm -r", "rm -fr", "rm -f -r", "rm --recursive", " -delete", "shred ", "mkfs", "dd if="),
    *("of=/dev/", "sudo ", "doas ", "chmod -R", "chown -R", "| sh ", "| bash", "|sh ", "|bash"),
    *("git push", "git reset --hard", "git clean", "drop table", "drop database", "crontab "),
    *("shutdown ", "reboot ", "systemctl ", "launchctl ", "killall ", "pkill ", ".ssh/", ".crew"),
]


def _base_url(text: str) -> str:
    if not re.fullmatch(r"(?i)(https?://[^/\s]|\$\{)[^\s?#]*", text := text.strip()):
        raise ValueError(
            t("give an address such as https://example.org/api. A query goes in params")
        )
    return text


class Provider(Strict):
    base_url: Url
    api_key_env: Maybe[VariableName] = None
    protocol: AnyCase[ProtocolName] = "chat"


class Price(Strict):
    """US dollars for a million tokens."""

    input: Dollars
    output: Dollars
    cached_input: Maybe[Dollars] = None
    cache_write: Maybe[Dollars] = None


class Telegram(Strict):
    token_env: VariableName = "TELEGRAM_BOT_TOKEN"
    allow: Names[int] = []
    api_url: Url = "https://api.telegram.org"
    approval_ttl_seconds: Seconds = 3600


class WebSearch(Strict):
    provider: Maybe[AnyCase[Literal["brave", "tavily", "searxng", "keyless"]]] = None
    url: Maybe[Url] = None
    api_key_env: Maybe[VariableName] = None

    @model_validator(mode="before")
    @classmethod
    def _just_a_name(cls, value: Any) -> Any:
        return {"provider": value.lower()} if isinstance(value, str) else value

    @model_validator(mode="after")
    def _has_what_it_needs(self) -> Self:
        if self.provider == "searxng" and not self.url:
            raise ValueError(t("searxng needs a url, such as http://127.0.0.1:8888"))
        if (self.url or self.api_key_env) and not self.provider:
            raise ValueError(t("name its provider too: brave, tavily or searxng"))
        return self


class McpSignIn(Strict):
    """For a server that lets no client register itself, or that wants more than it first says."""

    model_config = ConfigDict(coerce_numbers_to_str=True)
    issuer: Maybe[str] = None
    client_id: Maybe[str] = None
    client_secret: Maybe[str] = None
    scopes: Names[str] = []

    @model_validator(mode="after")
    def _client_has_its_issuer(self) -> Self:
        if bool(self.issuer) != bool(self.client_id) or (self.client_secret and not self.issuer):
            raise ValueError(t("give both an issuer and a client_id"))
        return self


class McpServer(Strict):
    """With neither command nor url, it adds to the entry of its name in .mcp.json."""

    model_config = ConfigDict(coerce_numbers_to_str=True)
    type: Maybe[AnyCase[Literal["stdio", "http", "streamable-http", "sse"]]] = None
    command: Maybe[str] = None
    args: Many[str] = []
    env: Section[dict[str, str]] = {}
    folder: Maybe[str] = None
    url: Maybe[str] = None
    headers: Section[dict[str, str]] = {}
    sign_in: Section[McpSignIn] = McpSignIn()
    read_only: Names[str] = []
    timeout_seconds: Annotated[float, Field(ge=1, le=3600)] = 120

    @model_validator(mode="after")
    def _one_way_to_reach_it(self) -> Self:
        if self.command and self.url:
            raise ValueError(t("give either a command or a url"))
        return self


class Api(Strict):
    """Its address, headers and params may hold ${NAME}, which the model never sees."""

    model_config = ConfigDict(coerce_numbers_to_str=True)
    base_url: Annotated[str, Field(min_length=1), AfterValidator(_base_url)]
    headers: Section[dict[str, str]] = {}
    params: Section[dict[str, str]] = {}
    description: str = ""
    timeout_seconds: Annotated[float, Field(ge=1, le=600)] = 60


class ScheduleSpec(Strict):
    id: Maybe[Annotated[str, Field(max_length=64)]] = None
    cron: Maybe[Cron] = None
    every: Maybe[str] = None
    at: Maybe[str] = None
    rrule: Maybe[Repetition] = None  # It starts from `at`.
    webhook: Maybe[Webhook] = None
    watch: Maybe[Pattern] = None
    mail: Maybe[NewMail] = None
    at_once: Annotated[int, Field(ge=1, le=1000)] = 1  # How many events may be at work together.
    prompt: Maybe[Annotated[str, Field(max_length=100_000)]] = None
    message: Maybe[Annotated[str, Field(max_length=3000)]] = None
    script: Maybe[Python] = None
    script_name: Maybe[str] = None
    then_prompt: Maybe[Annotated[str, Field(max_length=100_000)]] = None
    flow: Maybe[str] = None
    memory: Maybe[AnyCase[Literal["consolidate", "wiki"]]] = None
    inputs: Section[dict[str, str]] = {}
    output: Maybe[str] = None
    missed: AnyCase[Literal["run", "skip"]] = "run"
    approval_ttl_seconds: Seconds | None = None

    @property
    def task(self) -> str:
        named = f"flow {self.flow}" if self.flow else f"memory {self.memory}"
        named = f"script {self.script_name}" if self.script_name else named
        return self.prompt or self.message or self.script or named

    @property
    def is_triggered(self) -> bool:
        return bool(self.webhook or self.watch or self.mail)

    @property
    def is_once(self) -> bool:
        return bool(self.at and not self.rrule)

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
        if self.rrule:
            self._check_start(self.rrule)
        causes = self.cron, self.every, self.at, self.webhook, self.watch, self.mail
        if sum(map(bool, causes)) != 1:
            raise ValueError(
                t(
                    "give exactly one of cron, every and at, such as every: 30m; or of webhook, "
                    "watch and mail"
                )
            )
        if self.at_once > 1 and not self.is_triggered:
            raise ValueError(t("at_once goes with webhook, watch or mail"))
        if re.fullmatch(r"j\d+", self.id or ""):
            raise ValueError(t("ids such as j2 are Crew's own. Choose a name, such as morning"))
        scripts = self.script, self.script_name
        if sum(map(bool, (self.prompt, self.message, *scripts, self.flow, self.memory))) != 1:
            raise ValueError(
                t("give exactly one of prompt, message, script, script_name, flow and memory")
            )
        if self.then_prompt and not any(scripts):
            raise ValueError(t("then_prompt goes with a script"))
        if (self.output or (self.inputs and not any(scripts))) and not self.flow:
            raise ValueError(t("inputs and output go with a flow, and inputs also with a script"))
        return self

    def _check_start(self, rule: str) -> None:
        starts = {timing.moment_in(self.at, UTC, now) for now in (0, 10**9)} if self.at else set()
        if len(starts) != 1 or self.cron or self.every:
            raise ValueError(t("rrule goes with at, its start as a date such as 2027-01-05 09:00"))
        recurrence.require_a_day(rule, datetime.fromtimestamp(starts.pop(), UTC))


class Shared(Strict):
    """What config.yaml sets for every agent, and agent.yaml may set for one."""

    routes: Names[Route] = []
    max_steps: Annotated[int, Field(ge=1, le=10**6)] = 30
    cost_cap_usd: Cap = 0.50
    context_window: Maybe[Tokens | dict[Route, Tokens]] = None
    tool_output_chars: Annotated[int, Field(ge=50, le=10**6)] = 8000
    approval_ttl_seconds: Seconds = 3600
    autonomous: bool = False
    distrust_outside_text: bool = False
    shell_ask_patterns: Many[Annotated[str, Field(min_length=1)]] = ASK_PATTERNS

    @field_validator("shell_ask_patterns", mode="before")
    @classmethod
    def _only_an_explicit_list_turns_patterns_off(cls, value: Any) -> Any:
        return ASK_PATTERNS if value in (None, "") else value


class Config(Shared):
    providers: dict[str, Provider] = Field(default={}, validate_default=True)
    prices: Section[dict[Route, Price]] = {}
    params: Section[dict[Route, Params]] = {}
    vision_routes: Names[Route] = []
    transcription_route: Maybe[Route] = None
    recall_model: OrOff[Annotated[str, Field(min_length=1)]] = RECALL_MODEL
    whisper_model: str = "base"
    model_timeout_seconds: Seconds = 300
    timezone: Maybe[Zone] = None
    language: Language = "en"
    workers: Annotated[int, Field(ge=1, le=256)] = 16
    daily_cost_cap_usd: Cap = 5
    prune_after_days: OrOff[Days] = 30
    allowed_hosts: Names[Host] = []
    telegram: Section[Telegram] = Field(default_factory=Telegram)
    mcp_servers: Section[dict[str, McpServer]] = {}
    web_search: Section[WebSearch] = Field(default_factory=WebSearch)
    fetch_allow: Names[HostOrNetwork] = []
    trusted_sources: Names[Source] = []
    mail: Section[dict[AccountName, MailAccount]] = {}
    calendars: Section[dict[AccountName, CalendarAccount]] = {}
    apis: Section[dict[AccountName, Api]] = {}

    @field_validator("providers", mode="before")
    @classmethod
    def _with_built_in_providers(cls, value: Any) -> Any:
        given = as_section(value)
        if not isinstance(given, dict):
            return given
        providers: dict[str, Any] = {name: built_in(name) for name in KNOWN_PROVIDERS}
        for name, entry in given.items():
            fields = {"base_url": entry} if entry and isinstance(entry, str) else as_section(entry)
            if isinstance(fields, dict):
                fields = built_in(name, "base_url" in fields) | fields
            providers[name] = fields
        return providers

    def trusts(self, source: str) -> bool:
        """A host that is listed with no port is trusted on any. A leading www. does not count."""
        names = {source.lower(), re.sub(r"(?<=\S):\d+$", "", source.lower())}
        return any(
            name.removeprefix("www.") == each.removeprefix("www.")
            or (each.startswith("*.") and f".{name}".endswith(each[1:]))
            for each in self.trusted_sources
            for name in names
        )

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
    permissions: Permissions = {}
    delegates: Names[str] | None = None
    workspace: str = ""
    shell_env: Names[VariableName] = []
    shell_network: bool = True
    private: bool = False
    mcp: Names[str] = []
    mail: Names[str] = []
    calendars: Names[str] = []
    apis: Names[str] = []
    script_calls: AnyCase[Literal["read_only", "gated", "none"]] = "read_only"
    memory_consolidate: OrOff[Cron] = None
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
            raise ValueError(t("give each schedule an id of its own, such as id: morning"))
        return listed
