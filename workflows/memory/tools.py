"""Tools for notes, facts, the wiki and search."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from pydantic import Field

from crew import agents
from crew.base.errors import ToolError, suggest
from crew.base.secrets import redact
from crew.config.settings import owners_language
from crew.db.tables import NEWEST, Call, Conversation, Message, Run
from crew.marks import store as marks
from crew.marks.wording import listed
from crew.memory import corrections, facts, notes, origins, queries, store
from crew.memory.search import Hit, search
from crew.memory.tables import ProposalKind, ProposalStatus
from crew.memory.wiki import Wiki
from crew.text import excerpt, t
from crew.text.folding import terms_in
from crew.tools.base import tool
from crew.tools.context import ToolContext
from crew.tools.results import History, Result
from workflows.memory import finding, proposals
from workflows.model.prompt import before_saving_to_memory
from workflows.seams import equipment_of
from workflows.turn.requests import InCommit

MOST_HITS = 60
RESULT_CHARS = 3000
Brief = Annotated[str, Field(max_length=4000)]


@tool(repeatable=True, asks=False, words=lambda text: t("Note down: {text}", text=text))
def memory_save(context: ToolContext, text: Brief, replaces: str = "") -> Result | InCommit:
    """Note what happened or was decided. For what stays true of the owner, use fact_save.

    Args:
        replaces: If it corrects an earlier note, words quoted from that.
    """
    if not text.strip():
        raise ToolError("The note is empty.")
    run, text = context.run, redact(text)
    earlier = _replaced(context, replaces, text, _is_owner_present(run))
    always_read = store.name_of(store.memory_file(context.agent.id))
    is_unseen = not _is_owner_present(run) and any(each.path == always_read for each in earlier)
    if is_unseen or marks.distrusted_in(run):
        name = store.name_of(notes.file_of(context.agent.id, notes.today()))
        return _proposing(
            ProposalKind.NOTE, [store.Change(name, "", store.as_stored(text))], earlier
        )
    keep_prompt = before_saving_to_memory(run, context.agent, bool(earlier))
    store.apply(earlier)
    is_there = replaces and corrections.has_note(context.agent.id, text)
    day = notes.today() if is_there else notes.append(context.agent.id, text, context.key)

    def write() -> None:
        keep_prompt()
        origins.record(context.key[:8], run.id)
        for change in earlier:
            origins.outdate(change, text)

    more = _what_went(earlier) if replaces else _alike(context, text)
    return Result(f"Saved in the notes of {day}.{more}", write=write)


def _replaced(context: ToolContext, words: str, text: str, with_facts: bool) -> list[store.Change]:
    with_facts = with_facts and fact_save.name in equipment_of(context.agent).tools
    return corrections.removing(words, context.agent.id, with_facts, text) if words.strip() else []


def _what_went(changes: list[store.Change]) -> str:
    gone = " / ".join(excerpt(each, 200) for each in corrections.removed_by(changes))
    return (
        f" It replaces: {gone}"
        if gone
        else " No earlier note has those words, so none was replaced."
    )


def _alike(context: ToolContext, text: str) -> str:
    """A note from last month is in no prompt, so the model cannot know that it now corrects it."""
    terms = {*queries.read(text).terms}
    for hit in search(text, [context.agent.id], 10, seconds=0.1) if len(terms) > 2 else ():
        is_alike = len(terms & {*terms_in(hit.text)}) >= max(len(terms) / 3, 2)
        if (
            hit.kind in ("note", "memory")
            and is_alike
            and text.split("\n")[0].strip() not in hit.text
        ):
            said = excerpt(hit.text.lstrip("-* "), 200)
            return (
                f" On {hit.date} you noted: “{said}”. If that is no longer true, "
                "save again with replaces."
            )
    return ""


@tool(
    read_only=True, verbatim=True, words=lambda query: t("Search memory for {query}", query=query)
)
def memory_search(context: ToolContext, query: str, since: str = "", until: str = "") -> Result:
    """Search your notes, wiki and past conversations, and the facts about the owner.

    Do so before you say that you do not know.

    Args:
        since: Such as 2027-01-05, 2027-01 or 7d. Likewise `until`.
    """
    own = context.agent.id
    team = context.agent.delegates if own == agents.MASTER else ()
    others = [
        e for e in team if e != own and e in agents.agent_ids() and not agents.may_be_private(e)
    ]

    def find(words: str, most: int) -> tuple[list[Hit], bool]:
        found = finding.find(words, [own, *others], most, since, until, but_run=context.run.id)
        allowed = [e for e in found.hits if e.agent in (own, None) or not finding.was_private(e)]
        return allowed, found.is_whole

    (hits, is_whole), instead = find(query, MOST_HITS), ""
    if not hits and query.strip() and (since or until):  # "run" does not find "ran".
        hits, _ = find("", 10)
        instead = "Nothing has those words. From those days:\n\n" if hits else ""
    text, shown = _listed(hits, own)
    said = [
        History(
            Conversation.id_in(hit.source), Message.id_in(hit.message) if hit.message else NEWEST
        )
        for hit in shown
        if hit.kind == "conversation"
    ]
    more = "" if is_whole else "\n[Memory is still being indexed, so this may not be all.]"
    return Result(instead + (text or "Nothing found. Try other words.") + more, read_from=said)


def _listed(hits: list[Hit], reader: str) -> tuple[str, list[Hit]]:
    """As many as fit. Those of one source and day share a heading, and the best comes first."""
    groups: dict[str, list[str]] = {}
    room, shown = RESULT_CHARS, []
    for hit in hits:
        name = Path(hit.source).stem
        whose = f" of {hit.agent}" if hit.agent not in (reader, None) else ""
        heading = (
            f"[{hit.date}, {hit.kind}{'' if name in (hit.date, 'MEMORY') else f' {name}'}{whose}]"
        )
        line = hit.text.removeprefix("- ")
        if (size := len(line) + 1 + (len(heading) + 2) * (heading not in groups)) <= room:
            groups.setdefault(heading, []).append(line)
            room -= size
            shown.append(hit)
    return "\n\n".join(f"{h} {chr(10).join(lines)}" for h, lines in groups.items()), shown


@tool(repeatable=True, asks=False, words=lambda text: t("Remember: {text}", text=text))
def fact_save(
    context: ToolContext, name: str, text: Brief, replaces: str = ""
) -> str | Result | InCommit:
    """Keep what stays true of the owner (home, health, family, tastes) in every agent's prompt.

    Args:
        name: Such as food-allergy. To correct a fact, use its name again.
        text: Empty to remove it.
        replaces: If it corrects a note, words quoted from that.
    """
    run, change = context.run, store.change_to(facts.file_of(name), redact(text))
    earlier = [e for e in _replaced(context, replaces, text, True) if e.path != change.path]
    if change.before == change.after and not earlier:
        return "That is how it stands." if change.after else f"There is no fact '{name}'."
    if not _is_owner_present(run) or marks.distrusted_in(run):
        return _proposing(ProposalKind.FACT, [change, *earlier])
    keep_prompt = before_saving_to_memory(run, context.agent, bool(change.before or earlier))
    store.apply([*earlier, change])

    def write() -> None:
        keep_prompt()
        for each in (change, *earlier):
            origins.outdate(each, text)
        origins.record(origins.key_of(change), run.id)

    was = f" It had said: {change.before.strip()}" if change.before.strip() else ""
    more = _what_went(earlier) if earlier else "" if was or replaces else _alike(context, text)
    done = "Saved" if change.after else "Removed"
    return Result(f"{done} {change.path}.{was}{more}", write=write)


def _is_owner_present(run: Run) -> bool:
    return not (run.unattended or run.parent_id)


@tool(
    read_only=True,
    rare=True,
    verbatim=True,
    words=lambda title: (
        t("Read the wiki page {title}", title=title) if title else t("List the wiki")
    ),
)
def wiki_read(context: ToolContext, title: str = "") -> str:
    """Read a page of your wiki or, with no title, list the pages."""
    wiki = Wiki(context.agent.id)
    titles = [page.title for page in wiki.pages.values()]
    if not title.strip():
        return "\n".join(titles) or "The wiki has no pages yet."
    if not (page := wiki.find(title)):
        raise ToolError(f"There is no page '{title}'. {suggest(title, titles)}")
    linking = ", ".join(other.title for other in wiki.backlinks(page))
    return page.text + (f"\nLinked from: {linking}" if linking else "")


@tool(
    repeatable=True,
    asks=False,
    rare=True,
    words=lambda title: t("Propose the wiki page {title}", title=title),
)
def wiki_propose(context: ToolContext, title: str, text: str, sources: list[str]) -> InCommit:
    """Propose a new wiki page, or the whole new text of one, for the owner to accept.

    Args:
        text: Markdown, with [[Title]] for links.
        sources: The days of the notes that it comes from, such as 2027-01-05.
    """
    page = Wiki(context.agent.id).draft(title, redact(text), sources)
    return _proposing(ProposalKind.PAGE, [store.change_to(page.path, page.text)])


def _proposing(
    kind: ProposalKind, changes: list[store.Change], removals: Sequence[store.Change] = ()
) -> InCommit:
    def propose(run: Run, call: Call) -> str:
        proposal = proposals.propose(run, kind, [*changes, *removals], remark=_remark_on(run))
        if proposal.status == ProposalStatus.UNCHANGED:
            return "That is how it stands already."
        why = "You have read outside text, so it" if marks.distrusted_in(run) else "It"
        return f"Proposed as {proposal.ref}. {why} counts only once the owner has accepted it."

    return InCommit(propose)


def _remark_on(run: Run) -> str:
    if not (sources := marks.in_run(run)):
        return ""
    with owners_language():
        return t("It wrote this after reading {sources}.", sources=listed(sources))
