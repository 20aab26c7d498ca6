"""The client of a cluster's Jobs API. Ray sends RAY_AUTH_TOKEN itself, and nothing here reads any key."""

import asyncio
import json
import os
import re
import secrets
import shlex
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from fuzzycore.errors import InputError, unknown
from islands.archipelago.runtimes.ray.session import reach
from islands.errors import last_error
from islands.process_state import with_environment
from islands.service.cluster.failures import cause_of_failure
from islands.service.cluster.fetching import check_can_store, files_in_log, store_run
from islands.service.cluster.upload import checked_job, checked_study, pack
from islands.service.job import Job, read_job_file
from islands.service.runs.folder import RunFolder
from islands.service.runs.listing import PastRun
from islands.service.runs.storage import without_keys
from islands.service.studies.sweep import Study

_ENTRY = ["python", "-m", "islands.service.cluster.entry"]
_OUT, _ID = "fuzzy-islands out", "fuzzy-islands id"
# Ray would kill a stopped job after 3 s, which is too soon to write a large front.
_STOP_SECONDS = 120
_NAME = r"[A-Za-z0-9][A-Za-z0-9_.-]{0,62}"


class Status(NamedTuple):
    """A submitted job's state, as Ray's Jobs API reports it."""

    name: str
    state: str  # pending, running, succeeded, stopped or failed
    out: str  # the run folder; a relative one is under the cluster's ISLANDS_RUNS
    started: datetime
    seconds: float  # since it started, or until it ended
    error: str | None  # why it failed

    @property
    def ended(self) -> bool:
        return self.state not in ("pending", "running")


class Cluster:
    """A shared Ray cluster, to which jobs are submitted and from which their results are fetched.

    The cluster's token is read from the environment variable RAY_AUTH_TOKEN. docs/operating.md has an example.

    Parameters
    ----------
    address : str
        The URL of the Ray dashboard, such as http://127.0.0.1:8265. The first call of a method connects to it.

    Attributes
    ----------
    address : str
        The same URL, with its scheme.
    """

    def __init__(self, address: str) -> None:
        self.address = without_keys(address if "://" in address else f"http://{address}").rstrip("/")
        self._connection: Any = None

    def submit(
        self,
        job: str | os.PathLike[str] | Mapping[str, Any] | Job,
        out: str | None = None,
        *,
        name: str | None = None,
        overwrite: bool = False,
        resume: bool = False,
        files: Sequence[str | os.PathLike[str]] = (),
        **changes: Any,
    ) -> str:
        """Check a job and send it to the cluster.

        A local table is sent with it. So are the modules that the job names, if they are beside its file or in
        the current folder.

        Parameters
        ----------
        job : Job, dict, str or path
            The job, its options, or its TOML file. With a `sweep`, it is a study.
        out : str, default=None
            The run folder: a URL, or a path on the head. A relative path is taken under the head's ISLANDS_RUNS.
            None means the job's name.
        name : str, default=None
            A name that the cluster has not had before. None makes one from the file's name.
        overwrite : bool, default=False
            Replace any run in `out`.
        resume : bool, default=False
            Go on with this job's run in `out`, even if it is finished.
        files : list of str or path, default=()
            Further files or folders that the job's own code needs.
        **changes
            Options of `Job` that take the place of the job's own, such as `seed` or `epochs`.

        Returns
        -------
        str
            The job's name, which the other methods take.
        """
        folders, stem = [Path.cwd()], "job"
        if isinstance(job, str | os.PathLike):
            folders, stem = [Path(job).parent, *folders], Path(job).stem
            job = read_job_file(Path(job))
        options = (
            {key: getattr(job, key) for key in job.model_fields_set} if isinstance(job, Job) else dict(job)
        )
        changes = {key: new for key, new in changes.items() if new is not None}
        checked: Job | Study
        checked, workers = (
            checked_study(options, changes)
            if "sweep" in options
            else (checked_job(options | changes, folders), None)
        )
        name = name or f"{'-'.join(re.findall('[A-Za-z0-9]+', stem))[:40] or 'job'}-{secrets.token_hex(3)}"
        if not re.fullmatch(_NAME, name):
            raise InputError(f"A job's name has up to 63 letters, digits, '-', '_' and '.', unlike {name!r}.")
        out = without_keys(os.fspath(out or name))
        with tempfile.TemporaryDirectory() as scratch:
            archive = Path(scratch) / "job.zip"
            # A name can be used again once the head has restarted, or on another cluster. An id cannot.
            submission = secrets.token_hex(16)
            request = {"name": name, "id": submission, "out": out, "overwrite": overwrite, "resume": resume}
            pack(archive, checked, request | {"workers": workers}, folders, [Path(file) for file in files])
            with self._api() as api:
                if any(known.submission_id == name for known in api.list_jobs()):
                    raise InputError(f"The cluster has had a job named {name!r}. Choose another name.")
                stop_time = {"RAY_JOB_STOP_WAIT_TIME_S": str(_STOP_SECONDS)}
                return api.submit_job(
                    entrypoint=shlex.join([*_ENTRY, "search"]),
                    submission_id=name,
                    runtime_env={"working_dir": str(archive), "env_vars": stop_time},
                    metadata={_OUT: out, _ID: submission},
                )

    def jobs(self) -> list[Status]:
        """List the jobs of this package that the cluster knows.

        Returns
        -------
        list of Status
            Oldest first.
        """
        with self._api() as api:
            ours = [_status(details) for details in api.list_jobs() if _OUT in (details.metadata or {})]
        return sorted(ours, key=lambda status: status.started)

    def status(self, name: str) -> Status:
        """Ask for a job's state.

        Parameters
        ----------
        name : str
            The job's name, as `submit` returned it.

        Returns
        -------
        Status
            Its `state` (pending, running, succeeded, stopped or failed), `out`, `started`, `seconds` and `error`.
        """
        known = {status.name: status for status in self.jobs()}
        if name not in known:
            raise (
                unknown("job", name, reversed(known)) if known else InputError(f"{self.address} has no jobs.")
            )
        return known[name]

    def wait(self, name: str, timeout: float | None = None) -> Status:
        """Wait for a job to end.

        Parameters
        ----------
        name : str
            The job's name, as `submit` returned it.
        timeout : float, default=None
            The most seconds to wait. None waits for as long as it takes.

        Returns
        -------
        Status
            Its `ended` is False if the time ran out first.
        """
        self.status(name)
        return self._wait(name, timeout)

    def logs(self, name: str) -> str:
        """Read a job's log so far.

        Parameters
        ----------
        name : str
            The job's name, as `submit` returned it.

        Returns
        -------
        str
            What the job has printed.
        """
        self.status(name)
        with self._api() as api:
            return api.get_job_logs(name)

    def follow(self, name: str) -> Iterator[str]:
        """Read a job's log from its start until the job ends.

        Parameters
        ----------
        name : str
            The job's name, as `submit` returned it.

        Returns
        -------
        iterator of str
            Pieces of the log, as they are written.
        """
        self.status(name)
        with self._api() as api, asyncio.Runner() as runner:
            pieces = api.tail_job_logs(name)

            async def next_piece() -> str | None:
                return await anext(pieces, None)

            yield from iter(lambda: runner.run(next_piece()), None)

    def stop(self, name: str) -> Status:
        """Stop a job, and wait until it has written its front so far.

        Parameters
        ----------
        name : str
            The job's name, as `submit` returned it.

        Returns
        -------
        Status
            Its state afterwards.
        """
        self.status(name)
        with self._api() as api:
            api.stop_job(name)
        return self._wait(name, _STOP_SECONDS + 10)

    def fetch(self, name: str, out: str, overwrite: bool = False) -> RunFolder:
        """Copy a job's run folder to this machine, if the results in it are still that job's.

        The cluster reads the folder, so this machine needs no storage keys. A study's folder is copied in the same way.

        Parameters
        ----------
        name : str
            The job's name, as `submit` returned it, even if Ray has forgotten it. Or a folder that `runs` lists.
        out : str or path
            The folder to write.
        overwrite : bool, default=False
            Replace any run in `out`.

        Returns
        -------
        RunFolder
            The copy.
        """
        check_can_store(out, overwrite)
        status = next((job for job in self.jobs() if job.name == name), None)
        if status is None:
            files, error = self._ask("send-past", without_keys(name))
        elif not status.ended:
            raise InputError(f"{name} is still {status.state}. Wait for it to end, or stop it.")
        else:
            with self._api() as api:
                submission = api.get_job_info(name).metadata.get(_ID, "")
            files, error = self._ask("send", status.out, submission)
        if error and status and status.error:
            raise InputError(f"{name} failed and left no front: {status.error}")
        if error:
            raise InputError(f"Cannot fetch {name}: {error}")
        return store_run(files, out, overwrite)

    def runs(self, folder: str = "") -> list[PastRun]:
        """List the runs and studies that the cluster has stored, those of jobs that Ray has forgotten included.

        Parameters
        ----------
        folder : str, default=""
            A URL, or a path on the head. A relative path is taken under the head's ISLANDS_RUNS.

        Returns
        -------
        list of PastRun
            Oldest first. Each has its `folder`, `task`, `state`, `written`, `subject` and `jobs`.
        """
        files, error = self._ask("runs", without_keys(folder))
        if error:
            raise InputError(f"Cannot list the runs of {self.address}: {error}")
        return [PastRun(*run) for run in json.loads(files["runs.json"])]

    def _ask(self, command: str, *arguments: str) -> tuple[dict[str, bytes], str | None]:
        """Run a command of the entry point as a short job. Returns the files that it sends, or why it failed."""
        with self._api() as api:
            job = api.submit_job(entrypoint=shlex.join([*_ENTRY, command, "--", *arguments]))
            ended, log = self._wait(job, None), api.get_job_logs(job)
            api.delete_job(job)
        return (
            (files_in_log(log), None)
            if ended.state == "succeeded"
            else ({}, ended.error or "it was stopped.")
        )

    def _wait(self, name: str, timeout: float | None) -> Status:
        began = time.monotonic()
        with self._api() as api:
            while not (status := _status(api.get_job_info(name))).ended:
                if timeout is not None and time.monotonic() - began > timeout:
                    break
                time.sleep(0.25)
        return status

    @contextmanager
    def _api(self) -> Iterator[Any]:
        """Ray's client. Any failure of it inside the block becomes an InputError of one line."""
        from aiohttp import ClientError
        from ray.exceptions import AuthenticationError
        from ray.job_submission import JobSubmissionClient
        from requests import RequestException

        try:
            if self._connection is None:
                url = urlsplit(self.address)
                if url.scheme not in ("http", "https"):
                    raise InputError(
                        f"Give the Ray dashboard's URL, such as http://HOST:8265, not {self.address}."
                    )
                reach(url.netloc, 443 if url.scheme == "https" else 80)
                # Ray lets its variables overrule the address that it is given.
                with with_environment({"RAY_API_SERVER_ADDRESS": self.address}):
                    self._connection = JobSubmissionClient(self.address)
            yield self._connection
        except AuthenticationError:
            # Ray raises this unasked when it has no token, even for a cluster that wants none.
            advice = "Put it in RAY_AUTH_TOKEN, or set RAY_AUTH_MODE=disabled if the cluster has none"
            raise InputError(f"The token for {self.address} is missing or wrong. {advice}.") from None
        except (ConnectionError, RequestException, ClientError, RuntimeError) as error:
            cause = last_error(str(error))
            raise InputError(f"The Jobs API at {self.address} failed: {cause}") from None


def _status(details: Any) -> Status:
    state, started = details.status.value.lower(), details.start_time / 1000
    seconds = (details.end_time / 1000 if details.end_time else time.time()) - started
    error = cause_of_failure(details.message or "", details.driver_exit_code) if state == "failed" else None
    out = (details.metadata or {}).get(_OUT, "")
    return Status(details.submission_id, state, out, datetime.fromtimestamp(started, UTC), seconds, error)
