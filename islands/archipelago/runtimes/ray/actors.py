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
from islands.archipelago.evaluations import Answer, Call
from islands.archipelago.island import run_epoch
from islands.archipelago.messages import EpochRequest, EpochResult, decode, encode
from islands.archipelago.runtimes.ray.registry import Share
from islands.archipelago.runtimes.runtime import Unfinished, answer
from islands.errors import SearchError, last_error

log = logging.getLogger(__name__)

_MOST_FAILED_STARTS = 5  # in a row, for each worker
_QUIET_WAIT_SECONDS = 10
# Ray would copy a larger argument into its object store for each call. Once is enough for all the islands.
_MOST_INLINE_BYTES = 100_000


class Worker:
    """The class of the actors. It runs the epochs that it is sent."""

    def __init__(self, pickled_task: bytes) -> None:
        """The task comes pickled. Passed by Ray, its arrays would be read-only, and numba would compile again."""
        self._task, self._algorithms = cloudpickle.loads(pickled_task)

    def ready(self) -> None: ...

    def run(self, packed: bytes, *migrants: bytes) -> bytes:
        request = EpochRequest(*decode(packed))
        request = request._replace(algorithm=self._algorithms[request.island], migrants=list(migrants))
        return encode(run_epoch(self._task, request))

    def call(self, pickled: bytes) -> bytes:
        return cloudpickle.dumps(answer(self._task, cloudpickle.loads(pickled)))


class Actors:
    """The runtime of Ray actors. An actor gets a request only when it is idle.

    So no request waits behind a long epoch, and a cluster with fewer CPUs than workers still finishes.
    """

    worker_class: type = Worker

    def __init__(self, task: Task, algorithms: list[str], wanted: int, shared: bool) -> None:
        """`algorithms` are by island. On a `shared` cluster, the pool shrinks while another job lacks its share."""
        self._pickled_task, self._wanted = ray.put(cloudpickle.dumps((task, algorithms))), wanted
        self._actor_class: Any = ray.remote(self.worker_class).options(num_cpus=1, enable_task_events=False)
        self._share = Share(wanted) if shared else None
        self._starting: list[Any] = []
        self._idle: list[Any] = []
        self._busy: dict[Any, EpochRequest | Call] = {}
        # Calls report here as they end. `ray.wait` would go through all of them for each one.
        self._ended = SimpleQueue[tuple[Any, Future]]()
        self._stored = lru_cache(maxsize=4)(ray.put)
        self._failed_starts = 0
        self._log_wait_at = time.monotonic() + _QUIET_WAIT_SECONDS

    @property
    def workers(self) -> int:
        return len(self._idle) + len(self._busy)

    def has_idle_worker(self) -> bool:
        return bool(self._idle)

    def submit(self, request: EpochRequest | Call) -> None:
        self._busy[actor := self._idle.pop()] = request
        if isinstance(request, Call):
            self._await(actor, actor.call.remote(cloudpickle.dumps(request)))
            return
        migrants = [
            self._stored(each) if len(each) > _MOST_INLINE_BYTES else each for each in request.migrants
        ]
        self._await(actor, actor.run.remote(encode(request._replace(migrants=[])), *migrants))

    def collect(self) -> EpochResult | Answer | Unfinished | None:
        size = self._share.allowed(self.workers) if self._share else self._wanted
        if len(self._starting) + self.workers > size:
            return self._drop((self._starting or self._idle or list(self._busy))[-1], crashed=False)
        self._grow(size)
        try:
            return self._handle_answer(*self._ended.get(timeout=0.2))
        except Empty:
            return None

    def close(self) -> None:
        for actor in [*self._starting, *self._idle, *self._busy]:
            ray.kill(actor)
        if self._share:
            self._share.leave()

    def _await(self, actor: Any, call: ray.ObjectRef) -> None:
        call.future().add_done_callback(lambda ended: self._ended.put((actor, ended)))

    def _grow(self, size: int) -> None:
        """Actors that wait for a CPU make an autoscaler add nodes, and they start as nodes join."""
        while len(self._starting) + self.workers < size:
            self._starting.append(actor := self._actor_class.remote(self._pickled_task))
            self._await(actor, actor.ready.remote())
        if self.workers:
            self._log_wait_at = time.monotonic() + _QUIET_WAIT_SECONDS
        elif time.monotonic() > self._log_wait_at:
            log.info("Waiting for a worker with a free CPU.")
            self._log_wait_at += 60

    def _handle_answer(self, actor: Any, ended: Future) -> EpochResult | Answer | Unfinished | None:
        starting = actor not in self._busy
        if starting and actor not in self._starting:
            return None  # The actor was released meanwhile.
        try:
            packed = ended.result()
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
        return (
            cloudpickle.loads(packed)
            if isinstance(self._busy.pop(actor), Call)
            else EpochResult(*decode(packed))
        )

    def _drop(self, actor: Any, crashed: bool) -> Unfinished | None:
        ray.kill(actor)
        if actor in self._busy:
            return Unfinished(self._busy.pop(actor), crashed)
        (self._idle if actor in self._idle else self._starting).remove(actor)
        return None
