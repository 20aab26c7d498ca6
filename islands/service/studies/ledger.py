"""Which members of a study are finished, failed or missing, and the rows of results.csv that say so."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from fuzzycore.errors import InputError
from islands.service.runs.csv_rows import Row
from islands.service.runs.folder import RunFolder
from islands.service.runs.inputs import FILE_OPTIONS, fingerprint
from islands.service.studies.folder import MEMBERS, StudyFolder
from islands.service.studies.member import MemberRequest
from islands.service.studies.sweep import Study, files_of

STORAGE_THREADS = 8
_ID_LENGTH = 16


class Ledger:
    """A member's id is a hash of its options and of its files' content, and ends the name of its run folder.

    So a run is found again after the sweep has grown or a table has moved, and never after either has changed it.
    """

    def __init__(self, study: Study, folder: StudyFolder, copies: Mapping[str, str]) -> None:
        self.study, self._folder, self._copies = study, folder, copies
        self._fingerprints = {path: _fingerprint(copies.get(path, path)) for path in study.files}
        self._members = [(self._id(member), member) for member in study.members()]
        self._by_id = dict(self._members)
        swept = [key for factor in study.factors for key in factor.keys]
        self._header = ["member", *swept, "state", "run", "seconds"]
        self._labels = [factor.labels() for factor in study.factors]
        self._stored = {name[-_ID_LENGTH:]: name for name in folder.member_names()}
        self._outcomes: dict[str, Row] = {}

    @property
    def digest(self) -> str:
        return hashlib.sha256("".join(sorted(self._by_id)).encode()).hexdigest()

    @property
    def absent_files(self) -> list[str]:
        return [path for path, content in self._fingerprints.items() if not content]

    @property
    def strangers(self) -> list[RunFolder]:
        """The runs in the folder that are no members of this study."""
        names = (name for id, name in self._stored.items() if id not in self._by_id)
        return [self._folder.member(name) for name in names if re.search(f"-[0-9a-f]{{{_ID_LENGTH}}}$", name)]

    @property
    def missing(self) -> list[str]:
        """The ids that have no outcome. Their order is as good as random, so the first tell how long all take."""
        return sorted(self._by_id.keys() - self._outcomes.keys())

    def label(self, id: str) -> str:
        return ", ".join(labels[level] for labels, level in zip(self._labels, self._by_id[id], strict=True))

    def request(self, id: str) -> MemberRequest:
        options = self.study.options(self._by_id[id])
        files = files_of(options)
        data = "".join(self._fingerprints[files[key]] for key in FILE_OPTIONS if key in files)
        return MemberRequest(
            options, {key: self._copies.get(path, path) for key, path in files.items()}, data
        )

    def read_finished(self) -> None:
        """Take in the runs that the folder has. One that is incomplete or damaged counts as missing."""

        def read(id: str) -> None:
            with suppress(InputError):
                self._read(id)

        with ThreadPoolExecutor(1 if self._folder.store.is_local else STORAGE_THREADS) as threads:
            list(threads.map(read, self._stored.keys() & self._by_id.keys()))

    def store(self, id: str, files: Mapping[str, bytes]) -> None:
        words = re.findall("[A-Za-z0-9]+", self.label(id))
        name = self._stored.setdefault(id, f"{'-'.join(words)[:60].rstrip('-') or 'run'}-{id}")
        self._folder.member(name).replace_run(files)
        self._read(id)

    def fail(self, id: str, failure: str) -> None:
        self._outcomes[id] = {"state": "failed", "failure": failure}

    def rows(self) -> list[Row]:
        cells, header, rows = [factor.cells() for factor in self.study.factors], self._header, []
        for number, (id, member) in enumerate(self._members):
            row = dict.fromkeys(header) | {"member": number}
            for levels, level in zip(cells, member, strict=True):
                row |= levels[level]
            rows.append(row | self._outcomes.get(id, {"state": "missing"}))
        return rows

    def write(self, submissions: Mapping[str, str]) -> list[Row]:
        rows = self.rows()
        counts = Counter(row["state"] for row in rows)
        record = {"digest": self.digest, "counts": counts, "submissions": submissions}
        self._folder.write(record | {"study": self.study.model_dump()}, rows, self._header)
        return rows

    def _id(self, member: tuple[int, ...]) -> str:
        options = self.study.options(member)
        contents = {key: self._fingerprints[path] or path for key, path in files_of(options).items()}
        # A study that did not name its seed has had seed 0, and may go on with more.
        described = json.dumps({"seed": 0} | options | contents, sort_keys=True)
        return hashlib.sha256(described.encode()).hexdigest()[:_ID_LENGTH]

    def _read(self, id: str) -> None:
        run = self._folder.member(self._stored[id])
        front, metrics = run.figures(), run.metrics()
        if metrics["state"] == "finished":
            taken, picked = self._header, front.rows[front.pick : front.pick + 1]
            figures = {
                "pick_" * (name in taken) + name: value for row in picked for name, value in row.items()
            }
            place = {"state": "finished", "run": f"{MEMBERS}/{self._stored[id]}"}
            self._outcomes[id] = place | {"seconds": round(metrics["seconds"], 3)} | figures


def _fingerprint(path: str) -> str:
    """Empty for a file that is absent, which fails only the members that read it."""
    if "://" not in path and not (Path(path).is_file() or Path(path).is_dir()):
        if Path(path).exists():
            raise InputError(f"A study reads {path} many times, and it is a pipe. Save it as a file.")
        return ""
    try:
        return fingerprint(path)
    except FileNotFoundError:
        return ""
