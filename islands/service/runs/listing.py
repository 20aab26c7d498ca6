"""The runs and studies that lie in a folder or a bucket, whether or not any cluster remembers their jobs."""

import json
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from typing import NamedTuple

from fuzzycore.errors import InputError
from islands.service.runs.folder import STUDY
from islands.service.runs.storage import Store

_DEEPEST = 3  # levels of folders
_THREADS = 16
_TASK_BY_KEY = {"plant": "control", "model": "tuning", "problem": "problem"}


class PastRun(NamedTuple):
    folder: str  # within the location that was listed
    task: str  # "study" for a study
    state: str
    written: str  # when its results were written, or else its job, in ISO format
    subject: str  # its table, plant or problem, or the keys that a study varies
    jobs: list[str]  # the names of the cluster jobs whose results it holds


def past_runs(location: str) -> list[PastRun]:
    """The oldest first. No run is looked for inside a run, a study or a hidden folder."""
    store, found, folders = Store(location), list[PastRun](), [""]
    if store.is_file() or not store.exists():
        raise InputError(f"There is no folder {store.location}.")
    with ThreadPoolExecutor(_THREADS) as threads:
        for _ in range(_DEEPEST + 1):
            visits = list(threads.map(lambda folder: _visit(store, folder), folders))
            found += [run for run, _ in visits if run]
            folders = [folder for _, inner in visits for folder in inner]
    return sorted(found, key=lambda run: (run.written, run.folder))


def _visit(store: Store, prefix: str) -> tuple[PastRun | None, list[str]]:
    """The run in a folder, or else the folders in it."""
    try:
        files, folders = store.entries(prefix)
    except PermissionError:
        if not prefix:
            raise
        return PastRun(prefix.rstrip("/"), "", "unreadable", "", "", []), []
    for mark in {STUDY, "job.json"}.intersection(files):
        if b'"format": "fuzzy-islands ' in (content := store.read(prefix + mark)):
            return _described(store, prefix, mark, content, "front.csv" in files), []
    return None, [f"{prefix}{name}/" for name in folders if not name.startswith(".")]


def _described(store: Store, prefix: str, mark: str, content: bytes, has_front: bool) -> PastRun:
    """The JSON is read as it is, so that runs of any release are listed."""
    seconds = store.modified(prefix + ("front.csv" if has_front else mark)).timestamp()
    folder, written = prefix.rstrip("/") or ".", datetime.fromtimestamp(seconds, UTC).isoformat()
    try:
        record = json.loads(content)
        if mark == STUDY:
            task, subject = "study", " x ".join(factor["name"] for factor in record["study"]["factors"])
            state = ", ".join(f"{count:,} {state}" for state, count in record["counts"].items())
        else:
            job, record = record["job"], json.loads(store.read(f"{prefix}metrics.json")) if has_front else {}
            implied = (task for key, task in _TASK_BY_KEY.items() if job.get(key))
            task, state = job.get("task") or next(implied, ""), record.get("state", "unfinished")
            named = (job.get(key) for key in ("table", "plant", "problem"))
            subject = next((each for each in named if isinstance(each, str)), "")
        return PastRun(
            folder,
            str(task),
            str(state),
            written,
            subject,
            [*map(str, record.get("submissions", {}).values())],
        )
    except (ValueError, KeyError, TypeError, AttributeError, FileNotFoundError):
        return PastRun(folder, "", "damaged", written, "", [])
