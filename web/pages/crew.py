"""The agents and their files, who holds which tool, and the order of routes."""

from itertools import chain
from typing import Any
from urllib.parse import quote

from crew import agents
from crew.agents import templates
from crew.agents.kit_agents import kit_agents
from crew.base.errors import BadInput
from crew.base.home import home
from crew.config.settings import config
from crew.memory import layers
from crew.text import t
from crew.tools.base import Tool
from web.http import Routes, form, query
from web.paging import paged
from web.rendering import go_back, page, see_other
from workflows.mcp.tools import connect_servers_of
from workflows.model.prompt import system_prompt
from workflows.seams import engine, equipment_of
from workflows.server import deleting, editing
from workflows.server.editing import Editable

TOOLS_SHOWN = 100
DELETED_SHOWN = 20
routes = Routes()


@routes.get("/crew")
def show() -> str:
    crew = {agent_id: agents.readable(agent_id) for agent_id in agents.agent_ids()}
    readable = [agent for agent in crew.values() if agent]
    servers = {each.name: each for agent in readable for each in connect_servers_of(agent)}
    rights = {agent.id: _rights_of(agent) for agent in readable}
    tools = list(dict.fromkeys(chain(engine().all_tools(), *rights.values())))
    return page(
        "crew",
        "crew",
        t("Crew"),
        crew=crew,
        tools=paged(tools, TOOLS_SHOWN, "tools"),
        rights=rights,
        servers=[each for each in servers.values() if not each.listed],
        deleted=paged(deleting.deleted(), DELETED_SHOWN),
        restored=query("restored"),
        model_routes=config().routes,
        version=Editable(home.config).version(),
        templates={k: v for k, v in templates.available().items() if k not in crew},
        trashed=query("trashed"),
    )


@routes.post("/crew")
def add() -> str:
    fields = form()
    if "template" in fields:
        return see_other(f"/crew/{quote(templates.install(fields['template']))}/AGENTS.md")
    agent_id = editing.add_agent(fields.get("id", ""), fields.get("description", ""))
    return see_other(f"/crew/{quote(agent_id)}/AGENTS.md")


@routes.get("/crew/<agent_id>/<name>")
def show_agent(agent_id: str, name: str) -> str:
    if name == "delete":
        title = t("Delete {agent}?", agent=agent_id[:70])
        return page("agent_delete", "crew", title, deletion=deleting.plan(agent_id))
    if agent := agents.readable(agent_id):
        connect_servers_of(agent)
    file = Editable.of_agent(agent_id, "agent.yaml" if name == "prompt" else name)
    return page(
        "agent",
        "crew",
        agent.name if agent else agent_id,
        agent_id=agent_id,
        agent=agent,
        tab=name,
        from_kit=kit_agents().get(agent_id),
        prompt=_whole_prompt(agent) if agent else "",
        held=equipment_of(agent).held() if agent else {},
        **_editor(file),
    )


@routes.post("/crew/<agent_id>/<name>")
def change_agent(agent_id: str, name: str) -> str:
    if name == "delete":
        return see_other("/crew", trashed=deleting.delete(agent_id, form().get("stamp")).name)
    if name == "restore":
        return see_other("/crew", restored=deleting.restore(agent_id))
    if name == "routes":
        return _reorder(
            Editable.of_agent(agent_id, "agent.yaml"), agents.agent(agent_id).settings.routes
        )
    return _save(Editable.of_agent(agent_id, name), f"/crew/{quote(agent_id)}/{name}")


@routes.get("/settings")
def show_settings() -> str:
    return page("settings", "crew", "config.yaml", **_editor(Editable(home.config)))


@routes.post("/settings")
def save_settings() -> str:
    return _save(Editable(home.config), "/settings")


@routes.post("/settings/routes")
def change_routes() -> str:
    return _reorder(Editable(home.config), config().routes)


def _rights_of(agent: agents.Agent) -> dict[str, str]:
    """The tools that it holds, and whether each asks in a chat as it starts."""

    def right_to(tool: Tool) -> str:
        rule = agent.rule_for(tool.name)
        if rule == "ask" or (tool.asks and rule != "allow" and not agent.settings.autonomous):
            return t("asks")
        return t("may ask") if tool.review else "✓"

    return {name: right_to(tool) for name, tool in equipment_of(agent).held().items()}


def _whole_prompt(agent: agents.Agent) -> str:
    memory = layers.for_prompt(agent.id, layers.usual_budget(agent))
    return f"{system_prompt(equipment_of(agent))}\n\n{memory}"


def _editor(file: Editable) -> dict[str, Any]:
    text, version = file.read()
    return {
        "text": text,
        "version": version,
        "locked": file.is_locked(),
        "path": file.path,
        "saved": query("saved"),
    }


def _save(file: Editable, address: str) -> str:
    fields = form()
    if "text" not in fields:
        raise BadInput(t("The form has no text, so nothing was saved."))
    if file.is_locked():
        raise editing.not_shown_whole()
    file.save(fields["text"], fields.get("version", ""))
    return see_other(address, saved=file.version())


def _reorder(file: Editable, present: list[str]) -> str:
    fields, order = form(), list(present)
    for verb, shift in (("up", -1), ("down", 1), ("remove", None)):
        if (route := fields.get(verb)) in order:
            position = order.index(route)
            order.remove(route)
            if shift:
                order.insert(max(position + shift, 0), route)
    if (added := fields.get("add", "").strip()) and added not in order:
        order.append(added)
    file.set_routes(order, fields.get("version", ""))
    return go_back()
