"""Adding, changing and removing an account. Nothing is saved unless it works."""

import re
from collections.abc import Mapping
from contextlib import suppress
from itertools import count
from typing import Any, TypeVar

from pydantic import ValidationError

from crew import agents
from crew.agents import templates
from crew.base import secrets
from crew.base.errors import BadInput, ConfigError, NotFound, ToolError, suggest
from crew.base.files import read_text, write_file
from crew.config.accounts import CalendarAccount, MailAccount
from crew.config.editor import REMOVED, change_config, with_changes
from crew.config.reader import first_fault
from crew.config.settings import config
from crew.office import probing
from crew.office.presets import PRESETS, preset_for
from crew.text import t

SECRETARY = "secretary"
Account = TypeVar("Account", MailAccount, CalendarAccount)


def usual_agent() -> str:
    return SECRETARY if SECRETARY in agents.agent_ids() else agents.MASTER


def add_mail(given: Mapping[str, Any], password: str) -> list[str]:
    """`given` has an address, and may have a provider, an agent, an `account` name and any setting.

    Returns what the owner is to be told.
    """
    address, provider = (given.get("address") or "").strip(), (given.get("provider") or "").lower()
    if provider and provider not in PRESETS:
        raise BadInput(
            t(
                "There is no provider '{provider}'. {hint}",
                provider=provider[:40],
                hint=suggest(provider, PRESETS),
            )
        )
    preset = PRESETS.get(provider) or preset_for(address)
    if preset.needs_token and not (given.get("password_command") or given.get("imap")):
        raise BadInput(
            t(
                "{provider} takes no password, only an OAuth token. "
                "Give a password_command that prints one: see docs/mail.md.",
                provider=preset.title,
            )
        )
    account = _read(MailAccount, given, imap=preset.imap, smtp=preset.smtp)
    if not (password.strip() or account.password_command):
        raise BadInput(t("Give the account's password."))
    is_guessed = not (preset.title or given.get("imap"))
    _require_working(
        account,
        password,
        t("Crew guessed the servers. Give yours, or choose your provider.") if is_guessed else "",
    )
    same = (name for name, each in config().mail.items() if each.address.lower() == address.lower())
    told = _save("mail", next(same, None), account, password, given)
    if preset.calendar and password.strip() and not given.get("imap"):
        try:
            told += add_calendar(
                {
                    "url": preset.calendar,
                    "user": account.user or address,
                    "agent": given.get("agent"),
                },
                password,
            )
        except BadInput as error:
            told.append(t("Its calendar was not added. {why}", why=error))
    return told


def add_calendar(given: Mapping[str, Any], password: str) -> list[str]:
    account = _read(CalendarAccount, given)
    if password.strip() and not account.user:
        raise BadInput(t("Give the user that the password is for."))
    _require_working(account, password)
    same = (
        n
        for n, each in config().calendars.items()
        if (each.url.rstrip("/"), each.user) == (account.url.rstrip("/"), account.user)
    )
    return _save("calendars", next(same, None), account, password, given)


def named(kind: str, name: str) -> MailAccount | CalendarAccount:
    present: dict[str, MailAccount | CalendarAccount] = getattr(config(), kind)
    if name not in present:
        words = t("There is no account “{name}”.", name=name[:40])
        raise NotFound(f"{words} {suggest(name[:40], present)}")
    return present[name]


def change_password(kind: str, name: str, password: str) -> None:
    if not password.strip():
        raise BadInput(t("Give the account's password."))
    account = named(kind, name).model_copy(update={"password_command": None})
    _require_working(account, password)
    login = {"password_env": _keep_password(kind, name, password), "password_command": REMOVED}
    change_config({kind: {name: login}})


def remove(kind: str, name: str) -> None:
    """Crew forgets it, and the password that Crew saved for it. Nothing changes on its server."""
    named(kind, name)
    for agent_id in agents.agent_ids():
        with suppress(ConfigError):  # `crew check` names that agent's faults, this one too.
            if name in getattr(agents.agent(agent_id).settings, kind):
                take(kind, name, agent_id)
    change_config({kind: {name: REMOVED}})
    others = (*config().mail.values(), *config().calendars.values())
    if (variable := _variable_for(kind, name)) not in {each.password_env for each in others}:
        secrets.remove_variable(variable)


def give(kind: str, name: str, agent_id: str) -> list[str]:
    """Returns what the owner is to be told."""
    if is_new := agent_id == SECRETARY and agent_id not in agents.agent_ids():
        templates.install(SECRETARY)
    if not {name, "*"} & set(held := getattr(agents.agent(agent_id).settings, kind)):
        _set_accounts(agent_id, kind, [*held, name])
    added = t(
        "The secretary has joined your crew. It writes a brief at 07:30 on working days, which "
        "you can pause under Jobs. The master can hand it work."
    )
    return [added] if is_new else []


def take(kind: str, name: str, agent_id: str) -> None:
    held = getattr(agents.agent(agent_id).settings, kind)
    every = getattr(config(), kind) if "*" in held else held
    _set_accounts(agent_id, kind, [each for each in every if each != name])


def _set_accounts(agent_id: str, kind: str, names: list[str]) -> None:
    path = agents.agent(agent_id).folder / "agent.yaml"
    agents.parse_settings(path, changed := with_changes(read_text(path), {kind: names}))
    write_file(path, changed.encode())


def _read(shape: type[Account], given: Mapping[str, Any], **usual: str) -> Account:
    if (name := given.get("account")) and not re.fullmatch(r"[A-Za-z0-9_-]{1,40}", name):
        raise BadInput(t("Name the account with up to 40 letters, digits, - and _."))
    if (agent_id := given.get("agent")) and agent_id != SECRETARY:
        agents.agent(agent_id)
    own = {
        key: value.strip()
        for key, value in given.items()
        if key in shape.model_fields and (value or "").strip()
    }
    try:
        return shape.model_validate(usual | own)
    except ValidationError as invalid:
        raise BadInput(first_fault(invalid)) from None


def _require_working(account: MailAccount | CalendarAccount, password: str, hint: str = "") -> None:
    try:
        for probe in probing.probes_of(account).values():
            probe(None if account.password_command else password.strip())
    except ToolError as error:
        raise BadInput(
            " ".join(filter(None, [str(error), hint, t("Nothing was saved.")]))
        ) from None


def _save(
    kind: str,
    known_as: str | None,
    account: MailAccount | CalendarAccount,
    password: str,
    given: Mapping[str, Any],
) -> list[str]:
    present = getattr(config(), kind)
    unused = (name for n in count(1) if (name := f"home{n if n > 1 else ''}") not in present)
    name = given.get("account") or known_as or next(unused)
    if name in present and name != known_as:
        raise BadInput(
            t("Another account is called “{name}”. Remove it, or choose another name.", name=name)
        )
    settings = account.model_dump(exclude_none=True)
    if password.strip() and not account.password_command:
        settings["password_env"] = _keep_password(kind, name, password)
    stale = dict.fromkeys(type(account).model_fields.keys() - {"name"}, REMOVED)
    changes: dict[str, Any] = {kind: {name: stale | settings if name in present else settings}}
    # For the whole home, since its text reaches other agents too.
    if is_guard_new := "distrust_outside_text" not in config().model_fields_set:
        changes["distrust_outside_text"] = True
    change_config(changes)
    agent_id, what = (
        given.get("agent") or usual_agent(),
        t("Mail") if kind == "mail" else t("Calendar"),
    )
    works = t(
        "{what} “{name}” works, and {agent} can use it.", what=what, name=name, agent=agent_id
    )
    guarded = t(
        "Anyone can write to it, so distrust_outside_text is now on: a chat that has read mail "
        "or a page asks before it sends anything out."
    )
    return [works, *give(kind, name, agent_id), *[guarded] * is_guard_new]


def _variable_for(kind: str, name: str) -> str:
    return f"{kind.removesuffix('s')}_{name}_password".upper().replace("-", "_")


def _keep_password(kind: str, name: str, password: str) -> str:
    secrets.save_variable(variable := _variable_for(kind, name), password.strip())
    return variable
