"""Get a file's bytes from a path or an fsspec URL, and decompress them."""

import bz2
import gzip
import io
import lzma
import mmap
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import IO, Any

import polars as pl

from fuzzycore.data.readers.encodings import Content
from fuzzycore.errors import InputError

_DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, pl.exceptions.PolarsError)


@contextmanager
def reading_errors(path: str) -> Iterator[None]:
    """Turn any error in reading the file into an `InputError` of one line that names the file."""
    try:
        yield
    except FileNotFoundError:
        raise InputError(f"There is no file {path}.") from None
    except IsADirectoryError:
        raise InputError(f"{path} is a folder. Name a file in it.") from None
    except InputError as error:
        raise InputError(f"Cannot read {path}: {str(error)[0].lower()}{str(error)[1:]}") from None
    except _DAMAGE as error:
        cause = getattr(error, "strerror", None) or str(error).partition("\n")[0]
        raise InputError(f"Cannot read {path}: {cause.rstrip('.')}.") from None


def file_content(path: str) -> tuple[Content, str | None]:
    """The file's bytes, and its path if it is a local file that is not compressed."""
    file = Path(path).expanduser().absolute()
    with opened(path) as stream:
        # A pipe can be neither mapped nor read twice.
        if file.suffix.lower() not in _UNPACKERS and file.is_file() and file.stat().st_size:
            return mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ), str(file)
        return stream.read(), None


@contextmanager
def opened(path: str) -> Iterator[IO[bytes]]:
    with _download(path) if "://" in path else Path(path).expanduser().open("rb") as stream:
        unpack = _UNPACKERS.get(PurePath(path).suffix.lower())
        yield unpack(stream) if unpack else stream


def _download(url: str) -> IO[bytes]:
    from fsspec.core import url_to_fs

    try:
        files, path = url_to_fs(url)
        with files.open(path, "rb") as stream:
            return io.BytesIO(stream.read())
    except OSError:
        raise
    except Exception as error:  # Each kind of store has errors of its own, for credentials and the like.
        raise OSError(str(error) or type(error).__name__) from None


def _only_member(stream: IO[bytes]) -> IO[bytes]:
    archive = zipfile.ZipFile(stream)
    members = [each for each in archive.infolist() if not (each.is_dir() or "__MACOSX/" in each.filename)]
    if len(members) != 1:
        raise InputError(f"it holds {len(members)} files. Unpack it and name one.")
    if members[0].flag_bits & 1:
        raise InputError("it has a password. Unpack it first.")
    return archive.open(members[0])


def _zstd(stream: IO[bytes]) -> IO[bytes]:
    import pyarrow

    return pyarrow.input_stream(stream, compression="zstd")


_UNPACKERS: dict[str, Callable[[IO[bytes]], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zip": _only_member,
    ".zst": _zstd,
}
