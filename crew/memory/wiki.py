"""An agent's wiki: topic pages with [[links]], each naming the notes that it comes from."""

import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from crew.base.errors import BadInput
from crew.base.home import home
from crew.memory import notes, store
from crew.text import frontmatter, t

# Code matches too, with no `to`. In a table, the bar before a label has a backslash.
LINK = re.compile(
    r"(?ms:^```.*?^```)|`[^`\n]*`"
    r"|\[\[(?P<to>[^\[\]|#\n\\]+)(?P<rest>(?:#[^\[\]|\n]*?)?(?:\\?\|(?P<label>[^\[\]\n]+))?)]]"
)
_NOT_IN_NAMES = re.compile(r'[\\/:*?"<>|#^\[\]\s]+')  # What Obsidian or a disk would refuse.


@dataclass(frozen=True)
class Page:
    path: Path
    text: str
    name: str = ""

    @property
    def title(self) -> str:
        return self.name or self.path.stem

    @property
    def body(self) -> str:
        return frontmatter.split(self.text)[1]

    @property
    def sources(self) -> list[str]:
        return notes.DAY.findall(str(frontmatter.split(self.text)[0].get("sources", "")))

    @property
    def links(self) -> list[str]:
        return [match["to"].strip() for match in LINK.finditer(self.body) if match["to"]]


def folder_of(agent_id: str) -> Path:
    return home.agents / agent_id / "memory" / "wiki"


def key_of(title: str) -> str:
    """Links ignore letter case, as in Obsidian."""
    return _file_name(title.removesuffix(".md")).casefold()


class Wiki:
    def __init__(self, agent_id: str) -> None:
        self._agent_id = agent_id
        self.days = set(notes.days(agent_id))
        self.pages: dict[str, Page] = {}
        top = folder_of(agent_id)
        for path in sorted(store.markdown_in(top), key=lambda path: len(path.parts)):
            # As in Obsidian, the deeper of two pages with one name goes by its path.
            name = str(path.relative_to(top)) if key_of(path.stem) in self.pages else path.stem
            self.pages[key_of(name)] = Page(path, store.read(path), name.removesuffix(".md"))

    def find(self, title: str) -> Page | None:
        return self.pages.get(key_of(title)) or self.pages.get(key_of(title.rpartition("/")[2]))

    def backlinks(self, page: Page) -> list[Page]:
        others = (other for other in self.pages.values() if other is not page)
        return [other for other in others if page in map(self.find, other.links)]

    def dangling(self) -> dict[str, list[Page]]:
        """The titles that are linked to and have no page, with the pages that link to them."""
        missing: dict[str, list[Page]] = {}
        for page in self.pages.values():
            for title in dict.fromkeys(page.links):
                if not self.find(title) and title not in self.days:
                    missing.setdefault(title, []).append(page)
        return missing

    def draft(self, title: str, body: str, sources: list[str]) -> Page:
        """A page as it would be stored. One that has no title, text or real sources is refused."""
        if not _file_name(title) or not body.strip():
            raise BadInput(t("A page needs a title and some text."))
        present = self.pages.get(key_of(title))
        path = present.path if present else folder_of(self._agent_id) / f"{_file_name(title)}.md"
        days = sorted({day for source in sources for day in notes.DAY.findall(source)})
        linked = LINK.sub(_by_file_name, frontmatter.split(body)[1])
        text = f"---\nsources: [{', '.join(days)}]\n---\n{linked}"
        page = Page(path, store.as_stored(text))
        require_sources(self._agent_id, page)
        return page


def require_sources(agent_id: str, page: Page) -> None:
    days = notes.days(agent_id)
    if not page.sources or not set(page.sources) <= set(days):
        known = (
            t("The latest are {days}.", days=", ".join(days[-3:]))
            if days
            else t("There are no notes yet.")
        )
        raise BadInput(
            t(
                "The page '{title}' is refused: its `sources` must name the days of the notes that "
                "it comes from, and only days that have notes. {known}",
                title=page.title,
                known=known,
            )
        )


def check_change(change: store.Change) -> None:
    match change.path.split("/"):
        case ["agents", agent_id, "memory", "wiki", *_] if change.after:
            require_sources(agent_id, Page(Path(change.path), change.after))


def _by_file_name(link: re.Match[str]) -> str:
    """Obsidian finds a page only by the name of its file."""
    title = (link["to"] or "").strip()
    if "/" in title or _file_name(title) in ("", title):
        return link[0]
    is_in_table = link.string[: link.start()].rpartition("\n")[2].startswith("|")
    label = "" if link["label"] else ("\\|" if is_in_table else "|") + title
    return f"[[{_file_name(title)}{link['rest']}{label}]]"


def _file_name(title: str) -> str:
    name = _NOT_IN_NAMES.sub(" ", unicodedata.normalize("NFC", title))
    return "".join(filter(str.isprintable, name))[:60].strip(" .")
