"""Mail accounts and calendars, as config.yaml has them."""

import re
from functools import partial
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from crew.config.values import AnyCase, Maybe, Strict, VariableName
from crew.text import t

PORTS = {"imaps": 993, "imap": 143, "smtps": 465, "smtp": 587}
ADDRESS = re.compile(r"[\w.!#$%&'*+/^`{|}~=?-]{1,64}@[A-Za-z0-9][A-Za-z0-9.-]{0,252}", re.ASCII)


def _server(protocol: str, text: str) -> str:
    """A bare host gets TLS from the start, unless its port is one for STARTTLS."""
    if "://" not in (text := text.strip()):
        is_upgraded = text.endswith((":143", ":587", ":25"))
        text = f"{protocol}{'' if is_upgraded else 's'}://{text}"
    try:
        parts = urlsplit(text)
        is_whole = parts.scheme in (protocol, f"{protocol}s") and parts.hostname and parts.port != 0
        (parts.hostname or "").encode("idna")
    except ValueError:
        is_whole = False
    if not is_whole or parts.path.strip("/") or " " in text:
        raise ValueError(
            t("give a server such as {protocol}s://{protocol}.example.org", protocol=protocol)
        )
    if parts.username:
        raise ValueError(t("keep the login out of the address. Use user and password_env"))
    return f"{parts.scheme}://{parts.netloc.lower()}"


def _mail_address(text: str) -> str:
    if not ADDRESS.fullmatch(text := text.strip()) or "=?" in text:
        raise ValueError(t("give one address, such as me@example.org"))
    return text


def _calendar_url(text: str) -> str:
    text = re.sub("(?i)^webcals?://", "https://", text.strip())
    if "://" not in text and not text.lower().endswith(".ics"):
        text = f"https://{text}"
    if "://" in text and not text.startswith("file://"):
        parts = urlsplit(text)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError(t("give an address that starts with https://, or an .ics file's path"))
        if parts.password:
            raise ValueError(t("keep the login out of the address. Use user and password_env"))
    return text


AccountName = Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{1,40}$")]


class Login(Strict):
    user: Maybe[str] = None
    password_env: Maybe[VariableName] = None
    password_command: Maybe[str] = None  # It prints a password, or a token for XOAUTH2.
    auth: Maybe[AnyCase[Literal["password", "xoauth2"]]] = None
    ca_file: Maybe[str] = None  # For a server with a certificate of its own making.

    @model_validator(mode="after")
    def _one_secret(self) -> Self:
        if self.password_env and self.password_command:
            raise ValueError(t("give either password_env or password_command"))
        return self


class MailAccount(Login):
    address: Annotated[str, AfterValidator(_mail_address)]
    name: Maybe[Annotated[str, BeforeValidator(lambda text: " ".join(str(text).split()))]] = None
    imap: Annotated[str, AfterValidator(partial(_server, "imap"))]
    smtp: Maybe[Annotated[str, AfterValidator(partial(_server, "smtp"))]] = None


class CalendarAccount(Login):
    url: Annotated[str, Field(min_length=1), AfterValidator(_calendar_url)]
