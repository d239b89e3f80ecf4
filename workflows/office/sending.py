"""mail_send and mail_draft. A message that may have left is never sent again."""

from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any
from urllib.parse import urlsplit

from pydantic import Field

from crew.agents import Agent
from crew.base import clock
from crew.base.errors import CutOff, ToolError, Unavailable
from crew.config.accounts import MailAccount
from crew.config.settings import config, owners_language
from crew.db.enums import CallStatus
from crew.db.tables import Call, Run
from crew.documents.letters import Letter
from crew.marks import store as marks
from crew.office import accounts
from crew.office.mail import mailbox as imap
from crew.office.mail import seen
from crew.office.mail.composing import LARGEST_FILES, Draft, compose
from crew.office.tables import OutgoingMail, SeenMail
from crew.text import t
from crew.tools.base import tool
from crew.tools.context import ToolContext
from crew.tools.reach import Reach, Way
from crew.tools.results import Result
from crew.workspace import resolve
from crew.workspace.reading import require_file
from tasks.steps import Commit, Retry
from tasks.table import Step
from workflows.changes.recording import committed
from workflows.office import health
from workflows.office.mail_tools import SECONDS, source_of
from workflows.seams import Request
from workflows.turn.calls import give_result, retry_later

LOOKS = 3  # In the Sent folder, where a provider may take a moment to file it.
Text = Annotated[str, Field(max_length=200_000)]


@dataclass(frozen=True)
class _Prepared:
    account: str
    draft: Draft
    answers: SeenMail | None


def _prepare(agent: Agent, given: dict[str, Any]) -> _Prepared:
    reply_to = given.get("reply_to") or ""
    answers = seen.named(reply_to, accounts.mail_of(agent)) if reply_to.strip() else None
    own = accounts.mail_named(agent, given.get("account") or (answers.account if answers else ""))
    if len(own) > 1:
        raise ToolError(f"Say which account it is from: {', '.join(own)}.")
    [(name, account)] = own.items()
    files = [resolve(agent, path) for path in given.get("files") or ()]
    for file, path in zip(files, given.get("files") or (), strict=True):
        require_file(file, path, LARGEST_FILES)
    to, cc, subject = given.get("to") or (), given.get("cc") or (), given.get("subject") or ""
    letter = seen.letter_of(answers) if answers else None
    return _Prepared(
        name,
        compose(
            account, given["body"], letter, to, cc, subject, files, bool(given.get("reply_all"))
        ),
        answers,
    )


def _describe(context: ToolContext, **given: Any) -> dict[str, str]:
    if not (draft := _prepare(context.agent, given).draft).account.smtp:
        raise ToolError("That account has no smtp server, so it cannot send. Use mail_draft.")
    return draft.in_full()


def _reach(agent: Agent, arguments: dict[str, Any]) -> Reach:
    recipients = sorted(map(str.lower, _prepare(agent, arguments).draft.recipients))
    return Reach(Way.SENDING, marks.RECIPIENTS + ", ".join(recipients))


@dataclass(frozen=True)
class SendMail(Request):
    prepared: _Prepared

    def carry_out(self, step: Step, call: Call, context: ToolContext) -> Commit:
        from crew.office.mail.smtp import submit

        name, draft, answers = self.prepared.account, self.prepared.draft, self.prepared.answers
        data = draft.as_bytes(call.key)

        def note_that_it_may_leave() -> None:
            if not step.still_holds(Step.load(step.id)):
                raise ToolError("It was stopped before it was sent.")
            OutgoingMail.add(id=call.id, account=name, data=data, answers_id=answers and answers.id)

        def note_that_it_has_left() -> None:
            if row := OutgoingMail.find(call.id):  # Unless its run has been stopped meanwhile.
                row.change(is_accepted=True)

        try:
            with health.watching(draft.account, "smtp"):
                submit(
                    draft.account,
                    draft.recipients,
                    data,
                    partial(committed, note_that_it_may_leave),
                )
        except CutOff:
            with owners_language():
                return partial(
                    Retry, clock.now() + 1, t("The connection broke while the mail was sent.")
                )
        except ToolError:
            committed(partial(OutgoingMail.remove, call.id))
            raise
        committed(note_that_it_has_left)
        return self.take_up(step, call) or (lambda: None)

    @classmethod
    def take_up(cls, step: Step, call: Call) -> Commit | None:
        if not (row := OutgoingMail.find(call.id)):
            return None
        letter = Letter.parse(bytes(row.data))
        recipients = ", ".join(p.address for name in ("To", "Cc") for p in letter.people(name))
        text, status = f"Sent to {recipients}.", CallStatus.OK
        try:
            is_sent, trouble = (
                _settle(row, letter),
                "It is not in the Sent folder, but many servers put nothing there.",
            )
        except ToolError as error:
            if (
                isinstance(error, Unavailable)
                and not row.is_accepted
                and (later := retry_later(step, error))
            ):
                return later
            is_sent, trouble = row.is_accepted, str(error)
            text += f" Its copy could not be put in the Sent folder: {error}"
        if not is_sent:
            step.state["looks"] = step.state.get("looks", 0) + 1
            if step.state["looks"] < LOOKS:
                with owners_language():
                    return partial(
                        Retry, clock.now() + 1, t("It is not yet known whether the mail has left.")
                    )
            status = CallStatus.UNKNOWN
            text = (
                f"The sending was cut: outcome unknown. {trouble} It was not sent again. "
                "Tell the owner, "
                "and do not repeat it."
            )
        source = source_of(row.account) if row.answers_id else None  # A sender chose the address.
        return give_result(
            step,
            call,
            Result(
                text,
                status,
                source=source,
                read_from=(),
                write=partial(OutgoingMail.remove, call.id),
            ),
        )

    @classmethod
    def stop(cls, run: Run, call: Call) -> None:
        OutgoingMail.remove(call.id)


def _settle(row: OutgoingMail, letter: Letter) -> bool:
    """Whether it has left. If so, it is in the Sent folder afterwards."""
    if not (account := config().mail.get(row.account)):
        raise ToolError(f"The account {row.account} has been removed.")
    with health.watching(account, "imap"), imap.opened(account) as mailbox:
        if row.is_accepted and not _files_by_itself(account):
            mailbox.add_once(mailbox.made_for("sent"), bytes(row.data), [rb"\Seen"])
        elif not row.is_accepted:
            if not (folder := mailbox.with_role("sent")):
                return False
            mailbox.select(folder)
            if not mailbox.with_id(letter.header("Message-ID")):
                return False
        with suppress(ToolError):
            if answers := SeenMail.find(row.answers_id):
                mailbox.client.add_flags(
                    [seen.find(mailbox, answers, writable=True).uid], [rb"\Answered"]
                )
    return True


def _files_by_itself(account: MailAccount) -> bool:
    host = urlsplit(account.smtp or "").hostname or ""
    return host.endswith((".gmail.com", ".googlemail.com", ".outlook.com", ".office365.com"))


def _all_of(to: str, cc: str) -> str:
    return ", ".join(filter(None, [to, cc])) or "…"


# Repeatable because it only describes the message. SendMail sees that it leaves once.
@tool(
    repeatable=True,
    paths=["files"],
    timeout=2 * SECONDS,
    describe=_describe,
    reach=_reach,
    words=lambda reply_to, to, cc: (
        t("Send a reply")
        if reply_to and not (to or cc)
        else t("Send mail to {to}", to=_all_of(to, cc))
    ),
)
def mail_send(
    context: ToolContext,
    body: Text,
    reply_to: str = "",
    to: tuple[str, ...] = (),
    subject: Annotated[str, Field(max_length=500)] = "",
    files: tuple[str, ...] = (),
    cc: tuple[str, ...] = (),
    reply_all: bool = False,
    account: str = "",
) -> SendMail:
    """Send a mail as the owner, who is shown all of it to approve.

    Args:
        body: Plain text, with its greeting and signature.
        reply_to: The id of a message to answer. That gives the address, subject and thread.
        files: Workspace files to attach.
    """
    return SendMail(_prepare(context.agent, locals()))


def _describe_draft(context: ToolContext, **given: Any) -> dict[str, str]:
    return _prepare(context.agent, given).draft.in_full()


@tool(
    repeatable=True,
    asks=False,
    paths=["files"],
    rare=True,
    timeout=SECONDS,
    describe=_describe_draft,
    words=lambda reply_to, to, cc: (
        t("Draft a reply")
        if reply_to and not (to or cc)
        else t("Draft mail to {to}", to=_all_of(to, cc))
    ),
)
def mail_draft(
    context: ToolContext,
    body: Text,
    reply_to: str = "",
    to: tuple[str, ...] = (),
    subject: Annotated[str, Field(max_length=500)] = "",
    files: tuple[str, ...] = (),
    cc: tuple[str, ...] = (),
    reply_all: bool = False,
    account: str = "",
) -> Result:
    """Put a mail in the Drafts folder, for the owner to send. It takes what mail_send does."""
    prepared = _prepare(context.agent, locals())
    draft = prepared.draft
    with health.watching(draft.account, "imap"), imap.opened(draft.account) as mailbox:
        mailbox.add_once(
            folder := mailbox.made_for("drafts"),
            draft.as_bytes(context.key),
            [rb"\Draft", rb"\Seen"],
        )
    text = f"The draft to {', '.join(draft.recipients)} is in {folder}. It has not been sent."
    return Result(
        text, source=source_of(prepared.account) if prepared.answers else None, read_from=()
    )
