"""Log notes about how a table was read, and number rows and lines from the start of the whole table."""

import logging
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

# The manual gives this name for all notes about tables.
log = logging.getLogger("fuzzycore.tables")

_MOST_NOTES_OF_A_CAUSE = 3
_counts: ContextVar[Counter[str] | None] = ContextVar("counts", default=None)
_held: ContextVar[list[str] | None] = ContextVar("held", default=None)
_offsets = ContextVar("passed", default=(0, 0))


@contextmanager
def row_offset(rows: int, lines: int = 0) -> Iterator[None]:
    """While a batch is read, add the `rows` and `lines` that came before it to the numbers in messages."""
    before = _offsets.get()
    token = _offsets.set((before[0] + rows, before[1] + lines))
    try:
        yield
    finally:
        _offsets.reset(token)


def row_number(position: int) -> int:
    """The number, counted from 1 in the whole table, of the row at this position in the current batch."""
    return _offsets.get()[0] + int(position) + 1


def line_number(line: int) -> int:
    """The number in the whole file of this line of the current batch."""
    return _offsets.get()[1] + line


def note(cause: str, message: str) -> None:
    """Log a message about one column. Inside `grouped_notes`, only the first few with the same cause are logged.

    `cause` completes the sentence "In all, there are 12 columns with ...".
    """
    counts = _counts.get()
    if counts is not None:
        counts[cause] += 1
    if counts is None or counts[cause] <= _MOST_NOTES_OF_A_CAUSE:
        log_note(message)


@contextmanager
def held_notes() -> Iterator[list[str]]:
    """While the block runs, collect the notes in a list and do not log them."""
    notes = list[str]()
    token = _held.set(notes)
    try:
        yield notes
    finally:
        _held.reset(token)


@contextmanager
def silenced_notes() -> Iterator[None]:
    """While the block runs, log nothing but errors. It is for a table whose notes are given at another time."""
    logger = logging.getLogger("fuzzycore")
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        yield
    finally:
        logger.setLevel(level)


def notes_are_held() -> bool:
    return _held.get() is not None


def log_note(message: str) -> None:
    """Log the message, or add it to the list of `held_notes`."""
    if (held := _held.get()) is None:
        log.warning("%s", message)
    else:
        held.append(message)


@contextmanager
def grouped_notes() -> Iterator[None]:
    """While the block runs, limit the notes with one cause to a few. At its end, log how many there were in all."""
    counts = Counter[str]()
    token = _counts.set(counts)
    try:
        yield
    finally:
        _counts.reset(token)
    for cause, count in counts.items():
        if count > _MOST_NOTES_OF_A_CAUSE:
            log_note(f"In all, there are {count} columns with {cause}.")
