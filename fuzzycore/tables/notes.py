"""Notes about single columns, kept to a few lines when many columns share a cause."""

import logging
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

log = logging.getLogger(__name__)

_IN_FULL = 3
_counts: ContextVar[Counter[str] | None] = ContextVar("counts", default=None)


def note(cause: str, message: str) -> None:
    """Log `message`, unless enough columns have had one for `cause`, which reads on from "columns with"."""
    counts = _counts.get()
    if counts is not None:
        counts[cause] += 1
    if counts is None or counts[cause] <= _IN_FULL:
        log.warning("%s", message)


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
            log.warning("In all, there are %d columns with %s.", count, cause)
