"""The loop that keeps workers busy until the search is over."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

from islands.runtimes.ray.session import session
from islands.runtimes.runtime import InProcess, Runtime
from islands.search.coordinator import Coordinator
from islands.search.messages import Outcome, decode, encode

Watcher = Callable[[Coordinator], None]

# Ray takes about five seconds to start and stop, which a shorter search would not win back.
_SECONDS_WITHOUT_RAY = 12


def search(coordinator: Coordinator, watch: Watcher | None = None) -> bool:
    """Search until the budget is spent or progress ends. Returns False if Ctrl-C or SIGTERM came first.

    `watch` is called after each epoch. The first epoch is always finished, so there is always a front.
    """
    job, task, cores = coordinator.job, coordinator.task, len(os.sched_getaffinity(0))
    task.prepare()
    left = job.time or float("inf")
    if job.address is None and job.workers in (None, 1):
        may_move = job.workers is None and cores > 1 and left > 2 * _SECONDS_WITHOUT_RAY
        here = _SECONDS_WITHOUT_RAY if may_move else left
        undisturbed = _drive(coordinator, InProcess(task), here, watch)
        if coordinator.finished or not (may_move and undisturbed):
            return undisturbed
        left -= here
    workers = min(
        job.workers or (len(coordinator.islands) if job.address else cores), len(coordinator.islands)
    )
    with session(job.address, workers):
        from islands.runtimes.ray.actors import Actors

        with closing(Actors(task, workers)) as actors:
            return _drive(coordinator, actors, left, watch)


def _drive(coordinator: Coordinator, runtime: Runtime, seconds: float, watch: Watcher | None) -> bool:
    deadline, finished = time.monotonic() + seconds, coordinator.finished
    with _stop_signals() as stop:
        while not finished and not (coordinator.epoch and (stop.is_set() or time.monotonic() > deadline)):
            while runtime.has_room() and (order := coordinator.next_order()):
                runtime.submit(encode(order))
            if (packed := runtime.collect()) and coordinator.receive(Outcome(*decode(packed))):
                finished = coordinator.finished
                if watch:
                    watch(coordinator)
        return not stop.is_set()


@contextmanager
def _stop_signals() -> Iterator[threading.Event]:
    """An event that Ctrl-C or SIGTERM sets. A second signal interrupts at once."""
    stop = threading.Event()
    if threading.current_thread() is not threading.main_thread():
        yield stop
        return

    def handle(number: int, frame: object) -> None:
        if stop.is_set():
            raise KeyboardInterrupt
        stop.set()

    earlier = {number: signal.signal(number, handle) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield stop
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler or signal.SIG_DFL)
