"""What every connection to an account needs: its secret, TLS, and words for what went wrong."""

import socket
import ssl
import subprocess
from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager, suppress
from ipaddress import ip_address
from pathlib import Path

from crew.base import secrets
from crew.base.errors import ToolError, Unavailable
from crew.base.files import decode
from crew.base.home import home
from crew.config.accounts import Login
from crew.text import excerpt, t

CONNECT_SECONDS, READ_SECONDS = 15, 90
COMMAND_SECONDS = 30
SHORTEST_TOKEN = 40


class AccountFault(ToolError):
    """Trying again will not help until the owner has mended it."""


class Refused(AccountFault):
    def __init__(self, host: str, user: str, said: object) -> None:
        super().__init__(
            t(
                "{host} refused the login of {user} ({said}). Most providers want an app "
                "password, not the usual one. A saved one is changed on its card in Connections.",
                host=host,
                user=user,
                said=excerpt(secrets.redact(str(said)), 200),
            )
        )


def secret_of(login: Login) -> str:
    """Empty if it has none."""
    secret = _printed_by(login.password_command) if login.password_command else ""
    if login.password_env and not (secret := secrets.variable(login.password_env) or ""):
        raise AccountFault(t("Put {name} in {file}.", name=login.password_env, file=home.env))
    secrets.remember(secret)
    return secret


def _printed_by(command: str) -> str:
    try:
        done = subprocess.run(
            command,
            shell=True,
            cwd=home.root,
            input=b"",
            capture_output=True,
            timeout=COMMAND_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise AccountFault(t("password_command took over {n} s.", n=COMMAND_SECONDS)) from None
    if done.returncode or not (lines := decode(done.stdout).strip().splitlines()):
        said = excerpt(secrets.redact(decode(done.stderr)), 200)
        raise AccountFault(
            t(
                "password_command printed no password (exit code {code}). {said}",
                code=done.returncode,
                said=said,
            ).strip()
        )
    return lines[0].strip()


def log_in(
    login: Login,
    secret: str,
    offered: Container[str],
    by_password: Callable[[], object],
    by_token: Callable[[], object],
) -> None:
    """Unless `auth` says which, a command may print either. The likelier is tried first."""
    ways = [by_token] if login.auth == "xoauth2" else [by_password]
    if login.password_command and not login.auth and "XOAUTH2" in offered:
        ways.insert(len(secret) < SHORTEST_TOKEN, by_token)
    for way in ways[:-1]:
        with suppress(Refused):
            way()
            return
    ways[-1]()


def tls_for(login: Login) -> ssl.SSLContext:
    context = ssl.create_default_context()
    try:
        if login.ca_file:
            context.load_verify_locations(home.root / Path(login.ca_file).expanduser())
    except OSError as error:
        raise AccountFault(
            t("ca_file cannot be read as a certificate: {why}.", why=error)
        ) from None
    return context


def require_loopback(host: str) -> None:
    """For a connection that is not encrypted."""
    with suppress(ValueError):
        if host == "localhost" or ip_address(host).is_loopback:
            return
    raise AccountFault(
        t(
            "{host} offers no encryption at that address, so the password was not sent. "
            "Use its address for TLS.",
            host=host,
        )
    )


@contextmanager
def naming_faults(server: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise fault_for(server, error) from None


def fault_for(server: str, error: BaseException) -> ToolError:
    cause: BaseException | None = error
    while cause and not isinstance(cause, ssl.SSLError | socket.gaierror):
        cause = cause.__cause__ or cause.__context__
    if isinstance(cause, ssl.SSLCertVerificationError):
        return AccountFault(
            t(
                "The certificate of {server} is not trusted ({why}), so nothing was sent. "
                "If it is your own, name it as ca_file in config.yaml, or with --ca-file.",
                server=server,
                why=cause.verify_message,
            )
        )
    if isinstance(cause, ssl.SSLError) and cause.reason in (
        "WRONG_VERSION_NUMBER",
        "RECORD_LAYER_FAILURE",
    ):
        return AccountFault(
            t(
                "{server} does not start with TLS. Check its port, "
                "or put imap://, smtp:// or http:// before it.",
                server=server,
            )
        )
    if isinstance(cause, socket.gaierror):
        return Unavailable(
            lambda: t("{server} cannot be found. Check its name, and the network.", server=server)
        )
    why = excerpt(getattr(error, "strerror", None) or str(error) or type(error).__name__, 200)
    return no_answer(server, why)


def no_answer(server: str, why: object) -> Unavailable:
    return Unavailable(lambda: t("{server} does not answer ({why}).", server=server, why=why))
