"""Copying a run from a cluster or from object storage."""

import base64
import io
import json
import zipfile
from pathlib import PurePosixPath

from fuzzycore.errors import InputError
from islands.service.runs.folder import RunFolder
from islands.service.runs.lock import locked

_LINE = "islands run folder: "


def run_files(location: str, submission: str | None = None) -> dict[str, bytes]:
    """A finished run's files. With the id of a submission, only if the results are that cluster job's."""
    folder = RunFolder(location)
    folder.job()
    if not folder.has_front:
        raise InputError(f"{location} has no front yet. Wait for the job to end, or stop it.")
    files = folder.read_files()
    if submission is not None:
        owners = json.loads(files["metrics.json"]).get("submissions", {})
        if submission not in owners:
            writer = f"the job {next(iter(owners.values()))}" if owners else "another search"
            raise InputError(f"The results in {location} are not its own: {writer} wrote them.")
    return files


def log_line(files: dict[str, bytes]) -> str:
    """The files as one line of zipped base64. The log is the only way that the Jobs API has to bring files back."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return _LINE + base64.b64encode(packed.getvalue()).decode()


def files_in_log(log: str) -> dict[str, bytes]:
    packed = base64.b64decode(log.partition(_LINE)[2].partition("\n")[0])
    with zipfile.ZipFile(io.BytesIO(packed)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def check_can_store(out: str, overwrite: bool) -> None:
    """Refuse a folder that holds other files, or another run without `overwrite`."""
    folder = RunFolder(out)
    folder.refuse_other_files()
    if (folder.store.exists("job.json") or folder.has_work) and not overwrite:
        raise InputError(f"{out} holds another run. Choose a new folder, or add --overwrite.")


def store_run(files: dict[str, bytes], out: str, overwrite: bool) -> RunFolder:
    for name in files:
        if name.startswith("/") or ".." in PurePosixPath(name).parts:
            raise InputError(f"The run has a file {name!r}, which would land outside {out}.")
    folder = RunFolder(out)
    with locked(folder.store):
        check_can_store(out, overwrite)
        folder.replace_run(files)
    return folder


def copy_run(location: str, out: str, overwrite: bool = False) -> RunFolder:
    """Copy a finished run straight from its storage, which needs no cluster."""
    check_can_store(out, overwrite)
    return store_run(run_files(location), out, overwrite)
