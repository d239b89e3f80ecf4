"""First run: a key or an address, then proposed routes, a test, and the chat."""

import secrets

from crew.base.errors import BadInput
from crew.models import setup
from crew.models.faults import ModelFault
from crew.models.routes import Endpoint
from crew.text import t
from web.http import Routes, form, query
from web.rendering import page, see_other

routes = Routes()

# The one set-up in progress. Keeping it here means that the key never goes back to the browser.
_drafts: dict[str, tuple[Endpoint, setup.Proposal]] = {}


@routes.get("/setup")
def show() -> str:
    draft = query("draft") or ""
    at, proposal = _drafts.get(draft, (None, None))
    return page("setup", "crew", t("Set up a model"), draft=draft, at=at, proposal=proposal)


@routes.post("/setup")
def propose() -> str:
    fields = form()
    at = setup.candidate(None, fields.get("url", "").strip(), fields.get("key"))
    if at.key_name and not at.key:
        raise BadInput(t("Paste an OpenRouter key, or give a server's address."))
    try:
        proposal = setup.propose(at)
    except ModelFault as fault:
        raise _not_saved(str(fault)) from None
    _drafts.clear()
    _drafts[draft := secrets.token_hex(8)] = at, proposal
    return see_other("/setup", draft=draft)


@routes.post("/setup/<draft>")
def save(draft: str) -> str:
    if draft not in _drafts:
        return see_other("/setup")
    at, fields = _drafts[draft][0], form()
    chosen = setup.routes_for(at, [fields.get("route", ""), fields.get("fallback", "")])
    if not chosen:
        raise BadInput(t("Choose a model."))
    try:
        problems = {} if fields.get("untested") else setup.try_routes(at, chosen)
    except ModelFault as fault:
        raise _not_saved(str(fault)) from None
    if any(problems.values()):
        raise _not_saved(". ".join(f"{route}: {why}" for route, why in problems.items() if why))
    setup.save(at, chosen, setup.routes_for(at, [fields.get("vision", "")]))
    _drafts.clear()
    return see_other("/")


def _not_saved(why: str) -> BadInput:
    return BadInput(t("{why}. Nothing was saved.", why=why))
