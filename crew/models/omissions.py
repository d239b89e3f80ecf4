"""What a route has refused in a conversation, and so is no longer sent."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

_TOOL_INDEX = re.compile(
    r"(?:function_?[dD]eclarations|tools(?!\[0\]\.function_?[dD]))[.\[](\d{1,4})"
)
_REASONING = re.compile(
    r"(?i)signature|encrypted.content|`thinking`|thinking block|reasoning(?!.effort)"
)


@dataclass(frozen=True)
class Omissions:
    tools: frozenset[str] = frozenset()
    results: frozenset[int] = frozenset()  # By call.
    messages: frozenset[int] = frozenset()  # With their calls' arguments and results.
    up_to: int = 0  # Every message to this one, and the summary, but for the turn's own request.
    reasoning_to: int = 0

    @classmethod
    def stored(cls, fields: dict[str, Any]) -> Self:
        given: dict[str, Any] = {
            key: frozenset(value) if isinstance(value, list) else value
            for key, value in fields.items()
        }
        return cls(**given)

    def to_store(self) -> dict[str, Any]:
        filled = ((key, value) for key, value in vars(self).items() if value)
        return {key: value if isinstance(value, int) else sorted(value) for key, value in filled}

    def __or__(self, other: "Omissions") -> "Omissions":
        return Omissions(
            self.tools | other.tools,
            self.results | other.results,
            self.messages | other.messages,
            max(self.up_to, other.up_to),
            max(self.reasoning_to, other.reasoning_to),
        )


NOTHING = Omissions()


def named_in(complaint: str, tools: Sequence[str], last_reasoning: int) -> Omissions:
    """What a provider's error points at: tools, by name or position, or the model's reasoning."""
    words = set(re.findall(r"""[\w-]+_[\w-]+|(?<=['"`])[\w-]+(?=['"`])""", complaint))
    # A tool that was added in mid-history has its position in a list of its own.
    positions = [] if "input[" in complaint else map(int, _TOOL_INDEX.findall(complaint))
    if named := words.intersection(tools) or {tools[at] for at in positions if at < len(tools)}:
        return Omissions(tools=frozenset(named))
    return Omissions(reasoning_to=last_reasoning) if _REASONING.search(complaint) else NOTHING
