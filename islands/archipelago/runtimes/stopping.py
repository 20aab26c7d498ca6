"""Ctrl-C, SIGTERM and a deadline as requests to stop, which the search honours after its first epoch."""

import math
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager


class StopRequest:
    def __init__(self) -> None:
        self.signalled, self._began = False, time.monotonic()
        self.deadline = math.inf  # in seconds after this object was made

    @property
    def requested(self) -> bool:
        return self.signalled or time.monotonic() - self._began >= self.deadline

    @contextmanager
    def on(self, *numbers: signal.Signals) -> Iterator[None]:
        """Catch these signals for as long as the block lasts. A second Ctrl-C interrupts at once."""
        if threading.current_thread() is not threading.main_thread():
            yield
            return
        earlier = {number: signal.signal(number, self._handle) for number in numbers}
        try:
            yield
        finally:
            for number, handler in earlier.items():
                signal.signal(number, handler or signal.SIG_DFL)

    def _handle(self, number: int, frame: object) -> None:
        if self.signalled and number == signal.SIGINT:
            raise KeyboardInterrupt
        self.signalled = True
