"""The lock that lets only one process write to a run: a file lock on a disk, and a lease in object storage."""

import json
import logging
import os
import secrets
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from fuzzycore.errors import InputError
from islands.service.runs.storage import Store

log = logging.getLogger(__name__)

LOCK = ".lock"
# Its name sorts before those of the leases.
_QUESTION = f"{LOCK}/-anyone-there"
# Some stores take no more than one write a second to an object.
_POLL_SECONDS = 1
_SILENT_SECONDS = 5

CheckLock = Callable[[], None]


def locked(store: Store) -> AbstractContextManager[CheckLock]:
    """Lock a run for as long as the block lasts. Gives a function to call before each write.

    That function raises InputError if another process has taken over the run.
    """
    return _file_lock(store) if store.is_local else _lease(store)


def _busy(store: Store) -> InputError:
    return InputError(f"Another process is writing to {store.location}. Wait for it to end, or stop it.")


@contextmanager
def _file_lock(store: Store) -> Iterator[CheckLock]:
    """The operating system releases the lock the moment that its holder dies."""
    path = Path(store.path(LOCK))
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(path, blocking=False).acquire()
    except Timeout:
        raise _busy(store) from None
    with held:
        try:
            yield lambda: None
        finally:
            # filelock notices a file that is removed as it locks it. Windows refuses, and filelock removes it there.
            with suppress(OSError):
                path.unlink()


@contextmanager
def _lease(store: Store) -> Iterator[CheckLock]:
    """Object storage has no locks. The holder is whoever created the highest-numbered lease.

    A bucket may keep every version of a file, so the holder renews its lease only when another process asks whether
    it lives. No clocks are compared. A holder that was only paused finds a higher number when it wakes, and stops.
    """
    earlier = [name for name in store.names(LOCK) if name != _QUESTION]
    mine = f"{LOCK}/{int(earlier[-1].rpartition('/')[2]) + 1 if earlier else 0:08}"
    try:
        if earlier and _holder_is_alive(store, earlier[-1]):
            raise _busy(store)
        store.create(mine, _heartbeat(held=True))
    except (FileExistsError, FileNotFoundError):  # Another has made that lease, or removed the last.
        raise _busy(store) from None
    store.remove([*earlier, _QUESTION] if earlier else [])
    released = threading.Event()

    def keep() -> None:
        answered = None
        while not released.wait(_POLL_SECONDS):
            # Most often nobody has asked. If the store stays away, the next checkpoint says so.
            with suppress(OSError):
                if (question := store.read(_QUESTION)) != answered:
                    store.write({mine: _heartbeat(held=True)})
                    answered = question

    def check_lock() -> None:
        if store.names(LOCK)[-1:] != [mine]:
            raise InputError(f"Another process has taken over {store.location}, so this one stops.")

    keeper = threading.Thread(target=keep, daemon=True)
    keeper.start()
    try:
        yield check_lock
    finally:
        released.set()
        keeper.join()
        with suppress(OSError):
            store.write({mine: _heartbeat(held=False)})


def _heartbeat(held: bool) -> bytes:
    holder = {"held": held, "host": socket.gethostname(), "process": os.getpid(), "beat": time.time_ns()}
    return json.dumps({"format": "fuzzy-islands lease", "version": 1} | holder).encode()


def _holder_is_alive(store: Store, lease: str) -> bool:
    first = store.read(lease)
    if b'"held": false' in first:
        return False
    log.info("Making sure that no other process is writing to %s.", store.location)
    store.write({_QUESTION: secrets.token_hex().encode()})
    deadline = time.monotonic() + _SILENT_SECONDS
    while time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS / 4)
        if (latest := store.read(lease)) != first:
            return b'"held": false' not in latest
    return False
