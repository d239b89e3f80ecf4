"""crew memory"""

import sys
from dataclasses import asdict
from pathlib import Path

import click

from crew import agents
from crew.base.errors import BadInput
from crew.base.files import read_text
from crew.cli import session
from crew.cli.follow import see_through
from crew.cli.terminal import json_option, require_yes, say, say_json, warn
from crew.config.settings import local_time
from crew.erasing.wanted import Wanted
from crew.memory import facts, index, indexing, layers, notes, store
from crew.memory.search import Hit
from crew.memory.tables import MemoryProposal
from workflows.erasing import forgetting
from workflows.erasing.places import places_of
from workflows.memory import finding, meaning, proposals, upkeep
from workflows.server import process

agent_option = click.option("--agent", default=agents.MASTER, help="Whose. By default, master.")
path_option = click.option(
    "--path", default="agents/master/MEMORY.md", show_default=True, help="A file, from the home."
)


@click.group()
def memory() -> None:
    """Search memory, consolidate it, forget things, and decide on proposals."""


@memory.command()
@agent_option
def show(agent: str) -> None:
    """Print the memory that an agent's prompt holds."""
    process.open_home()
    found = agents.agent(agent)
    say(layers.for_prompt(found.id, layers.usual_budget(found)) or "Nothing has been saved yet.")


@memory.command("search", context_settings={"ignore_unknown_options": True})
@click.argument("words", nargs=-1, required=True)
@click.option("--agent", help="Only what this agent can find.")
@click.option("--limit", default=10, show_default=True, type=click.IntRange(1, 100))
@click.option("--since", help="Such as 2027-01-05, 2027-01 or 7d.")
@click.option("--until", help="The last day, month or year that counts.")
@json_option
def search_memory(
    words: tuple[str, ...],
    agent: str | None,
    limit: int,
    since: str | None,
    until: str | None,
    as_json: bool,
) -> None:
    """Search notes, facts, wikis and past conversations."""
    process.open_home()
    whose = [agents.agent(agent).id] if agent else agents.agent_ids()
    indexing.refresh([index.SHARED, *whose])
    if not session.server_url():  # Which would do it in the background.
        _embed_all()
    hits = (found := finding.find(" ".join(words), whose, limit, since, until)).hits
    if as_json:
        say_json({"hits": [asdict(hit) for hit in hits]})
    else:
        say("\n\n".join(map(_hit_as_text, hits)) or "Nothing matches.")
        if standing := finding.standing(found):
            warn(standing, dim=True)
    session.wake_server()


def _embed_all() -> None:
    if (model := meaning.current()) and (left := model.fill_some()):
        with click.progressbar(length=left, label="Reading for meaning", file=sys.stderr) as bar:
            while left:
                before, left = left, model.fill_some()
                bar.update(before - left)


@memory.command()
@click.argument("words", metavar="TEXT", nargs=-1, required=True)
@click.option("--yes", is_flag=True, help="Do not ask first.")
def forget(words: tuple[str, ...], yes: bool) -> None:
    """Erase a text for good, from memory, chats and all of Crew's records. With -, it is read from
    standard input, which keeps it out of your shell's history."""
    process.open_home()
    text = sys.stdin.read() if words == ("-",) else " ".join(words)
    places = places_of(Wanted(text))
    say(places.in_words() if places.erased else f"Crew holds it nowhere.\n{places.in_words()}")
    if places.erased:
        require_yes("Erase it?", yes)
    if places.erased or yes:  # What was deleted earlier may still lie in the database's file.
        see_through(forgetting.start(text), "memory")


@memory.command()
@agent_option
@click.option("--rebuild", is_flag=True, help="Read all the notes, not only the new ones.")
def consolidate(agent: str, rebuild: bool) -> None:
    """Have a model read the new notes and propose a new MEMORY.md."""
    _run_upkeep(agent, "consolidate", afresh=rebuild)


@memory.command()
@agent_option
@click.option("--rebuild", is_flag=True, help="Start from no pages, and read all the notes.")
def wiki(agent: str, rebuild: bool) -> None:
    """Have a model read the new notes and propose wiki pages."""
    _run_upkeep(agent, "wiki", afresh=rebuild)


def _hit_as_text(hit: Hit) -> str:
    return f"{hit.date}  {hit.source}{'' if hit.has_words else '  (may be related)'}\n{hit.text}"


def _run_upkeep(agent: str, kind: str, afresh: bool) -> None:
    process.open_home()
    run = upkeep.at_work(agent).get(kind) or upkeep.start(agent, kind, afresh)
    run = see_through(run, "memory", says_reply=False)
    made = proposals.pending_from(run.id)
    say(_as_text(made[0]) if made else run.reply or "")


@memory.command("proposals")
@json_option
def list_proposals(as_json: bool) -> None:
    """Show the proposals that wait, each as a diff."""
    process.open_home()
    if as_json:
        say_json({"proposals": [proposals.view_of(each) for each in proposals.pending()]})
    else:
        say("\n\n".join(map(_as_text, proposals.pending())) or "No proposal waits.")


def _as_text(proposal: MemoryProposal) -> str:
    move = f"`crew memory accept {proposal.ref}` or `crew memory reject {proposal.ref}` decides."
    if obstacle := proposals.obstacle_to(proposal):
        move = f"{obstacle} `crew memory reject {proposal.ref}` drops it."
    heading = f"{proposal.ref}: {proposals.title_of(proposal)}"
    return "\n".join(filter(None, [heading, proposals.as_diff(proposal), proposal.remark, move]))


@memory.command()
@click.argument("proposal")
@click.option("--edit", is_flag=True, help="Change it in $EDITOR first.")
@click.option(
    "--file",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Your own text, in place of the proposed one.",
)
def accept(proposal: str, edit: bool, file: Path | None) -> None:
    """Apply a proposal. What it replaces is kept as a version."""
    process.open_home()
    changes = proposals.changes_of(MemoryProposal.named(proposal))
    if file and len(changes) != 1:
        raise BadInput(f"{proposal} changes {len(changes)} files. Use --edit, or the page.")
    edits = {0: read_text(file)} if file else {}
    for position, change in enumerate(changes if edit else ()):
        edits[position] = click.edit(change.after, extension=".md", require_save=False) or ""
    say(f"{proposals.accept(proposal, edits).ref} is accepted.")
    session.wake_server()


@memory.command()
@click.argument("proposal")
def reject(proposal: str) -> None:
    """Drop a proposal."""
    process.open_home()
    closed = proposals.reject(proposal)
    say(f"{closed.ref} is {closed.status}.")
    session.wake_server()


@memory.command()
@path_option
@json_option
def versions(path: str, as_json: bool) -> None:
    """List the earlier versions of a memory file, newest first."""
    process.open_home()
    kept = store.versions(store.path_of(path))
    if as_json:
        say_json({"versions": kept})
        return
    lines = (f"{each}  replaced {local_time(store.replaced_at(each))}" for each in kept)
    say("\n".join(lines) or f"{path} has no earlier version.")


@memory.command()
@agent_option
@json_option
def deleted(agent: str, as_json: bool) -> None:
    """List the facts, notes and wiki pages that were deleted and can be restored."""
    process.open_home()
    folders = facts.folder(), notes.folder_of(agents.agent(agent).id)
    gone = [(store.name_of(path), last) for at in folders for path, last in store.deleted_in(at)]
    if as_json:
        say_json({"deleted": [{"path": name, "version": last} for name, last in gone]})
    else:
        say("\n".join(f"{last}  {name}" for name, last in gone) or "Nothing has been deleted.")


@memory.command()
@click.argument("version")
@path_option
def restore(version: str, path: str) -> None:
    """Bring back an earlier version. The present one is kept too."""
    process.open_home()
    store.restore(store.path_of(path), version)
    say(f"{path} is restored.")


@memory.command()
def reindex() -> None:
    """Rebuild the search index from the files and the conversations."""
    process.open_home()
    indexing.clear()
    say(f"Indexed {indexing.refresh([*agents.agent_ids(), index.SHARED])} file(s).")
    _embed_all()
