"""The parts of memory that are in every prompt, each within its budget."""

from dataclasses import dataclass
from datetime import timedelta

from crew.agents import Agent
from crew.memory import facts, notes, store
from crew.models.windows import budget_of, window_of
from crew.text import first_bytes

BUDGETS = {"user": 3000, "facts": 4000, "memory": 8000, "notes": 4000}  # In characters.
SHARE_OF_REQUEST = 0.25
_HEADINGS = {
    "user": "About the owner",
    "facts": "Facts about the owner",
    "memory": "Your long-term memory",
    "notes": "Your recent notes",
}


@dataclass(frozen=True)
class Layer:
    name: str
    whole: str
    budget: int

    @property
    def is_cut(self) -> bool:
        return len(self.whole) > self.budget

    @property
    def shown(self) -> str:
        if not self.is_cut:
            return self.whole
        rest = "[Cut for size. memory_search finds the rest.]"
        # At the end of a line, since half a sentence can say something else.
        if self.name == "notes":  # The newest are at the end.
            kept = self.whole[len(self.whole) - self.budget :]
            return "\n".join([rest, kept.partition("\n")[2] or kept])
        kept = self.whole[: self.budget]
        return "\n".join([kept.rpartition("\n")[0] or kept, rest])


def usual_budget(agent: Agent) -> int:
    """That of a request to the agent's first route, as far as is known without asking it."""
    return budget_of(window_of(agent, next(iter(agent.settings.routes), ""), may_ask=False))


def layers(agent_id: str, request_budget: int) -> list[Layer]:
    days = (notes.today() - timedelta(days=1), notes.today())
    noted = ((day, notes.text_of(agent_id, day).strip()) for day in days)
    known = ((path.stem, store.read(path).strip()) for path in facts.newest_first())
    texts = {
        "user": store.read(store.user_file()).strip(),
        "facts": "\n".join(f"- {name}: {text}" for name, text in known if text),
        "memory": store.read(store.memory_file(agent_id)).strip(),
        "notes": "\n".join(f"{day}:\n{text}" for day, text in noted if text),
    }
    # Where room is short, the smallest layers stay whole and the others share what is left.
    room, budgets = request_budget * SHARE_OF_REQUEST, {}
    for position, name in enumerate(sorted(texts, key=lambda name: len(texts[name]))):
        wanted = texts[name][: BUDGETS[name]]
        granted = first_bytes(wanted, int(room / (len(texts) - position)))
        room -= len(granted.encode())
        budgets[name] = BUDGETS[name] if granted == wanted else len(granted)
    return [Layer(name, text, budgets[name]) for name, text in texts.items()]


def for_prompt(agent_id: str, request_budget: int) -> str:
    filled = (layer for layer in layers(agent_id, request_budget) if layer.whole)
    return "\n\n".join(f"# {_HEADINGS[layer.name]}\n{layer.shown}" for layer in filled)
