"""Running the members of a study that its folder lacks."""

import logging
import time
from collections import Counter, deque
from collections.abc import Callable, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from os import PathLike
from pathlib import Path
from signal import SIGINT, SIGTERM
from typing import Any, NamedTuple

from fuzzycore.errors import InputError
from fuzzycore.quoting import printable
from islands.archipelago.runtimes.stopping import StopRequest
from islands.errors import WorkerLost
from islands.service.job import make_job, read_job_file
from islands.service.metrics.monitor import Monitor
from islands.service.runs.csv_rows import Row
from islands.service.runs.environment import seconds_to_deadline
from islands.service.runs.lock import CheckLock, locked
from islands.service.runs.monitoring import Monitoring, monitored
from islands.service.studies.folder import StudyFolder
from islands.service.studies.ledger import STORAGE_THREADS, Ledger
from islands.service.studies.member import MemberOutcome
from islands.service.studies.sweep import PLACEMENT, Study
from islands.service.studies.workers import Workers, started_workers

log = logging.getLogger(__name__)

_MOST_ATTEMPTS = 3  # of a member that loses its worker
_MOST_MESSAGES = 30
# results.csv is rewritten as the study goes, in at most this share of its time.
_WRITING_SHARE, _LEAST_SECONDS_BETWEEN_WRITES = 1 / 40, 5


class Progress(NamedTuple):
    members: int
    done: int  # those that failed included
    failed: int
    seconds_left: float | None  # unknown until two members have ended


class StudySettings(NamedTuple):
    """How one attempt at a study runs. None of this changes a result."""

    overwrite: bool = False
    resume: bool = False
    workers: int | None = None
    address: str | None = None
    monitoring: Monitoring = Monitoring()
    copies: Mapping[str, str] = {}  # files to read in place of the study's own, by their paths
    submission: str | None = None  # the id of the cluster job that this attempt is


def run_study(
    job: str | PathLike[str] | Mapping[str, Any],
    out: str,
    overwrite: bool = False,
    resume: bool = False,
    **changes: Any,
) -> list[Row]:
    """Make a run for each combination of the values in a job's `sweep`, unless the folder has it already.

    A member that fails does not stop the others. docs/studies.md has an example.

    Parameters
    ----------
    job : dict, str or path
        The options of a `Job` and a `sweep`, which has a list of values for each key to vary. Or their TOML file.
    out : str or path
        The study's folder: a local path, or a URL such as s3://bucket/study.
    overwrite : bool, default=False
        Run every member again, and then remove the folder's runs that are no members of this study.
    resume : bool, default=False
        Go on even if the folder has runs that are no members of this study, and keep them.
    **changes
        Options of `Job` that take the place of the job's own, such as `workers` or `address`.

    Returns
    -------
    list of dict
        The rows of results.csv, one for each member. A row's `state` is "finished", "failed" or "missing".

    Raises
    ------
    KeyboardInterrupt
        If Ctrl-C or SIGTERM has stopped the study, once the runs so far and results.csv are written.
    """
    options = job if isinstance(job, Mapping) else read_job_file(Path(job))
    settings = StudySettings(overwrite, resume, *placement({**options, **changes}))
    rows, complete = run_members(Study.of(options, changes), out, settings, lambda progress: None)
    if not complete:
        raise KeyboardInterrupt
    return rows


def placement(options: Mapping[str, Any]) -> tuple[int | None, str | None]:
    """The `workers` and the `address` among a study's options, checked."""
    job = make_job({key: options.get(key) for key in PLACEMENT})
    return job.workers, job.address


def run_members(
    study: Study, out: str, settings: StudySettings, show: Callable[[Progress], None]
) -> tuple[list[Row], bool]:
    """Returns the rows of results.csv, and False if Ctrl-C or SIGTERM has stopped the study."""
    stop = StopRequest()
    with stop.on(SIGTERM), monitored(out, settings.address, settings.monitoring) as monitor:
        stop.deadline = seconds_to_deadline()
        if settings.overwrite and settings.resume:
            raise InputError("Give either --overwrite or --resume, not both.")
        (folder := StudyFolder(out)).refuse_other_files()
        with locked(folder.store) as check_lock:
            ledger = Ledger(study, folder, settings.copies)
            submissions = _earlier_submissions(folder, ledger, settings)
            submissions |= {settings.submission: monitor.run} if settings.submission else {}
            if not settings.overwrite:
                ledger.read_finished()
            with stop.on(SIGINT):
                rows = _Dispatcher(ledger, submissions, check_lock, monitor).run(settings, stop, show)
            if settings.overwrite and not ledger.missing and any(row["state"] == "finished" for row in rows):
                for stranger in ledger.strangers:
                    stranger.discard()
        if ledger.missing and not stop.signalled:
            log.warning("The deadline has come, so the study ends here. The same command goes on with it.")
        complete = not (ledger.missing and stop.signalled)
        has_failed = any(row["state"] == "failed" for row in rows)
        monitor.state = "stopped" if not complete else "failed" if has_failed else "finished"
        return rows, complete


def _earlier_submissions(folder: StudyFolder, ledger: Ledger, settings: StudySettings) -> dict[str, str]:
    """The cluster jobs that have worked on this same study. Another study is refused unless this one extends it."""
    if settings.overwrite or not folder.is_study:
        return {}
    if (record := folder.record()).get("digest") == ledger.digest:
        return record.get("submissions", {})
    if not settings.resume and (strangers := ledger.strangers):
        if ledger.absent_files:
            raise InputError(
                f"There is no file {ledger.absent_files[0]}, so the runs in {folder.location} cannot be matched to "
                "this study. Name it in the job file where it is now, or add --resume to go on without it."
            )
        raise InputError(
            f"{folder.location} holds another study: {len(strangers):,} of its runs have other options or data than "
            "any member of this one. Choose a new folder, add --resume to keep them, or add --overwrite."
        )
    return {}


class _Dispatcher:
    """Keeps the workers busy with the missing members, and stores each run as it comes back."""

    def __init__(
        self, ledger: Ledger, submissions: Mapping[str, str], check_lock: CheckLock, monitor: Monitor
    ) -> None:
        self._ledger, self._submissions, self._check_lock, self._monitor = (
            ledger,
            submissions,
            check_lock,
            monitor,
        )
        self._waiting = deque(ledger.missing)
        self._to_do = len(self._waiting)
        self._running: dict[Future, str] = {}
        self._storing: set[Future] = set()
        self._losses, self._said = Counter[str](), set[str]()
        self._failed, self._write_at = 0, 0.0
        self._ends: list[float] = []  # when each member of this attempt ended

    def run(self, settings: StudySettings, stop: StopRequest, show: Callable[[Progress], None]) -> list[Row]:
        rows, size = self._write(), self._ledger.study.size
        if found := sum(row["state"] == "finished" for row in rows):
            log.info("%s of the %s members are finished already.", f"{found:,}", f"{size:,}")
        if not self._waiting:
            return rows
        with (
            ThreadPoolExecutor(STORAGE_THREADS) as storage,
            started_workers(settings.workers, self._to_do, bool(settings.address)) as workers,
        ):
            while (self._waiting or self._running) and not stop.requested:
                self._step(workers, storage)
                show(progress := self._progress())
                self._monitor.count(progress.done, workers.workers)
        for stored in self._storing:
            stored.result()
        return self._write()

    def _step(self, workers: Workers, storage: ThreadPoolExecutor) -> None:
        capacity = workers.capacity()
        # Where storage is slower than the workers, they wait for it, so that runs do not pile up in memory.
        while self._waiting and len(self._running) < capacity and len(self._storing) < 4 * STORAGE_THREADS:
            id = self._waiting.popleft()
            self._running[workers.submit(self._ledger.request(id))] = id
        for ended in wait([*self._running, *self._storing], 0.2, FIRST_COMPLETED).done:
            if ended in self._storing:
                self._storing.remove(ended)
                ended.result()
            elif files := self._receive(id := self._running.pop(ended), ended):
                self._storing.add(storage.submit(self._store, id, files))
        if time.monotonic() > self._write_at:
            self._write()

    def _receive(self, id: str, answer: Future) -> dict[str, bytes]:
        """The files of the member's run, if it has made one."""
        try:
            outcome: MemberOutcome = answer.result()
            if not (outcome.files or outcome.failure):
                raise WorkerLost("a signal stopped it")
        except WorkerLost as loss:
            self._losses[id] += 1
            if self._losses[id] < _MOST_ATTEMPTS:
                self._waiting.appendleft(id)
                return {}
            outcome = MemberOutcome(
                {}, f"It lost its worker {_MOST_ATTEMPTS} times, the last because {loss}.", []
            )
        self._ends.append(time.monotonic())
        for warning in outcome.warnings:
            self._say_once(warning, f"{self._ledger.label(id)}: {warning}")
        if outcome.failure:
            self._failed += 1
            self._ledger.fail(id, outcome.failure)
            self._say_once(outcome.failure, f"{self._ledger.label(id)} failed: {outcome.failure}")
        return outcome.files

    def _store(self, id: str, files: Mapping[str, bytes]) -> None:
        self._check_lock()
        self._ledger.store(id, files)

    def _write(self) -> list[Row]:
        began = time.monotonic()
        self._check_lock()
        rows, now = self._ledger.write(self._submissions), time.monotonic()
        self._write_at = now + max((now - began) / _WRITING_SHARE, _LEAST_SECONDS_BETWEEN_WRITES)
        return rows

    def _say_once(self, cause: str, message: str) -> None:
        if cause not in self._said and len(self._said) < _MOST_MESSAGES:
            self._said.add(cause)
            log.warning("%s", printable(message))

    def _progress(self) -> Progress:
        """The pace is taken from the end of the first member on, so the workers' start does not count."""
        size, ends = self._ledger.study.size, self._ends
        left = self._to_do - len(ends)
        seconds = left * (time.monotonic() - ends[0]) / (len(ends) - 1) if len(ends) > 1 else None
        return Progress(size, size - left, self._failed, seconds)
