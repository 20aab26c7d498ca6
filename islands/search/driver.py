"""The loop that keeps a runtime's workers busy until the search is over."""

import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from islands.runtimes.runtime import Runtime
from islands.search.coordinator import Coordinator
from islands.search.messages import Outcome, decode, encode

Watcher = Callable[[Coordinator], None]


def drive(coordinator: Coordinator, runtime: Runtime, stop: threading.Event, watch: Watcher | None = None) -> None:
    """Run until the budget is spent, progress ends or `stop` is set. `watch` is called after each epoch.

    The first epoch is always finished, so there is always a front.
    """
    deadline = time.monotonic() + (coordinator.job.time or float("inf"))
    finished = coordinator.finished
    while not finished and not (coordinator.epoch and (stop.is_set() or time.monotonic() > deadline)):
        while runtime.has_room() and (order := coordinator.next_order()):
            runtime.submit(encode(order))
        if (packed := runtime.collect()) and coordinator.receive(Outcome(*decode(packed))):
            finished = coordinator.finished
            if watch:
                watch(coordinator)


@contextmanager
def stop_signals() -> Iterator[threading.Event]:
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
