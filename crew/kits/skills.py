"""Skills in the Agent Skills format: a folder with SKILL.md, and any files that it refers to."""

from bisect import bisect_right
from itertools import accumulate
from pathlib import Path

from crew.agents import Agent
from crew.agents.kit_folders import (
    LONGEST_DESCRIPTION,
    KitFile,
    is_in_a_workspace,
    kits_in,
    read_markdown,
)
from crew.base.watching import following, listing
from crew.text import excerpt
from crew.text.ranking import best_matches

LISTING_CHARS = 6000
SHORTEST_DESCRIPTION = 30
FOUND_AT_ONCE = 6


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


def fit_in_prompt(skills: dict[str, KitFile]) -> bool:
    return len(_lines(skills)) <= LISTING_CHARS


def for_prompt(skills: dict[str, KitFile], can_search: bool) -> str:
    """As much of each description as there is room for, or else as many names."""
    heading = "Skills. When one fits the task, read it first with skill_read"
    if can_search:
        heading += f". This list is shortened: skill_search finds any of the {len(skills)} by what "
        heading += "it does"
    lengths = range(SHORTEST_DESCRIPTION, LONGEST_DESCRIPTION + 1)
    if fitting := bisect_right(lengths, LISTING_CHARS, key=lambda n: len(_lines(skills, n))):
        return f"{heading}:\n{_lines(skills, lengths[fitting - 1])}"
    room = bisect_right(list(accumulate(len(name) + 2 for name in skills)), LISTING_CHARS)
    return f"{heading}:\n{', '.join(list(skills)[:room])}"


def search(skills: dict[str, KitFile], query: str) -> str:
    names = best_matches(query, {name: skill.description for name, skill in skills.items()})
    return _lines({name: skills[name] for name in names[:FOUND_AT_ONCE]})


def _lines(skills: dict[str, KitFile], length: int = LONGEST_DESCRIPTION) -> str:
    return "\n".join(f"- {name}: {excerpt(s.description, length)}" for name, s in skills.items())


@following
def _usable(folders: tuple[Path, ...]) -> dict[str, KitFile]:
    skills: dict[str, KitFile] = {}
    for skill in skill_files(folders):
        if not skill.problem and not is_in_a_workspace(skill.path):
            skills.setdefault(name_of(skill), skill)
    return skills
