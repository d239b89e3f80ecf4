"""The Huey instance. A task's message is its row, and its name is the step's kind."""

from typing import Any

from huey.api import Huey
from huey.exceptions import HueyException
from huey.registry import Registry

from tasks.storage import StepStorage
from tasks.table import Step

UNKNOWN_KIND = "unknown_kind"


class KindRegistry(Registry):  # type: ignore[misc]
    def task_to_string(self, task_class: type) -> str:
        # Huey adds the module's name, which would strand parked steps when code moves.
        return task_class.__name__


class StepHuey(Huey):  # type: ignore[misc]
    storage_class = StepStorage

    def __init__(self) -> None:
        super().__init__("crew", results=False)
        self.forget_tasks()

    def forget_tasks(self) -> None:
        self._registry = KindRegistry()

    def task_for(self, step: Step) -> Any:
        try:
            task_class = self._registry.string_to_task(step.kind)
        except HueyException:
            task_class = self._registry.string_to_task(UNKNOWN_KIND)
        return task_class((step,), id=step.ref)

    def serialize_task(self, task: Any) -> Step:
        step: Step = task.args[0]
        return step

    def deserialize_task(self, data: Step) -> Any:
        return self.task_for(data)

    # Huey consults its key-value store around every task. Cancelling is a step's status instead.
    def is_revoked(self, *args: object) -> bool:
        return False

    def delete(self, key: str) -> None:
        pass


huey = StepHuey()
storage: StepStorage = huey.storage
