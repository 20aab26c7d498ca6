"""A pool of actors. They hold the task and nothing else, so any of them can run any island's next epoch."""

import logging
import time
from concurrent.futures import Future
from functools import lru_cache
from queue import Empty, SimpleQueue
from typing import Any

import ray
from ray import cloudpickle

from fuzzycore.tasks.task import Task
from islands.archipelago.island import run_epoch
from islands.archipelago.messages import Order, Outcome, decode, encode
from islands.archipelago.runtimes.ray.registry import Share
from islands.archipelago.runtimes.runtime import Returned
from islands.errors import SearchError, last_error

log = logging.getLogger(__name__)

_MOST_FAILED_STARTS = 5  # in a row, for each worker
_QUIET_WAIT_SECONDS = 10
# Ray would copy a larger argument into its object store for each call. Once is enough for all the islands.
_MOST_INLINE = 100_000


class Islands:
    """What an actor runs."""

    def __init__(self, hosted: bytes) -> None:
        """Left to Ray, arrays would arrive read-only, and numba would compile everything again for them."""
        self._task, self._algorithms = cloudpickle.loads(hosted)

    def ready(self) -> None: ...

    def run(self, packed: bytes, *migrants: bytes) -> bytes:
        order = Order(*decode(packed))
        order = order._replace(algorithm=self._algorithms[order.island], migrants=list(migrants))
        return encode(run_epoch(self._task, order))


class Actors:
    """An actor gets an order only when it is idle.

    So none waits behind a long epoch, and a cluster with fewer CPUs than workers still finishes.
    """

    hosts: type = Islands

    def __init__(self, task: Task, algorithms: list[str], wanted: int, shared: bool) -> None:
        """`algorithms` are by island. On a `shared` cluster, the pool shrinks while another job is short."""
        self._hosted, self._wanted = ray.put(cloudpickle.dumps((task, algorithms))), wanted
        self._host: Any = ray.remote(self.hosts).options(num_cpus=1, enable_task_events=False)
        self._share = Share(wanted) if shared else None
        self._starting: list[Any] = []
        self._idle: list[Any] = []
        self._busy: dict[Any, Order] = {}
        # Calls report here as they end. `ray.wait` would go through all of them for each one.
        self._ended = SimpleQueue[tuple[Any, Future]]()
        self._stored = lru_cache(maxsize=4)(ray.put)
        self._failed_starts = 0
        self._complain_at = time.monotonic() + _QUIET_WAIT_SECONDS

    @property
    def workers(self) -> int:
        return len(self._idle) + len(self._busy)

    def has_room(self) -> bool:
        return bool(self._idle)

    def submit(self, order: Order) -> None:
        self._busy[actor := self._idle.pop()] = order
        migrants = [self._stored(each) if len(each) > _MOST_INLINE else each for each in order.migrants]
        self._await(actor, actor.run.remote(encode(order._replace(migrants=[])), *migrants))

    def collect(self) -> Outcome | Returned | None:
        size = self._share.allowed(self.workers) if self._share else self._wanted
        if len(self._starting) + self.workers > size:
            return self._drop((self._starting or self._idle or list(self._busy))[-1], crashed=False)
        self._grow(size)
        try:
            return self._settle(*self._ended.get(timeout=0.2))
        except Empty:
            return None

    def close(self) -> None:
        for actor in [*self._starting, *self._idle, *self._busy]:
            ray.kill(actor)
        if self._share:
            self._share.leave()

    def _await(self, actor: Any, call: ray.ObjectRef) -> None:
        call.future().add_done_callback(lambda answer: self._ended.put((actor, answer)))

    def _grow(self, size: int) -> None:
        """Actors that wait for a CPU make an autoscaler add nodes, and they start as nodes join."""
        while len(self._starting) + self.workers < size:
            self._starting.append(actor := self._host.remote(self._hosted))
            self._await(actor, actor.ready.remote())
        if self.workers:
            self._complain_at = time.monotonic() + _QUIET_WAIT_SECONDS
        elif time.monotonic() > self._complain_at:
            log.info("Waiting for a worker with a free CPU.")
            self._complain_at += 60

    def _settle(self, actor: Any, answer: Future) -> Outcome | Returned | None:
        starting = actor not in self._busy
        if starting and actor not in self._starting:
            return None  # It was let go.
        try:
            packed = answer.result()
        except ray.exceptions.RayTaskError as error:
            raise error.cause from None
        except ray.exceptions.RayError as error:
            self._failed_starts += starting
            cannot_work = getattr(error, "actor_init_failed", False)
            if cannot_work or self._failed_starts >= _MOST_FAILED_STARTS * self._wanted:
                raise SearchError(f"Workers fail to start: {last_error(str(error))}") from error
            return self._drop(actor, crashed=True)
        self._idle.append(actor)
        if starting:
            self._starting.remove(actor)
            self._failed_starts = 0
            return None
        del self._busy[actor]
        return Outcome(*decode(packed))

    def _drop(self, actor: Any, crashed: bool) -> Returned | None:
        ray.kill(actor)
        if actor in self._busy:
            return Returned(self._busy.pop(actor), crashed)
        (self._idle if actor in self._idle else self._starting).remove(actor)
        return None
