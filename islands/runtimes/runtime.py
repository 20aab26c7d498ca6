"""What the driver needs of a place where islands run, and the simplest such place."""

from typing import NamedTuple, Protocol

from fuzzycore.tasks.task import Task
from islands.search.island import Islands


class Returned(NamedTuple):
    """Orders that a worker was given and will never finish, oldest first."""

    orders: list[bytes]
    crashed: bool  # rather than let go, to make room for another job


class Runtime(Protocol):
    @property
    def workers(self) -> int:
        """How many are up."""

    def has_room(self) -> bool:
        """Whether another order would be worked on soon."""

    def submit(self, order: bytes) -> None: ...

    def collect(self) -> bytes | Returned | None:
        """One outcome, or None if none came within a moment."""


class InProcess:
    workers = 1

    def __init__(self, task: Task) -> None:
        self._islands = Islands(task)
        self._order: bytes | None = None

    def has_room(self) -> bool:
        return self._order is None

    def submit(self, order: bytes) -> None:
        self._order = order

    def collect(self) -> bytes | None:
        order, self._order = self._order, None
        return self._islands.run(order) if order else None
