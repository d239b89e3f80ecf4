"""The servers that config.yaml and .mcp.json describe."""

import json
import re
from importlib.util import find_spec
from pathlib import Path

from pydantic import ValidationError

from crew.base import secrets
from crew.base.errors import ConfigError
from crew.base.files import read_text
from crew.base.home import home
from crew.base.watching import following, watch
from crew.config.schema import McpServer
from crew.config.settings import config

NO_SDK = "MCP needs an extra. In Crew's clone, run `make install`, or: pip install '.[mcp]'"
_VARIABLE = re.compile(r"\$\{(\w+)(?::-([^}]*))?}")
_last_good: dict[Path, dict[str, McpServer]] = {}


def configured() -> dict[str, McpServer]:
    servers = dict(_from_file(home.root / ".mcp.json")[0])
    for name, entry in config().mcp_servers.items():
        if entry.command or entry.url:
            servers[name] = entry
        elif name in servers:
            servers[name] = servers[name].model_copy(update=entry.model_dump(exclude_unset=True))
    return servers


def problems() -> list[str]:
    found = list(_from_file(home.root / ".mcp.json")[1])
    for name in config().mcp_servers.keys() - configured().keys():
        found.append(f"{home.config}: mcp_servers.{name}: give a command or a url.")
    for name, server in configured().items():
        try:
            with_variables(server)
        except ConfigError as error:
            found.append(f"The MCP server {name}: {error}")
    return found + [NO_SDK] * bool(configured() and not find_spec("mcp"))


def with_variables(server: McpServer) -> McpServer:
    """With ${NAME} and ${NAME:-default} filled in, from the environment or the env file."""

    def value_of(match: re.Match[str]) -> str:
        if (value := secrets.variable(match[1]) or match[2]) is None:
            raise ConfigError(f"{match[1]} is not set. Add it to {home.env}.")
        return value

    def fill(text: str) -> str:
        return _VARIABLE.sub(value_of, text)

    filled = {
        "command": server.command and fill(server.command),
        "url": server.url and fill(server.url),
        "args": [fill(each) for each in server.args],
        "env": {name: fill(value) for name, value in server.env.items()},
        "headers": {name: fill(value) for name, value in server.headers.items()},
    }
    made = server.model_copy(update=filled)
    for name, value in (made.env | made.headers).items():
        if re.search(r"(?i)key|token|secret|password|authorization", name):
            secrets.remember(value.removeprefix("Bearer "))
    return made


@following
def _from_file(path: Path) -> tuple[dict[str, McpServer], list[str]]:
    try:
        entries = json.loads(read_text(watch(path)).strip() or '{"mcpServers": {}}')["mcpServers"]
        entries = {name: dict(entry) for name, entry in entries.items()}
    except (ConfigError, ValueError, TypeError, KeyError, AttributeError) as error:
        kept = _last_good.get(path, {})
        return kept, [
            f'{path} must be JSON such as {{"mcpServers": {{"name": {{...}}}}}} ({error}).'
        ]
    servers, faults = {}, []
    for name, entry in entries.items():
        try:
            server = McpServer.model_validate(
                {key: value for key, value in entry.items() if key in McpServer.model_fields}
            )
        except ValidationError as invalid:
            first = invalid.errors()[0]
            faults.append(f"{path}: {'.'.join(map(str, (name, *first['loc'])))}: {first['msg']}.")
            continue
        if not (server.command or server.url):
            faults.append(f"{path}: {name}: give a command or a url.")
        elif not entry.get("disabled"):
            servers[name] = server
    _last_good[path] = servers
    return servers, faults
