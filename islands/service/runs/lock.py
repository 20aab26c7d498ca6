"""The lock that lets only one process write to a run: `flock` on a disk, and a lease in object storage."""

import fcntl
import json
import logging
import os
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from fuzzycore.errors import InputError
from islands.service.runs.storage import Store

log = logging.getLogger(__name__)

LOCK = ".lock"
# Some stores take no more than one write a second to an object.
_HEARTBEAT_SECONDS = 1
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
    """The kernel releases the lock the moment that its holder dies."""
    path = Path(store.path(LOCK))
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab") as stream:
        try:
            fcntl.flock(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)
            # The last holder may have removed the file between our opening and our locking it.
            if not os.path.samestat(os.fstat(stream.fileno()), path.stat()):
                raise _busy(store)
        except (BlockingIOError, FileNotFoundError):
            raise _busy(store) from None
        try:
            yield lambda: None
        finally:
            path.unlink(missing_ok=True)


@contextmanager
def _lease(store: Store) -> Iterator[CheckLock]:
    """Object storage has no locks. The holder is whoever created the highest-numbered lease.

    It rewrites the lease as a heartbeat, so no clocks are compared. A holder that was only paused finds
    a higher number when it wakes, and stops.
    """
    earlier = store.names(LOCK)
    mine = f"{LOCK}/{int(earlier[-1].rpartition('/')[2]) + 1 if earlier else 0:08}"
    try:
        if earlier and _holder_is_alive(store, earlier[-1]):
            raise _busy(store)
        store.create(mine, _heartbeat(held=True))
    except (FileExistsError, FileNotFoundError):  # Another has made that lease, or removed the last.
        raise _busy(store) from None
    store.remove(earlier)
    released = threading.Event()

    def keep() -> None:
        while not released.wait(_HEARTBEAT_SECONDS):
            with suppress(OSError):  # If the store stays away, the next checkpoint says so.
                store.write({mine: _heartbeat(held=True)})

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
    deadline = time.monotonic() + _SILENT_SECONDS
    while time.monotonic() < deadline:
        time.sleep(_HEARTBEAT_SECONDS / 4)
        if (latest := store.read(lease)) != first:
            return b'"held": false' not in latest
    return False
