"""Islands in threads of this process, for tasks whose compiled code releases the GIL."""

from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from functools import cache

from fuzzycore.tasks.task import Task
from islands.archipelago.island import run_epoch
from islands.archipelago.messages import EpochRequest, EpochResult


@cache
def thread_pool(workers: int) -> ThreadPoolExecutor:
    """Threads outlive a search, because each has a pygmo island that is unsafe to destroy just after an epoch."""
    return ThreadPoolExecutor(workers)


class Threads:
    def __init__(self, task: Task, workers: int) -> None:
        self._task, self.workers = task, workers
        self._running: set[Future[EpochResult]] = set()

    def has_idle_worker(self) -> bool:
        return len(self._running) < self.workers

    def submit(self, request: EpochRequest) -> None:
        self._running.add(thread_pool(self.workers).submit(run_epoch, self._task, request))

    def collect(self) -> EpochResult | None:
        for finished in wait(self._running, 0.2, FIRST_COMPLETED).done:
            self._running.remove(finished)
            return finished.result()
        return None
