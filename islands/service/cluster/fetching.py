"""Copying a run or a study from a cluster or from object storage."""

import base64
import io
import json
import logging
import zipfile
from pathlib import PurePosixPath, PureWindowsPath

from fuzzycore.errors import InputError
from islands.service.runs.folder import STUDY, RunFolder
from islands.service.runs.lock import LOCK, locked
from islands.service.studies.folder import MEMBERS, RESULTS, StudyFolder

log = logging.getLogger(__name__)

_LINE = "islands run folder: "
# Of a larger study, only the description and results.csv are copied. They are all that `islands compare` needs.
_MOST_STUDY_BYTES = 256 * 2**20


def run_files(location: str, submission: str | None = None) -> dict[str, bytes]:
    """A study's or a finished run's files. With the id of a submission, only if the results are that job's."""
    folder = RunFolder(location)
    if (study := StudyFolder(location)).is_study:
        files = _study_files(study)
    else:
        folder.job()
        if not folder.has_front:
            raise InputError(f"{location} has no front yet. Wait for the job to end, or stop it.")
        files = folder.read_files()
    if submission is not None:
        owners = json.loads(files[STUDY if STUDY in files else "metrics.json"]).get("submissions", {})
        if submission not in owners:
            writer = f"the job {next(iter(owners.values()))}" if owners else "another search"
            raise InputError(f"The results in {location} are not its own: {writer} wrote them.")
    return files


def _study_files(study: StudyFolder) -> dict[str, bytes]:
    study.record()
    # results.csv is read first, so that every run that it names is complete, even while the study goes on.
    files, sizes = study.store.read_many([RESULTS, STUDY]), study.store.sizes()
    others = [name for name in sizes if name not in files and LOCK not in name.split("/")]
    return files if sum(sizes.values()) > _MOST_STUDY_BYTES else study.store.read_many(others) | files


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
    """Refuse a folder that holds other files, or another run or study without `overwrite`."""
    folder, is_study = RunFolder(out), StudyFolder(out).is_study
    if not is_study:
        folder.refuse_other_files()
    if (is_study or folder.store.exists("job.json") or folder.has_work) and not overwrite:
        raise InputError(f"{out} holds another run. Choose a new folder, or add --overwrite.")


def store_run(files: dict[str, bytes], out: str, overwrite: bool) -> RunFolder:
    for name in files:
        if any(path.anchor or ".." in path.parts for path in (PurePosixPath(name), PureWindowsPath(name))):
            raise InputError(f"The run has a file {name!r}, which would land outside {out}.")
    folder = RunFolder(out)
    with locked(folder.store):
        check_can_store(out, overwrite)
        if STUDY in files:
            _store_study(files, StudyFolder(out))
        else:
            folder.refuse_other_files()
            folder.replace_run(files)
    return folder


def _store_study(files: dict[str, bytes], study: StudyFolder) -> None:
    """Runs that the folder has already stay, since a member's name tells its options and its data."""
    study.refuse_other_files()
    study.store.write({STUDY: files[STUDY]})
    study.store.write(
        {name: files[name] for name in sorted(files, key=lambda name: name.endswith("front.csv"))}
    )
    if study.record()["counts"].get("finished") and not any(name.startswith(MEMBERS) for name in files):
        log.warning(
            "The study takes over %d MiB, so only %s and %s are copied.",
            _MOST_STUDY_BYTES >> 20,
            STUDY,
            RESULTS,
        )


def copy_run(location: str, out: str, overwrite: bool = False) -> RunFolder:
    """Copy a study or a finished run straight from its storage, which needs no cluster."""
    check_can_store(out, overwrite)
    return store_run(run_files(location), out, overwrite)
