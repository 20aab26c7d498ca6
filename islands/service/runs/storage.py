"""A folder on a disk or in object storage, in which each file is written atomically."""

import os
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime
from pathlib import Path, PurePosixPath
from urllib.parse import parse_qs, urlsplit

from fsspec.core import url_to_fs
from fsspec.implementations.local import LocalFileSystem

from fuzzycore.errors import InputError
from islands.errors import one_line

_PARTIAL = ".partial"
_THREADS = 16
_SECRET_WORDS = ("key", "sig", "token", "secret", "password", "credential")


def without_keys(location: str) -> str:
    """The location, unless it holds a credential: locations are written to logs and run folders. The error omits it."""
    if "://" in location:
        url = urlsplit(location)
        asked = " ".join(parse_qs(url.query)).lower()
        userinfo = "@" in location and ":" in location.split("://", 1)[1].partition("@")[0].split("/")[0]
        if userinfo or any(word in asked for word in _SECRET_WORDS):
            raise InputError(f"The {url.scheme}:// address holds a key. Give keys in environment variables.")
    return location


class Store:
    """A folder, or one file, at a path or URL. Names are relative to it. Every failure is an OSError with the name."""

    def __init__(self, location: str) -> None:
        self.location = without_keys(os.fspath(location))
        try:
            # Another process may be writing here, so listings are never cached.
            self.files, self.root = url_to_fs(self.location, use_listings_cache=False)
        except (ValueError, ImportError) as error:
            raise InputError(f"Cannot use {location}: {error}") from None
        self.is_local = isinstance(self.files, LocalFileSystem)

    def path(self, name: str) -> str:
        return f"{self.root}/{name}".rstrip("/") or "/"

    def shown(self, name: str) -> str:
        """A file's name in messages."""
        return f"{self.location.rstrip('/')}/{name}" if name else self.location

    def name_of(self, other: "Store") -> str | None:
        """The name that another store's location has in this folder, if it lies here once links are followed."""
        folder, path = (
            Path(each.root).resolve() if each.is_local else PurePosixPath(each.root) for each in (self, other)
        )
        is_inside = type(self.files) is type(other.files) and path.is_relative_to(folder)
        return path.relative_to(folder).as_posix() if is_inside else None

    def exists(self, name: str = "") -> bool:
        with self._naming(name):
            return self.files.exists(self.path(name))

    def is_file(self) -> bool:
        with self._naming(""):
            return self.files.exists(self.root) and not self.files.isdir(self.root)

    def names(self, folder: str = "", depth: int | None = None, folders: bool = False) -> list[str]:
        """The files in a folder and below it, in order."""
        with self._naming(folder):
            found = self.files.find(self.path(folder), maxdepth=depth, withdirs=folders)
        names = (path[len(self.root) + 1 :] for path in found if not path.endswith((_PARTIAL, "/")))
        return sorted(filter(None, names))

    def entries(self, folder: str = "") -> tuple[list[str], list[str]]:
        """The bare names of the files and of the folders that lie directly in a folder, which may be absent."""
        found = []
        with self._naming(folder), suppress(FileNotFoundError):
            found = self.files.ls(self.path(folder), detail=True)
        kinds = {each["name"].rstrip("/"): each["type"] == "directory" for each in found}
        # Object storage may list a folder's own marker.
        kinds.pop(self.path(folder), None)
        names = sorted((path.rpartition("/")[2], is_folder) for path, is_folder in kinds.items())
        return [name for name, is_folder in names if not is_folder], [
            name for name, is_folder in names if is_folder
        ]

    def read(self, name: str = "") -> bytes:
        with self._naming(name):
            return self.files.cat_file(self.path(name))

    def read_many(self, names: Sequence[str]) -> dict[str, bytes]:
        with ThreadPoolExecutor(1 if self.is_local else _THREADS) as threads:
            return dict(zip(names, threads.map(self.read, names), strict=True))

    def sizes(self) -> dict[str, int]:
        """The bytes of each file, by its name."""
        with self._naming(""):
            found = self.files.find(self.root, detail=True)
        files = (path for path in found if not path.endswith((_PARTIAL, "/")))
        return {path[len(self.root) + 1 :]: found[path]["size"] for path in files}

    def modified(self, name: str) -> datetime:
        with self._naming(name):
            return self.files.modified(self.path(name))

    def blocks(self, name: str = "") -> Iterator[bytes]:
        with self._naming(name), self.files.open(self.path(name), "rb") as stream:
            yield from iter(lambda: stream.read(1 << 22), b"")

    def create(self, name: str, content: bytes) -> None:
        """Write a file in object storage, or raise FileExistsError."""
        try:
            with self._naming(name):
                self.files.pipe_file(self.path(name), content, mode="create")
        except OSError as error:
            # s3fs knows only AWS's way of saying so.
            raise (FileExistsError(self.shown(name)) if self.exists(name) else error) from None

    def write(self, contents: Mapping[str, bytes], removing: Iterable[str] = ()) -> None:
        """Remove some files, and then write others. The last of `contents` is the last to appear."""
        if not self.is_local:
            *others, last = contents
            self.remove(removing)
            if others:
                with self._naming(""):
                    self.files.pipe({self.path(name): contents[name] for name in others})
            with self._naming(last):
                self.files.pipe_file(self.path(last), contents[last])
            return
        # Nothing is removed or replaced until everything is on the disk, so a full disk loses nothing.
        with ExitStack() as stack:
            partials = {}
            for name, content in contents.items():
                with self._naming(name):
                    (path := Path(self.path(name))).parent.mkdir(parents=True, exist_ok=True)
                    partials[name] = stack.enter_context(staged(path, content))
            self.remove(removing)
            for name, partial in partials.items():
                with self._naming(name):
                    partial.replace(self.path(name))

    def remove(self, names: Iterable[str]) -> None:
        for name in names:
            with self._naming(name), suppress(FileNotFoundError):
                self.files.rm_file(self.path(name))

    def remove_folder(self) -> None:
        self.remove(self.names())
        if self.is_local:
            with self._naming(""), suppress(FileNotFoundError):
                shutil.rmtree(self.root)

    @contextmanager
    def _naming(self, name: str) -> Iterator[None]:
        """Turn any error of the block into an OSError that names the file."""
        try:
            yield
        except Exception as error:  # Each kind of store has errors of its own.
            kind = (
                type(error)
                if type(error).__module__ == "builtins" and isinstance(error, OSError)
                else OSError
            )
            cause = getattr(error, "strerror", None) or one_line(error) or type(error).__name__
            if kind is FileNotFoundError and cause in self.path(name):
                cause = "No such file"
            raise kind(getattr(error, "errno", None), cause.rstrip("."), self.shown(name)) from None


@contextmanager
def staged(path: Path, content: bytes) -> Iterator[Path]:
    """A temporary file beside `path`, with its permissions. It is removed unless the block renames it."""
    partial = path.with_name(path.name + _PARTIAL)
    try:
        with partial.open("wb") as stream:
            with suppress(OSError):  # There is no earlier file, or the file system has no permissions.
                shutil.copymode(path, partial)
            stream.write(content)
            stream.flush()
            os.fsync(stream.fileno())
        yield partial
    finally:
        with suppress(OSError):
            partial.unlink()
