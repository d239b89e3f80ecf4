"""api_call, for an agent that has been given any of the owner's APIs."""

from dataclasses import replace
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from crew.agents import Agent
from crew.base.errors import ConfigError, CutOff, ToolError, suggest
from crew.config.schema import Api
from crew.config.settings import config
from crew.reading import apis
from crew.text import excerpt, t
from crew.tools.base import tool
from crew.tools.context import ToolContext
from crew.tools.reach import Reach, Way
from crew.tools.results import Result
from workflows.seams import Equipment, Feature

Method = Annotated[
    Literal["GET", "HEAD", "OPTIONS", "POST", "PUT", "PATCH", "DELETE"],
    BeforeValidator(lambda given: str(given).strip().upper()),
]


def apis_of(agent: Agent) -> dict[str, Api]:
    given = agent.settings.apis
    return {name: api for name, api in config().apis.items() if name in given or "*" in given}


def _only_reads(arguments: dict[str, Any]) -> bool:
    return str(arguments.get("method", "GET")).strip().upper() in apis.READING


def _reach(agent: Agent, arguments: dict[str, Any]) -> Reach:
    return Reach(Way.QUERY if _only_reads(arguments) else Way.SENDING, f"api:{arguments['api']}")


def _checked(context: ToolContext, api: str, path: str = "", **_: object) -> Api:
    if api not in (own := apis_of(context.agent)):
        raise ToolError(f"You have no API '{api[:60]}'. {suggest(api[:60], own)}")
    try:
        apis.url_in(apis.filled(own[api])[0], path)
    except ConfigError as error:
        raise ToolError(f"The API {api} is not set up. {error}") from None
    return own[api]


@tool(
    timeout=630,
    check=_checked,
    reach=_reach,
    words=lambda api, method, path: t(
        "Call {api}: {method} {path}", api=api, method=method, path=path
    ),
)
def api_call(
    context: ToolContext,
    api: str,
    method: Method = "GET",
    path: Annotated[str, Field(max_length=8000)] = "",
    json: Any = None,
) -> Result:
    """Call one of the owner's HTTP APIs. Its key is added for you.

    Args:
        path: Below the API's address, with any query, such as /items?limit=5.
        json: The body.
    """
    settings, source = _checked(context, api, path), f"api:{api}"
    try:
        status, text = apis.call(settings, method, path, json)
    except CutOff:
        raise
    except ToolError as error:  # It may quote the API.
        return Result.error(error, source)
    if status < 400:
        return Result(
            text or f"It answered {status}.",
            data={"status": status, "is_empty": not text},
            source=source,
        )
    failure = Result.error(f"It answered {status}: {text[:2000]}", source)
    return replace(failure, data=failure.data | {"status": status})


def _equip(equipment: Equipment) -> None:
    equipment.withhold(API_CALL)
    only = equipment.agent.only_tools
    if (own := apis_of(equipment.agent)) and (only is None or API_CALL.name in only):
        equipment.hold(API_CALL)
        lines = (f"- {name} {excerpt(api.description, 1000)}".rstrip() for name, api in own.items())
        equipment.prompt.append("\n".join(["APIs for api_call:", *lines]))


API_CALL = replace(api_call, reads_if=_only_reads)
APIS = Feature(tools=[API_CALL], equip=_equip)
