"""Tools that search, read and file mail. Whatever they show is outside text."""

import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from crew import workspace
from crew.base.errors import ToolError, suggest
from crew.config.accounts import MailAccount
from crew.db.tables import Run
from crew.documents.letters import Enclosure, Letter
from crew.documents.reading import document_text
from crew.marks import files as marked_files
from crew.marks import store as marks
from crew.office import accounts
from crew.office.mail import mailbox as imap
from crew.office.mail import searching, seen, threads
from crew.office.tables import SeenMail
from crew.reading.pdfs import read_pdf
from crew.text import excerpt, t
from crew.tools.base import tool
from crew.tools.context import ToolContext
from crew.tools.results import Result
from crew.workspace.attachments import safe_name
from crew.workspace.handover import can_hold, names_for, place
from crew.workspace.reading import Binary, OtherEncoding, text_in
from workflows.changes import recording
from workflows.office import health
from workflows.office.listing import fitted, from_each

SECONDS = 300
MOST_AT_ONCE = 100
Ids = Annotated[tuple[str, ...], Field(min_length=1, max_length=MOST_AT_ONCE)]


def source_of(account: str) -> str:
    return f"mail:{account}"


def message_for(context: ToolContext, id: str) -> SeenMail:
    return seen.named(id, accounts.mail_of(context.agent))


@contextmanager
def _mailbox(context: ToolContext, name: str) -> Iterator[imap.Mailbox]:
    """The chat is marked before anything is read, since an error can hold a sender's words too."""
    account = accounts.mail_of(context.agent)[name]
    with health.watching(account, "imap"), imap.opened(account) as mailbox:
        marks.add_to_conversation(context.run.conversation_id, {source_of(name): ""})
        yield mailbox


@tool(
    read_only=True,
    timeout=SECONDS,
    words=lambda query: (
        t("Search mail for {query}", query=query) if query else t("Look through the mail")
    ),
)
def mail_search(
    context: ToolContext,
    query: Annotated[str, Field(max_length=1000)] = "",
    sender: str = "",
    since: str = "",
    before: str = "",
    folder: str = "",
    unread: bool = False,
    limit: Annotated[int, Field(ge=1, le=MOST_AT_ONCE)] = 20,
    offset: Annotated[int, Field(ge=0, le=1000)] = 0,
    account: str = "",
) -> Result:
    """Find mail, newest first. With no arguments, the latest in the inbox.

    Args:
        query: Words that must all occur. It also takes "a phrase", to:, subject: and is:flagged.
        since: A day such as 2027-01-05, yesterday or 7d.
        folder: The inbox by default. Or sent, drafts, archive, all, or a folder's name.
    """
    asked = searching.Query.read(query)
    given = {
        "from": sender,
        "since": since,
        "before": before,
        "in": folder,
        "is": "unread" * unread,
    }
    for operator, value in given.items():
        asked.add(operator, value)
    own, folders = accounts.mail_named(context.agent, account), set[str]()
    skip = offset if len(own) == 1 else 0  # Several accounts are paged once they are merged.

    def search(name: str, settings: MailAccount) -> tuple[int, list[tuple[float, dict[str, Any]]]]:
        with _mailbox(context, name) as mailbox:
            summaries, count = searching.search(mailbox, asked, limit + offset - skip, skip)
            folders.update(() if count or asked.folder else mailbox.folders.keys() - {"INBOX"})
        where = {"account": name} if len(own) > 1 else {}
        return count, [
            (each.sent_at, {"id": ref} | searching.as_listed(each, settings.address) | where)
            for ref, each in zip(seen.remember(name, summaries), summaries, strict=True)
        ]

    found, problems = from_each(own, search)
    total = sum(count for count, _ in found)
    merged = sorted((each for _, hits in found for each in hits), key=lambda pair: -pair[0])
    listed = [each for _, each in merged][offset - skip :][:limit]
    elsewhere = (
        f"Only the inbox was searched. There is also: {excerpt(', '.join(sorted(folders)), 600)}."
    )

    def rest(shown: int) -> dict[str, Any]:
        following = offset + shown if offset + shown < total else None
        return {
            "total": total,
            "problems": problems,
            "next_offset": following,
            "note": elsewhere if folders and not total else None,
        }

    return Result(
        fitted("messages", listed, context.agent.settings.tool_output_chars, rest),
        source=source_of(next(iter(own))),
    )


@tool(
    read_only=True,
    timeout=SECONDS,
    words=lambda attachment: (
        t("Read the attachment {attachment}", attachment=attachment)
        if attachment
        else t("Read a mail")
    ),
)
def mail_read(context: ToolContext, id: str, attachment: str = "") -> Result:
    """Read a message and the rest of its thread. It stays unread.

    Args:
        attachment: An attachment's name, to read that as text instead. Sum a sheet in tool_script.
    """
    row = message_for(context, id)
    with _mailbox(context, row.account) as mailbox:
        if not attachment:
            return Result(threads.thread_text(mailbox, row), source=source_of(row.account))
        [file] = _attachments(threads.whole_letter(mailbox, row), attachment)
    return Result(_text_of(file), source=source_of(row.account))


def _attachments(letter: Letter, name: str) -> list[Enclosure]:
    if not letter.attachments:
        raise ToolError("That message has no attachments.")
    same = [each for each in letter.attachments if each.name == name]
    same = same or [
        each
        for each in letter.attachments
        if safe_name(each.name).lower() == safe_name(name).lower()
    ]
    if name and not same:
        raise ToolError(
            f"It has no attachment '{excerpt(name)}'. "
            f"{suggest(name, [each.name for each in letter.attachments])}"
        )
    return same[:1] if name else letter.attachments


def _text_of(file: Enclosure) -> str:
    if file.data.startswith(b"%PDF-"):
        with tempfile.NamedTemporaryFile() as copy:
            copy.write(file.data)
            copy.flush()
            return read_pdf(Path(copy.name), file.name, "", can_see=False)[0]
    try:
        return document_text(file.data, file.name, file.media_type) or text_in(
            file.data, file.name, file.charset or ""
        )
    except (Binary, OtherEncoding):
        raise ToolError(
            f"'{file.name}' cannot be read as text here. Save it with mail_save, and read the file."
        ) from None


def _check_saving(
    context: ToolContext, id: str, attachment: str = "", folder: str = "mail"
) -> None:
    message_for(context, id)
    if context.path(folder).is_file():
        raise ToolError(f"'{folder}' is a file. Give a folder.")


@tool(
    repeatable=True,
    paths=["folder"],
    rare=True,
    timeout=SECONDS,
    check=_check_saving,
    words=lambda folder: t("Save attachments to {folder}", folder=folder),
)
def mail_save(context: ToolContext, id: str, attachment: str = "", folder: str = "mail") -> Result:
    """Save a message's attachments, or the one named, to the workspace. It replaces no file."""
    _check_saving(context, id, attachment, folder)
    row, root = message_for(context, id), workspace.root_of(context.agent)
    with _mailbox(context, row.account) as mailbox:
        files = _attachments(threads.whole_letter(mailbox, row), attachment)
    saved = []
    for file in files:
        wanted = str(context.path(folder).relative_to(root) / safe_name(file.name))
        name = next(n for n in names_for(wanted) if can_hold(context.path(f"./{n}"), file.data))
        target = context.path(f"./{name}")
        recording.committed(partial(marked_files.add, [target], marks.in_run(context.run)))
        with recording.of_file(context.run, root, target):
            saved.append(place(context.agent, name, file.data))
    return Result(
        f"Saved {', '.join(saved)}.", files=saved, source=source_of(row.account), read_from=()
    )


def _is_bin(folder: str) -> bool:
    return bool(re.search("(?i)trash|junk|spam|deleted|bulk|^bin$", folder))


def _review_filing(run: Run, arguments: dict[str, Any]) -> str | None:
    return (
        t("Your provider may later empty that folder for good.")
        if _is_bin(arguments.get("move_to") or "")
        else None
    )


def _describe_filing(
    context: ToolContext,
    ids: Ids,
    flagged: bool | None = None,
    read: bool | None = None,
    move_to: str = "",
    new_folder: bool = False,
) -> dict[str, str]:
    if flagged is None and read is None and not move_to.strip():
        raise ToolError("Give flagged, read or move_to.")
    letters = (seen.letter_of(message_for(context, each)) for each in ids)
    lines = (
        f"{excerpt(', '.join(map(str, each.people('From'))))}: {excerpt(each.header('Subject'))}"
        for each in letters
    )
    changes = [
        {True: t("flag"), False: t("take the flag off"), None: ""}[flagged],
        {True: t("mark as read"), False: t("mark as unread"), None: ""}[read],
        move_to and t("move to {folder}", folder=move_to),
        t("make that folder if it is not there") if move_to and new_folder else "",
    ]
    return {t("Change"): ", ".join(filter(None, changes)), t("Mail"): "\n".join(lines)}


@tool(
    repeatable=True,
    rare=True,
    timeout=SECONDS,
    describe=_describe_filing,
    review=_review_filing,
    words=lambda move_to: (
        t("Move mail to {move_to}", move_to=move_to) if move_to else t("Mark mail")
    ),
)
def mail_file(
    context: ToolContext,
    ids: Ids,
    flagged: bool | None = None,
    read: bool | None = None,
    move_to: str = "",
    new_folder: bool = False,
) -> str:
    """Flag, mark as read, archive or move messages. Nothing is deleted.

    Args:
        move_to: archive, inbox, trash, junk, or a folder's name.
        new_folder: Make that folder if there is none.
    """
    _describe_filing(context, ids, flagged, read, move_to)
    rows, lines = [message_for(context, each) for each in ids], []
    for name in dict.fromkeys(row.account for row in rows):
        with _mailbox(context, name) as mailbox:
            target = _target(mailbox, move_to.strip(), new_folder) if move_to.strip() else None
            lines += [
                _file(mailbox, row, {rb"\Flagged": flagged, rb"\Seen": read}, target)
                for row in rows
                if row.account == name
            ]
    return "\n".join(lines)


def _target(mailbox: imap.Mailbox, given: str, may_be_new: bool) -> str:
    try:
        folder = mailbox.named(given)
    except ToolError:
        if given.lower() in ("archive", "trash", "junk"):
            return mailbox.made_for(given.lower())
        if may_be_new and given.isprintable():
            return mailbox.create(given)
        raise
    if folder in (mailbox.with_role("trash"), mailbox.with_role("junk")) and not _is_bin(given):
        raise ToolError(
            f"{folder} is emptied for good in time. To move mail there, call it trash or junk."
        )
    return folder


def _file(
    mailbox: imap.Mailbox, row: SeenMail, flags: dict[bytes, bool | None], target: str | None
) -> str:
    try:
        found = seen.find(mailbox, row, writable=True)
    except seen.Gone as error:
        return str(error)
    for flag, is_set in flags.items():
        if is_set is not None:
            (mailbox.client.add_flags if is_set else mailbox.client.remove_flags)(
                [found.uid], [flag]
            )
    if target and target != found.folder:
        mailbox.move(found.uid, target)
    return f"{row.ref}: done, and it is in {target or found.folder}."
