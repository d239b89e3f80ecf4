"""Who may ask: the Host and Origin checks, the token, and the login cookie."""

import hashlib
import hmac
import secrets
from urllib.parse import urlsplit

import bottle

from crew.admin import tokens
from crew.admin.tokens import Scope
from crew.base.files import append_to_file, read_text
from crew.base.home import home
from crew.base.secrets import login_token, remember
from crew.config.settings import config
from crew.models.routes import LOOPBACK
from crew.text import t
from web.http import Forbidden, Unauthorized

COOKIE_SECONDS = 90 * 86400
_IS_LIMITED = "crew.is_limited"


class Auth:
    def __init__(self, bound_host: str) -> None:
        self._hosts = {*LOOPBACK, bound_host.lower()}
        self._token = login_token()
        # The printed link ends up in logs, so it carries a code that dies with this process.
        self.link_code = secrets.token_urlsafe(18)
        self._ended = set(read_text(home.logouts).split())
        remember(self._signature(""))
        # Browsers share cookies between ports, so each home needs a name of its own.
        self._cookie = f"crew_{hashlib.sha256(bytes(home.root)).hexdigest()[:8]}"

    def check_source(self) -> None:
        """Refuses a name that was rebound to this machine, and a request made by another site."""
        host = bottle.request.environ.get("HTTP_HOST", "").lower()
        if _host_name(host) not in self._hosts | set(config().allowed_hosts):
            raise Forbidden(
                t(
                    "The host '{host}' is not allowed. If that name is yours, add it to "
                    "allowed_hosts in config.yaml.",
                    host=host[:100],
                )
            )
        origin = bottle.request.environ.get("HTTP_ORIGIN")
        if origin is not None and not _is_own(origin.lower(), host):
            raise Forbidden(
                t("A request from '{origin}' is refused. Use Crew's own page.", origin=origin[:100])
            )

    def check_login(self, scope: Scope | None = None) -> None:
        """`scope` is what a limited token needs for this route. With none, none will do."""
        environ = bottle.request.environ
        scheme, _, bearer = environ.get("HTTP_AUTHORIZATION", "").partition(" ")
        if scheme.lower() == "bearer" and _same(bearer.strip(), self._token):
            return
        if scheme.lower() == "bearer" and (scopes := tokens.scopes_of(bearer.strip())):
            if scope not in scopes:
                raise Forbidden(
                    t("This token cannot do that. It can only: {names}.", names=", ".join(scopes))
                )
            environ[_IS_LIMITED] = True
            return
        if not self.has_cookie():
            raise Unauthorized(
                t(
                    "Log in first: send `Authorization: Bearer <token>`, with the token from the "
                    "file `token` in Crew's home."
                )
            )
        # A browser sends the cookie for any site's form, but always says whose form it was.
        if bottle.request.method not in ("GET", "HEAD") and "HTTP_ORIGIN" not in environ:
            raise Forbidden(t("A change made with the login cookie needs an Origin header."))

    def has_cookie(self) -> bool:
        """It is an id and its signature. Format 1 gave every browser the same one, with no id."""
        session, _, signature = (bottle.request.get_cookie(self._cookie) or "").rpartition(".")
        return _same(signature, self._signature(session)) and self.stands(self.session())

    def session(self) -> str | None:
        cookie = bottle.request.get_cookie(self._cookie)
        return cookie and hashlib.sha256(cookie.lstrip(".").encode(errors="replace")).hexdigest()

    def stands(self, session: str | None) -> bool:
        return session not in self._ended

    def log_in(self, offered: str) -> bool:
        accepted = _same(offered.strip(), self._token) or _same(offered, self.link_code)
        if accepted:
            session = secrets.token_hex(12)
            self._set_cookie(f"{session}.{self._signature(session)}", COOKIE_SECONDS)
        return accepted

    def log_out(self) -> None:
        """A copy of this browser's cookie stops working too. Other browsers stay logged in."""
        if self.has_cookie() and (session := self.session()):
            self._ended.add(session)
            append_to_file(home.logouts, f"{session}\n".encode())
        self._set_cookie("", 0)

    def _signature(self, session: str) -> str:
        signed = f"session{session}".encode(errors="replace")
        return hmac.new(self._token.encode(), signed, hashlib.sha256).hexdigest()

    def _set_cookie(self, value: str, seconds: int) -> None:
        flags = {
            "httponly": True,
            "samesite": "lax",
            "secure": bottle.request.urlparts.scheme == "https",
        }
        bottle.response.set_cookie(self._cookie, value, max_age=seconds, path="/", **flags)


def _is_own(origin: str, host: str) -> bool:
    if origin in (f"http://{host}", f"https://{host}"):
        return True
    # A proxy may put the address that it forwards to in Host.
    return any(origin == f"https://{name}" for name in config().allowed_hosts)


def _host_name(host: str) -> str | None:
    try:
        return None if "@" in host else urlsplit(f"//{host}").hostname
    except ValueError:
        return None


def _same(offered: str, expected: str) -> bool:
    return hmac.compare_digest(offered.encode(errors="replace"), expected.encode())


def is_limited() -> bool:
    return _IS_LIMITED in bottle.request.environ


def require_owner(**given: object) -> None:
    """For fields that would let a limited token do without the owner's approval."""
    if is_limited() and (used := [name for name, value in given.items() if value]):
        raise Forbidden(t("Only the owner's token may give {used}.", used=used[0]))


def current() -> Auth:
    auth: Auth = bottle.request.app.config["crew.auth"]
    return auth
