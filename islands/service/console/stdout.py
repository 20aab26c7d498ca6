"""Standard output that is written in full, or else raises an error."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from typing import Any


class _Stdout(io.FileIO):
    """Records its first failed write and drops all later ones, so that output is never missing a middle part."""

    failure: OSError | None = None

    def write(self, content: Any) -> int:
        if self.failure:
            return len(content)
        try:
            return os.write(self.fileno(), content)
        except OSError as error:
            error.filename, self.failure = "stdout", error
            raise


@contextmanager
def checked_stdout() -> Iterator[None]:
    """Raises OSError unless all that the block printed was written.

    Left alone, Python ignores a write that was cut short if PYTHONUNBUFFERED is set, and all writes if stdout is
    closed. It also writes the last of its buffer only as it exits, which is too late for a plain message.
    """
    # A caller who has redirected it checks it. A Windows console takes text only from Python's own stream.
    if (given := sys.stdout) is not sys.__stdout__ or (os.name == "nt" and given and given.isatty()):
        yield
        return
    # Writing to a descriptor that is open for reading fails as it does on a closed one.
    raw = _Stdout(given.fileno() if given else os.open(os.devnull, os.O_RDONLY), "w", closefd=False)
    stream = io.TextIOWrapper(io.BufferedWriter(raw), "utf-8")
    if given:
        is_prompt = given.line_buffering or given.write_through
        stream.reconfigure(encoding=given.encoding, errors=given.errors, line_buffering=is_prompt)
    try:
        with redirect_stdout(stream):
            yield
    finally:
        with suppress(OSError):
            stream.flush()
        if raw.failure:
            raise raw.failure from None
