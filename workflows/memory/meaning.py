"""Search by meaning, if the recall extra is there. Whatever goes wrong, words still work."""

import logging
import threading
import time
from importlib.util import find_spec
from typing import TYPE_CHECKING

from crew import agents
from crew.base.errors import CrewError
from crew.config.schema import RECALL_MODEL
from crew.config.settings import config
from crew.db.connection import transaction
from crew.db.tables import Run
from crew.memory import index, indexing, vectors
from crew.memory.search import Similar
from crew.models import client
from crew.models.routes import endpoint, is_local, model_of
from crew.text import t
from workflows.model import spending
from workflows.runs import limits
from workflows.seams import engine

if TYPE_CHECKING:
    from crew.memory.embedding import LocalModel

log = logging.getLogger(__name__)

BATCH = 64
PAUSE_SECONDS = 600  # After a failure.
QUERY_SECONDS, BATCH_SECONDS = 5, 120
SPENDER = "(recall)"  # In place of an agent.


class Meaning:
    """That of one model."""

    def __init__(self, name: str) -> None:
        from crew.memory.nearest import Nearest

        self.name, self.is_route = name, name.partition(":")[0] in config().providers
        self.nearest, self._loading = Nearest(), threading.Lock()
        self._model: LocalModel | None = None
        self._failure: tuple[float, str] | None = None
        indexing.follow_model(name)

    @property
    def problem(self) -> str | None:
        at, why = self._failure or (0, None)
        return why if time.monotonic() < at + PAUSE_SECONDS else None

    def similar_to(self, query: str, agent_ids: list[str]) -> Similar | None:
        """None until it is ready. It first gives a vector to the latest entries that lack one."""
        is_english = all(each.isascii() or not each.isalpha() for each in query)
        if (self.name == RECALL_MODEL and not is_english) or not all(map(self._may_see, agent_ids)):
            return None
        owners = [index.SHARED, *agent_ids]
        shelves = sorted(
            (s for o in owners for s in enumerate(index.shelves_of(o))), key=lambda s: s[0]
        )
        wanting = [e for _, s in shelves for (e,) in vectors.wanting(s.start, s.stop - 1, BATCH)]
        # With more, a step is at work on them.
        vector = self._fill(wanting if len(wanting) < BATCH else [], query[:2000])
        return (lambda shelves: self.nearest.to(vector, shelves)) if vector else None

    def fill_some(self) -> int:
        """Downloads the model if need be. Returns how many entries still want a vector."""
        self._fill([entry for (entry,) in vectors.wanting(0, 2**63 - 1, BATCH)], None)
        return 0 if self.problem else int(vectors.wanting_count())

    def _fill(self, wanting: list[int], query: str | None) -> bytes | None:
        found = index.entries(wanting)
        texts = {
            row: each.text for row, each in found.items() if self._may_see(each.owner, each.run_id)
        }
        plain = [text.lstrip("-*+ ") or text for text in texts.values()]
        if (
            made := self._embed([*plain, *filter(None, [query])], is_waited_for=bool(query))
        ) is None:
            return None
        given = dict(zip(texts, made, strict=False))
        if found:
            with transaction():
                for row, each in found.items():
                    vectors.give(row, each.text, given.get(row, b""))
        return made[-1] if query else None

    def _may_see(self, owner: str, run_id: int | None = None) -> bool:
        if not self.is_route or is_local(self.name) or owner == index.SHARED:
            return True
        run = Run.find(run_id) if run_id else None
        return not (agents.may_be_private(owner) or (run and run.private))

    def _embed(self, texts: list[str], is_waited_for: bool) -> list[bytes] | None:
        try:
            if self.problem:
                return None
            if self.is_route:
                return self._ask(texts, QUERY_SECONDS if is_waited_for else BATCH_SECONDS)
            model = self._loaded(may_download=not is_waited_for)
            return model.embed(texts) if model else None
        except CrewError as error:
            self._failure = time.monotonic(), str(error)
            log.warning("Memory is searched by words alone. %s", error)
            return None

    def _loaded(self, may_download: bool) -> "LocalModel | None":
        from crew.memory import embedding

        if not self._model and self._loading.acquire(timeout=-1 if may_download else 0):
            try:
                self._model = self._model or embedding.load(self.name, may_download)
            finally:
                self._loading.release()
        return self._model

    def _ask(self, texts: list[str], seconds: float) -> list[bytes]:
        from crew.memory.embedding import packed

        if limits.daily_cap_is_spent():
            raise CrewError(t("The day's budget is spent (daily_cost_cap_usd)."))
        if not texts:
            return []
        found, reply = client.embed(endpoint(self.name), model_of(self.name), texts, seconds)
        spending.count_aside(self.name, reply, SPENDER)
        return list(map(packed, found))


def _by_name() -> dict[str, Meaning]:
    return {}


def current() -> Meaning | None:
    name, made = config().recall_model, engine().state(_by_name)
    if not (name and all(map(find_spec, ("onnxruntime", "tokenizers", "huggingface_hub")))):
        return None
    if name not in made:
        made.clear()
        made[name] = Meaning(name)
    return made[name]
