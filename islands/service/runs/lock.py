"""One writer for each run."""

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
_BEAT_SECONDS = 1
_SILENT_SECONDS = 5

Check = Callable[[], None]


def locked(store: Store) -> AbstractContextManager[Check]:
    """Hold a run. Gives a function to call before each write, which raises if the run was taken over."""
    return _file_lock(store) if store.is_local else _lease(store)


def _busy(store: Store) -> InputError:
    return InputError(f"Another process is writing to {store.location}. Wait for it to end, or stop it.")


@contextmanager
def _file_lock(store: Store) -> Iterator[Check]:
    """The kernel lets go of the lock the moment that its holder dies."""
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
def _lease(store: Store) -> Iterator[Check]:
    """Object storage has no locks. The holder is whoever created the highest-numbered lease.

    It shows that it lives by rewriting the lease, so no clocks are compared. One that was only paused finds
    a higher number when it wakes, and stops.
    """
    earlier = store.names(LOCK)
    mine = f"{LOCK}/{int(earlier[-1].rpartition('/')[2]) + 1 if earlier else 0:08}"
    try:
        if earlier and _lives(store, earlier[-1]):
            raise _busy(store)
        store.create(mine, _beat(held=True))
    except (FileExistsError, FileNotFoundError):  # Another has made that lease, or removed the last.
        raise _busy(store) from None
    store.remove(earlier)
    released = threading.Event()

    def keep() -> None:
        while not released.wait(_BEAT_SECONDS):
            with suppress(OSError):  # If the store stays away, the next checkpoint says so.
                store.write({mine: _beat(held=True)})

    def check() -> None:
        if store.names(LOCK)[-1:] != [mine]:
            raise InputError(f"Another process has taken over {store.location}, so this one stops.")

    keeper = threading.Thread(target=keep, daemon=True)
    keeper.start()
    try:
        yield check
    finally:
        released.set()
        keeper.join()
        with suppress(OSError):
            store.write({mine: _beat(held=False)})


def _beat(held: bool) -> bytes:
    holder = {"held": held, "host": socket.gethostname(), "process": os.getpid(), "beat": time.time_ns()}
    return json.dumps({"format": "fuzzy-islands lease", "version": 1} | holder).encode()


def _lives(store: Store, lease: str) -> bool:
    first = store.read(lease)
    if b'"held": false' in first:
        return False
    log.info("Making sure that no other process is writing to %s.", store.location)
    deadline = time.monotonic() + _SILENT_SECONDS
    while time.monotonic() < deadline:
        time.sleep(_BEAT_SECONDS / 4)
        if (latest := store.read(lease)) != first:
            return b'"held": false' not in latest
    return False
