"""Who may ask: the Host and Origin checks, the token, and the login cookie."""

import hashlib
import hmac
import secrets
from urllib.parse import urlsplit

import bottle

from crew.base.home import home
from crew.base.secrets import login_token, remember
from crew.config.settings import config
from crew.models.routes import LOOPBACK
from web.http import Forbidden, Unauthorized

COOKIE_SECONDS = 90 * 86400


class Auth:
    def __init__(self, bound_host: str) -> None:
        self._hosts = {*LOOPBACK, bound_host.lower()}
        self._token = login_token()
        # The printed link ends up in logs, so it carries a code that dies with this process.
        self.link_code = secrets.token_urlsafe(18)
        self._session = hmac.new(self._token.encode(), b"session", hashlib.sha256).hexdigest()
        remember(self._session)
        # Browsers share cookies between ports, so each home needs a name of its own.
        self._cookie = f"crew_{hashlib.sha256(bytes(home.root)).hexdigest()[:8]}"

    def check_source(self) -> None:
        """Refuses a name that was rebound to this machine, and a request made by another site."""
        host = bottle.request.environ.get("HTTP_HOST", "").lower()
        if _host_name(host) not in self._hosts | set(config().allowed_hosts):
            raise Forbidden(
                f"The host '{host[:100]}' is not allowed. If that name is yours, "
                "add it to allowed_hosts in config.yaml."
            )
        origin = bottle.request.environ.get("HTTP_ORIGIN")
        if origin is not None and not _is_own(origin.lower(), host):
            raise Forbidden(f"A request from '{origin[:100]}' is refused. Use Crew's own page.")

    def check_login(self) -> None:
        environ = bottle.request.environ
        scheme, _, bearer = environ.get("HTTP_AUTHORIZATION", "").partition(" ")
        if scheme.lower() == "bearer" and _same(bearer.strip(), self._token):
            return
        if not self.has_cookie():
            raise Unauthorized(
                "Log in first: send `Authorization: Bearer <token>`, "
                "with the token from the file `token` in Crew's home."
            )
        # A browser sends the cookie for any site's form, but always says whose form it was.
        if bottle.request.method not in ("GET", "HEAD") and "HTTP_ORIGIN" not in environ:
            raise Forbidden("A change made with the login cookie needs an Origin header.")

    def has_cookie(self) -> bool:
        return _same(bottle.request.get_cookie(self._cookie) or "", self._session)

    def log_in(self, offered: str) -> bool:
        accepted = _same(offered.strip(), self._token) or _same(offered, self.link_code)
        if accepted:
            self._set_cookie(self._session, COOKIE_SECONDS)
        return accepted

    def log_out(self) -> None:
        self._set_cookie("", 0)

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
