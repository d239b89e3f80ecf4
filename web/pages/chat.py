"""Conversations: listing them, showing one, and writing to it."""

import re
import secrets
from typing import Any

import bottle

from crew import agents
from crew.base.errors import BadInput, ToolError
from crew.db.connection import snapshot, transaction
from crew.db.tables import Approval, Conversation, Message, Run
from crew.flows.tables import Flow
from crew.marks import store as marks
from crew.marks.wording import listed, notice
from crew.text import excerpt, t
from crew.workspace import with_file_lines
from crew.workspace.handover import hand_over
from web.files import as_file
from web.http import Routes, form, query, whole_number
from web.pages import chat_commands
from web.pages.branches import Again
from web.pages.canvas import Panel
from web.pages.thread import MESSAGES_SHOWN, Thread
from web.rendering import go_back, page, see_other
from workflows.erasing import chats as deleting
from workflows.memory import finding
from workflows.runs import approvals, choices
from workflows.runs.explain import explain_run
from workflows.runs.queries import first_run_in
from workflows.runs.starting import set_autonomous, start_turn
from workflows.schedules.costs import spent_with_schedules
from workflows.views import chats
from workflows.views.transcripts import as_markdown

PAGE_SIZE = 50
routes = Routes()


@routes.get("/")
def new() -> str:
    agent = agents.agent(query("agent") or agents.MASTER)
    if not agent.settings.routes:
        return see_other("/setup")
    crew = agents.all_readable()
    shown = {"agent": agent, "crew": crew, "commands": chat_commands.offered(agent)}
    return page("chat_new", "chat", t("New chat"), request_id=_request_id(), **shown)


@routes.get("/chats")
def listing() -> str:
    skip = whole_number("skip")
    if words := query("q"):
        rows = finding.chats_with(words, PAGE_SIZE)
    else:
        rows = [(chat, None) for chat in chats.chats(PAGE_SIZE + 1, skip)]
    run = Run.named(ref) if (ref := query("deleting")) else None
    return page(
        "chats",
        "chat",
        t("All chats"),
        rows=rows[:PAGE_SIZE],
        words=words,
        excerpt=excerpt,
        outcome=run and (run.reply or explain_run(run).state),
        following=skip + PAGE_SIZE if len(rows) > PAGE_SIZE else None,
    )


@routes.get("/chats/<ref>")
def show(ref: str) -> str:
    with snapshot():
        conversation = Conversation.named(ref)
        agent = agents.readable(conversation.agent)
        autonomous = conversation.autonomous
        first = first_run_in(conversation.id)
        if first and Flow.find(first.id):
            return see_other(f"/flows/{first.ref}")
        sources = marks.distrusted_by(conversation)
        return page(
            "chat",
            "chat",
            conversation.title,
            conversation=conversation,
            agent_name=agent.name if agent else conversation.agent,
            is_orphan=conversation.agent not in agents.agent_ids(),
            autonomous=bool(agent and agent.settings.autonomous)
            if autonomous is None
            else autonomous,
            parent=Run.load(first.parent_id) if first and first.parent_id else None,
            mark=notice(sources) if sources else "",
            marked_by=listed(dict.fromkeys(sources, ""), most=1),
            spent=spent_with_schedules(conversation),
            thread=_thread(conversation),
            sought=query("at"),
            request_id=_request_id(),
            commands=chat_commands.offered(agent) if agent else [],
            known_routes=choices.known_routes(agent) if agent else [],
            again=Again.asked_for(conversation),
            panel=Panel(conversation),
            beside=_beside(),
        )


@routes.post("/chats")
@routes.post("/chats/<ref>")
def send(ref: str | None = None) -> str:
    fields = form()
    paths = list(filter(None, fields.get("files", "").split("\n")))
    if ref and fields.get("answers"):
        question, _, stamp = fields["answers"].partition(":")
        copies = _copies_for_asker(Approval.named(question), ref, paths)
        approvals.decide(question, None, with_file_lines(fields.get("text", ""), copies), stamp)
        return go_back()
    autonomous = None
    if ref is None:  # Unless the switch was moved, the conversation follows its agent's setting.
        usual = agents.agent(fields.get("agent") or agents.MASTER).settings.autonomous
        autonomous = None if usual == ("autonomous" in fields) else not usual
    if (done := chat_commands.carry_out(ref, fields, autonomous)) is not None:
        return done
    run = start_turn(
        with_file_lines(fields.get("text", ""), paths),
        agent_id=fields.get("agent"),
        conversation_ref=ref,
        autonomous=autonomous,
        request_id=fields.get("request_id", "")[:200],
        if_busy="steer" if fields.get("if_busy") == "steer" else "queue",
    )
    return see_other(f"/chats/{Conversation.ref_of(run.conversation_id)}", **_beside())


@routes.post("/chats/<ref>/autonomous")
def switch(ref: str) -> str:
    set_autonomous(Conversation.named(ref), form().get("to") == "on")
    return go_back()


@routes.post("/chats/<ref>/model")
def choose_model(ref: str) -> str:
    choices.choose_model(Conversation.named(ref), form().get("model", "").strip() or choices.USUAL)
    return go_back()


@routes.post("/chats/<ref>/title")
def rename(ref: str) -> str:
    choices.rename(ref, form().get("title", ""))
    return go_back()


@routes.get("/chats/<ref>/export")
def export(ref: str) -> Any:
    data = as_markdown(chat := Conversation.named(ref)).encode()
    return as_file(data, f"{chat.ref}.md", len(data))


@routes.post("/chats/<ref>/delete")
def delete(ref: str) -> str:
    return see_other("/chats", deleting=deleting.start(ref).ref)


@routes.post("/chats/<ref>/archive")
def archive(ref: str) -> str:
    is_on = form().get("to") == "on"
    with transaction():
        conversation = Conversation.named(ref)
        conversation.change(archived_at=conversation.active_at if is_on else None)
    return see_other("/") if is_on else go_back()


@routes.post("/chats/<ref>/seen")
def mark_seen(ref: str) -> str:
    seen = form().get("message")
    with transaction():
        conversation = Conversation.named(ref)
        if seen == str(conversation.unseen_id):  # A later one is still unseen.
            conversation.change(unseen_id=None)
    return ""


def _thread(conversation: Conversation) -> Thread:
    before = whole_number("before")
    if sought := query("at"):
        before = chats.id_past(conversation.id, Message.id_in(sought), MESSAGES_SHOWN // 2) or 0
    # The page's script sends this while the owner has scrolled up, so that nothing moves.
    first = bottle.request.get_header("X-Crew-First-Shown", "")
    return Thread(conversation, before, int(first) if re.fullmatch("[0-9]{1,18}", first) else 0)


def _copies_for_asker(question: Approval, conversation_ref: str, paths: list[str]) -> list[str]:
    """Uploads go to the chat's agent, and the question may be a child's."""
    if not paths:
        return []
    conversation = Conversation.named(conversation_ref)
    holder = agents.agent(conversation.agent).working_in(conversation.folder)
    try:
        handed = hand_over(holder, agents.agent_in(Run.load(question.run_id)), paths)
    except ToolError as error:
        raise BadInput(str(error)) from None
    return [file.copy for file in handed]


def _beside() -> dict[str, str | None]:
    """Sending a message leaves the canvas as it is."""
    return {name: query(name) for name in ("canvas", "view", "version", "newest", "shown")}


def _request_id() -> str:
    return secrets.token_hex(16)
