"""The files of a run. Reading them runs no code, whatever the job names."""

import json
import logging
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from fuzzycore.decision.front import Front
from fuzzycore.errors import InputError, checked
from islands.service.runs.csv_rows import Row, csv_rows, csv_text
from islands.service.runs.lock import LOCK, locked
from islands.service.runs.storage import Store

if TYPE_CHECKING:
    from fuzzycore.model.model import Model
    from islands.service.job import Job
    from islands.service.runs.picking import PickRequest

log = logging.getLogger(__name__)

# Version 1 has no pick.json, and its metrics.json names neither the data nor the submissions.
VERSION = 2

TEST_SCORES = "test.csv"
# The file that marks a folder of many runs.
STUDY = "study.json"
CHECKPOINT = re.compile(r"checkpoints/\d{8,}\.msgpack")
# The files that a search resumes from, and its results. metrics.json lists a task's further results as `files`.
_STATE = re.compile(rf"job\.json|pick\.json|{CHECKPOINT.pattern}")
_RESULT = re.compile(r"front\.csv|metrics\.json|model\.json|models/\d+\.json")
# Where `islands report` puts the page of the run, or of one of its model files.
_PAGE = re.compile(r"report\.html|model\.html|models/\d+\.html")
_REPLACEMENT = ".replacement"


class RunFolder:
    """The files of one run: its job, front, models, metrics and checkpoints.

    `front`, `model`, `job` and `metrics` read a run, and `write_pick` changes its pick. Reading runs no code.
    The other methods that write are for `run_job` and `Cluster.fetch`, which lock the run first.

    Parameters
    ----------
    location : str or path
        A local path, or a URL such as s3://bucket/run. Nothing is read until a method is called.

    Attributes
    ----------
    location : str
        The same, as text.
    store : Store
        Access to the folder's files by name.
    """

    def __init__(self, location: str) -> None:
        self.store = Store(location)
        self.location = self.store.location

    @property
    def has_front(self) -> bool:
        """Whether the run has results, either final ones or those of a search that was stopped."""
        return self.store.exists("front.csv")

    @property
    def has_work(self) -> bool:
        """Whether there is anything to lose. A job that never reached a checkpoint has nothing."""
        return any(name != "job.json" for name in self._own_files())

    @property
    def replacement(self) -> "RunFolder":
        """Where a run that is to overwrite this one lives until it has results."""
        return RunFolder(self.store.shown(_REPLACEMENT))

    def owns(self, name: str) -> bool:
        """Whether the run keeps, or will keep, its state or its results under a name.

        Parameters
        ----------
        name : str
            A file's path within the folder.
        """
        is_usual = name == LOCK or _STATE.fullmatch(name) or _RESULT.fullmatch(name)
        return self._is_run() and bool(is_usual or name in self._task_files())

    def contents(self) -> list[str]:
        """The names of the files and folders at the top."""
        return [name for name in self.store.names(depth=1, folders=True) if name != LOCK]

    def refuse_other_files(self) -> None:
        """Raise InputError if the folder is neither empty nor a run, since no run is written among other files."""
        if self.store.is_file() or (self.contents() and not self._is_run()):
            raise InputError(f"{self.location} holds other files. Choose a new or empty folder.")

    def job(self) -> "Job":
        """The `Job`, with the options that its task decided, such as `task` and `folds`, filled in."""
        return self._job("job")

    def given_job(self) -> "Job":
        """The job as the user gave it, which is what a resumed run goes on with."""
        return self._job("given")

    def metrics(self) -> dict[str, Any]:
        """The final counts: `state`, `objectives`, and a record for each of `epochs` and `islands`.

        `data` is the fingerprint of the table, and `submissions` has the names of the cluster jobs whose
        results these are, by their ids.
        """
        return {"data": None, "submissions": {}} | self._read_json("metrics")

    def pick_request(self) -> "PickRequest | None":
        """How the user last picked, unless the pick is the search's own."""
        from islands.service.runs.picking import PickRequest

        if not self.store.exists("pick.json"):
            return None
        stored = self._read_json("pick")
        try:
            return checked(PickRequest, {key: stored[key] for key in stored.keys() - {"format", "version"}})
        except InputError as error:
            raise InputError(f"{self.store.shown('pick.json')} is damaged: {error}") from None

    def front(self) -> Front:
        """Read the results.

        Returns
        -------
        Front
            The models and their rows of front.csv. A result that is no model, such as a mined rule, is its row.
        """
        columns, rows, numbers, pick = self._front_table()
        has_models = self.store.exists("model.json") or self.store.exists("models/0.json")
        results = [self.model(f"models/{number}.json") for number in numbers] if has_models else rows
        return Front(tuple(results), tuple(rows), pick, columns)

    def figures(self) -> Front:
        """Read the results' figures without their models, which is much quicker.

        Returns
        -------
        Front
            Each result is its row of front.csv, joined by its row of test.csv if the job had a `test_fold`.
        """
        columns, rows, numbers, pick = self._front_table()
        if TEST_SCORES in self._task_files():
            try:
                tested = {row.pop("model"): row for row in csv_rows(self.store.read(TEST_SCORES))[1]}
                rows = [row | tested[number] for row, number in zip(rows, numbers, strict=True)]
            except (ValueError, KeyError) as error:
                raise InputError(f"{self.store.shown(TEST_SCORES)} is damaged: {error}") from None
        return Front(tuple(rows), tuple(rows), pick, columns)

    def model(self, name: str = "model.json") -> "Model":
        """Read one model.

        Parameters
        ----------
        name : str, default="model.json"
            Its file in the folder: by default the pick, or such as "models/3.json".

        Returns
        -------
        Model
            The stored model.
        """
        from fuzzycore.model.storage import from_json

        return from_json(self.store.read(name), self.store.shown(name))

    def write_job(self, job: "Job", resolved: Mapping[str, Any]) -> None:
        """Write job.json.

        Parameters
        ----------
        job : Job
            The job as the user gave it.
        resolved : dict
            The options that the task has decided.
        """
        settled = job.model_copy(update=resolved).model_dump(mode="json")
        given = job.model_dump(mode="json", exclude_unset=True)
        self.store.write({"job.json": _json("job", {"job": settled, "given": given})})

    def write_results(self, front: Front, metrics: Mapping[str, Any]) -> None:
        """Put results in the place of any earlier ones.

        Parameters
        ----------
        front : Front
            The results.
        metrics : dict
            The content of metrics.json.
        """
        models = {f"models/{number}.json": text for number, text in enumerate(_stored_models(front))}
        extra = {name: text.encode() for name, text in front.files.items()}
        counts = {"metrics.json": _json("metrics", {**metrics, "files": list(extra)})}
        earlier = [name for name in self._own_files() if not _STATE.fullmatch(name)]
        self._exchange(earlier, models | extra | counts | _pick_files(front))

    def add_submissions(self, submissions: Mapping[str, str]) -> None:
        """Let further cluster jobs fetch the results: those that were sent to resume the run and found it finished.

        Parameters
        ----------
        submissions : dict
            The jobs' names, by their ids.
        """
        metrics = self.metrics()
        metrics["submissions"] |= submissions
        self.store.write({"metrics.json": _json("metrics", metrics)})

    def read_files(self) -> dict[str, bytes]:
        """The content of each file of the finished run by its name, with the files that users have added."""
        counts = self.store.read("metrics.json")
        names = [name for name in self.store.names() if name.partition("/")[0] not in (LOCK, _REPLACEMENT)]
        files = {name: self.store.read(name) for name in names}
        now = self.store.read("metrics.json"), self.store.read("front.csv")
        if now != (counts, files.get("front.csv")):
            raise InputError(f"{self.location} got new results while it was being read. Try again.")
        return files

    def replace_run(self, files: Mapping[str, bytes]) -> None:
        """Put a finished run in the place of this one. Files that users have added stay.

        Parameters
        ----------
        files : dict
            The other run, as its `read_files` returns it.
        """
        own = self._own_files()
        for name in sorted(set(self.store.names()).intersection(files).difference(own, self._pages())):
            if self.store.read(name) != files[name]:
                raise InputError(
                    f"{self.store.shown(name)} is no part of the run there, and the new run has a file "
                    "of that name. Move it away, and try again."
                )
        self._exchange(own, files)
        self.replacement.discard()

    def discard(self) -> None:
        """Remove the whole folder. job.json goes first, so that a half-removed run cannot be resumed."""
        self.store.remove(["job.json"])
        self.store.remove_folder()

    def write_pick(self, choice: "int | PickRequest") -> Front:
        """Make another result the pick. If the run is resumed, its new front is picked in the same way.

        Parameters
        ----------
        choice : int or PickRequest
            The result's number on the front, or preferences that choose one.

        Returns
        -------
        Front
            The front with its new pick.
        """
        from islands.service.runs.picking import PickRequest

        self.job()
        with locked(self.store):
            earlier, objectives = self.front(), self.metrics()["objectives"]
            if isinstance(choice, PickRequest):
                front = choice.applied(earlier, objectives)
            else:
                self.check_number(earlier, choice)
                front = replace(earlier, pick=choice)
                choice = PickRequest.for_result(front.rows[choice], objectives)
            request = {"pick.json": _json("pick", choice.model_dump(exclude_defaults=True))}
            pages = self._pages() if front.pick != earlier.pick else []
            self.store.write(request | _pick_files(front), removing=pages)
            self._log_removed(pages)
        return front

    def check_number(self, front: Front, number: int) -> None:
        """Raise InputError unless a front has a result with this number.

        Parameters
        ----------
        front : Front
            This run's front.
        number : int
            The number that the user gave.
        """
        if not 0 <= number < len(front):
            held = f"the models 0 to {len(front) - 1}, not {number}" if front else "no results"
            raise InputError(f"{self.location} has {held}.")

    def _front_table(self) -> tuple[tuple[str, ...], list[Row], list[int], int]:
        """The columns and rows of front.csv, each row's model number, and the position of the pick."""
        if not self.has_front:
            advice = " Finish it with `islands resume`." * self.store.exists("job.json")
            if self.store.exists(STUDY):
                advice = " It is a study, whose results.csv names the folder of each run."
            raise InputError(f"{self.location} holds no front.csv, so it is not a finished run.{advice}")
        try:
            header, rows = csv_rows(self.store.read("front.csv"))
            picks = [row.pop("pick") for row in rows]
            numbers, pick = [int(row.pop("model")) for row in rows], picks.index(1) if rows else 0
        except (ValueError, KeyError) as error:
            raise InputError(f"{self.store.shown('front.csv')} is damaged: {error}") from None
        return tuple(name for name in header if name not in ("model", "pick")), rows, numbers, pick

    def _is_run(self) -> bool:
        ours = self.store.exists("job.json") and b"fuzzy-islands job" in self.store.read("job.json")
        return ours or any(map(CHECKPOINT.fullmatch, self.store.names("checkpoints")))

    def _task_files(self) -> list[str]:
        try:
            return self.metrics().get("files", [])
        except InputError:
            return []

    def _own_files(self) -> list[str]:
        extra, names = self._task_files(), self.store.names(depth=2)
        return [name for name in names if _STATE.fullmatch(name) or _RESULT.fullmatch(name) or name in extra]

    def _pages(self) -> list[str]:
        return list(filter(_PAGE.fullmatch, self.store.names(depth=2)))

    def _exchange(self, earlier: Iterable[str], files: Mapping[str, bytes]) -> None:
        """Replace files. front.csv is removed first and written last, so the results are complete if it exists."""
        pages = [name for name in self._pages() if name not in files]
        stale = ["front.csv", *pages, *(name for name in earlier if name not in files)]
        self.store.write({name: files[name] for name in sorted(files, key="front.csv".__eq__)}, stale)
        self._log_removed(pages)

    def _log_removed(self, pages: Iterable[str]) -> None:
        for page in pages:
            log.info(
                "Removed %s, which is out of date. `islands report` makes it anew.", self.store.shown(page)
            )

    def _job(self, part: str) -> "Job":
        from fuzzycore.tasks.control import stored_jobs as control
        from fuzzycore.tasks.supervised import stored_jobs as supervised
        from islands.service.job import make_job

        stored = self._read_json("job")
        options = stored.get(part)
        try:
            if not isinstance(options, dict):
                raise InputError(f"it has no {part!r}.")
            if stored["version"] == 1:
                options = supervised.job_from_version_1(control.job_from_version_1(options))
            return make_job(options)
        except InputError as error:
            raise InputError(f"{self.store.shown('job.json')} is damaged: {error}") from None

    def _read_json(self, kind: str) -> dict[str, Any]:
        name = f"{kind}.json"
        try:
            content = json.loads(self.store.read(name))
            stated, version = content["format"], content["version"]
        except (FileNotFoundError, NotADirectoryError):
            raise InputError(f"There is no run with a {name} at {self.location}.") from None
        except (ValueError, KeyError, TypeError, RecursionError) as error:
            raise InputError(f"{self.store.shown(name)} is damaged: {error}") from None
        if stated != f"fuzzy-islands {kind}" or version not in range(1, VERSION + 1):
            found = f"{self.store.shown(name)} is {stated!r} version {version}"
            raise InputError(
                f"{found}, and this release reads 'fuzzy-islands {kind}' up to version {VERSION}."
            )
        return content


def _json(kind: str, content: Mapping[str, Any]) -> bytes:
    header = {"format": f"fuzzy-islands {kind}", "version": VERSION}
    stored = header | dict(content) | header
    return (json.dumps(stored, indent=1, ensure_ascii=False) + "\n").encode()


def _stored_models(results: Any) -> list[bytes]:
    """The JSON of each result that is a model. Other results, such as mined rules, are stored only as rows."""
    from fuzzycore.model.model import Model
    from fuzzycore.model.storage import to_json

    return [to_json(result).encode() for result in results if isinstance(result, Model)]


def front_csv(front: Front) -> str:
    rows = [{"model": at, **row, "pick": int(at == front.pick)} for at, row in enumerate(front.rows)]
    return csv_text(rows, ["model", *front.header, "pick"])


def _pick_files(front: Front) -> dict[str, bytes]:
    picked = _stored_models(front[front.pick : front.pick + 1])
    return ({"model.json": picked[0]} if picked else {}) | {"front.csv": front_csv(front).encode()}
