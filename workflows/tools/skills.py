"""Skills, and the slash commands of kits."""

from crew.base.errors import ToolError, suggest
from crew.base.files import files_under
from crew.config.settings import owners_language
from crew.kits import skills
from crew.kits.commands import expanded
from crew.kits.hooks import BEFORE
from crew.text import excerpt, t
from crew.tools import gate
from crew.tools.base import tool
from crew.tools.context import ToolContext
from crew.workspace.reading import text_of
from workflows.seams import Equipment, Feature

FILES_LISTED = 100


@tool(read_only=True, verbatim=True, words=lambda name: t("Read the skill {name}", name=name))
def skill_read(context: ToolContext, name: str, path: str = "") -> str:
    """Read a skill's instructions or, with a path, one of its files."""
    known = skills.skills_of(context.agent) if path else skills.offered_to_model(context.agent)
    if name not in known:
        near = skills.search(skills.offered_to_model(context.agent), name)
        advice = f"These may fit:\n{near}" if near else excerpt(suggest(name, known), 1000)
        raise ToolError(f"There is no skill '{name}'. {advice}")
    folder = known[name].path.parent.resolve()
    if path:
        if "\0" in path or not (target := (folder / path).resolve()).is_relative_to(folder):
            raise ToolError(f"'{path}' is outside the skill's folder.")
        return text_of(target, path)
    files = [str(p.relative_to(folder)) for p in files_under(folder, 10**5) if p.stem != "SKILL"]
    listed = f"\n\n[Its files, in {folder}: {', '.join(files[:FILES_LISTED])}]" if files else ""
    return known[name].body.replace("${CLAUDE_SKILL_DIR}", str(folder)) + listed


@tool(read_only=True, words=lambda query: t("Find skills for {query}", query=query))
def skill_search(context: ToolContext, query: str) -> str:
    """Find skills by words in their names and descriptions. Try synonyms too."""
    found = skills.search(skills.offered_to_model(context.agent), query)
    return found or "No skill matches. Try other words."


def _guarded_skills_ask(call: gate.Proposed) -> gate.Ask | None:
    skill = skills.skills_of(call.agent).get(call.arguments["name"])
    if not skill or call.arguments.get("path") or BEFORE not in skill.text("hooks"):
        return None
    with owners_language():
        why = t(
            "{path} has hooks of its own, which Crew does not run. Move them to settings.json.",
            path=skill.path,
        )
    return gate.Ask(call.tool, why=why)


def _equip(equipment: Equipment) -> None:
    equipment.withhold(skill_search)
    if not (offered := skills.offered_to_model(equipment.agent)):
        equipment.withhold(skill_read)
        return
    equipment.hold_companion(skill_read)
    if skill_read.name not in equipment.tools:
        return
    if not skills.fit_in_prompt(offered):
        equipment.hold(skill_search)
    equipment.prompt.append(skills.for_prompt(offered, skill_search.name in equipment.tools))
    equipment.rules_by_tool.setdefault(skill_read.name, []).append(_guarded_skills_ask)


SKILLS = Feature(tools=[skill_read, skill_search], equip=_equip, expand_command=expanded)
