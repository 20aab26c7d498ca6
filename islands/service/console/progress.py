"""A line of progress on stderr."""

import math
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

State = TypeVar("State")

_SECONDS_BETWEEN_LINES = 2


@contextmanager
def progress_line(line: Callable[[State, float], str]) -> Iterator[Callable[[State], None]]:
    """A callback that keeps one line up to date on a terminal, and elsewhere writes a line now and then.

    `line` makes the text from the callback's argument and the seconds so far.
    """
    began, written = time.monotonic(), -math.inf

    def now_and_then(state: State) -> None:
        nonlocal written
        if time.monotonic() - written > _SECONDS_BETWEEN_LINES:
            print(line(state, time.monotonic() - began), file=sys.stderr, flush=True)
            written = time.monotonic()

    if not sys.stderr.isatty():
        yield now_and_then
        return
    from rich.console import Console

    with Console(stderr=True).status("starting") as status:
        yield lambda state: status.update(line(state, time.monotonic() - began))
