"""A server's tools as Crew's own."""

import json
import time
from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache, cached_property, partial, reduce
from itertools import pairwise
from operator import getitem
from typing import TYPE_CHECKING, Any

from crew import agents
from crew.agents import Agent
from crew.base.errors import ToolError, suggest
from crew.base.files import storable
from crew.config.mcp_names import PREFIX, as_pattern, name_of, prefix_of
from crew.mcp import servers
from crew.mcp.connections import WAIT_SECONDS, Connection, already_open, connections
from crew.mcp.results import text_of
from crew.text import excerpt, t
from crew.tools.base import Tool, tool
from crew.tools.context import ToolContext
from crew.tools.reach import Reach, Way
from crew.tools.results import Result
from workflows.mcp.saving import save

if TYPE_CHECKING:
    from crew.mcp.session import Session

LONGEST_DESCRIPTION = 2000
_OWN_FOLDER = "\nLeave out `filename`: a file named there is not in your workspace."
READ_RESOURCE = {
    "name": "read_resource",
    "description": "Read one of this server's resources (documents, files), "
    "or list them if no uri is given.",
    "input_schema": {"type": "object", "properties": {"uri": {"type": "string"}}},
}


@dataclass(frozen=True, eq=False)
class McpTool(Tool):
    connection: Connection
    listed: dict[str, Any]

    @cached_property
    def name(self) -> str:
        return name_of(self.connection.name, self.listed["name"])

    @cached_property
    def schema(self) -> dict[str, Any]:
        about = storable(self.listed.get("description", ""))[:LONGEST_DESCRIPTION]
        parameters = {"type": "object", "properties": {}} | self.listed["input_schema"]
        if self.connection.server.folder and "filename" in parameters["properties"]:
            about += _OWN_FOLDER
        return {"name": self.name, "description": about, "parameters": parameters}

    @property
    def hints(self) -> list[str]:
        """What the server claims. It is shown, and decides nothing."""
        claims = self.listed.get("annotations", {}).items()
        return [key.removesuffix("_hint").replace("_", "-") for key, said in claims if said is True]

    def convert(self, given: dict[str, Any]) -> dict[str, Any]:
        arguments = deepcopy(given)
        for fault in self._faults(arguments):  # Such as "3" for a number.
            if fault.validator == "type" and fault.path:
                *outer, key = fault.path
                with suppress(ValueError, TypeError):
                    reduce(getitem, outer, arguments)[key] = json.loads(fault.instance)
        for *outer, key in set(_refused_nulls(self._faults(arguments))):
            del reduce(getitem, outer, arguments)[key]
        if faults := self._faults(arguments):
            said = "; ".join(
                f"{fault.json_path}: {excerpt(fault.message, 200)}" for fault in faults[:5]
            )
            raise ToolError(f"Invalid arguments for {self.name}. {said}.")
        return arguments

    def invoke(self, context: ToolContext, arguments: dict[str, Any]) -> Result:
        answer = self._ask(self.connection.require(), arguments)
        text = text_of(answer, partial(save, context, self.connection.name))
        if answer.get("is_error"):
            raise ToolError(text)
        return Result(text, source=self.source)

    def _ask(self, session: "Session", arguments: dict[str, Any]) -> dict[str, Any]:
        if self.listed is not READ_RESOURCE:
            return session.call(self.listed["name"], arguments)
        return session.read(arguments["uri"]) if arguments.get("uri") else session.resources()

    def _faults(self, arguments: dict[str, Any]) -> list[Any]:
        from jsonschema import Draft202012Validator, validators
        from referencing import Registry

        schema = self.listed["input_schema"]
        try:  # With an empty registry, a $ref is never fetched.
            kind = _with_nullable(validators.validator_for(schema, Draft202012Validator))
            return list(kind(schema, registry=Registry()).iter_errors(arguments))
        except Exception:  # The schema itself is faulty, so the server has to judge.
            return []


@cache
def _with_nullable(kind: Any) -> Any:
    """Servers made from OpenAPI say `nullable`, which JSON Schema lacks."""
    from jsonschema import validators

    def check(usual: Any, validator: Any, wanted: Any, instance: Any, schema: Any) -> Any:
        is_taken = instance is None and True in (schema.get("nullable"), schema.get("x-nullable"))
        return () if is_taken else usual(validator, wanted, instance, schema)

    checks = {keyword: partial(check, usual) for keyword, usual in kind.VALIDATORS.items()}
    return validators.extend(kind, checks)  # type: ignore[no-untyped-call]


def _refused_nulls(faults: list[Any]) -> Iterator[tuple[Any, ...]]:
    """Where a model has written null for an argument that it means to leave out."""
    for fault in faults:
        path, in_schema = tuple(fault.absolute_path), pairwise(fault.absolute_schema_path)
        if fault.instance is None and path and ("properties", path[-1]) in in_schema:
            yield path
        yield from _refused_nulls(fault.context)


_made: dict[str, tuple[object, dict[str, McpTool]]] = {}  # By server, with their listing.


def servers_of(agent: Agent) -> list[str]:
    wanted = agent.settings.mcp
    listed = servers.configured().items() if wanted else ()
    opted = ((name, each) for name, each in listed if name in wanted or "*" in wanted)
    return [name for name, server in opted if not (server.url and agent.is_offline)]


def tools_of(agent: Agent) -> dict[str, Tool]:
    """Those that are known. This starts no server."""
    return dict(pair for each in already_open(servers_of(agent)) for pair in tools_on(each).items())


def connect_servers_of(agent: Agent) -> list[Connection]:
    """Waits for none. A server's tools are known from the moment that it has answered."""
    return connections(servers_of(agent))


def tools_on(connection: Connection) -> dict[str, McpTool]:
    listed, tools = _made.get(connection.name, (None, {}))
    if listed is not (current := connection.listed):
        # It comes first, so that a tool of the server's own by that name takes its place.
        entries = [READ_RESOURCE] * connection.has_resources + current
        tools = {made.name: made for made in (_tool(connection, each) for each in entries)}
        _made[connection.name] = current, tools
    return tools


def warnings_about(connection: Connection) -> list[str]:
    return list(filter(None, [connection.omissions, *_stray_rules(connection)]))


def _stray_rules(connection: Connection) -> list[str]:
    """A mistyped name in `permissions` would deny nothing, and only its server can tell."""
    names = tools_on(connection)
    return [
        t(
            "{agent} has a permission for {rule}, which is no tool. {hint}",
            agent=agent.id,
            rule=rule,
            hint=excerpt(suggest(rule, names), 200),
        )
        for agent in (agents.all_readable() if connection.state == "connected" else ())
        for rule in agent.settings.permissions
        if _is_meant_for(connection.name, rule)
        and not any(fnmatchcase(name, as_pattern(rule)) for name in names)
    ]


def _is_meant_for(server: str, rule: str) -> bool:
    """Also if too few underscores follow the server's name."""
    named = rule.removeprefix(PREFIX).partition("__")[0]
    is_run_on = named.startswith(server) and named not in servers.configured()
    return rule.startswith(PREFIX) and (named == server or is_run_on)


def await_server_of(agent: Agent, name: str) -> None:
    for connection in _serving(agent, [name]):
        connection.require()


def await_servers(agent: Agent) -> list[str]:
    """What is wrong with those that are not connected in time."""
    opened, deadline = connect_servers_of(agent), time.monotonic() + WAIT_SECONDS
    for connection in opened:
        connection.hurry()
    return [connection.trouble for connection in opened if not connection.wait(deadline)]


def await_first_contact(agent: Agent, names: list[str]) -> None:
    """After a restart, so that a request has the tools that the last one had."""
    for connection in _serving(agent, names):
        connection.wait(connection.began + WAIT_SECONDS)


def _serving(agent: Agent, names: list[str]) -> list[Connection]:
    if not any(name.startswith(PREFIX) for name in names):
        return []
    wanted = (s for s in servers_of(agent) if any(n.startswith(prefix_of(s)) for n in names))
    return connections(list(wanted))


def _tool(connection: Connection, listed: dict[str, Any]) -> McpTool:
    server = connection.server
    reads = any(fnmatchcase(listed["name"], pattern) for pattern in server.read_only)
    timeout = server.timeout_seconds + 3 * WAIT_SECONDS
    reach = Reach(Way.QUERY if reads else Way.SENDING, f"mcp:{connection.name}")
    declared = tool(
        read_only=reads, timeout=timeout, rare=True, source=reach.to, reach=lambda *_: reach
    )(Connection.require)
    return McpTool(**vars(declared), connection=connection, listed=listed)
