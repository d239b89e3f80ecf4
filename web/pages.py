"""The page: log in, chat and approve."""

import json
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl

import bottle

from crew.check import check_home
from crew.db.tables import Conversation, Message, Run
from crew.secrets import redact
from web.http import Routes, query, raw_body
from workflows import approvals, views
from workflows.inbound import start_turn

FOLDER = Path(__file__).parent
routes = Routes()


def render(name: str, **values: Any) -> str:
    return str(bottle.template(name, template_lookup=[str(FOLDER / "templates")], **values))


def see_other(path: str) -> str:
    bottle.response.status = 303
    bottle.response.set_header("Location", path)
    return ""


def error_page(message: str) -> str:
    return render("error.html", message=redact(message))


def _form() -> dict[str, str]:
    return dict(parse_qsl(raw_body().decode(errors="replace")))


@routes.get("/static/<name>", public=True)
def static(name: str) -> Any:
    return bottle.static_file(name, FOLDER / "static")


@routes.get("/login", public=True)
@routes.post("/login", public=True)
def login() -> str:
    offered = _form().get("token") or query("token")
    if offered and bottle.request.app.config["crew.door"].log_in(offered):
        return see_other("/")
    bottle.response.status = 401 if offered else 200
    return render("login.html", refused=bool(offered))


@routes.get("/")
def chat() -> str:
    conversation = Conversation.named(ref) if (ref := query("c")) else None
    within = "conversation_id = ? ORDER BY id", conversation.id if conversation else 0
    findings = check_home()
    return render(
        "chat.html",
        conversation=conversation.ref if conversation else "",
        messages=[(m.role, redact(m.text)) for m in Message.where(*within) if m.text],
        runs=[views.run_summary(run) for run in Run.where(*within)[-1:]],
        pending=views.list_approvals(50, None)[0],
        problems=redact(findings.errors + findings.warnings),
        dumps=json.dumps,
    )


@routes.post("/")
def send() -> str:
    text = _form().get("text", "")
    run = start_turn(text, conversation_ref=query("c"), if_busy="queue")
    return see_other(f"/?c={Conversation.ref_of(run.conversation_id)}")


@routes.post("/approvals/<ref>")
def decide(ref: str) -> str:
    form = _form()
    approved = form.get("decision") == "approve"
    approval = approvals.decide(ref, "approve" if approved else "deny", form.get("answer"))
    root = Run.load(approval.run_id).lineage()[-1]
    return see_other(f"/?c={Conversation.ref_of(root.conversation_id)}")
