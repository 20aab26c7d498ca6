"""When the cache of compiled code is out of date, and where it goes if the usual folders are read-only."""

import hashlib
import os
import re
import stat
import tempfile
from functools import cache
from pathlib import Path

_ROOT = Path(__file__).parents[1]


@cache
def _imported(file: Path) -> list[Path]:
    """The files of ours that a file imports at its top. A package stands for all its files."""
    names = re.findall(r"^from fuzzycore\.([\w.]+) import", file.read_text("utf-8"), re.MULTILINE)
    places = (_ROOT.joinpath(*name.split(".")) for name in names)
    return [each for at in places for each in (sorted(at.glob("*.py")) or [at.with_suffix(".py")])]


@cache
def source_hash(file: Path) -> bytes:
    """A hash of the file and of all our files that it imports, directly or not.

    numba checks only a function's own file, so it would keep stale code after an upgrade changed a function
    that is called.
    """
    files = [file]
    for each in files:
        files += [other for other in dict.fromkeys(_imported(each)) if other not in files]
    return hashlib.sha256(b"".join(each.read_bytes() for each in files)).digest()


@cache
def private_folder() -> Path | None:
    """This user's folder among the temporary files. Cached code gets run, so nobody else may write to it."""
    if not hasattr(os, "getuid"):  # Windows has no such owners and modes to check.
        return None
    try:
        folder = Path(tempfile.gettempdir(), f"fuzzy-islands-{os.getuid()}")
        folder.mkdir(0o700, exist_ok=True)
        found = folder.lstat()
    except OSError:
        return None
    is_private = stat.S_ISDIR(found.st_mode) and found.st_uid == os.getuid() and not found.st_mode & 0o077
    return folder if is_private else None
