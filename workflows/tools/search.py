"""tool_search, which lets seldom used tools stay out of the prompt until they are needed."""

import math

from crew.db.tables import ContextMarks
from crew.text import excerpt
from crew.text.folding import words_in
from crew.tools.base import Tool, tool
from crew.tools.context import ToolContext
from crew.tools.results import Result
from workflows.seams import Equipment, Feature, equipment_of

FOUND_AT_ONCE = 6


@tool(read_only=True)
def tool_search(context: ToolContext, query: str) -> Result:
    """Find more tools by name or by what they do, and load them."""
    equipment = equipment_of(context.agent)
    trouble = [problem for source in equipment.sources for problem in source.await_all()]
    hidden = list(filter(equipment.is_held_back, equipment.held().values()))
    found = _ranked(query, hidden)[:FOUND_AT_ONCE]
    names = [each.name for each in found]

    def load() -> None:
        ContextMarks.of(context.run.conversation_id).load_tools(names)

    lines = [f"- {each.name}: {excerpt(each.description, 200)}" for each in found]
    heading = "Loaded, and ready to call:" if found else "No tool matches. Try other words."
    text = "\n".join([heading, *lines, *trouble])
    return Result(text, data={"loaded": names}, write=load if found else None)


def _ranked(query: str, tools: list[Tool]) -> list[Tool]:
    if named := [each for each in tools if each.name in query.replace(",", " ").split()]:
        return named
    stems = [_stem(word) for word in words_in(query[:500])]
    words = [
        [set(map(_stem, words_in(text))) for text in (_spaced(each.name), each.description)]
        for each in tools
    ]
    rarity = {s: math.log(1 + len(tools) / (1 + sum(s in a | b for a, b in words))) for s in stems}
    scores = [sum(rarity[s] * (2 * (s in a) + (s in b)) for s in stems) for a, b in words]
    best = sorted(zip(scores, tools, strict=True), key=lambda pair: -pair[0])
    return [each for score, each in best if score > best[0][0] / 3]


def _spaced(name: str) -> str:
    return "".join(f" {letter}" if letter.isupper() else letter for letter in name)


def _stem(word: str) -> str:
    return word.removesuffix("s")[:6] if word.isalpha() and len(word) > 3 else word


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
