"""One actor on a cluster's head that outlives jobs. It divides the CPUs, and hosts objects that all jobs share."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import ray

from islands.archipelago.runtimes.sharing import CpuShares

_ASKING_SECONDS = 1
_ANSWER_SECONDS = 15


@ray.remote(num_cpus=0, max_restarts=-1, resources={"node:__internal_head__": 0.001})
class Registry:
    def __init__(self) -> None:
        self._shares = CpuShares()
        self._receivers: dict[type, Callable[[Any], Any]] = {}

    def deliver(self, receiver: type, message: Any) -> Any:
        if receiver not in self._receivers:
            self._receivers[receiver] = receiver()
        return self._receivers[receiver](message)

    def allowed(self, job: str, wanted: int, held: int, queues: bool = False) -> int:
        return self._shares.allowed(job, wanted, held, int(ray.cluster_resources().get("CPU", 0)), queues)


def _registry() -> Any:
    options = {"name": "registry", "namespace": "fuzzy-islands", "lifetime": "detached"}
    return Registry.options(get_if_exists=True, **options).remote()  # type: ignore[attr-defined]


class HeadConnection:
    """Sends messages to the cluster's one instance of the class `receiver`, which the first message creates."""

    def __init__(self, receiver: type) -> None:
        self._registry, self._receiver = _registry(), receiver

    def send(self, message: Any) -> Any:
        """Call the instance with the message, and return its answer. Raises ConnectionError if none comes."""
        try:
            return ray.get(self._registry.deliver.remote(self._receiver, message), timeout=_ANSWER_SECONDS)
        except ray.exceptions.RayError as error:
            self._registry = _registry()
            raise ConnectionError(type(error).__name__) from None


class Share:
    """How many workers this job may have. It asks the registry now and then, and never waits for the answer."""

    def __init__(self, wanted: int, queues: bool = False) -> None:
        self._queues = queues
        self._registry, self._job = _registry(), ray.get_runtime_context().get_job_id()
        self._wanted = self._allowed = wanted
        self._question: ray.ObjectRef | None = None
        self._ask_at = 0.0

    def allowed(self, held: int) -> int:
        if self._question is None:
            if time.monotonic() >= self._ask_at:
                self._question = self._registry.allowed.remote(self._job, self._wanted, held, self._queues)
        elif ray.wait([self._question], timeout=0)[0]:
            try:
                self._allowed = ray.get(self._question)
            except ray.exceptions.RayError:
                self._registry, self._allowed = _registry(), self._wanted
            self._question, self._ask_at = None, time.monotonic() + _ASKING_SECONDS
        return self._allowed

    def leave(self) -> None:
        with suppress(ray.exceptions.RayError):
            ray.get(self._registry.allowed.remote(self._job, 0, 0), timeout=1)


@contextmanager
def claiming(cpus: int) -> Iterator[None]:
    """Make other jobs give up CPUs while the block lasts. The claim is left to expire, as another often follows."""
    share, ended = Share(cpus), threading.Event()

    def claim() -> None:
        while not ended.wait(_ASKING_SECONDS / 2):
            share.allowed(held=0)

    thread = threading.Thread(target=claim, daemon=True)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()
