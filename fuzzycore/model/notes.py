"""Notes about single columns, kept to a few lines when many columns share a cause."""

import logging
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

# The manual gives this name for all notes about tables.
log = logging.getLogger("fuzzycore.tables")

_IN_FULL = 3
_counts: ContextVar[Counter[str] | None] = ContextVar("counts", default=None)
_held: ContextVar[list[str] | None] = ContextVar("held", default=None)
_passed = ContextVar("passed", default=(0, 0))


@contextmanager
def row_offset(rows: int, lines: int = 0) -> Iterator[None]:
    """Messages about a batch count its rows and lines from the start of the whole table."""
    before = _passed.get()
    token = _passed.set((before[0] + rows, before[1] + lines))
    try:
        yield
    finally:
        _passed.reset(token)


def row_number(position: int) -> int:
    return _passed.get()[0] + int(position) + 1


def line_number(line: int) -> int:
    return _passed.get()[1] + line


def note(cause: str, message: str) -> None:
    """Log `message`, unless enough columns have had one for `cause`, which reads on from "columns with"."""
    counts = _counts.get()
    if counts is not None:
        counts[cause] += 1
    if counts is None or counts[cause] <= _IN_FULL:
        say(message)


@contextmanager
def held_notes() -> Iterator[list[str]]:
    """Notes go into the list, and are not logged, while the block runs."""
    notes = list[str]()
    token = _held.set(notes)
    try:
        yield notes
    finally:
        _held.reset(token)


def are_held() -> bool:
    return _held.get() is not None


def say(message: str) -> None:
    if (held := _held.get()) is None:
        log.warning("%s", message)
    else:
        held.append(message)


@contextmanager
def grouped_notes() -> Iterator[None]:
    counts = Counter[str]()
    token = _counts.set(counts)
    try:
        yield
    finally:
        _counts.reset(token)
    for cause, count in counts.items():
        if count > _IN_FULL:
            say(f"In all, there are {count} columns with {cause}.")
