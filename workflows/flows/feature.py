import json

from peewee import fn

from crew.db.base import replace_start
from crew.db.tables import Call
from crew.flows.tables import Flow
from crew.text import t
from workflows.flows import bounds, contracts, publishing, steps
from workflows.flows.program import FlowProgram
from workflows.flows.tool import flow_run
from workflows.seams import Feature


def _follow_home(old: str, new: str) -> None:
    replace_start(Flow.output, old, new)
    in_json = [json.dumps(folder)[:-1] for folder in (old, new)]
    Flow.update(inputs=fn.replace(Flow.inputs, *in_json).coerce(False)).execute()
    to_publish = Call.tool == publishing.TOOL, Call.caller_id.is_null(False)
    Call.update(arguments=fn.replace(Call.arguments, *in_json).coerce(False)).where(
        *to_publish
    ).execute()


FLOWS = Feature(
    tools=[flow_run],
    words={publishing.TOOL: lambda path: t("Publish {path}", path=path)},
    equip=bounds.equip,
    steps=[
        steps.flow_start,
        steps.flow_role,
        steps.flow_save,
        steps.flow_check,
        steps.flow_publish,
    ],
    run_kinds=[contracts.Contracted()],
    programs=[FlowProgram()],
    on_home_moved=_follow_home,
)
