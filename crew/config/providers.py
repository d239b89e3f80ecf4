"""The providers that Crew knows by name. All that is peculiar to one of them is in its row."""

import re
from dataclasses import dataclass, field
from enum import StrEnum, auto
from functools import lru_cache
from typing import Any, Literal
from urllib.parse import urlsplit

ProtocolName = Literal["chat", "responses", "anthropic"]


class Quirk(StrEnum):
    """A way in which requests are fitted to a route."""

    SIGNED_CALLS = auto()  # Each round of calls needs a thought signature.
    REASONED_CALLS = auto()  # Each round of calls needs its reasoning, even if that is empty.
    SHORT_IDS = auto()  # A call's id is nine letters or digits.
    ANSWERED_RESULTS = auto()  # No user message may follow a tool's result.
    LATE_TOOLS = auto()  # A tool can be added in mid-history, which keeps the cached start.
    NO_OPTIONS = auto()  # It refuses the protocol's optional fields.


# What a provider says when a request lacks a quirk. So one behind a gateway is fitted too.
COMPLAINTS = {
    Quirk.SIGNED_CALLS: re.compile(r"(?i)missing.{0,20}thought.?signature"),
    Quirk.REASONED_CALLS: re.compile(
        r"(?i)reasoning_content.{0,60}(must|missing)|missing.{0,9}reasoning_c"
    ),
    Quirk.SHORT_IDS: re.compile(r"(?i)tool.?call.?id.{0,200}(length of 9|\bnine\b|\b9 )"),
    Quirk.ANSWERED_RESULTS: re.compile(r"(?i)role 'user' after role 'tool'"),
    Quirk.NO_OPTIONS: re.compile(
        r"(?i)stream_options|cache_control|prompt_cache_key|defer_loading|tool_reference"
        r"|additional_tools|encrypted content is not supported|['`\"]include['`\"]"
    ),
}


@dataclass(frozen=True)
class LoadedModels:
    """Where a local server says what window it has given a model. Paths are beside its /v1."""

    path: str
    key: str  # Of the list in the answer.
    fix: str  # The server's own setting.
    load_path: str | None = None  # Posting a model's name here loads it.


@dataclass(frozen=True, eq=False)
class KnownProvider:
    title: str = ""
    base_url: str = ""
    api_key_env: str | None = None
    keys_at: str = ""
    protocol: ProtocolName = "chat"

    quirks: frozenset[Quirk] = frozenset()
    makes: str | None = None  # Its models' names. They need its quirks at any other address too.
    options: dict[str, Any] = field(default_factory=dict)  # For each chat request.
    options_by_model: dict[str, dict[str, Any]] = field(default_factory=dict)
    options_with_schema: dict[str, Any] = field(default_factory=dict)
    session_field: str | None = None  # Keeps a conversation near its cache.
    chat_limit_field: str = "max_tokens"
    reserves_credit: bool = False  # For the longest reply that is allowed, so a limit is sent.
    reports_cost: bool = False
    loaded: LoadedModels | None = None  # If it may cut a long prompt without a word.

    cheap: str | None = None  # The models to propose, where its list has no prices.
    seeing: str | None = None  # Those that take images, where its list does not say.
    id_prefix: str = ""  # In its list, but not in a request.


KNOWN_PROVIDERS = {
    "openrouter": KnownProvider(
        "OpenRouter",
        "https://openrouter.ai/api/v1",
        "OPENROUTER_API_KEY",
        "https://openrouter.ai/keys",
        # Without this, small endpoints silently drop the middle of the prompt.
        options={"plugins": [{"id": "context-compression", "enabled": False}]},
        options_by_model={r"^~?anthropic/": {"cache_control": {"type": "ephemeral"}}},
        options_with_schema={"provider": {"require_parameters": True}},
        session_field="session_id",
        reserves_credit=True,
        reports_cost=True,
    ),
    "openai": KnownProvider(
        "OpenAI",
        "https://api.openai.com/v1",
        "OPENAI_API_KEY",
        "https://platform.openai.com/api-keys",
        "responses",
        quirks=frozenset({Quirk.LATE_TOOLS}),
        session_field="prompt_cache_key",
        chat_limit_field="max_completion_tokens",
        cheap=r"^gpt-.*(mini|luna)$",
        seeing=r"^gpt-(4o|4\.1|[5-9])",
    ),
    "anthropic": KnownProvider(
        "Anthropic",
        "https://api.anthropic.com/v1",
        "ANTHROPIC_API_KEY",
        "https://platform.claude.com/settings/keys",
        "anthropic",
        quirks=frozenset({Quirk.LATE_TOOLS}),
        cheap="haiku",
        seeing="^claude",
    ),
    "gemini": KnownProvider(
        "Gemini",
        "https://generativelanguage.googleapis.com/v1beta/openai",
        "GEMINI_API_KEY",
        "https://aistudio.google.com/apikey",
        quirks=frozenset({Quirk.SIGNED_CALLS}),
        makes="gemini",
        cheap=r"^gemini-flash(-lite)?-latest$",
        seeing="^gemini",
        id_prefix="models/",
    ),
    "deepseek": KnownProvider(
        "DeepSeek",
        "https://api.deepseek.com/v1",
        "DEEPSEEK_API_KEY",
        "https://platform.deepseek.com/api_keys",
        quirks=frozenset({Quirk.REASONED_CALLS}),
        makes="^deepseek-(chat|reasoner|flash|pro|v)",
        cheap="flash|chat",
    ),
    "groq": KnownProvider(
        "Groq",
        "https://api.groq.com/openai/v1",
        "GROQ_API_KEY",
        "https://console.groq.com/keys",
        cheap=r"gpt-oss-\d+b",
    ),
    "mistral": KnownProvider(
        "Mistral",
        "https://api.mistral.ai/v1",
        "MISTRAL_API_KEY",
        "https://console.mistral.ai/api-keys",
        quirks=frozenset({Quirk.SHORT_IDS, Quirk.ANSWERED_RESULTS}),
        makes="(mi|mini|magi|dev|code)stral|[mp]ixtral",
        cheap="^mistral-(small|medium)-latest$",
    ),
    "ollama": KnownProvider(
        "Ollama",
        "http://localhost:11434/v1",
        loaded=LoadedModels("/api/ps", "models", "OLLAMA_CONTEXT_LENGTH=64000", "/api/generate"),
    ),
    "lmstudio": KnownProvider(
        "LM Studio",
        "http://localhost:1234/v1",
        loaded=LoadedModels("/api/v0/models", "data", "Context Length 64000"),
    ),
    "llamacpp": KnownProvider("llama.cpp", "http://localhost:8080/v1"),
}
UNKNOWN = KnownProvider()


@lru_cache(maxsize=256)
def known_as(name: str, base_url: str) -> KnownProvider:
    """By its address, under whatever name the owner gave it, or else by that name."""
    at = urlsplit(base_url)
    for known in KNOWN_PROVIDERS.values():
        usual = urlsplit(known.base_url)
        if at.port == usual.port and (known.loaded or at.hostname == usual.hostname):
            return known
    return KNOWN_PROVIDERS.get(name, UNKNOWN)


@lru_cache(maxsize=256)
def quirks_of(provider: KnownProvider, model: str) -> frozenset[Quirk]:
    if provider is not UNKNOWN:
        return provider.quirks
    makers = (each for each in KNOWN_PROVIDERS.values() if each.makes)
    return next((m.quirks for m in makers if re.search(str(m.makes), model.lower())), frozenset())


def name_for(typed: str) -> str:
    """A provider's name in config.yaml, from its title as people spell it."""
    plain = re.sub(r"[\W_]", "", typed.lower())
    return plain if plain in KNOWN_PROVIDERS else typed


def built_in(name: str, has_own_address: bool = False) -> dict[str, Any]:
    """The settings that a provider has unless config.yaml gives others."""
    known = KNOWN_PROVIDERS.get(name)
    # Owners have used the other names for servers of their own, which must get no other's key.
    if not known or (has_own_address and name != "openrouter"):
        return {}
    return {key: getattr(known, key) for key in ("base_url", "api_key_env", "protocol")}
