"""Checks each call of a reply and takes it to the gate, before anything is stored."""

from dataclasses import dataclass, field
from typing import Any

from crew import gate
from crew.agents import Agent
from crew.base.errors import ToolError
from crew.db.tables import Run
from crew.models.reply import ProposedCall, Reply
from crew.tools.files import workspace_list, workspace_read
from crew.tools.registry import held_tool
from crew.tools.signature import parse_arguments

MOST_CALLS = 128
QUICK_READS = (workspace_list, workspace_read)


@dataclass(frozen=True)
class Proposal:
    call: ProposedCall
    verdict: gate.Verdict
    arguments: dict[str, Any] = field(default_factory=dict)

    @property
    def only_reads_here(self) -> bool:
        """It is over in a moment, and nothing outside can tell that it ran."""
        return isinstance(self.verdict, gate.Allow) and self.verdict.tool in QUICK_READS


def vet(run: Run, agent: Agent, reply: Reply) -> list[Proposal]:
    objection = None
    if reply.finish == "length":
        objection = "Your reply was cut off by the token limit. Send it again in smaller pieces."
    elif len(reply.calls) > MOST_CALLS:
        objection = f"One reply may hold at most {MOST_CALLS} calls."
    return [_vet(run, agent, call, objection) for call in reply.calls]


def _vet(run: Run, agent: Agent, call: ProposedCall, objection: str | None) -> Proposal:
    arguments: dict[str, Any] = {}
    try:
        arguments = parse_arguments(call.arguments)
        arguments = held_tool(agent, call.name).convert(arguments)
    except ToolError as error:
        objection = f"{objection} {error}" if objection else str(error)
    if objection:
        return Proposal(call, gate.Refuse(objection), arguments)
    return Proposal(call, gate.judge(run, agent, call.name, arguments), arguments)
