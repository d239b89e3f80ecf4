"""Why a server is not connected, in words that say what to do."""

from crew.base.errors import ConfigError
from crew.base.files import storable
from crew.base.secrets import redact
from crew.config.schema import McpServer
from crew.mcp import servers
from crew.text import excerpt, t


class SignInNeeded(Exception):
    pass


class Unreachable(Exception):
    pass


class Refused(Exception):
    """Its argument is the HTTP status."""


def in_words(name: str, server: McpServer, error: BaseException | None, last_words: str) -> str:
    said = t("Its last words: {words}", words=last_words) if last_words else ""
    return storable(redact(f"{_cause(name, server, error)} {said}".strip()))


def how_to_sign_in(name: str) -> str:
    return t(
        "It needs the owner to sign in: on the Connections page, or with `crew mcp login {name}`. "
        "If it takes a key instead, that goes in its headers.",
        name=name,
    )


def _cause(name: str, server: McpServer, error: BaseException | None) -> str:
    match error:
        case None:
            return t("It hung up.")
        case SignInNeeded():
            return how_to_sign_in(name)
        case ConfigError():  # Asked again, it is said in the reader's language.
            try:
                servers.with_variables(server)
            except ConfigError as again:
                return str(again)
        case FileNotFoundError() if server.command:
            return t(
                "There is no program {command}. Install it, or give its full path.",
                command=server.command,
            )
        case TimeoutError():
            return t("It did not answer in time.")
        case Refused(args=(401 | 403 as status,)):
            return t("It refused with HTTP {status}. Check the key in its headers.", status=status)
        case Refused(args=(status,)) if status == 429 or status >= 500:
            return t("It answered HTTP {status}. Crew keeps trying.", status=status)
        case Refused(args=(status,)):
            return t("It answered HTTP {status}. Check its url.", status=status)
    quoted = excerpt(redact(str(error) or type(error).__name__), 300).rstrip(".")
    if isinstance(error, Unreachable):
        return t("It cannot be reached ({cause}). Check its url, and that it runs.", cause=quoted)
    return t("Cause: {cause}.", cause=quoted)
