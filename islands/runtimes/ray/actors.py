"""A pool of actors. They hold the task and nothing else, so any of them can run any island's next epoch."""

import logging
import time
from collections import deque
from dataclasses import dataclass, field
from typing import Any

import ray

from fuzzycore.tasks.task import Task
from islands.errors import SearchError
from islands.runtimes.ray.registry import Share
from islands.runtimes.runtime import Returned
from islands.search.island import Islands

log = logging.getLogger(__name__)

# With a second order in its queue, an actor never waits for the coordinator.
_QUEUE = 2
_MOST_FAILED_STARTS = 5  # in a row, for each worker
_QUIET_WAIT_SECONDS = 10

_Actor = ray.remote(num_cpus=1)(Islands)


@dataclass(eq=False)
class _Worker:
    actor: Any
    orders: dict[ray.ObjectRef, bytes] = field(default_factory=dict)


class Actors:
    def __init__(self, task: Task, wanted: int, shared: bool) -> None:
        """On a `shared` cluster, the pool shrinks while another job has less than its share."""
        self._task, self._wanted = ray.put(task), wanted
        self._share = Share(wanted) if shared else None
        # An actor gets orders only once it is up, so a cluster with fewer CPUs than workers still finishes.
        self._starting: list[_Worker] = []
        self._up: list[_Worker] = []
        self._calls: dict[ray.ObjectRef, _Worker] = {}
        self._results = deque[bytes | Returned]()
        self._failed_starts = 0
        self._complain_at = time.monotonic() + _QUIET_WAIT_SECONDS

    @property
    def workers(self) -> int:
        return len(self._up)

    def has_room(self) -> bool:
        return any(len(worker.orders) < _QUEUE for worker in self._up)

    def submit(self, order: bytes) -> None:
        worker = min(self._up, key=lambda worker: len(worker.orders))
        call = worker.actor.run.remote(order)
        worker.orders[call], self._calls[call] = order, worker

    def collect(self) -> bytes | Returned | None:
        if not self._results:
            self._resize(self._share.allowed(self.workers) if self._share else self._wanted)
            calls = list(self._calls)
            if ray.wait(calls, timeout=0.2)[0]:
                for call in ray.wait(calls, num_returns=len(calls), timeout=0)[0]:
                    self._settle(call)
        return self._results.popleft() if self._results else None

    def close(self) -> None:
        for worker in self._starting + self._up:
            ray.kill(worker.actor)
        if self._share:
            self._share.leave()

    def _resize(self, size: int) -> None:
        """Actors that wait for a CPU make an autoscaler add nodes, and they start as nodes join."""
        while len(self._starting) + len(self._up) > size:
            self._drop((self._starting or self._up)[-1], crashed=False)
        while len(self._starting) + len(self._up) < size:
            worker = _Worker(_Actor.remote(self._task))
            self._starting.append(worker)
            self._calls[worker.actor.__ray_ready__.remote()] = worker
        if self._up:
            self._complain_at = time.monotonic() + _QUIET_WAIT_SECONDS
        elif time.monotonic() > self._complain_at:
            log.info("Waiting for a worker with a free CPU.")
            self._complain_at += 60

    def _settle(self, call: ray.ObjectRef) -> None:
        if not (worker := self._calls.pop(call, None)):
            return
        try:
            outcome = ray.get(call)
        except ray.exceptions.RayTaskError as error:
            raise error.cause from None
        except ray.exceptions.RayError as error:
            self._failed_starts += worker in self._starting
            cannot_work = getattr(error, "actor_init_failed", False)
            if cannot_work or self._failed_starts >= _MOST_FAILED_STARTS * self._wanted:
                raise SearchError(f"Workers fail to start: {str(error).strip().splitlines()[-1]}") from error
            self._drop(worker, crashed=True)
            return
        if worker.orders.pop(call, None):
            self._results.append(outcome)
        else:
            self._starting.remove(worker)
            self._up.append(worker)
            self._failed_starts = 0

    def _drop(self, worker: _Worker, crashed: bool) -> None:
        ray.kill(worker.actor)
        (self._up if worker in self._up else self._starting).remove(worker)
        self._calls = {call: other for call, other in self._calls.items() if other is not worker}
        if worker.orders:
            self._results.append(Returned(list(worker.orders.values()), crashed))
