"""Starting or resuming a run. Its job.json is written before any slow import, so an early kill can be resumed."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from signal import SIGINT, SIGTERM
from typing import TYPE_CHECKING, Any, NamedTuple

from fuzzycore.decision.front import Front
from fuzzycore.errors import InputError
from islands.algorithms.names import refuse_algorithm_objects
from islands.archipelago.runtimes.stopping import StopRequest
from islands.service.job import Job, make_job
from islands.service.metrics.monitor import Monitor
from islands.service.runs.environment import seconds_to_deadline
from islands.service.runs.folder import RunFolder
from islands.service.runs.inputs import FILE_OPTIONS, local_files, named_files
from islands.service.runs.lock import CheckLock, locked
from islands.service.runs.monitoring import Monitoring, monitored, reporting_refusal
from islands.service.runs.storage import Store

if TYPE_CHECKING:
    from islands.archipelago.driver import EpochCallback

# These options do not change a search's results. Files are known by their content, wherever they lie.
_PLACEMENT = {"workers", "address", *FILE_OPTIONS}
_BUDGET = {"epochs", "time", "evaluations"}
_NO_MONITORING = Monitoring()


class Attempt(NamedTuple):
    """One process's attempt at a job, in a folder that it has locked. See `run_job` for `copies`."""

    job: Job
    copies: Mapping[str, str]
    submissions: Mapping[str, str]
    check_lock: CheckLock
    stop: StopRequest
    monitor: Monitor
    callback: "EpochCallback | None"


def run_job(
    job: Job,
    out: str,
    overwrite: bool = False,
    resume: bool = False,
    monitoring: Monitoring = _NO_MONITORING,
    copies: Mapping[str, str] | None = None,
    submission: str | None = None,
) -> tuple[Front, bool]:
    """Run a job, and keep its checkpoints and results in a run folder.

    An unfinished run of the same job in `out` goes on from its checkpoint.

    Parameters
    ----------
    job : Job
        What to search for.
    out : str or path
        The run folder: a local path, or a URL such as s3://bucket/run.
    overwrite : bool, default=False
        Replace any run in the folder. It stays intact until the new one has results.
    resume : bool, default=False
        Go on with this job's run in the folder even if it is finished or had another budget.
    monitoring : Monitoring, optional
        A callback for each epoch, and the label, port and host of the run's Prometheus metrics.
    copies : dict, default=None
        Files to read in place of the job's own, by keys such as `table`. The folder still records the
        job's own paths. A cluster job passes its uploaded copies here.
    submission : str, default=None
        The id of the cluster job that this call is, which the results record as their owner.

    Returns
    -------
    front : Front
        The results. `front[front.pick]` is the pick.
    complete : bool
        False if Ctrl-C or SIGTERM stopped the search, in which case `front` is the front so far.
    """
    stop = StopRequest()
    with stop.on(SIGTERM), monitored(out, job.address, monitoring) as monitor:
        stop.deadline = seconds_to_deadline()
        if overwrite and resume:
            raise InputError("Give either --overwrite or --resume, not both.")
        refuse_algorithm_objects(job.algorithms)
        job, folder = job.model_copy(update=local_files(job)), RunFolder(out)
        folder.refuse_other_files()
        _refuse_own_files_as_input(folder, job.model_copy(update=copies))
        submissions, existed = {submission: monitor.run} if submission else {}, folder.store.exists()
        try:
            with locked(folder.store) as check_lock:
                attempt = Attempt(
                    job, copies or {}, submissions, check_lock, stop, monitor, monitoring.callback
                )
                front, complete = _run(folder, attempt, overwrite, resume)
        finally:
            if folder.store.is_local and not existed:
                with suppress(OSError):
                    Path(folder.store.root).rmdir()
        monitor.state = "finished" if complete else "stopped"
        return front, complete


def resume_run(location: str, monitoring: Monitoring = _NO_MONITORING, **changes: Any) -> tuple[Front, bool]:
    """Go on with a run that was stopped or killed, or extend a finished one.

    Parameters
    ----------
    location : str or path
        The run folder: a local path, or a URL such as s3://bucket/run.
    monitoring : Monitoring, optional
        A callback for each epoch, and the label, port and host of the run's Prometheus metrics.
    **changes
        Options of `Job` that may differ from the run's: `epochs`, `time` or `evaluations` as the new total, `table`
        or `model` if the file has moved, and `workers` and `address`. The address in the folder is never used.

    Returns
    -------
    front : Front
        The results. `front[front.pick]` is the pick.
    complete : bool
        False if Ctrl-C or SIGTERM stopped the search, in which case `front` is the front so far.
    """
    changes = {name: value for name, value in changes.items() if value is not None}
    with reporting_refusal(location, changes.get("address"), monitoring.name):
        folder = RunFolder(location)
        latest = folder.replacement if _is_being_replaced(folder) else folder
        options = latest.given_job().model_dump(exclude_unset=True)
        # A folder may come from anywhere, so it never decides where this process connects and sends its token.
        if options.pop("address", None):
            options.pop("workers", None)
        if changes.keys() & _BUDGET:
            options |= dict.fromkeys(_BUDGET)
        job = make_job(options | changes)
    return run_job(job, location, resume=True, monitoring=monitoring)


def _run(folder: RunFolder, attempt: Attempt, overwrite: bool, resume: bool) -> tuple[Front, bool]:
    if overwrite and folder.has_work:
        return _replace(folder, attempt, resumes=False)
    if (
        not overwrite
        and _is_being_replaced(folder)
        and _differences(folder.replacement, attempt.job) <= _BUDGET
    ):
        return _replace(folder, attempt, resumes=True)
    is_new = not (folder.has_work or (resume and folder.store.exists("job.json")))
    if not is_new:
        _check_same_run(folder, attempt.job, resume)
    # The user has abandoned any unfinished overwrite, so `islands resume` must not go on with that.
    folder.replacement.discard()
    return _begin(folder, attempt) if is_new else _search(folder, attempt)


def _begin(folder: RunFolder, attempt: Attempt) -> tuple[Front, bool]:
    folder.write_job(attempt.job, {})
    try:
        return _search(folder, attempt)
    except InputError:
        # A job that was refused leaves nothing behind to stand in the way of the mended one.
        if folder.contents() == ["job.json"]:
            folder.store.remove(["job.json"])
        raise


def _replace(folder: RunFolder, attempt: Attempt, resumes: bool) -> tuple[Front, bool]:
    """Overwrite a run. The new search uses a subfolder, and the old run stays intact until there are new results."""
    replacement = folder.replacement
    if not resumes:
        replacement.discard()
        replacement.write_job(attempt.job, {})
    try:
        outcome = _search(replacement, attempt)
    except BaseException as error:
        # A new job that cannot work, or is cancelled at once, leaves the folder as it was. Any other can go on.
        if not resumes and (isinstance(error, InputError) or not replacement.has_work):
            attempt.check_lock()
            replacement.discard()
        raise
    with attempt.stop.on(SIGINT):
        attempt.check_lock()
        folder.replace_run(replacement.read_files())
    return outcome


def _search(folder: RunFolder, attempt: Attempt) -> tuple[Front, bool]:
    from islands.service.runs.searching import search_into

    return search_into(folder, attempt)


def _is_being_replaced(folder: RunFolder) -> bool:
    return folder.replacement.store.exists("job.json")


def _refuse_own_files_as_input(folder: RunFolder, job: Job) -> None:
    """Refuse a job whose results would replace its own input, such as tuning a run's pick into that same run."""
    for path in named_files(job).values():
        if (name := folder.store.name_of(Store(path))) and folder.owns(name):
            raise InputError(
                f"The job reads {path}, which its results would replace. Choose another folder for them."
            )


def _differences(folder: RunFolder, job: Job) -> set[str]:
    """The options in which the job differs from the folder's, apart from where it runs and where its files lie."""
    earlier, asked = folder.given_job().model_dump(mode="json"), job.model_dump(mode="json")
    return {
        name for name in earlier.keys() | asked.keys() if earlier.get(name) != asked.get(name)
    } - _PLACEMENT


def _check_same_run(folder: RunFolder, job: Job, resume: bool) -> None:
    changed, advice = _differences(folder, job), "Choose a new folder, or add --overwrite"
    if differences := sorted(changed - _BUDGET):
        raise InputError(
            f"{folder.location} holds another run, which differs in {', '.join(differences)}. {advice}."
        )
    if not resume and (changed or (folder.has_front and folder.metrics()["state"] == "finished")):
        raise InputError(
            f"{folder.location} holds another run. {advice}, or extend it with `islands resume`."
        )
