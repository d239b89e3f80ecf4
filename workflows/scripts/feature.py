from crew.db.tables import Run
from crew.scripts import library
from crew.scripts.tables import Snapshot
from crew.text import t
from tasks.table import Step
from workflows.scripts import library_tools, signals, starting, tools
from workflows.scripts.running import only_reads
from workflows.scripts.saved import saved_script
from workflows.seams import Equipment, Feature

_TOOLS = [tools.tool_script, tools.llm_classify, tools.llm_summarise]
_NOT_WORTH_A_SCRIPT = ("tool_output_read", "skill_read", "tool_search", "progress_note")
_READ_ONLY = "In tool_script, you can call only tools that change nothing. Write afterwards."


def _equip(equipment: Equipment) -> None:
    """They come with any tool that a script could call."""
    agent, script = equipment.agent, tools.tool_script.name
    equipment.withhold(*_TOOLS)
    if not library.paths():
        equipment.withhold(library_tools.script_run)
    is_barred = agent.only_tools is not None and script not in agent.only_tools
    if is_barred or agent.settings.script_calls == "none":
        return
    own = (tool for name, tool in equipment.tools.items() if name not in _NOT_WORTH_A_SCRIPT)
    if script in (agent.settings.tools or ()) or agent.settings.mcp or any(map(only_reads, own)):
        equipment.hold(*_TOOLS)
        equipment.unoffered |= {tools.llm_classify.name, tools.llm_summarise.name}
    if script in equipment.tools and agent.settings.script_calls != "gated":
        equipment.prompt.append(_READ_ONLY)


def _prune(run: Run) -> None:
    Snapshot.delete().where(
        Snapshot.id.in_(Step.select(Step.id).where(Step.run_id == run.id))
    ).execute()


SCRIPTS = Feature(
    tools=[*_TOOLS, library_tools.script_save, library_tools.script_run],
    words={
        "ask": lambda question: t("Ask you: {question}", question=question),
        "notify": lambda text: t("Tell you: {text}", text=text),
        "signal": lambda name: t("Send the signal {name}", name=name),
        "wait_for": lambda name: t("Wait for the signal {name}", name=name),
    },
    steps=[saved_script],
    run_kinds=[starting.OwnersScript()],
    programs=[starting.SavedScript()],
    equip=_equip,
    prune_run=_prune,
    prune_before=signals.prune,
)
