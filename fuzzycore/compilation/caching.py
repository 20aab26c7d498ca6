"""The cache of compiled code on disk. It subclasses private classes of numba, whose version is therefore bounded."""

import hashlib
import os
import re
import stat
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from numba.core.caching import CompileResultCacheImpl, FunctionCache, InTreeCacheLocator
from numba.core.runtime import rtsys

_ROOT = Path(__file__).parents[1]


@cache
def _imported(file: Path) -> list[Path]:
    """The files of ours that a file imports at its top. A package stands for all its files."""
    names = re.findall(r"^from fuzzycore\.([\w.]+) import", file.read_text("utf-8"), re.MULTILINE)
    places = (_ROOT.joinpath(*name.split(".")) for name in names)
    return [each for at in places for each in (sorted(at.glob("*.py")) or [at.with_suffix(".py")])]


@cache
def _source_hash(file: Path) -> bytes:
    """A hash of the file and of all our files that it imports, directly or not.

    numba checks only a function's own file, so it would keep stale code after an upgrade changed a function
    that is called.
    """
    files = [file]
    for each in files:
        files += [other for other in dict.fromkeys(_imported(each)) if other not in files]
    return hashlib.sha256(b"".join(each.read_bytes() for each in files)).digest()


@cache
def _private_folder() -> Path | None:
    """This user's folder among the temporary files. Cached code gets run, so nobody else may write to it."""
    try:
        folder = Path(tempfile.gettempdir(), f"fuzzy-islands-{os.getuid()}")
        folder.mkdir(0o700, exist_ok=True)
        found = folder.lstat()
    except OSError:
        return None
    is_private = stat.S_ISDIR(found.st_mode) and found.st_uid == os.getuid() and not found.st_mode & 0o077
    return folder if is_private else None


class _TemporaryFolderLocator(InTreeCacheLocator):
    """Keeps the cache among the temporary files, if neither the package's folder nor HOME can be written to."""

    @classmethod
    def from_function(cls, function: Any, file: str) -> Any:
        return super().from_function(function, file) if _private_folder() else None

    def get_cache_path(self) -> str:
        return f"{_private_folder()}/{self.get_suitable_cache_subpath(self._py_file)}"


class _ReadOnlyLocator(InTreeCacheLocator):
    """The last resort: reads whatever cache the package's folder already has, and adds nothing to it."""

    @classmethod
    def from_function(cls, function: Any, file: str) -> Any:
        return cls(function, file)


class _CacheFiles(CompileResultCacheImpl):
    _locator_classes = [*CompileResultCacheImpl._locator_classes, _TemporaryFolderLocator, _ReadOnlyLocator]  # noqa: RUF012


class _Cache(FunctionCache):
    """A cache that cannot be read or written costs time, and never stops a run."""

    _impl_class = _CacheFiles

    def __init__(self, function: Any) -> None:
        super().__init__(function)
        self._cache_file._source_stamp = _source_hash(Path(function.__code__.co_filename))

    def contains(self, signature: tuple, context: Any) -> bool:
        with suppress(OSError):
            return self._index_key(signature, context.codegen()) in self._cache_file._load_index()
        return False

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Load cached code. numba's own method first imports all that it could compile, SciPy included, which
        is slow.
        """
        rtsys.initialize(context)
        with suppress(OSError):
            return self._load_overload(signature, context)
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        try:
            self._save_overload(signature, compiled)
        except OSError:
            # numba writes the index first. Left in place, it would point at the code of an earlier source.
            with suppress(OSError):
                Path(self._cache_file._index_path).unlink()


def cached(dispatcher: Any) -> Any:
    """Give a numba dispatcher our cache in place of numba's own."""
    dispatcher._cache = _Cache(dispatcher.py_func)
    return dispatcher
