"""One inbox for every agent's approvals, with standing grants and past decisions."""

from crew.base.errors import BadInput
from crew.db.connection import snapshot
from crew.db.tables import NEWEST, Approval, Conversation, StandingGrant
from crew.text import t
from web.frame import Frame
from web.http import Routes, form, query, whole_number
from web.pages.cards import ApprovalCard
from web.rendering import go_back, page
from workflows.runs import approvals
from workflows.views.approvals import decided_before, grants_before, name_of_grant

PAGE_SIZE = 20
_DECISIONS: dict[str, approvals.Decision | None] = {
    "approve": "approve",
    "always": "always",
    "trust": "trust",
    "deny": "deny",
    "answer": None,
}
routes = Routes()


@routes.get("/approvals")
def inbox() -> str:
    tab, cursor = query("tab"), whole_number("cursor")
    older = cursor or NEWEST, PAGE_SIZE + 1
    with snapshot():
        rows: list[Approval] | list[StandingGrant]
        if tab == "grants":
            rows = grants_before(*older)
            items: list[object] = [
                (row, name_of_grant(row), Conversation.load(row.conversation_id)) for row in rows
            ]
        else:
            rows = (
                decided_before(*older)
                if tab == "past"
                else approvals.pending(cursor, PAGE_SIZE + 1)
            )
            items = [ApprovalCard(row) for row in rows]
        following = rows[PAGE_SIZE - 1].id if len(rows) > PAGE_SIZE else None
        return page(
            "approvals",
            "approvals",
            t("Approvals"),
            tab=tab,
            items=items[:PAGE_SIZE],
            following=following,
        )


@routes.get("/approvals/count")
def count() -> dict[str, int | str]:
    """For hidden tabs, which keep no stream but still show the count in their title."""
    frame = Frame()
    return {"count": frame.approvals, "prefix": frame.title_prefix}


@routes.post("/approvals/<ref>")
def decide(ref: str) -> str:
    fields = form()
    decision = fields.get("decision", "answer")
    if decision not in _DECISIONS:
        raise BadInput(t("The decision must be approve, always, trust, deny or answer."))
    approvals.decide(ref, _DECISIONS[decision], fields.get("answer"), query("stamp"))
    return go_back()


@routes.post("/grants/<ref>/revoke")
def revoke(ref: str) -> str:
    approvals.revoke(ref)
    return go_back()
