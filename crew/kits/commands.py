"""Commands: `/name arguments` stands for the text of a kit's file, or of a skill."""

import re
import shlex
from collections.abc import Callable
from itertools import count

from crew.agents import Agent
from crew.agents.claude_names import entries_in
from crew.agents.kit_folders import KitFile, is_in_a_workspace, kits_in, markdown_under
from crew.kits.skills import skills_of
from crew.text import excerpt

_TYPED = re.compile(r"\s*/([\w.:-]+)(?:@\w+)?(?:\s+(.*))?", re.DOTALL)
_PLACEHOLDER = re.compile(
    r"\\(?P<literal>\$)|\$ARGUMENTS\[(?P<index>\d{1,3})]"
    # Not an amount, such as $1,500, $1.50 or $2 million.
    r"|\$(?P<digit>\d{1,3})\b(?![.,']\d|\s[mb]illion)"
    r"|\$\{(?P<folder>CLAUDE_\w+_DIR)}|\$(?P<word>[A-Za-z_]\w*)"
)


def command_files(agent: Agent) -> list[tuple[str, KitFile]]:
    """Each with its whole name, such as git:commit for one in a folder."""
    return [
        (":".join(file.path.relative_to(kit / "commands").with_suffix("").parts), file)
        for kit in kits_in(*agent.kit_folders)
        for file in markdown_under(kit / "commands")
    ]


def commands_of(agent: Agent) -> dict[str, KitFile]:
    files = reversed(command_files(agent))
    found = {name: file for name, file in files if file.body and not is_in_a_workspace(file.path)}
    skills = skills_of(agent).items()
    found |= {name: skill for name, skill in skills if not skill.is_set("user-invocable", "false")}
    return dict(sorted(found.items()))


def help_lines(agent: Agent, as_typed: Callable[[str], str] = str) -> list[str]:
    return [
        f"/{as_typed(name)} {hint_of(file)}".rstrip() + f" – {excerpt(file.description)}"
        for name, file in commands_of(agent).items()
    ]


def hint_of(file: KitFile) -> str:
    hint = file.fields.get("argument-hint")  # YAML takes [name] for a list.
    return (
        f"[{', '.join(map(str, hint))}]" if isinstance(hint, list) else file.text("argument-hint")
    )


def expanded(agent: Agent, text: str) -> str | None:
    """What the owner's message stands for, if it is one of this agent's commands."""
    if not (typed := _TYPED.fullmatch(text)):
        return None
    wanted, commands = key_of(typed[1]), commands_of(agent).items()
    short = [file for name, file in commands if key_of(name.rpartition(":")[2]) == wanted]
    whole = (file for name, file in commands if key_of(name) == wanted)
    file = next(whole, short[0] if len(short) == 1 else None)
    return _filled(file, (typed[2] or "").strip(), agent) if file else None


def key_of(name: str) -> str:
    """Telegram allows no hyphen in a command, and a phone may add a capital."""
    return re.sub(r"[\W_]", "_", name.lower())


def doubtful_positions(file: KitFile) -> list[str]:
    """Those that do not follow on from $0, so they may be prices, or be counted from one."""
    return [f"${n}" for n in sorted(_positions_in(file) & set(range(_first_unused(file), 10)))]


def _positions_in(file: KitFile) -> set[int]:
    return {int(match["digit"]) for match in _PLACEHOLDER.finditer(file.body) if match["digit"]}


def _first_unused(file: KitFile) -> int:
    used = _positions_in(file)
    return next(n for n in count() if n not in used)


def _filled(file: KitFile, given: str, agent: Agent) -> str:
    try:
        words = shlex.split(given)
    except ValueError:  # An apostrophe.
        words = given.split()
    names = entries_in(file.fields.get("arguments"))
    named = dict.fromkeys(names, "") | dict(zip(names, words, strict=False)) | {"ARGUMENTS": given}
    folders = {"CLAUDE_SKILL_DIR": file.path.parent, "CLAUDE_PROJECT_DIR": agent.workspace}
    used, lowest_price = [], max(_first_unused(file), 10)

    def fill(match: re.Match[str]) -> str:
        if int(match["digit"] or 0) >= lowest_price:  # Such as $20.
            return match[0]
        position = match["index"] or match["digit"]
        value = words[int(position)] if position and int(position) < len(words) else None
        if (value := named.get(match["word"], value)) is not None:
            used.append(value)
            return value
        return match["literal"] or str(folders.get(match["folder"], match[0]))

    body = _PLACEHOLDER.sub(fill, file.body)
    if file.path.name.lower() == "skill.md":
        body += f"\n\n(This is the skill {file.path.parent.name}. skill_read gets its files.)"
    return f"{body}\n\nARGUMENTS: {given}" if given and not used else body
