"""The interface of a runtime, which runs islands' epochs on its workers, and the runtime of a single process."""

import time
from typing import Any, NamedTuple, Protocol

from fuzzycore.tasks.task import Task
from islands.archipelago.evaluations import Answer, Call
from islands.archipelago.island import run_epoch
from islands.archipelago.messages import EpochRequest, EpochResult


class Unfinished(NamedTuple):
    """A request that its worker will never finish."""

    request: EpochRequest | Call
    crashed: bool  # False if the worker was released, to give its CPU to another job


class Runtime(Protocol):
    @property
    def workers(self) -> int:
        """How many workers are up."""

    def has_idle_worker(self) -> bool:
        """Whether a worker is idle."""

    def submit(self, request: Any) -> None:
        """Start an `EpochRequest`. The runtimes that `SharedEvaluations` builds on also take a `Call`."""

    def collect(self) -> EpochResult | Answer | Unfinished | None:
        """One result, or None if none came within a moment."""


def answer(task: Task, call: Call) -> Answer:
    began = time.perf_counter()
    return Answer(call.number, getattr(task, call.method)(*call.arguments), time.perf_counter() - began)


class InProcess:
    """Runs one epoch at a time, in the calling thread."""

    workers = 1

    def __init__(self, task: Task) -> None:
        self._task = task
        self._request: EpochRequest | Call | None = None

    def has_idle_worker(self) -> bool:
        return self._request is None

    def submit(self, request: EpochRequest | Call) -> None:
        self._request = request

    def collect(self) -> EpochResult | Answer | None:
        request, self._request = self._request, None
        if isinstance(request, Call):
            return answer(self._task, request)
        return run_epoch(self._task, request) if request else None
