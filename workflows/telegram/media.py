"""Photos, files and voice notes. Fetching them is the first step of their turn.

So a slow download keeps its place in the conversation, and holds up no command.
"""

from functools import partial
from pathlib import Path

from crew import agents, workspace
from crew.base import clock
from crew.base.files import storable
from crew.db import compiled
from crew.db.compiled import Query
from crew.db.enums import RunStatus
from crew.db.tables import Inbox, Run
from crew.marks import files as marked_files
from crew.marks import store as marks
from crew.models import speech
from crew.models.faults import ModelFault
from crew.models.messages import Reply
from crew.telegram.bot import LARGEST_DOWNLOAD, TelegramFault, required_bot
from crew.telegram.tables import TelegramUpdate
from crew.telegram.updates import Incoming, Update
from crew.text import t
from crew.workspace import attachments
from tasks import control
from tasks.steps import Commit, Fail, Outcome, Wait
from tasks.table import Lane, Step
from workflows.channels import outbox
from workflows.model import setbacks, spending
from workflows.runs import limits
from workflows.seams import queue_model_call, queue_step, step
from workflows.telegram import decisions
from workflows.telegram.chats import Heard, words_for
from workflows.telegram.deliver import after_fault
from workflows.telegram.polling import wait_for_rest

FETCH_SECONDS = 1800
TRANSCRIPTION_TRIES = 6


def refusal_of(message: Incoming) -> str | None:
    if _is_too_large(message):
        return t(
            "{name} is over 20 MB, the most that Telegram lets a bot fetch.", name=message.file_name
        )
    if message.voice and not speech.can_transcribe():
        return t(
            "I cannot listen to voice notes yet. Set transcription_route in config.yaml, or "
            "install Crew's voice extra: pip install '.[voice]' in its folder."
        )
    return None


def accept(heard: Heard) -> str | None:
    """Starts the turn for a message with a file."""
    message, row = heard.message, heard.row
    fetching = control.unfinished_of_kind(str(telegram_media)) if row.album else []
    if not any(other.input["album"] == row.album for other in fetching):
        fetch = partial(
            queue_step, telegram_media, time_limit=FETCH_SECONDS, update=row.id, album=row.album
        )
        run = heard.start_turn(message.caption.strip() or message.file_name, prepare=fetch)
        return decisions.reminder(heard) if run.status == RunStatus.QUEUED else None
    return None


@step(Lane.SLOW, waits_for=lambda _: t("the files of the message"))
def telegram_media(step: Step) -> Commit:
    """Fetches one file for each commit. When none is left, the message is whole."""
    rows, fetched = _updates_of(step), step.state.setdefault("fetched", {})
    row = next((row for row in rows if str(row.id) not in fetched), None)
    if row is None:
        return partial(_hand_to_model, step)
    if step.is_overdue:
        return partial(Fail, t("Fetching or transcribing the file took too long."))
    try:
        fetched[str(row.id)] = fetch_file(step, message_in(row))
    except TelegramFault as fault:
        return partial(setbacks.report, step, after_fault(step, fault))
    return lambda: Wait(until=clock.now())


def fetch_file(step: Step, message: Incoming) -> dict[str, str]:
    if message.file is None or _is_too_large(message):
        return {}
    run = Run.load(step.run_id)
    agent = agents.agent_in(run)
    try:
        data = required_bot().download(message.file.file_id)
    except TelegramFault as fault:  # The caption and an album's other files still count.
        if fault.kind != "rejected":
            raise
        return {"lost": t("{name} could not be fetched. {why}", name=message.file_name, why=fault)}
    path = attachments.save(agent, message.file_name, data)
    if not message.voice:
        return {"path": path}
    try:
        if cap := limits.spent_cap(run):
            raise ModelFault(
                "account", t("the budget is spent ({cap}). Raise it, then retry", cap=cap)
            )
        transcript = _transcribe(step, workspace.resolve(agent, path), agents.is_private(run))
        if not transcript.text.strip():
            raise ModelFault("empty", t("no words were heard in it"))
    except ModelFault as fault:
        why = t("The voice note could not be transcribed: {fault}.", fault=fault)
        may_pass = fault.kind == "down" and step.attempts < TRANSCRIPTION_TRIES
        raise TelegramFault("down" if may_pass else "rejected", why, fault.retry_after) from None
    return {"heard": storable(transcript.text.strip())}


def _transcribe(step: Step, recording: Path, only_here: bool) -> Reply:
    route = speech.route_for(only_here)
    spending.count_cut_calls(step, route)
    try:
        transcript = speech.transcribe(route, recording)
    except ModelFault as fault:
        if fault.may_be_billed:
            spending.count(step, route, Reply())
        raise
    spending.count(step, route, transcript)
    return transcript


def _hand_to_model(step: Step) -> Outcome:
    run, rows = Run.load(step.run_id), _updates_of(step)
    found = [step.state["fetched"].get(str(row.id)) for row in rows]
    if None in found:
        return Wait(until=clock.now())
    if step.input["album"] and (wait := wait_for_rest(step, rows[-1])):
        return wait
    words = list(dict.fromkeys(words_for(run.agent, message_in(row)) for row in rows))
    for transcript in (item["heard"] for item in found if "heard" in item):
        words.append(transcript)
        outbox.add_notice(run, t("Heard: {words}", words=transcript))
    for lost in (item["lost"] for item in found if "lost" in item):
        words.append(f"[Crew] {lost}")
        outbox.add_notice(run, lost)
    words += [f"FILE: {item['path']}" for item in found if "path" in item]
    Inbox.add(run_id=run.id, text="\n".join(filter(None, words)))
    for row, item in zip(rows, found, strict=True):
        row.change(taken=True)
        if message_in(row).forward_origin and "path" in item and marks.are_kept():
            saved = marked_files.at(agents.agent_in(run), [item["path"]])
            marked_files.add(saved, {marks.FORWARDED: ""})
    queue_model_call(run)
    return None


def _updates_of(step: Step) -> list[TelegramUpdate]:
    return _update_and_album(step.input["update"], step.input["album"])


@compiled.rows
def _update_and_album(update_id: int, album: str | None) -> Query[TelegramUpdate]:
    is_in_album = (TelegramUpdate.album == album) & ~TelegramUpdate.taken
    mine = TelegramUpdate.select().where((TelegramUpdate.id == update_id) | is_in_album)
    return mine.order_by(TelegramUpdate.id)


def message_in(row: TelegramUpdate) -> Incoming:
    message = Update.read(row.body).message
    assert message, "only an update with a message has a file or an album"
    return message


def _is_too_large(message: Incoming) -> bool:
    return bool(message.file and (message.file.file_size or 0) > LARGEST_DOWNLOAD)
