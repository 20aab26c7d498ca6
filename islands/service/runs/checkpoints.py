"""The state of a search on storage, as msgpack with a checksum. The last two are kept."""

import logging
import time
import zlib
from contextlib import suppress
from typing import Any, NamedTuple

import msgpack

from fuzzycore.errors import InputError
from islands.archipelago.driver import RunStatistics
from islands.archipelago.state import SearchState
from islands.service.runs.folder import CHECKPOINT
from islands.service.runs.lock import CheckLock
from islands.service.runs.migration import with_current_names
from islands.service.runs.serialisation import from_plain, to_plain
from islands.service.runs.storage import Store

log = logging.getLogger(__name__)

FORMAT = "fuzzy-islands checkpoint"
# Version 1 has other names for some fields, and encodes models in another way. See `migration`.
VERSION = 2
# A checkpoint is due once the search has run this many times as long as the last one took to write.
_SEARCH_TO_WRITE_RATIO = 40


class Checkpoint(NamedTuple):
    data: str  # the fingerprint of the table, and of a model that is being tuned
    statistics: RunStatistics
    state: SearchState
    version: int = VERSION


class Checkpoints:
    def __init__(self, store: Store, check_lock: CheckLock) -> None:
        """`check_lock` raises if another process has taken over the run."""
        self._store, self._check_lock = store, check_lock
        self._names = list(filter(CHECKPOINT.fullmatch, store.names("checkpoints")))
        self._write_seconds, self.written = 0.0, time.monotonic()

    @property
    def due(self) -> bool:
        return time.monotonic() - self.written >= _SEARCH_TO_WRITE_RATIO * self._write_seconds

    def save(self, checkpoint: Checkpoint) -> None:
        began, name = time.monotonic(), f"checkpoints/{len(checkpoint.state.history):08}.msgpack"
        body = msgpack.packb(to_plain(checkpoint))
        self._check_lock()
        try:
            self._store.write({name: msgpack.packb([FORMAT, VERSION, zlib.crc32(body), body])})
        except OSError as error:
            kept = "The last checkpoint is intact: go" if self._names else "Go"
            cause = f"{error.strerror}. {kept} on with `islands resume` once that is mended"
            raise OSError(error.errno, cause, error.filename) from None
        names = [*(other for other in self._names if other != name), name]
        self._store.remove(names[:-2])
        self._names, self.written = names[-2:], time.monotonic()
        self._write_seconds = self.written - began
        checkpoint.statistics.checkpoints += 1
        checkpoint.statistics.checkpoint_seconds += self._write_seconds

    def latest(self) -> Checkpoint | None:
        """The newest checkpoint that is undamaged, or None if none was ever written."""
        for name in reversed(self._names):
            try:
                checkpoint = _parsed(self._store.read(name))
            except (ValueError, TypeError) as error:
                problem = f"{self._store.shown(name)} cannot be used: {error}."
                if name == self._names[0]:
                    advice = f"Remove {self._store.shown('checkpoints')} to search again from the start."
                    raise InputError(f"{problem} There is no earlier checkpoint. {advice}") from None
                log.warning("%s Going back to the checkpoint before it.", problem)
            else:
                # The next save keeps this one, and removes any damaged one.
                self._names.sort(key=name.__eq__)
                return checkpoint
        return None


def stored_fingerprint(store: Store) -> str | None:
    """The fingerprint of the data that a run's checkpoints were made from, if any of them is undamaged."""
    for name in filter(CHECKPOINT.fullmatch, store.names("checkpoints")):
        with suppress(ValueError):
            return _unpacked(store.read(name))["data"]
    return None


def _parsed(content: bytes) -> Checkpoint:
    return from_plain(Checkpoint, _unpacked(content))


def _unpacked(content: bytes) -> dict[str, Any]:
    try:
        stated, version, checksum, body = msgpack.unpackb(content)
        is_intact = stated == FORMAT and checksum == zlib.crc32(body)
    except (ValueError, TypeError, msgpack.UnpackException):
        is_intact = False
    if not is_intact:
        raise ValueError("it is damaged")
    if version not in range(1, VERSION + 1):
        raise ValueError(f"it has format version {version}, and this release reads 1 to {VERSION}")
    fields = msgpack.unpackb(body)
    return (with_current_names(fields) if version == 1 else fields) | {"version": version}
