"""The files of a run."""

import csv
import io
import json
import shutil
from pathlib import Path
from typing import Any

from fuzzycore.errors import InputError
from fuzzycore.model.storage import from_json, to_json
from fuzzycore.tasks.front import Front
from islands.job import Job

VERSION = 1
_OWN = ("front.csv", "model.json", "metrics.json", "models", "job.json")


class RunFolder:
    def __init__(self, path: str) -> None:
        self.path = Path(path)

    def claim(self, overwrite: bool) -> None:
        """Make sure, before the search, that writing here loses nothing."""
        if self.path.exists() and any(self.path.iterdir()):
            if not (self.path / "job.json").exists():
                raise InputError(f"{self.path} holds other files. Choose a new or empty folder.")
            if not overwrite:
                raise InputError(f"{self.path} holds another run. Choose a new folder, or add --overwrite.")

    def write(self, job: Job, front: Front, metrics: dict[str, Any]) -> None:
        shutil.rmtree(self.path / "models", ignore_errors=True)
        (self.path / "models").mkdir(parents=True)
        self._write_json(
            "job.json",
            {"format": "fuzzy-islands job", "version": VERSION, "job": job.model_dump(mode="json")},
        )
        for number, model in enumerate(front):
            self._write(f"models/{number}.json", to_json(model))
        self._write("model.json", to_json(front[front.pick]))
        self._write_json("metrics.json", {"format": "fuzzy-islands metrics", "version": VERSION, **metrics})
        text = io.StringIO()
        table = csv.DictWriter(text, ["model", *front.rows[0], "pick"], lineterminator="\n")
        table.writeheader()
        table.writerows(
            {"model": at, **row, "pick": int(at == front.pick)} for at, row in enumerate(front.rows)
        )
        self._write("front.csv", text.getvalue())

    def front(self) -> Front:
        if not (self.path / "front.csv").exists():
            raise InputError(f"{self.path} holds no front.csv, so it is not a finished run.")
        try:
            lines = csv.DictReader(io.StringIO((self.path / "front.csv").read_text(encoding="utf-8")))
            rows = [{name: json.loads(cell) for name, cell in line.items()} for line in lines]
            pick = [row.pop("pick") for row in rows].index(1)
            names = [f"models/{int(row.pop('model'))}.json" for row in rows]
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"{self.path / 'front.csv'} is damaged: {error}") from None
        models = (from_json((self.path / name).read_bytes(), str(self.path / name)) for name in names)
        return Front(tuple(models), tuple(rows), pick)

    def _write_json(self, name: str, content: dict[str, Any]) -> None:
        self._write(name, json.dumps(content, indent=1, ensure_ascii=False) + "\n")

    def _write(self, name: str, text: str) -> None:
        (self.path / name).write_text(text, encoding="utf-8")
