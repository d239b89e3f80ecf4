"""What a protocol does: request out, reply in, fault classified. HTTP itself is the client's."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from crew.models.faults import ModelFault, fault_from
from crew.models.messages import ModelMessage, ModelRequest, Reply
from crew.models.routes import Endpoint
from crew.tools.base import Tool


class ModelProtocol(ABC):
    path: str  # Under the provider's base_url.

    @abstractmethod
    def body(self, request: ModelRequest) -> bytes: ...

    @abstractmethod
    def size_of(self, messages: Iterable[ModelMessage], tools: Sequence[Tool] = ()) -> int:
        """The room that these take in a request, in bytes."""

    @abstractmethod
    def absorb(self, event: Any, reply: Reply) -> object:
        """Adds one event of a stream, or a whole body. Returns the error in it, if any."""

    @abstractmethod
    def refuses_options(self, fault: ModelFault) -> bool:
        """Whether the same request may work with `is_bare`."""

    def fault(
        self, error: object, status: int, headers: Mapping[str, str], at: Endpoint
    ) -> ModelFault:
        return fault_from(error, status, headers, at)
