"""The manual cannot drift. To rewrite docs/cli.md, run: python -m tests.test_docs"""

import re
from pathlib import Path

import click

from crew.cli.main import crew as crew_command
from crew.config.schema import AgentSettings, Config
from tests.support.model import call, echo, use
from web import api

ROOT = Path(__file__).parent.parent
CLI_INTRO = """\
# Command line

Exit codes: 0 for done; 1 for a turn that halted, failed, was cancelled or needs a person, or a
change that came too late; 2 for bad usage, config or input.

Commands act on the running server. With none running, `ask`, `chat`, `flow`, `undo` and `redo` run
their own steps and no others, and `serve` waits for them. The rest only read or write rows, so an
approval given then takes effect when a server starts.
"""


def cli_page():
    sections = [CLI_INTRO]
    for name, command in crew_command.commands.items():
        context = click.Context(command, info_name=f"crew {name}", terminal_width=96)
        inner = getattr(command, "commands", {}).items()
        contexts = [context, *(click.Context(sub, context, word) for word, sub in inner)]
        helps = "\n\n".join(each.get_help() for each in contexts)
        sections.append(f"## crew {name}\n\n```\n{helps}\n```\n")
    return "\n".join(sections)


def doc(name):
    return (ROOT / "docs" / name).read_text()


def test_the_command_line_page_is_current():
    assert doc("cli.md") == cli_page()


def test_every_key_and_route_is_documented():
    for key in Config.model_fields | AgentSettings.model_fields:
        assert f"`{key}" in doc("configuration.md")
    for route in (entry for group in api.GROUPS for entry in group.routes.entries):
        assert f"`{route['method']} {route['path'].replace('<ref>', '<id>')}`" in doc("api.md")


def test_links_lead_somewhere():
    def prose(page):
        return re.sub(r"(?ms)^```.*?^```", "", page.read_text())

    def anchors(page):  # As GitHub makes them.
        headings = re.findall(r"(?m)^#+ (.+)", prose(page))
        return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}

    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose(page)):
            target = page.parent / path if path else page
            assert target.exists(), (page.name, path)
            assert not anchor or anchor in anchors(target), (page.name, path, anchor)


def test_the_example_tool_works(crew, model):
    crew.write(
        "tools/words.py", re.search(r"```python\n(.*?)```", doc("python-tools.md"), re.DOTALL)[1]
    )
    crew.put("poem", "one two three")
    model.script("go", use(call("count_words", path="poem")), echo)
    assert crew.cli("ask", "go").stdout == "3\n"


if __name__ == "__main__":
    (ROOT / "docs/cli.md").write_text(cli_page())
