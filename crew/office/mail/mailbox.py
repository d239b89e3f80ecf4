"""A session with an IMAP server. It never marks a message as read, and never expunges another's."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any
from urllib.parse import urlsplit

from crew.base.errors import ToolError, Unavailable, suggest
from crew.base.files import digest
from crew.config.accounts import PORTS, MailAccount
from crew.documents.extra import require_office
from crew.documents.letters import Letter
from crew.office import logins
from crew.text import excerpt, t

_FIELDS = (
    "FROM TO CC REPLY-TO SUBJECT DATE MESSAGE-ID IN-REPLY-TO REFERENCES CONTENT-TYPE "
    "CONTENT-TRANSFER-ENCODING"
)
LONGEST_HEADERS = 30_000
PREVIEW_BYTES = 3000
# By role: the flag that a server may give such a folder, and else its usual names.
ROLES = {
    "sent": (rb"\Sent", ["Sent", "Sent Items", "Sent Messages", "Sent Mail"]),
    "drafts": (rb"\Drafts", ["Drafts"]),
    "archive": (rb"\Archive", ["Archive", "Archives"]),
    "trash": (rb"\Trash", ["Trash", "Deleted Items", "Deleted Messages", "Bin"]),
    "junk": (rb"\Junk", ["Junk", "Spam", "Junk Email", "Bulk Mail"]),
    "everything": (rb"\All", []),
}


@dataclass(frozen=True)
class Summary:
    folder: str
    validity: int
    uid: int
    size: int
    flags: tuple[bytes, ...]
    arrived_at: float
    headers: bytes
    start: bytes  # Of its body.

    @cached_property
    def letter(self) -> Letter:
        # A line of base64 that is cut short would keep all of it from being decoded.
        whole_lines = self.start.rpartition(b"\n")[0] if len(self.start) >= PREVIEW_BYTES else b""
        return Letter.parse(self.headers + (whole_lines or self.start))

    @property
    def sent_at(self) -> float:
        return self.letter.sent_at or self.arrived_at


def fingerprint(letter: Letter) -> str:
    return digest([letter.header(name) for name in ("Message-ID", "Date", "From", "Subject")])


def containing(key: Sequence[str], text: str) -> list[str]:
    """Search keys for some text. IMAPClient would leave these signs unquoted, as syntax."""
    text = unicodedata.normalize("NFC", " ".join(text.split()))
    pieces = re.split(r"[\x00-\x1f\x7f]" if " " in text else r"[\x00-\x1f\x7f(){%*]", text)
    return [word for piece in pieces if piece for word in (*key, piece)]


class Mailbox:
    def __init__(self, client: Any) -> None:
        self.client, self.folder, self.validity = client, "", 0

    @cached_property
    def folders(self) -> dict[str, tuple[bytes, ...]]:
        """With their flags."""
        listed = {str(name): flags for flags, _, name in self.client.list_folders()}
        hollow = {rb"\noselect", rb"\nonexistent"}
        return {
            name: flags for name, flags in listed.items() if not hollow & {f.lower() for f in flags}
        }

    def with_role(self, role: str) -> str | None:
        flag, names = ROLES[role]
        flagged = (name for name, flags in self.folders.items() if flag in flags)
        usual = (
            name
            for each in names
            for name in self.folders
            if re.fullmatch(f"(?i)(INBOX.)?{each}", name)
        )
        return next(flagged, None) or next(usual, None)

    def made_for(self, role: str) -> str:
        """The folder with that role, which is made if there is none."""
        return self.with_role(role) or self.create(ROLES[role][1][0])

    def create(self, name: str) -> str:
        spaces = (
            self.client.namespace().personal if self.client.has_capability("NAMESPACE") else None
        )
        name = (spaces[0][0] if spaces else "") + name
        self.client.create_folder(name)
        self.client.subscribe_folder(name)
        self.folders[name] = ()
        return name

    def named(self, given: str) -> str:
        """In any letter case, by its role, or by the last part of its name."""
        wanted = _folded(given)
        if same := [name for name in self.folders if _folded(name) == wanted]:
            return given if given in same else same[0]
        role = {"spam": "junk", "draft": "drafts"}.get(wanted, wanted)
        if role in ROLES and (
            found := self.with_role(role) or (role == "archive" and self.with_role("everything"))
        ):
            return found
        if (
            len(inner := [n for n in self.folders if re.split("[/.]", _folded(n))[-1] == wanted])
            == 1
        ):
            return inner[0]
        raise ToolError(
            f"There is no folder '{excerpt(given)}'. {excerpt(suggest(given, self.folders), 1500)}"
        )

    def select(self, folder: str, writable: bool = False) -> None:
        about = self.client.select_folder(folder, readonly=not writable)
        self.folder, self.validity = folder, int(about.get(b"UIDVALIDITY", 0))

    def search(self, keys: Sequence[object], by_date: bool = False) -> list[int]:
        """The newest first: by arrival, or by date where the server can sort."""
        keys = ["UNDELETED", *keys]
        if by_date and self.client.has_capability("SORT"):
            return list(self.client.sort(["REVERSE DATE"], keys))
        charset = None if all(str(each).isascii() for each in keys) else "UTF-8"
        return sorted(self.client.search(keys, charset), reverse=True)

    def with_id(self, message_id: str) -> list[int]:
        return self.search(containing(["HEADER", "Message-ID"], message_id))

    def summaries(self, uids: Sequence[int], body_bytes: int = 0) -> list[Summary]:
        wanted = ["FLAGS", "INTERNALDATE", "RFC822.SIZE", f"BODY.PEEK[HEADER.FIELDS ({_FIELDS})]"]
        wanted += [f"BODY.PEEK[TEXT]<0.{body_bytes}>"] if body_bytes else []
        found = self.client.fetch(uids, wanted) if uids else {}
        return [
            Summary(
                self.folder,
                self.validity,
                uid,
                about[b"RFC822.SIZE"],
                about[b"FLAGS"],
                about[b"INTERNALDATE"].timestamp() if about[b"INTERNALDATE"] else 0,
                _section(about, b"BODY[HEADER")[:LONGEST_HEADERS].rstrip() + b"\r\n\r\n",
                _section(about, b"BODY[TEXT"),
            )
            for uid in uids
            if b"RFC822.SIZE" in (about := found.get(uid, {}))
        ]

    def download(self, uid: int, most_bytes: int) -> bytes:
        return _section(
            self.client.fetch([uid], [f"BODY.PEEK[]<0.{most_bytes}>"]).get(uid, {}), b"BODY["
        )

    def add_once(self, folder: str, data: bytes, flags: Sequence[bytes]) -> None:
        self.select(folder)
        if not self.with_id(Letter.parse(data[:LONGEST_HEADERS]).header("Message-ID")):
            self.client.append(folder, data, flags)

    def move(self, uid: int, target: str) -> None:
        """From the selected folder."""
        if self.client.has_capability("MOVE"):
            self.client.move([uid], target)
            return
        self.client.copy([uid], target)
        self.client.delete_messages([uid])
        if self.client.has_capability("UIDPLUS"):  # A plain EXPUNGE would take other messages too.
            self.client.uid_expunge([uid])


@contextmanager
def opened(account: MailAccount, secret: str | None = None) -> Iterator[Mailbox]:
    require_office("imapclient")
    import imaplib

    from imapclient import IMAPClient, SocketTimeout, exceptions

    # A search's answer is one line, and imaplib's own limit is some 140,000 matches.
    vars(imaplib)["_MAXLINE"] = 50_000_000
    place, tls = urlsplit(account.imap), logins.tls_for(account)
    host, secret = place.hostname or "", logins.secret_of(account) if secret is None else secret
    patience = SocketTimeout(logins.CONNECT_SECONDS, logins.READ_SECONDS)
    try:
        with logins.naming_faults(account.imap):
            client = IMAPClient(
                host,
                place.port or PORTS[place.scheme],
                ssl=place.scheme == "imaps",
                ssl_context=tls,
                timeout=patience,
            )
            try:
                if place.scheme == "imap":
                    client.starttls(tls) if client.has_capability(
                        "STARTTLS"
                    ) else logins.require_loopback(host)
                _log_in(client, account, secret)
                yield Mailbox(client)
                with suppress(OSError, exceptions.IMAPClientError):
                    client.logout()
            finally:
                with suppress(OSError):
                    client.shutdown()
    except exceptions.IMAPClientAbortError as error:
        raise logins.fault_for(account.imap, error) from None
    except exceptions.IMAPClientError as error:
        is_passing = re.search(r"\[(UNAVAILABLE|INUSE|SERVERBUG)]", str(error))
        why = excerpt(str(error), 300)

        def words() -> str:
            return t("{host} said: {why}", host=host, why=why)

        raise Unavailable(words) if is_passing else ToolError(words()) from None


def _log_in(client: Any, account: MailAccount, secret: str) -> None:
    from imapclient.exceptions import LoginError

    user, host = account.user or account.address, urlsplit(account.imap).hostname or ""

    def by(method: Any) -> None:
        try:
            method(user, secret)
        except LoginError as error:
            said = str(error).removeprefix("b'").removesuffix("'")
            if re.search(r"\[UNAVAILABLE]|socket error", said):
                raise logins.fault_for(account.imap, error) from None
            raise logins.Refused(host, user, said) from None

    offered = [each.decode().removeprefix("AUTH=") for each in client.capabilities()]
    with_password = (
        client.plain_login if "PLAIN" in offered or not (user + secret).isascii() else client.login
    )
    logins.log_in(
        account, secret, offered, partial(by, with_password), partial(by, client.oauth2_login)
    )


def _section(about: dict[bytes, Any], start: bytes) -> bytes:
    found = next((value for key, value in about.items() if key.startswith(start)), None)
    return found if isinstance(found, bytes) else b""


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).strip().casefold()
