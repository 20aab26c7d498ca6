"""The files of a study: its description, results.csv, and a run folder for each member."""

import json
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from fuzzycore.errors import InputError, checked
from islands.service.runs.csv_rows import Row, csv_rows, csv_text
from islands.service.runs.folder import STUDY, RunFolder
from islands.service.runs.storage import Store

if TYPE_CHECKING:
    from islands.service.studies.sweep import Study

RESULTS, MEMBERS = "results.csv", "members"
_HEADER = {"format": "fuzzy-islands study", "version": 1}


class StudyFolder:
    def __init__(self, location: str) -> None:
        self.store = Store(location)
        self.location = self.store.location

    @property
    def is_study(self) -> bool:
        return self.store.exists(STUDY)

    def refuse_other_files(self) -> None:
        """Raise InputError if the folder is neither empty nor a study."""
        if not self.is_study and (self.store.is_file() or RunFolder(self.location).contents()):
            raise InputError(
                f"{self.location} holds other files than a study's. Choose a new or empty folder."
            )

    def member(self, name: str) -> RunFolder:
        return RunFolder(self.store.shown(f"{MEMBERS}/{name}"))

    def member_names(self) -> list[str]:
        return self.store.entries(MEMBERS)[1]

    def study(self) -> "Study":
        from islands.service.studies.sweep import Study

        try:
            return checked(Study, self.record()["study"])
        except (InputError, KeyError, AttributeError) as error:
            raise InputError(f"{self.store.shown(STUDY)} is damaged: {error}") from None

    def record(self) -> dict[str, Any]:
        """The content of study.json.

        Besides the `study`, it has the `digest` of all the members' options and data, the `counts` of members by
        state, and as `submissions` the names of the cluster jobs that have worked on it, by their ids.
        """
        try:
            record = json.loads(self.store.read(STUDY))
            stated = {key: record[key] for key in _HEADER}
        except (ValueError, KeyError, TypeError, RecursionError) as error:
            raise InputError(f"{self.store.shown(STUDY)} is damaged: {error}") from None
        if stated != _HEADER:
            raise InputError(f"{self.store.shown(STUDY)} is {stated}, and this release reads {_HEADER}.")
        return record

    def results(self) -> list[Row]:
        try:
            return csv_rows(self.store.read(RESULTS))[1]
        except FileNotFoundError:
            raise InputError(f"{self.location} has no {RESULTS}. Write it with `islands resume`.") from None
        except ValueError as error:
            raise InputError(f"{self.store.shown(RESULTS)} is damaged: {error}") from None

    def write(self, record: Mapping[str, Any], rows: list[Row], header: Iterable[str]) -> None:
        described = json.dumps(_HEADER | dict(record), indent=1, ensure_ascii=False) + "\n"
        # study.json comes first, so that a folder is never left with results.csv alone.
        self.store.write({STUDY: described.encode(), RESULTS: csv_text(rows, header).encode()})
