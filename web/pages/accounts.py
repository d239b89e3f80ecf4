"""Mail accounts and calendars: adding one, giving it to an agent, and how each stands."""

from dataclasses import dataclass, field
from urllib.parse import urlsplit

from crew import agents
from crew.agents import Agent
from crew.config.accounts import MailAccount
from crew.office import accounts
from crew.office.presets import PRESETS
from crew.text import t
from web.http import Routes, form
from web.rendering import page, see_other
from workflows.office import health, setup
from workflows.seams import engine

# A command is typed in config.yaml or the terminal only.
_FIELDS = ("address", "provider", "imap", "smtp", "user", "name", "url", "agent", "account")
routes = Routes()


@dataclass(frozen=True)
class AccountCard:
    kind: str
    name: str
    place: str
    takes_password: bool
    users: list[str]
    tried_at: float | None
    problems: list[str]


@dataclass
class _Told:
    lines: list[str] = field(default_factory=list)


def last_told() -> list[str]:
    """What the last change to an account had to say."""
    return engine().state(_Told).lines


def tell(lines: list[str]) -> str:
    engine().state(_Told).lines = lines
    return see_other("/connections", changed="accounts")


def cards(crew: list[Agent]) -> list[AccountCard]:
    found = []
    for kind, name, account in health.accounts():
        health.check_soon(account)
        held_by = accounts.mail_of if kind == "mail" else accounts.calendars_of
        # A calendar's address may be its secret.
        place = (
            account.address
            if isinstance(account, MailAccount)
            else urlsplit(account.url).hostname or account.url
        )
        users = [each.id for each in crew if name in held_by(each)]
        takes_password = (kind == "mail" or bool(account.user)) and not account.password_command
        standing = health.standing_of(account)
        found.append(AccountCard(kind, name, place, takes_password, users, *standing))
    return found


def agent_choices() -> list[str]:
    """The secretary is added from its template if it is chosen."""
    return list(dict.fromkeys([setup.SECRETARY, *agents.agent_ids()]))


@routes.get("/connections/<kind:re:mail|calendars>")
def show_form(kind: str) -> str:
    title = t("Add a mail account") if kind == "mail" else t("Add a calendar")
    return page(
        "account", "connections", title, kind=kind, presets=PRESETS, agent_ids=agent_choices()
    )


@routes.post("/connections/<kind:re:mail|calendars>")
def add(kind: str) -> str:
    fields = form()
    given = {name: fields[name] for name in _FIELDS if name in fields}
    add_account = setup.add_mail if kind == "mail" else setup.add_calendar
    return tell(add_account(given, fields.get("password", "")))


@routes.post("/connections/<kind:re:mail|calendars>/<name>")
def act(kind: str, name: str) -> str:
    account, fields = setup.named(kind, name), form()
    if "give" in fields:
        return tell(setup.give(kind, name, fields.get("agent", "")))
    if "take" in fields:
        setup.take(kind, name, fields["take"])
    elif "forget" in fields:
        setup.remove(kind, name)
    elif "password" in fields:
        setup.change_password(kind, name, fields["password"])
        health.check(setup.named(kind, name))
    else:
        health.check(account)
    return see_other("/connections")
