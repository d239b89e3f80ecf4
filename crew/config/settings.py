"""The home's config.yaml as it stands now."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from crew.base.errors import ConfigError
from crew.base.files import read_text
from crew.base.home import home
from crew.base.secrets import remember
from crew.base.translation import in_language
from crew.base.watching import Reloading, following
from crew.config.providers import KNOWN_PROVIDERS
from crew.config.reader import Document
from crew.config.schema import Config
from crew.text import t, timing


def parse_config(text: str) -> Config:
    document = Document(home.config, text)
    declared = document.data.get("providers")
    names = [*KNOWN_PROVIDERS, *(declared if isinstance(declared, dict) else ())]
    return document.check(Config, providers=names)


def _load() -> Config:
    if (misnamed := home.config.with_suffix(".yml")).exists() and not home.config.exists():
        raise ConfigError(t("{misnamed} is not read. Rename it to config.yaml.", misnamed=misnamed))
    loaded = parse_config(read_text(home.config))
    names = [provider.api_key_env for provider in loaded.providers.values()]
    remember(
        *(os.environ.get(name or "", "").strip() for name in [*names, loaded.telegram.token_env])
    )
    return loaded


@cache
def _source(root: Path) -> Reloading[Config]:
    return Reloading(_load, home.config)


@following
def config() -> Config:
    return _source(home.root).get()


@contextmanager
def owners_language() -> Iterator[None]:
    """Steps and the page's requests have it already. Any other thread starts in English."""
    with in_language(config().language):
        yield


def config_problem() -> str | None:
    with suppress(ConfigError):
        config()
    return _source(home.root).problem


def local_time(moment: float) -> str:
    return timing.local(moment, config().zone)
