"""A query, in the operators that mail programs have taught, as a search on the server."""

import re
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from typing import Any, Self

from crew.base import clock
from crew.base.errors import ToolError
from crew.config.settings import config
from crew.documents.quotes import without_quoted_ending
from crew.office.mail.mailbox import PREVIEW_BYTES, Mailbox, Summary, containing
from crew.office.mail.seen import MOST_FOLDERS
from crew.text import excerpt, t
from crew.text.dates import UnclearDate, date_in

EVERYWHERE = ("all", "any", "anywhere", "*")
PREVIEW_CHARS = 140
MOST_TERMS = 20
_TERM = re.compile(r"""(?:(-?)([A-Za-z_]+):)?("[^"]*"|\S+)""")
_FIELDS = {name: name.upper() for name in ("from", "to", "cc", "subject")}
_STATES = {
    "unread": "UNSEEN",
    "unseen": "UNSEEN",
    "read": "SEEN",
    "flagged": "FLAGGED",
    "starred": "FLAGGED",
    "unanswered": "UNANSWERED",
}
_DAYS_IN = {"d": 1, "w": 7, "m": 30, "y": 365}
_OPERATORS = {
    *_FIELDS,
    "is",
    "in",
    "label",
    "folder",
    "has",
    "after",
    "since",
    "before",
    "newer_than",
    "older_than",
}


@dataclass
class Query:
    keys: list[object] = field(default_factory=list)
    folder: str = ""

    @classmethod
    def read(cls, text: str) -> Self:
        query, terms = cls(), _TERM.findall(re.sub("[“”]", '"', text))
        if len(terms) > MOST_TERMS:
            raise ToolError(
                t("A query holds at most {n} words, all of which must match.", n=MOST_TERMS)
            )
        for is_negated, operator, value in terms:
            if value == "OR" or is_negated or (not operator and re.match(r"-[^\W\d]", value)):
                raise ToolError(
                    t("Every word must match: there is no OR or minus. Search for each in turn.")
                )
            if operator.lower() in _OPERATORS:
                query.add(operator.lower(), value.strip('"'))
            elif value not in ("AND", "ALL", "*"):
                query.keys += containing(
                    ["TEXT"], f"{operator}:" * bool(operator) + value.strip('"')
                )
        return query

    def add(self, operator: str, value: str) -> None:
        if not (value := value.strip()):
            return
        if operator in _FIELDS:
            self.keys += containing([_FIELDS[operator]], value)
        elif operator in ("in", "label", "folder"):
            self.folder = value
        elif operator == "has":
            if not value.lower().startswith("attach"):
                raise ToolError(t("has: takes only attachment."))
            self.keys += ["HEADER", "Content-Type", "multipart/mixed"]
        elif operator != "is":
            is_end = operator in ("before", "older_than")
            self.keys += ["SENTBEFORE" if is_end else "SENTSINCE", _day(value)]
        elif state := _STATES.get(value.lower()):
            self.keys.append(state)
        else:
            raise ToolError(t("is: takes one of {names}.", names=", ".join(_STATES)))


def search(mailbox: Mailbox, query: Query, count: int, skip: int = 0) -> tuple[list[Summary], int]:
    """The newest of each folder, and how many match in all. Only those are downloaded."""
    found, total = list[Summary](), 0
    folders = _folders_for(mailbox, query.folder)
    for folder in folders:
        mailbox.select(folder)
        total += len(uids := mailbox.search(query.keys, by_date=True))
        found += mailbox.summaries(
            uids[skip : skip + count] if len(folders) == 1 else uids[: skip + count], PREVIEW_BYTES
        )
    found.sort(key=lambda each: (each.sent_at, each.uid), reverse=True)
    return found[0 if len(folders) == 1 else skip :][:count], total


def as_listed(summary: Summary, own_address: str) -> dict[str, Any]:
    letter = summary.letter
    is_own = any(each.address.lower() == own_address.lower() for each in letter.people("From"))
    listed = {
        "date": datetime.fromtimestamp(summary.sent_at, config().zone).isoformat(
            timespec="minutes"
        ),
        "from": excerpt(", ".join(map(str, letter.people("From"))), 120),
        "to": is_own and excerpt(", ".join(map(str, letter.people("To"))), 120),
        "subject": excerpt(letter.header("Subject"), 200),
        "unread": rb"\Seen" not in summary.flags,
        "flagged": rb"\Flagged" in summary.flags,
        "answered": rb"\Answered" in summary.flags,
        "attachments": letter.message.get_content_type() == "multipart/mixed",
        "folder": summary.folder != "INBOX" and summary.folder,
        "start": excerpt(without_quoted_ending(letter.body), PREVIEW_CHARS),
    }
    return {name: value for name, value in listed.items() if value or name in ("subject", "unread")}


def _folders_for(mailbox: Mailbox, given: str) -> list[str]:
    if given.lower() not in EVERYWHERE:
        return [mailbox.named(given) if given else "INBOX"]
    if everything := mailbox.with_role("everything"):
        return [everything]
    binned = mailbox.with_role("trash"), mailbox.with_role("junk")
    wanted = sorted(
        (each for each in mailbox.folders if each not in binned), key=lambda each: each != "INBOX"
    )
    if len(wanted) > MOST_FOLDERS:
        raise ToolError(
            f"There are over {MOST_FOLDERS} folders, which is too many to search. Name one."
        )
    return wanted


def _day(text: str) -> date:
    today = datetime.fromtimestamp(clock.now(), config().zone).date()
    if ago := re.fullmatch(r"(\d{1,3}) ?([dwmy])[a-z]*( ago)?", text := text.lower()):
        return today - timedelta(days=int(ago[1]) * _DAYS_IN[ago[2]])
    try:
        plain = re.sub(r"(?<=\d)[t ]\d\d?:.*", "", text)
        # A day with no year is the latest such.
        day = {"today": today, "yesterday": today - timedelta(days=1)}.get(text) or date_in(
            plain, today - timedelta(days=364)
        )
    except UnclearDate as error:
        raise ToolError(f"{error}.") from None
    if day is None:
        raise ToolError(
            t(
                "'{text}' is no day. Give one such as 2027-01-05, yesterday or 7d.",
                text=excerpt(text),
            )
        )
    return day
