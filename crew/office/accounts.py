"""Which accounts an agent has, and what is wrong with any before it is contacted."""

from collections.abc import Iterator, Mapping
from typing import TypeVar

from crew.agents import Agent
from crew.base import secrets
from crew.base.errors import ToolError, suggest
from crew.base.home import home
from crew.config.accounts import CalendarAccount, Login, MailAccount
from crew.config.settings import config
from crew.documents.extra import require_office
from crew.text import t

Account = TypeVar("Account", bound=Login)
LIBRARIES = {"mail": ("imapclient",), "calendars": ("icalendar", "recurring_ical_events")}


def mail_of(agent: Agent) -> dict[str, MailAccount]:
    return _given(config().mail, agent.settings.mail)


def calendars_of(agent: Agent) -> dict[str, CalendarAccount]:
    return _given(config().calendars, agent.settings.calendars)


def _given(accounts: Mapping[str, Account], names: list[str]) -> dict[str, Account]:
    wanted = (each for name in names for each in (accounts if name == "*" else [name]))
    return {name: accounts[name] for name in wanted if name in accounts}


def mail_named(agent: Agent, name: str) -> dict[str, MailAccount]:
    """By its name or its address. With no name, all that the agent has."""
    own = mail_of(agent)
    meant = {n: a for n, a in own.items() if name.lower() in ("", n.lower(), a.address.lower())}
    if not meant:
        raise ToolError(f"You have no mail account '{name[:60]}'. {suggest(name[:60], own)}")
    return meant


def problems() -> Iterator[str]:
    for kind, accounts in (("mail", config().mail), ("calendars", config().calendars)):
        try:
            require_office(*LIBRARIES[kind] if accounts else ())
        except ToolError as error:
            yield f"{home.config}: {kind}: {error}"
        for name, account in accounts.items():
            if kind == "mail" and not (account.password_env or account.password_command):
                yield t(
                    "{file}: mail.{name}: give password_env or password_command.",
                    file=home.config,
                    name=name,
                )
            if account.password_env and not secrets.variable(account.password_env):
                yield t(
                    "{file}: {kind}.{name}: put {password_env} in {env}.",
                    file=home.config,
                    kind=kind,
                    name=name,
                    password_env=account.password_env,
                    env=home.env,
                )
