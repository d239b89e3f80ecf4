"""Deleting a chat, with its children's work. What it has spent stays on the books."""

import shutil
from functools import partial

from crew.base import clock
from crew.base.errors import BadInput
from crew.base.home import home
from crew.canvas.tables import Canvas, CanvasVersion
from crew.db.cascade import delete_with_dependants
from crew.db.connection import transaction
from crew.db.enums import RunStatus
from crew.db.tables import Approval, Call, Conversation, Message, Run, Spend
from crew.marks import store as marks
from crew.marks.tables import Mark
from crew.memory import indexing
from crew.memory.tables import MemoryProposal
from crew.scripts.tables import ScriptStore
from crew.telegram.tables import TelegramChat, TelegramSent
from crew.text import t
from crew.workspace import files_named_in
from crew.workspace.attachments import is_attached
from tasks import control
from tasks.steps import Commit, Wait
from tasks.table import UNFINISHED, Lane, Step
from workflows.erasing import compacting, undo_history
from workflows.erasing.forgetting import start_own_run
from workflows.runs import lifecycle
from workflows.runs.queries import TREE_ID
from workflows.seams import engine, step
from workflows.telegram.incoming import prune_updates
from workflows.turn import controls

STOPPING_SECONDS = 30
_STAYING = ("spend", "schedule", "telegram_chat")


def deletable(ref: str) -> Conversation:
    if (chat := Conversation.named(ref)).delegated:
        raise BadInput(t("{id} is the work of a job, and no chat of yours.", id=chat.ref))
    return chat


def start(ref: str) -> Run:
    with transaction():
        chat = deletable(ref)
        _stop(chat.id)
        chat.change(delegated=True)  # It leaves the lists, and takes no more messages.
        orders = {"chat": chat.id, "is_telegrams": chat.channel == "telegram"}
        TelegramChat.update(conversation_id=None).where(
            TelegramChat.conversation_id == chat.id
        ).execute()
        return start_own_run(t("Delete the chat {id}", id=chat.ref), delete_chat, orders)


def _show_again(step: Step) -> None:
    Conversation.update(delegated=False).where(Conversation.id == step.state["chat"]).execute()


@step(
    Lane.SLOW,
    waits_for=lambda _: t("the erasing"),
    reads_inbox=lambda _: False,
    on_cancel=_show_again,
)
def delete_chat(step: Step) -> Commit:
    if Conversation.find(chat_id := step.state["chat"]):
        return partial(_delete, step, chat_id)
    undo_history.drop_unneeded(step.state["copies"])
    for name in step.state["files"]:
        shutil.rmtree(home.root / name, ignore_errors=True)
        (home.root / name).unlink(missing_ok=True)
    if step.state["is_telegrams"]:
        prune_updates(step.created_at)
    return compacting.compact() or partial(_end, step)


def _runs_of(chat_id: int) -> list[Run]:
    own = Run.select(Run.id).where(Run.conversation_id == chat_id)
    return list(Run.select().where(TREE_ID.in_(own)).order_by(Run.id))


def _stop(chat_id: int) -> None:
    for run in reversed(_runs_of(chat_id)):  # Last first, so that no queued turn starts in between.
        if not Run.load(run.id).ended:
            controls.cancel(run.ref)


def _delete(step: Step, chat_id: int) -> Wait:
    _stop(chat_id)
    open_steps = list(
        Step.select().where(UNFINISHED, Step.run_id.in_([r.id for r in _runs_of(chat_id)]))
    )
    # Such as those that stop its commands.
    if (
        any(not each.line for each in open_steps)
        and clock.now() < step.created_at + STOPPING_SECONDS
    ):
        return Wait(clock.now() + 0.2)
    for each in open_steps:
        control.cancel(each)
    inherited = _hand_on_to_branches(chat_id)
    runs = _runs_of(chat_id)
    ids, chats = [run.id for run in runs], {chat_id, *(run.conversation_id for run in runs)}
    posts = Message.select(Message.run_id).where(Message.conversation_id == chat_id).distinct()
    said = {*ids, *inherited, *posts.scalars()}
    step.state = step.state | {
        "copies": sorted(undo_history.digests_of(ids)),
        "files": _files_of(chats),
    }
    for run in runs:
        for prune in filter(None, (feature.prune_run for feature in engine().features)):
            prune(run)
        Spend.update(step_id=None).where(Spend.run_id == run.id).execute()
    for ref in map(Conversation.ref_of, chats):
        ScriptStore.delete().where(ScriptStore.scope == ref).execute()
        Mark.delete().where(Mark.holder == ref).execute()
    for table in (Approval, MemoryProposal):  # Their ids may be given out again.
        theirs = [each.ref for each in table.select().where(table.run_id.in_(ids))]
        TelegramSent.delete().where(TelegramSent.subject.in_(theirs)).execute()
    delete_with_dependants("conversation", chats, _STAYING)
    indexing.redo_runs(said)
    return Wait(clock.now())


def _hand_on_to_branches(chat_id: int) -> list[int]:
    """The turns that a branch shares become that branch's own. Returns their runs."""
    branches = Conversation.select().where(Conversation.branched_from == chat_id)
    if not (heir := branches.order_by(Conversation.branched_at.desc()).first()):
        return []
    chat, sources = Conversation.load(chat_id), marks.in_conversation(heir.id)
    here = Message.conversation_id == chat_id
    shared = list(
        Message.select(Message.run_id)
        .where(here, Message.id < heir.branched_at)
        .distinct()
        .scalars()
    )
    is_shared = (Message.id < heir.branched_at) | Message.run_id.in_(
        Run.select(Run.id).where(Run.conversation_id == chat_id, Run.id.in_(shared))
    )
    Message.update(conversation_id=heir.id).where(here, is_shared).execute()
    for table, run_id in ((Call, Call.run_id), (Run, Run.id)):
        table.update(conversation_id=heir.id).where(
            table.conversation_id == chat_id, run_id.in_(shared)
        ).execute()
    made = CanvasVersion.select(CanvasVersion.canvas_id).where(CanvasVersion.run_id.in_(shared))
    Canvas.update(conversation_id=heir.id).where(
        Canvas.conversation_id == chat_id, Canvas.id.in_(made)
    ).execute()
    Conversation.update(branched_from=heir.id).where(
        Conversation.branched_from == chat_id
    ).execute()
    heir.change(branched_from=chat.branched_from, branched_at=chat.branched_at)
    marks.add_to_conversation(heir.id, sources)
    return shared


def _files_of(chats: set[int]) -> list[str]:
    """By name in the home: the output of its commands, and Crew's copies of its attachments."""
    keys = Call.select(Call.key).where(Call.conversation_id.in_(chats)).scalars()
    found = [path for key in keys if (path := home.commands / key).exists()]
    with_files = Message.select().where(Message.text.contains("FILE: inbox/"))
    named = [
        (each, name)
        for each in with_files
        for name in files_named_in(each.text)
        if is_attached(name)
    ]
    elsewhere = {name for each, name in named if each.conversation_id not in chats}
    for each, name in named:
        if name not in elsewhere:
            agent_id = Conversation.value("agent", each.conversation_id)
            found.append(home.agents / agent_id / ".attachments" / name.removeprefix("inbox/"))
    return [str(path.relative_to(home.root)) for path in found]


def _end(step: Step) -> None:
    step.state = {}
    lifecycle.end(Run.load(step.run_id), RunStatus.DONE, reply=t("The chat is deleted."))
