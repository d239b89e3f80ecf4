"""Skills, and the slash commands of kits."""

from crew.base.errors import ToolError, suggest
from crew.base.files import files_under
from crew.kits import skills
from crew.kits.commands import expanded
from crew.tools.base import tool
from crew.tools.context import ToolContext
from crew.workspace.reading import text_of
from workflows.seams import Equipment, Feature

FILES_LISTED = 100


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


def _equip(equipment: Equipment) -> None:
    if not skills.offered_to_model(equipment.agent):
        equipment.withhold(skill_read)
        return
    equipment.hold_companion(skill_read)
    if skill_read.name in equipment.tools:
        equipment.prompt.append(skills.for_prompt(equipment.agent))


SKILLS = Feature(tools=[skill_read], equip=_equip, expand_command=expanded)
