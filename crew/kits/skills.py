"""Skills in the Agent Skills format: a folder with SKILL.md, and any files that it refers to."""

from pathlib import Path

from crew.agents import Agent
from crew.agents.kit_folders import KitFile, is_in_a_workspace, kits_in, read_markdown
from crew.base.watching import following, listing
from crew.text import excerpt

LISTING_CHARS = 6000


def skills_of(agent: Agent) -> dict[str, KitFile]:
    return _usable(agent.kit_folders)


def skill_files(folders: tuple[Path, ...]) -> list[KitFile]:
    roots = [each / "skills" for base in folders for each in (base, *kits_in(base))]
    found = (listing(skill) for root in roots for skill in listing(root))
    return [read_markdown(p) for paths in found for p in paths if p.name.lower() == "skill.md"]


def name_of(skill: KitFile) -> str:
    return skill.path.parent.name


def offered_to_model(agent: Agent) -> dict[str, KitFile]:
    found = skills_of(agent).items()
    return {name: skill for name, skill in found if not skill.is_set("disable-model-invocation")}


def for_prompt(agent: Agent) -> str:
    if not (skills := offered_to_model(agent)):
        return ""
    lengths = (1024, 500, 250, 120, 60, 1)
    for length in lengths:
        lines = "\n".join(f"- {n}: {excerpt(s.description, length)}" for n, s in skills.items())
        if len(lines) <= LISTING_CHARS:
            break
    return (
        f"Skills. When one fits the task, read it first with skill_read:\n{lines[:LISTING_CHARS]}"
    )


@following
def _usable(folders: tuple[Path, ...]) -> dict[str, KitFile]:
    skills: dict[str, KitFile] = {}
    for skill in skill_files(folders):
        if not skill.problem and not is_in_a_workspace(skill.path):
            skills.setdefault(name_of(skill), skill)
    return skills
