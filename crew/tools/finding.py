"""Tools that bring more into the context: other tools, and skills."""

import math

from crew.base.errors import ToolError, suggest
from crew.base.files import files_under
from crew.db.tables import ContextMarks
from crew.kits import skills
from crew.mcp import tools as mcp
from crew.text import excerpt
from crew.text.folding import words_in
from crew.tools.base import Tool, tool
from crew.tools.context import ToolContext
from crew.tools.requests import Result
from crew.workspace.reading import text_of

FOUND_AT_ONCE = 6
FILES_LISTED = 100


@tool(read_only=True)
def tool_search(context: ToolContext, query: str) -> Result:
    """Find more tools by name or by what they do, and load them."""
    from crew.tools.registry import held_tools, is_held_back

    trouble = mcp.await_servers(context.agent)
    hidden = [t for t in held_tools(context.agent).values() if is_held_back(context.agent, t)]
    found = _ranked(query, hidden)[:FOUND_AT_ONCE]
    names = [each.name for each in found]

    def load() -> None:
        ContextMarks.of(context.run.conversation_id).load_tools(names)

    lines = [f"- {each.name}: {excerpt(each.description, 200)}" for each in found]
    heading = "Loaded, and ready to call:" if found else "No tool matches. Try other words."
    return Result("\n".join([heading, *lines, *trouble]), load if found else None)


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


@tool(read_only=True)
def skill_read(context: ToolContext, name: str, path: str = "") -> str:
    """Read a skill's instructions or, with a path, one of its files."""
    known = skills.skills_of(context.agent) if path else skills.offered_to_model(context.agent)
    if name not in known:
        raise ToolError(f"There is no skill '{name}'. {suggest(name, known)}")
    folder = known[name].path.parent.resolve()
    if path:
        if "\0" in path or not (target := (folder / path).resolve()).is_relative_to(folder):
            raise ToolError(f"'{path}' is outside the skill's folder.")
        return text_of(target, path)
    files = [str(p.relative_to(folder)) for p in files_under(folder, 10**5) if p.stem != "SKILL"]
    listed = f"\n\n[Its files, in {folder}: {', '.join(files[:FILES_LISTED])}]" if files else ""
    return known[name].body.replace("${CLAUDE_SKILL_DIR}", str(folder)) + listed
