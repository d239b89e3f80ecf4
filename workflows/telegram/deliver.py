"""Sending: one part for each commit, so that a restart goes on at the first part not yet sent."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict

from crew.base import clock
from crew.base.backoff import backoff
from crew.base.errors import ConfigError, CrewError, NotFound
from crew.base.secrets import redact
from crew.canvas import diagrams
from crew.canvas import store as canvases
from crew.canvas.tables import Canvas, CanvasKind
from crew.db import compiled
from crew.db.compiled import Query
from crew.db.tables import Run
from crew.telegram.bot import (
    LARGEST_PHOTO,
    LARGEST_UPLOAD,
    Bot,
    Place,
    Sent,
    TelegramFault,
    required_bot,
)
from crew.telegram.tables import TelegramChat, TelegramSent
from crew.text import t
from crew.workspace import attachments
from tasks.steps import Commit, Fail, Outcome, Retry, Wait
from tasks.table import Lane, Step
from workflows.seams import step
from workflows.telegram.compose import compose
from workflows.telegram.parts import Part, plain_parts


@step(Lane.QUICK, waits_for=lambda _: "Telegram")
def deliver(step: Step) -> Commit:
    chat = TelegramChat.load(step.input["chat"])
    # Once the first part is out, the rest are kept: composing again might cut them elsewhere.
    parts = [Part(**part) for part in step.state.get("unsent", ())] or compose(step)
    if not parts:
        return lambda: None
    try:
        bot, canvas = required_bot(), Canvas.find(parts[0].canvas)
        if step.is_overdue:  # Sending it again would be as slow, and might double it.
            late = t("Sending took too long, so part of this may be missing. See the page.")
            parts[0] = plain_parts(late)[0]
        message = _send(bot, chat, parts[0], step)
    except (TelegramFault, ConfigError) as fault:
        outcome = after_fault(step, fault)
        return lambda: outcome
    step.state = {"unsent": [asdict(part) for part in parts[1:]]} if parts[1:] else {}
    step.output = {"sent": step.output.get("sent", 0) + 1}

    def commit() -> Outcome:
        if canvas:
            canvas.change(sent=canvas.version)
        if message and parts[0].subject:
            TelegramSent.add(
                subject=parts[0].subject, bot=bot.id, chat_id=chat.id, **asdict(message)
            )
        return Wait(until=clock.now()) if parts[1:] else None

    return commit


@step(Lane.QUICK)
def answer_press(step: Step) -> Commit:
    """Stops a button's spinner. If that is too late, the decision stands all the same."""
    with suppress(CrewError):
        required_bot().answer_press(step.input["press"], step.input["text"])
    return lambda: None


def after_fault(step: Step, fault: CrewError) -> Retry | Fail:
    """A bad token is waited out like an outage, so that the owner only has to mend it."""
    if isinstance(fault, TelegramFault) and fault.kind == "rejected":
        return Fail(str(fault))
    step.state["failures"] = step.state.get("failures", 0) + 1
    delay = getattr(fault, "retry_after", 0) or backoff(step.state["failures"])
    return Retry(clock.now() + delay, str(fault))


def _send(bot: Bot, chat: TelegramChat, part: Part, step: Step) -> Sent | None:
    """Returns a new text message."""
    to = Place(chat.chat, chat.topic)
    if part.file:
        try:
            _send_file(bot, to, part, step)
            return None
        except (NotFound, TelegramFault) as error:  # The parts after it must still go.
            if isinstance(error, TelegramFault) and error.kind != "rejected":
                raise
            part = plain_parts(t("{name} was not sent. {why}", name=part.file, why=error))[0]
    if part.subject and (earlier := _last_about(part.subject, bot.id, chat.id)):
        try:
            _with_fallback(
                part, lambda text, html: bot.edit(to, earlier.message, text, html, part.buttons)
            )
            return None
        except TelegramFault as fault:
            if fault.kind != "rejected":
                raise
            if "not modified" in str(fault):
                return None
    if part.only_edit:  # The card was never sent, or the owner has deleted it.
        return None
    return _with_fallback(
        part, lambda text, html: bot.send(to, text, html, part.buttons, part.silent)
    )


@compiled.first
def _last_about(subject: str, bot: str, chat_id: int) -> Query[TelegramSent]:
    about = (
        TelegramSent.subject == subject,
        TelegramSent.bot == bot,
        TelegramSent.chat_id == chat_id,
    )
    return TelegramSent.select().where(*about).order_by(TelegramSent.id.desc())


def _with_fallback(part: Part, send: Callable[[str, bool], Sent | None]) -> Sent | None:
    try:
        return send(part.html, True)
    except TelegramFault as fault:
        if fault.kind != "rejected" or "not modified" in str(fault):
            raise
        return send(part.plain, False)


def _send_file(bot: Bot, to: Place, part: Part, step: Step) -> None:
    if part.content is not None:
        return bot.send_file(to, part.file, part.content.encode(), as_photo=False)
    if part.canvas:
        return _send_canvas(bot, to, part.file, Canvas.load(part.canvas))
    if part.diagram:  # Its source has been sent already.
        png = diagrams.draw(part.diagram).png
        return _send_data(bot, to, f"{part.file}.png", png) if png else None
    run = Run.load(step.run_id)
    found = attachments.find(run.agent, part.file, run.folder)
    if not 0 < found.size <= LARGEST_UPLOAD:
        raise TelegramFault("rejected", t("Telegram takes no empty file, and none over 50 MB."))
    return _send_data(bot, to, attachments.safe_name(found.path.name), found.path.read_bytes())


def _send_canvas(bot: Bot, to: Place, name: str, canvas: Canvas) -> None:
    content = redact(canvases.version_of(canvas).content)
    if canvas.kind == CanvasKind.MERMAID and (png := diagrams.draw(content).png):
        return _send_data(bot, to, f"{name}.png", png)
    return _send_data(bot, to, name, content.encode() or b"\n")


def _send_data(bot: Bot, to: Place, name: str, data: bytes) -> None:
    is_photo = attachments.image_type_of(data) in ("image/png", "image/jpeg")
    if is_photo and len(data) <= LARGEST_PHOTO:
        try:
            return bot.send_file(to, name, data, as_photo=True)
        except TelegramFault as fault:  # Telegram refuses photos of unusual dimensions.
            if fault.kind != "rejected":
                raise
    return bot.send_file(to, name, data, as_photo=False)
