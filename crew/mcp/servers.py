"""The servers that config.yaml and .mcp.json describe."""

import threading
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from pydantic import ValidationError

from crew.base import secrets
from crew.base.errors import BadInput, ConfigError, NotFound, suggest
from crew.base.extras import missing_extra
from crew.base.home import home
from crew.base.watching import following, watch
from crew.config.json_files import read_object
from crew.config.schema import McpServer
from crew.config.settings import config
from crew.text import language, t

SILENT_SECONDS = 3  # With no answer for this long, a server is shown as not answering.
_EXAMPLE = '{"mcpServers": {"notes": {"command": "notes-server"}}}'
_loading = threading.Lock()
_last_good: dict[Path, dict[str, McpServer]] = {}


def configured() -> dict[str, McpServer]:
    servers = dict(_from_file(home.root / ".mcp.json", language.get())[0])
    for name, entry in config().mcp_servers.items():
        if entry.command or entry.url:
            servers[name] = entry
        elif name in servers:
            servers[name] = servers[name].model_copy(
                update={key: getattr(entry, key) for key in entry.model_fields_set}
            )
    return servers


def problems() -> list[str]:
    found = list(_from_file(home.root / ".mcp.json", language.get())[1])
    for name in config().mcp_servers.keys() - configured().keys():
        found.append(
            t("{place}: give a command or a url.", place=f"{home.config}: mcp_servers.{name}")
        )
    for name, server in configured().items():
        try:
            with_variables(server)
        except ConfigError as error:
            found.append(t("The MCP server {name}: {problem}", name=name, problem=error))
    return found + [missing_sdk()] * bool(configured() and not find_spec("mcp"))


def missing_sdk() -> str:
    return missing_extra("mcp")


def may_sign_in(server: McpServer) -> bool:
    """Not if the owner has given credentials, which a token would replace."""
    has_header = "authorization" in map(str.lower, server.headers)
    return bool(server.url) and not has_header and "@" not in urlsplit(server.url or "").netloc


def to_sign_in_to(name: str) -> McpServer:
    if name not in (known := configured()):
        hint = suggest(name, known)
        raise NotFound(t("There is no MCP server '{name}'. {hint}", name=name[:80], hint=hint))
    if not may_sign_in(server := with_variables(known[name])):
        raise BadInput(
            t("{name} has no sign-in: it is a command, or has credentials of its own.", name=name)
        )
    load_sdk()
    return server


def load_sdk() -> None:
    """One thread at a time, since the SDK's modules import each other and two would deadlock."""
    try:
        with _loading:
            import_module("crew.mcp.session")
    except ImportError:
        raise BadInput(missing_sdk()) from None


def folder_of(server: McpServer) -> Path:
    return home.root / Path(server.folder or "").expanduser()


def with_variables(server: McpServer) -> McpServer:
    """With ${NAME} and ${NAME:-default} filled in, from the environment or the env file."""

    fill = secrets.with_variables
    client = server.sign_in.model_dump(exclude={"scopes"}, exclude_none=True)
    client = {name: fill(value) for name, value in client.items()}
    filled = {
        "sign_in": server.sign_in.model_copy(update=client),
        "folder": server.folder and fill(server.folder),
        "command": server.command and fill(server.command),
        "url": server.url and fill(server.url),
        "args": [fill(each) for each in server.args],
        "env": {name: fill(value) for name, value in server.env.items()},
        "headers": {name: fill(value) for name, value in server.headers.items()},
    }
    made = server.model_copy(update=filled)
    secrets.remember_keys(made.env | made.headers | client)
    return made


@following
def _from_file(path: Path, in_language: str) -> tuple[dict[str, McpServer], list[str]]:
    """Kept for each language, since it holds sentences."""
    try:
        entries = _entries_in(read_object(watch(path), keys_may_repeat=True))
    except ConfigError as error:
        return _last_good.get(path, {}), [str(error)]
    except TypeError:
        return _last_good.get(path, {}), [
            t("{path} must be JSON such as {example}.", path=path, example=_EXAMPLE)
        ]
    servers, faults = {}, []
    for name, entry in entries.items():
        if not isinstance(entry, dict):
            faults.append(
                t(
                    "{place}: a server is an object, as in {example}.",
                    place=f"{path}: {name}",
                    example=_EXAMPLE,
                )
            )
            continue
        try:
            server = McpServer.model_validate(
                {key: value for key, value in entry.items() if key in McpServer.model_fields}
            )
        except ValidationError as invalid:
            first = invalid.errors()[0]
            faults.append(f"{path}: {'.'.join(map(str, (name, *first['loc'])))}: {first['msg']}.")
            continue
        if not (server.command or server.url):
            faults.append(_unreachable(path, name))
        elif not entry.get("disabled"):
            servers[name] = server
    _last_good[path] = servers
    return servers, faults


def _unreachable(path: Path, name: str) -> str:
    return t(
        "{place}: give a command or a url, as in {example}.",
        place=f"{path}: {name}",
        example=_EXAMPLE,
    )


def _entries_in(file: dict[str, Any]) -> dict[str, Any]:
    """Servers are under mcpServers, at the top as in a plugin, or under VS Code's `servers`."""
    at_top = {name: entry for name, entry in file.items() if _is_server(entry)}
    for key in ("mcpServers", "servers"):
        if key in file and key not in at_top:
            return at_top | {**file[key]}
    if _is_server(file):  # It has no name.
        raise TypeError
    return {name: entry for name, entry in file.items() if not name.startswith(("$", "_", "//"))}


def _is_server(entry: object) -> bool:
    return isinstance(entry, dict) and isinstance(entry.get("command") or entry.get("url"), str)
