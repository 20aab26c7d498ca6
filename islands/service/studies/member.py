"""What a worker does for one member of a study. It writes nothing to the study's folder, which it may not reach."""

import logging
import secrets
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from logging.handlers import BufferingHandler
from pathlib import Path
from typing import Any, NamedTuple

from fuzzycore.errors import InputError
from islands.archipelago.runtimes.stopping import StopRequest
from islands.errors import SearchError, one_line
from islands.service.job import make_job
from islands.service.metrics.monitor import Monitor
from islands.service.runs.folder import RunFolder
from islands.service.runs.inputs import FILE_OPTIONS, named_files
from islands.service.runs.running import Attempt

_MOST_WARNINGS = 100


class MemberRequest(NamedTuple):
    options: dict[str, Any]
    copies: dict[str, str]  # by option, where the study's driver reads each file
    data: str  # the fingerprint that the files had when the study began


class MemberOutcome(NamedTuple):
    files: dict[str, bytes]  # the run folder. With no files and no failure, a signal has stopped the worker.
    failure: str | None
    warnings: list[str]


def run_member(request: MemberRequest, **sent: Mapping[str, bytes]) -> MemberOutcome:
    """Make the run in memory. `sent` has, by option, the files that this machine lacks, as `packed` gives them."""
    with _held_warnings() as warnings, tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        copies = request.copies | {key: _unpacked(files, Path(scratch, key)) for key, files in sent.items()}
        try:
            files, failure = _search(request._replace(copies=copies)), None
        except (Exception, SystemExit) as error:  # A user's own code may raise anything.
            is_plain = isinstance(error, InputError | SearchError)
            files, failure = {}, str(error) if is_plain else f"{type(error).__name__}: {error}"
            for key, copy in copies.items():
                failure = failure.replace(copy, request.options[key])
    return MemberOutcome(files, failure and one_line(failure), [each.getMessage() for each in warnings])


def packed(path: str) -> dict[str, bytes]:
    """A file, or the files of a folder, by names that begin with its own."""
    files = Path(path).rglob("*") if Path(path).is_dir() else [Path(path)]
    return {
        file.relative_to(Path(path).parent).as_posix(): file.read_bytes() for file in files if file.is_file()
    }


def _unpacked(files: Mapping[str, bytes], folder: Path) -> str:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return str(folder / next(iter(files), "").partition("/")[0])


def _search(request: MemberRequest) -> dict[str, bytes]:
    from islands.service.runs.searching import search_into

    # A study's folder may come from anywhere, so it never decides where this process connects.
    here = make_job(request.options | request.copies | {"workers": 1, "address": None})
    job = here.model_copy(update={key: request.options[key] for key in request.copies.keys() & FILE_OPTIONS})
    folder = RunFolder(f"memory://{secrets.token_hex()}")
    try:
        attempt = Attempt(job, named_files(here), {}, lambda: None, StopRequest(), Monitor(""), None)
        if not search_into(folder, attempt)[1]:
            return {}
        if folder.metrics()["data"] != request.data:
            raise InputError(f"{' or '.join(named_files(job).values())} has changed since the study began.")
        return folder.read_files()
    finally:
        folder.discard()


@contextmanager
def _held_warnings() -> Iterator[list[logging.LogRecord]]:
    """Collect warnings for the driver, which shows each once however many members give it."""
    handler, loggers = (
        BufferingHandler(_MOST_WARNINGS),
        list(map(logging.getLogger, ("fuzzycore", "islands"))),
    )
    handler.setLevel(logging.WARNING)
    for logger in loggers:
        logger.addHandler(handler)
    try:
        yield handler.buffer
    finally:
        for logger in loggers:
            logger.removeHandler(handler)
