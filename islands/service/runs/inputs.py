"""The files that a job reads. They are known by their content, wherever they lie."""

import hashlib
import secrets
from pathlib import Path

from islands.service.job import Job
from islands.service.runs.storage import Store, without_keys

FILE_OPTIONS = ("table", "model", "test_fold_file")

_MOST_HASHED = 1 << 28  # bytes. Of a larger Parquet table, only the end of each file is hashed.


def named_files(job: Job) -> dict[str, str]:
    """The path or URL of each file that the job names, by its option."""
    return {option: without_keys(path) for option in FILE_OPTIONS if (path := getattr(job, option))}


def local_files(job: Job) -> dict[str, str]:
    """The full path of each file that the job names on this machine, by its option."""
    return {option: full_path(path) for option, path in named_files(job).items() if "://" not in path}


def full_path(path: str) -> str:
    return path if "://" in path else str(Path(path).expanduser().absolute())


def data_fingerprint(job: Job) -> str:
    """The fingerprint of all the job's files."""
    return "".join(map(fingerprint, named_files(job).values()))


def fingerprint(table: str) -> str:
    """The SHA-256 of the table's file. A pipe can be read only once, so it gets a random value."""
    if "://" not in table and not (Path(table).is_file() or Path(table).is_dir()):
        return secrets.token_hex()
    digest, store = hashlib.sha256(), Store(table)
    names = store.names() if store.files.isdir(store.root) else [""]
    sizes = [store.files.size(store.path(name)) for name in names]
    for name, size in zip(names, sizes, strict=True):
        if sum(sizes) > _MOST_HASHED and store.path(name).lower().endswith((".parquet", ".pq")):
            # A large table never passes through the driver. Its footers give every row group's size and extremes.
            digest.update(store.files.cat_file(store.path(name), start=max(size - (1 << 20), 0), end=size))
        else:
            for block in store.blocks(name):
                digest.update(block)
    return digest.hexdigest()
