"""Handing a message to an SMTP server, for all of its recipients or for none."""

import base64
import smtplib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from urllib.parse import urlsplit

from crew.base.errors import CutOff, ToolError, Unavailable
from crew.base.files import decode
from crew.config.accounts import PORTS, MailAccount
from crew.office import logins
from crew.text import excerpt, t


def submit(
    account: MailAccount, recipients: list[str], data: bytes, before_data: Callable[[], object]
) -> None:
    """Only after CutOff may it have left. Any other error means that it has not."""
    with connected(account) as server:
        _require_success(account, *server.mail(account.address))
        for each in recipients:
            _require_success(account, *server.rcpt(each), about=each)
        before_data()
        try:
            code, said = server.data(data)
        except smtplib.SMTPDataError as refusal:
            code, said = (
                refusal.smtp_code,
                b"" if isinstance(refusal.smtp_error, str) else refusal.smtp_error,
            )
        except OSError as error:
            raise CutOff(
                f"The connection broke while the message was handed over ({error})"
            ) from None
        if code < 200:
            raise CutOff("The server's answer to the message could not be read")
        _require_success(account, code, said)


@contextmanager
def connected(account: MailAccount, secret: str | None = None) -> Iterator[smtplib.SMTP]:
    if not account.smtp:
        raise logins.AccountFault(t("This account has no smtp server, so it cannot send."))
    place, tls = urlsplit(account.smtp), logins.tls_for(account)
    host, secret = place.hostname or "", logins.secret_of(account) if secret is None else secret
    kind = partial(smtplib.SMTP_SSL, context=tls) if place.scheme == "smtps" else smtplib.SMTP
    with logins.naming_faults(account.smtp):
        # The machine's own name is no business of the recipient's, and looking it up can be slow.
        server = kind(
            host, place.port or PORTS[place.scheme], "[127.0.0.1]", timeout=logins.CONNECT_SECONDS
        )
        try:
            server.ehlo_or_helo_if_needed()
            if place.scheme == "smtp" and server.has_extn("starttls"):
                server.starttls(context=tls)
                server.ehlo_or_helo_if_needed()
            elif place.scheme == "smtp":
                logins.require_loopback(host)
            if server.sock:
                server.sock.settimeout(logins.READ_SECONDS)
            if secret and server.has_extn("auth"):
                _log_in(server, account, secret)
            yield server
            with suppress(OSError):
                server.quit()
        finally:
            server.close()


def _log_in(server: smtplib.SMTP, account: MailAccount, secret: str) -> None:
    user, offered = account.user or account.address, server.esmtp_features["auth"].upper().split()

    def by(mechanism: str, *answers: str) -> None:
        """smtplib's own login takes only ASCII, and has no XOAUTH2."""
        first, *later = (base64.b64encode(each.encode()).decode() for each in answers)
        code, said = server.docmd("AUTH", f"{mechanism} {first}")
        if code == 334:  # It wants the password or, having refused a token, an empty line.
            code, said = server.docmd("".join(later))
        if code >= 500:
            raise logins.Refused(urlsplit(account.smtp or "").hostname or "", user, decode(said))
        _require_success(account, code, said)

    plain = ("PLAIN", f"\0{user}\0{secret}") if "PLAIN" in offered else ("LOGIN", user, secret)
    token = f"user={user}\1auth=Bearer {secret}\1\1"
    logins.log_in(account, secret, offered, partial(by, *plain), partial(by, "XOAUTH2", token))


def _require_success(account: MailAccount, code: int, said: bytes, about: str = "") -> None:
    if not 200 <= code < 300:
        answer = f"{code} {excerpt(decode(said), 300)}"
        words = partial(_refusal, account.smtp, about, answer)
        raise Unavailable(words) if code < 500 else ToolError(words())


def _refusal(server: str | None, about: str, answer: str) -> str:
    if about:
        return t(
            "Not sent to anyone. {server} answered for {about}: {answer}",
            server=server,
            about=about,
            answer=answer,
        )
    return t("Not sent to anyone. {server} answered: {answer}", server=server, answer=answer)
