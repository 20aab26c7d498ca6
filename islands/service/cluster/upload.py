"""Checking a job before it is sent, and packing what it needs from this machine."""

import json
import re
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from fuzzycore.errors import InputError
from fuzzycore.naming import resolve
from islands.algorithms.names import refuse_algorithm_objects
from islands.process_state import importing_from
from islands.service.job import Job, make_job
from islands.service.runs.inputs import local_files
from islands.service.runs.storage import without_keys
from islands.service.studies.sweep import Study

REQUEST = "islands-request.json"
VERSION = 2
# The most that Ray's dashboard takes in one request.
_MOST_BYTES = 100 * 2**20
_NO_ADDRESS = "address: a submitted job runs on the cluster that it is sent to, so leave this out."


def checked_job(options: Mapping[str, Any], folders: Sequence[Path]) -> Job:
    """The job, or one InputError with all the problems of its options, its code in `folders` and a local table."""
    found: list[str] = []
    if options.get("address"):
        found.append(_NO_ADDRESS)
    job = _job_or_none(found, options)
    # The options that are valid by themselves are checked further, so that one error lists every problem.
    valid_part = job or _job_or_none(
        [], {name: value for name, value in options.items() if _job_or_none([], {name: value})}
    )
    if valid_part:
        with importing_from(folders):
            found += _problems_in_use(valid_part)
    if found or not job:
        listed = "".join(f"\n- {problem}" for problem in found)
        raise InputError(found[0] if len(found) == 1 else f"There are {len(found)} problems:{listed}")
    return job


def checked_study(options: Mapping[str, Any], changes: Mapping[str, Any]) -> tuple[Study, int | None]:
    """The study, and the most workers that it may have."""
    from islands.service.studies.running import placement

    study, (workers, address) = Study.of(options, changes), placement({**options, **changes})
    if address:
        raise InputError(_NO_ADDRESS)
    return study, workers


def _problems_in_use(job: Job) -> list[str]:
    """The problems that show only once the job's code is imported and its table is read."""
    from islands.archipelago.coordinator import Coordinator
    from islands.service.tasks.catalogue import load_task

    found: list[str] = []
    with _collecting_problems(found):
        refuse_algorithm_objects(job.algorithms)
        for name in job.algorithms or ():
            if ":" in name:
                with _collecting_problems(found):
                    resolve(name)
    with _collecting_problems(found):
        # Only the cluster may have the keys to a table in object storage.
        if "://" not in without_keys(job.table or ""):
            task = load_task(job)
            if not found:
                Coordinator(job.search_options, task)
    return found


@contextmanager
def _collecting_problems(found: list[str]) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        first, *listed = str(error).split("\n- ")
        found += listed or [first]


def _job_or_none(found: list[str], options: Mapping[str, Any]) -> Job | None:
    with _collecting_problems(found):
        return make_job(options)
    return None


def pack(
    archive: Path, job: Job | Study, request: Mapping[str, Any], folders: Sequence[Path], more: Sequence[Path]
) -> None:
    """Zip the job and its local files. Given a folder, Ray would leave out whatever git ignores."""
    if isinstance(job, Study):
        # A file that is absent fails only the members that read it.
        files = {path: path for path in job.files if "://" not in path and Path(path).exists()}
        kind, options = "study", job.model_dump()
    else:
        files = local_files(job)
        kind, options = "job", job.model_dump(mode="json", exclude_unset=True) | files
    copies = {key: f"islands-file-{at}/{Path(path).name}" for at, (key, path) in enumerate(files.items())}
    sent = {Path(copies[key]): Path(path) for key, path in files.items()}
    sent |= {Path(path.absolute().name): path for path in [*_modules(options, folders), *more]}
    with zipfile.ZipFile(
        archive, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False
    ) as zipped:
        for name, path in sent.items():
            for file in path.rglob("*") if path.is_dir() else [path]:
                if "__pycache__" not in file.parts:
                    zipped.write(file, name / file.relative_to(path))
        zipped.writestr(REQUEST, json.dumps({"version": VERSION, kind: options, "copies": copies, **request}))
    if (size := archive.stat().st_size) > _MOST_BYTES:
        raise InputError(
            f"The job's files take {size / 2**20:.0f} MiB zipped, and Ray takes {_MOST_BYTES // 2**20}. "
            "Put the table in object storage, and name it as s3://BUCKET/FILE."
        )


def _modules(value: Any, folders: Sequence[Path]) -> Iterator[Path]:
    """The local modules and packages that a job names as `module:function`. Others must be on the cluster."""
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _modules(item, folders)
    elif isinstance(value, str) and (named := re.fullmatch(r"(\w+)[\w.]*:[\w.]+", value)):
        places = [folder / name for folder in folders for name in (f"{named[1]}.py", named[1])]
        found = [place for place in places if (place.suffix and place.is_file()) or any(place.glob("*.py"))]
        yield from found[:1]
