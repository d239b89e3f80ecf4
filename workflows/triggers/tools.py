"""trigger_create"""

from functools import partial
from typing import Any

from crew import agents, schedules
from crew.agents import Agent
from crew.base.errors import CrewError, ToolError
from crew.config.schema import ScheduleSpec
from crew.office import accounts
from crew.scripts import library
from crew.text import t
from crew.tools.base import tool
from crew.tools.context import ToolContext
from crew.tools.reach import Reach, Way
from workflows.schedules import registry
from workflows.schedules.tools import create, why_it_asks
from workflows.turn.requests import InCommit

_AS_GIVEN = ("id", "prompt", "script_name", "then_prompt", "watch", "cron")


def _spec_of(agent: Agent, arguments: dict[str, Any]) -> ScheduleSpec:
    given = {name: arguments.get(name) for name in _AS_GIVEN}
    if query := arguments.get("mail"):
        own = accounts.mail_named(agent, arguments.get("account") or "")
        given["mail"] = {"account": next(iter(own)), "query": "" if query == "*" else query}
    try:
        if (spec := schedules.new_spec(given)).script_name:
            library.load(spec.script_name)
    except CrewError as error:
        raise ToolError(str(error)) from None
    if fault := registry.trigger_fault(spec):
        raise ToolError(fault)
    return spec


@tool(
    repeatable=True,
    asks=False,
    rare=True,
    review=lambda run, arguments: why_it_asks(run, _spec_of(agents.agent_in(run), arguments)),
    reach=lambda *_: Reach(Way.LASTING),
    words=lambda watch: t("Watch {watch}", watch=watch) if watch else t("Set up a job"),
)
def trigger_create(
    context: ToolContext,
    watch: str = "",
    mail: str = "",
    cron: str = "",
    prompt: str = "",
    script_name: str = "",
    then_prompt: str = "",
    account: str = "",
    id: str = "",
) -> InCommit:
    """Start a job whenever a file appears in a folder or mail arrives; or schedule a saved script.

    Give one of watch, mail and cron, and one of prompt and script_name. The owner sets up webhooks.

    Args:
        watch: Files in the workspace, such as scans/*.pdf. A script gets event["path"].
        mail: A mail_search query, or * for any. A script gets event["id"], "from", "subject".
        prompt: A job for you each time. You are told the event, but not this chat.
        script_name: One saved with script_save. It costs nothing, and can ask the owner.
        then_prompt: A job for you, whenever the script prints something.
    """
    return InCommit(partial(create, _spec_of(context.agent, locals())))
