"""Calls of one function as Ray tasks. Each holds a CPU only while it runs, so other jobs get theirs in between."""

from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

import ray

from islands.archipelago.runtimes.ray.registry import Share
from islands.errors import WorkerLost, last_error


class RemoteCalls:
    def __init__(self, function: Callable[..., Any], wanted: int) -> None:
        self._function = ray.remote(function).options(num_cpus=1, max_retries=0, enable_task_events=False)
        self._share, self._running = Share(wanted, queues=True), dict[Future, Any]()
        self.workers = self._capacity = 0

    def capacity(self) -> int:
        """How many calls to keep under way. Those that wait for a CPU make an autoscaler add nodes."""
        cpus = int(ray.cluster_resources().get("CPU", 0))
        self._capacity = min(self._share.allowed(self._capacity), 2 * max(cpus, 1))
        self.workers = min(self._capacity, cpus)
        return self._capacity

    def stored(self, value: Any) -> Any:
        """A stand-in for a large argument of many calls, which is then sent to each node only once."""
        return ray.put(value)

    def submit(self, argument: Any, **stored: Any) -> Future:
        """The future raises WorkerLost if the worker or its node dies during the call."""
        result, call = Future[Any](), self._function.remote(argument, **stored)
        self._running[result] = call

        def pass_on(answer: Future) -> None:
            del self._running[result]
            if error := answer.exception():
                result.set_exception(WorkerLost(last_error(str(error)).rstrip(".")))
            else:
                result.set_result(answer.result())

        call.future().add_done_callback(pass_on)
        return result

    def close(self) -> None:
        for call in list(self._running.values()):
            ray.cancel(call, force=True)
        self._share.leave()
