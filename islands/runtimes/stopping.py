"""Ctrl-C and SIGTERM as a request to stop, which the search honours once it has something to keep."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager


class Stop:
    requested = False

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
        if self.requested and number == signal.SIGINT:
            raise KeyboardInterrupt
        self.requested = True
