"""The interface of a runtime, which runs islands' epochs on its workers, and the runtime of a single process."""

from typing import NamedTuple, Protocol

from fuzzycore.tasks.task import Task
from islands.archipelago.island import run_epoch
from islands.archipelago.messages import EpochRequest, EpochResult


class Unfinished(NamedTuple):
    """A request that its worker will never finish."""

    request: EpochRequest
    crashed: bool  # False if the worker was released, to give its CPU to another job


class Runtime(Protocol):
    @property
    def workers(self) -> int:
        """How many workers are up."""

    def has_idle_worker(self) -> bool:
        """Whether a worker is idle."""

    def submit(self, request: EpochRequest) -> None: ...

    def collect(self) -> EpochResult | Unfinished | None:
        """One result, or None if none came within a moment."""


class InProcess:
    """Runs one epoch at a time, in the calling thread."""

    workers = 1

    def __init__(self, task: Task) -> None:
        self._task = task
        self._request: EpochRequest | None = None

    def has_idle_worker(self) -> bool:
        return self._request is None

    def submit(self, request: EpochRequest) -> None:
        self._request = request

    def collect(self) -> EpochResult | None:
        request, self._request = self._request, None
        return run_epoch(self._task, request) if request else None
