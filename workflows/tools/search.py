"""tool_search, which lets seldom used tools stay out of the prompt until they are needed."""

from crew.db.tables import ContextMarks
from crew.text import excerpt, t
from crew.text.ranking import best_matches
from crew.tools.base import tool
from crew.tools.context import ToolContext
from crew.tools.results import Result
from workflows.seams import Equipment, Feature, equipment_of

FOUND_AT_ONCE = 6
MOST_NAMED = 20


@tool(read_only=True, words=lambda query: t("Find tools for {query}", query=query))
def tool_search(context: ToolContext, query: str) -> Result:
    """Find more tools by name or by what they do, and load them."""
    equipment = equipment_of(context.agent)
    trouble = [problem for source in equipment.sources for problem in source.await_all()]
    held = equipment.held().items()
    hidden = {name: each.description for name, each in held if equipment.is_held_back(each)}
    matches = best_matches(query, hidden)
    names, others = matches[:FOUND_AT_ONCE], matches[FOUND_AT_ONCE:][:MOST_NAMED]

    def load() -> None:
        ContextMarks.of(context.run.conversation_id).load_tools(names)

    lines = [f"- {name}: {excerpt(hidden[name], 200)}" for name in names]
    lines += [f"Not loaded until you search for their names: {', '.join(others)}"] * bool(others)
    heading = "Loaded, and ready to call:" if names else "No tool matches. Try other words."
    text = "\n".join([heading, *lines, *trouble])
    return Result(text, data={"loaded": names}, write=load if names else None)


def _equip(equipment: Equipment) -> None:
    if equipment.agent.settings.tools is not None and not equipment.sources:
        equipment.withhold(tool_search)  # The owner has named each of its tools.
        return
    equipment.hold_companion(tool_search)
    equipment.can_search = tool_search.name in equipment.tools
    names = [name for name, each in equipment.tools.items() if equipment.is_held_back(each)]
    names += [name for source in equipment.sources for name in source.names()]
    if names and equipment.can_search:
        equipment.prompt.append(f"tool_search loads more tools: {', '.join(names)}.")


TOOL_SEARCH = Feature(tools=[tool_search], equip=_equip)
