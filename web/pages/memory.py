"""Memory: what is in the prompt, proposals, notes, facts, the wiki, and search."""

from pathlib import Path
from urllib.parse import quote

from crew import agents
from crew.agents import Agent
from crew.base.errors import BadInput, NotFound
from crew.base.files import digest
from crew.base.secrets import redact
from crew.db.tables import Conversation, Run
from crew.memory import facts, layers, notes, origins, store, wiki
from crew.memory.search import Hit
from crew.memory.tables import MemoryProposal
from crew.text import excerpt, t
from crew.text.diffs import diff
from web.http import Routes, form, query, whole_number
from web.markdown import wiki_markdown
from web.paging import paged
from web.rendering import address, go_back, page, see_other
from workflows.memory import finding, proposals, upkeep
from workflows.runs.explain import explain_run
from workflows.server.editing import as_shown, changed_since_opened, is_masked

HITS = 30
CARDS = 10
PAGE_SIZE = 50
routes = Routes()


@routes.get("/memory")
def show() -> str:
    agent, tab, words = agents.agent(query("agent") or agents.MASTER), query("tab"), query("q")
    if words:
        part, values = "hits", _hits(agent, words)
    elif tab == "wiki":
        part, values = "wiki", _wiki(agent)
    elif tab in ("notes", "facts"):
        part, values = "files", _files(agent, tab)
    else:
        part, values, tab = "overview", _overview(agent), None
    return page(
        "memory",
        "memory",
        t("Memory"),
        agent=agent,
        agent_ids=agents.agent_ids(),
        tab=tab,
        words=words,
        everyone=bool(words) and not _is_narrowed(),
        span={name: query(name) for name in ("since", "until")},
        part=f"parts/memory_{part}",
        file_link=_file_link,
        **values,
    )


def _overview(agent: Agent) -> dict[str, object]:
    started = Run.named(ref) if (ref := query("run")) else None
    main_files = {"memory": store.memory_file(agent.id), "user": store.user_file()}
    waiting = paged(proposals.pending(), CARDS)
    return {
        "started": started and (started, started.reply or explain_run(started).state),
        "decided": MemoryProposal.named(ref) if (ref := query("decided")) else None,
        "title_of": proposals.title_of,
        "waiting": waiting,
        "cards": [_card(each) for each in waiting.items],
        "layers": layers.layers(agent.id, layers.usual_budget(agent)),
        "main_files": main_files,
        "misreadings": filter(None, map(store.misreading_of, main_files.values())),
    }


def _hits(agent: Agent, words: str) -> dict[str, object]:
    whose = [agent.id] if _is_narrowed() else agents.agent_ids()
    found = finding.find(
        words, whose, whole_number("skip") + HITS + 1, query("since"), query("until")
    )
    return {
        "hits": paged(found.hits, HITS),
        "link_to": _link_to,
        "standing": finding.standing(found),
    }


def _is_narrowed() -> bool:
    return bool(query("agent") and not query("everyone"))


def _files(agent: Agent, tab: str) -> dict[str, object]:
    if tab == "facts":
        files, deleted = facts.newest_first(), store.deleted_in(facts.folder())
    else:
        folder = notes.folder_of(agent.id)
        files = [notes.file_of(agent.id, day) for day in reversed(notes.days(agent.id))]
        deleted = [(path, last) for path, last in store.deleted_in(folder) if path.parent == folder]
    return {"files": paged(files, PAGE_SIZE), "start_of": _start_of, **_deleted(deleted)}


def _wiki(agent: Agent) -> dict[str, object]:
    pages = wiki.Wiki(agent.id)
    return {
        "pages": paged(list(pages.pages.values()), PAGE_SIZE),
        "dangling": paged(list(pages.dangling().items()), PAGE_SIZE, "dangling"),
        "page_link": lambda title: _page_link(agent.id, title),
        **_deleted(store.deleted_in(wiki.folder_of(agent.id))),
    }


def _deleted(files: list[tuple[Path, str]]) -> dict[str, object]:
    dated = [(path, last, store.replaced_at(last)) for path, last in files]
    return {"deleted": paged(dated, PAGE_SIZE, "deleted")}


@routes.post("/memory/upkeep/<agent_id>")
def start_upkeep(agent_id: str) -> str:
    what = form().get("what")
    kind = "wiki" if what in ("wiki", "rebuild") else "consolidate"
    run = upkeep.start(agent_id, kind, afresh=what in ("rebuild", "again"))
    return see_other("/memory", agent=agent_id, run=run.ref)


@routes.post("/memory/facts")
def add_fact() -> str:
    fields = form()
    path = facts.file_of(fields.get("name", ""))
    if path.exists():
        raise BadInput(t("There is already a fact called {name}. Edit that.", name=path.stem))
    store.apply([store.change_to(path, fields.get("text", ""))])
    return go_back()


@routes.get("/memory/proposals/<ref>")
def edit_proposal(ref: str) -> str:
    proposal = MemoryProposal.named(ref)
    changes = proposals.changes_of(proposal)
    return page("memory_proposal", "memory", proposals.title_of(proposal), changes=changes)


@routes.post("/memory/proposals/<ref>")
def decide(ref: str) -> str:
    fields = form()
    if fields.get("decision") == "reject":
        return _after_deciding(proposals.reject(ref))
    changes = enumerate(proposals.changes_of(MemoryProposal.named(ref)))
    typed = {at: (fields.get(f"text-{at}"), change.after) for at, change in changes}
    # The page masks some text, so only a box that was changed replaces what is proposed.
    edits = {at: new for at, (new, old) in typed.items() if new not in (None, as_shown(old))}
    accepted = proposals.accept(ref, {at: text or "" for at, text in edits.items()})
    return _after_deciding(accepted)


def _after_deciding(proposal: MemoryProposal) -> str:
    agent_id = proposal.agent if proposal.agent in agents.agent_ids() else None
    return see_other("/memory", agent=agent_id, decided=proposal.ref)


@routes.get("/memory/wiki/<agent_id>/<title:path>")
def show_page(agent_id: str, title: str) -> str:
    pages = wiki.Wiki(agents.agent(agent_id).id)
    if not (found := pages.find(title)):
        raise NotFound(t("There is no such page."))

    def locate(name: str) -> str | None:
        if name in pages.days:
            return _file_link(notes.file_of(agent_id, name))
        return _page_link(agent_id, other.title) if (other := pages.find(name)) else None

    return page(
        "memory_page",
        "memory",
        found.title,
        agent_id=agent_id,
        html=wiki_markdown(found.body, locate),
        sources=found.sources,
        backlinks=[other.title for other in pages.backlinks(found)],
        locate=locate,
        edit_link=_file_link(found.path),
    )


@routes.get("/memory/file/<name:path>")
def show_file(name: str) -> str:
    path = _file_named(name)
    text, chosen = store.read(path), query("version")
    return page(
        "memory_file",
        "memory",
        path.name,
        agent_id=store.agent_of(store.name_of(path)),
        path=path,
        text=text,
        version=digest(text),
        saved=query("saved"),
        misreading=store.misreading_of(path),
        origins=_origins_of(path),
        locked=is_masked(text),
        versions=paged(store.versions(path), PAGE_SIZE),
        skip=whole_number("skip"),
        replaced_at=store.replaced_at,
        chosen=chosen,
        lines=diff(text, store.version_text(path, chosen)) if chosen else (),
    )


@routes.post("/memory/file/<name:path>")
def save_file(name: str) -> str:
    path, fields = _file_named(name), form()
    if "restore" in fields:
        store.restore(path, fields["restore"])
        return see_other(_file_link(path), saved=digest(store.read(path)))
    if "text" not in fields:
        raise BadInput(t("The form has no text, so nothing was saved."))
    change = store.change_to(path, fields["text"])
    if fields.get("version") != digest(change.before):
        raise changed_since_opened(path)
    wiki.check_change(change)
    store.apply([change])
    return see_other(_file_link(path), saved=digest(change.after))


def _file_named(name: str) -> Path:
    path = store.path_of(name)
    if agent_id := store.agent_of(store.name_of(path)):
        store.require_agent(agent_id)
    return path


def _card(proposal: MemoryProposal) -> dict[str, object]:
    changes = proposals.changes_of(proposal)
    return {
        "proposal": proposal,
        "title": proposals.title_of(proposal),
        "diffs": [(proposals.label_of(c), diff(c.before, c.after)) for c in changes],
        "obstacle": proposals.obstacle_to(proposal),
    }


def _origins_of(path: Path) -> list[tuple[str, float, Run]]:
    found = origins.of_file(path)[-PAGE_SIZE:]
    return [
        (excerpt(redact(words), 200), row.created_at, Run.load(row.run_id)) for words, row in found
    ]


def _start_of(path: Path) -> str:
    return excerpt(redact(notes.without_marks(store.read(path))), 200)


def _link_to(hit: Hit) -> tuple[str, str]:
    """Its address and its label."""
    if hit.kind == "conversation":
        return address(f"/chats/{hit.source}", at=hit.message), Conversation.named(hit.source).title
    path = Path(hit.source)
    if hit.kind == "wiki":
        return _page_link(hit.agent or "", path.stem), path.name
    return f"/memory/file/{quote(hit.source)}", path.name


def _file_link(path: Path) -> str:
    return f"/memory/file/{quote(store.name_of(path))}"


def _page_link(agent_id: str, title: str) -> str:
    return f"/memory/wiki/{quote(agent_id)}/{quote(title)}"
