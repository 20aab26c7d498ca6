"""What the driver needs of a place where islands run, and the simplest such place."""

from typing import NamedTuple, Protocol

from fuzzycore.tasks.task import Task
from islands.archipelago.island import run_epoch
from islands.archipelago.messages import Order, Outcome


class Returned(NamedTuple):
    """An order that its worker will never finish."""

    order: Order
    crashed: bool  # rather than let go, to make room for another job


class Runtime(Protocol):
    @property
    def workers(self) -> int:
        """How many are up."""

    def has_room(self) -> bool:
        """Whether a worker is idle."""

    def submit(self, order: Order) -> None: ...

    def collect(self) -> Outcome | Returned | None:
        """One outcome, or None if none came within a moment."""


class InProcess:
    workers = 1

    def __init__(self, task: Task) -> None:
        self._task = task
        self._order: Order | None = None

    def has_room(self) -> bool:
        return self._order is None

    def submit(self, order: Order) -> None:
        self._order = order

    def collect(self) -> Outcome | None:
        order, self._order = self._order, None
        return run_epoch(self._task, order) if order else None
