"""Where a command's output goes: to stdout or to a file, whole or with an error, and never over its input."""

import io
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from pathlib import Path
from typing import Any

from fuzzycore.errors import InputError


class _Stdout(io.FileIO):
    """Remembers its first failure, and then takes no more, so that later output cannot follow a hole."""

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
    if (given := sys.stdout) is not sys.__stdout__:  # A caller has redirected it, and sees to it.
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


def check_destination(out: Path, source: str, *inputs: str | None) -> None:
    """Refuse a file that any run keeps, or that the command or the run `source` was made from."""
    from islands.service.runs.folder import RunFolder

    for path in (out.resolve(), out.parent.resolve() / out.name):
        for folder in path.parents[:2]:
            if (folder / "job.json").is_file() and RunFolder(str(folder)).owns(str(path.relative_to(folder))):
                raise InputError(f"{out} belongs to the run in {folder}. Give --out another name.")
    if not out.is_file():
        return
    for read in (source, *filter(None, inputs), *_files_of_job(source)):
        with suppress(OSError):  # That input is not on this machine.
            if out.samefile(read.removeprefix("file://")):
                raise InputError(f"{out} is an input, and would be lost. Give --out another name.")


def write_file(out: Path, text: str) -> None:
    """An earlier file stays as it is until the new one is whole."""
    from islands.service.runs.storage import staged

    try:
        if (out.exists() and not out.is_file()) or out.parent in (Path("/dev"), Path("/dev/fd")):
            out.write_bytes(text.encode())  # A pipe, a device or /dev/stdout cannot be replaced.
        else:
            with staged(out.resolve(), text.encode()) as partial:
                partial.replace(out.resolve())
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(out)) from None


def _files_of_job(source: str) -> Iterable[str]:
    """The table and the model that a run was made from. Any other source has none."""
    from islands.service.runs.folder import RunFolder

    try:
        job = RunFolder(source).job()
    except InputError:
        return ()
    return filter(None, (job.table, job.model))
