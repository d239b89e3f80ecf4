"""From a route, provider:model, to the address and key that serve it."""

from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from crew.base import secrets
from crew.base.errors import ConfigError
from crew.base.files import digest
from crew.base.home import home
from crew.config.providers import KnownProvider, ProtocolName, known_as
from crew.config.settings import config
from crew.text import t

LOOPBACK = ("localhost", "127.0.0.1", "::1")


def no_routes() -> str:
    return t(
        "No model is set up yet. Add a provider or a local server with `crew init` or on the page, "
        "or run `crew demo` to try Crew without one."
    )


def no_local_route() -> str:
    return t(
        "A private agent uses only models on this machine, and it has none for this. Add a route "
        "whose provider is at localhost or 127.0.0.1."
    )


@dataclass(frozen=True)
class Endpoint:
    provider: str
    base_url: str
    key_name: str | None = None
    key: str | None = field(default=None, repr=False)
    protocol: ProtocolName = "chat"
    is_being_set_up: bool = False  # So it is mended where it was typed, and not in a file.

    @property
    def known(self) -> KnownProvider:
        return known_as(self.provider, self.base_url)

    @property
    def fingerprint(self) -> str:
        """Shows that the address or the key has changed. It is too short to give the key away."""
        return digest([self.base_url, self.key])[:6]


def provider_of(route: str) -> str:
    return route.partition(":")[0]


def model_of(route: str) -> str:
    return route.partition(":")[2]


def is_local(route: str) -> bool:
    """Ollama passes its cloud models on to another machine."""
    provider = config().providers.get(provider_of(route))
    host = urlsplit(provider.base_url).hostname if provider else None
    return host in LOOPBACK and not route.endswith((":cloud", "-cloud"))


def lacks_price(route: str) -> bool:
    """Whether its calls probably cost money that no cap would see."""
    provider = config().providers.get(provider_of(route))
    if provider is None or route in config().prices:
        return False
    known = known_as(provider_of(route), provider.base_url)
    is_public = urlsplit(provider.base_url).scheme == "https" and not is_local(route)
    return bool(provider.api_key_env or is_public) and not known.reports_cost


def price_warning(route: str) -> str:
    return t(
        "{route} has no known price, so no cost cap covers it. Add it under prices in config.yaml, "
        "in US dollars for a million tokens, like this: {example}",
        route=route,
        example=f'"{route}": {{input: 2, cached_input: 0.2, output: 10}}',
    )


def endpoint(route: str) -> Endpoint:
    name = provider_of(route)
    provider = config().providers.get(name)
    if provider is None:
        raise ConfigError(
            t("The provider '{name}' is not in {file}. Add it there.", name=name, file=home.config)
        )
    key = secrets.key(provider.api_key_env) if provider.api_key_env else None
    if provider.api_key_env and not key:
        raise ConfigError(
            t(
                "The key for {name} is missing. Add {api_key_env}=... to {file}, or run `crew "
                "init`.",
                name=name,
                api_key_env=provider.api_key_env,
                file=home.env,
            )
        )
    return Endpoint(name, provider.base_url, provider.api_key_env, key, provider.protocol)


def fingerprint_of(route: str) -> str | None:
    """None while its key is missing."""
    with suppress(ConfigError):
        return endpoint(route).fingerprint
    return None
