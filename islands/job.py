"""The one description of a search, which the estimators, the flags and a job file all fill in."""

import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from fuzzycore.control.options import ControlSettings
from fuzzycore.errors import InputError, checked, unknown
from fuzzycore.mining.options import MiningSettings, refuse_foreign_options
from fuzzycore.tables.options import ReadOptions
from fuzzycore.tuning.settings import TuningSettings, refuse_tuning_options
from islands.algorithms.names import ALGORITHMS

# What makes each task from a job.
TASKS = {
    "classification": "islands.tasks:supervised",
    "regression": "islands.tasks:supervised",
    "tuning": "islands.tuning:tuning_task",
    "problem": "islands.tasks:pygmo_problem",
    "associations": "islands.mining.tasks:associations",
    "subgroups": "islands.mining.tasks:subgroups",
    "control": "islands.control:control_task",
}
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400}


class Job(MiningSettings, ControlSettings, TuningSettings):
    task: str | None = Field(None, description="Unset, classification or regression, as the target suggests.")  # type: ignore[assignment]
    problem: str | None = Field(None, description="A pygmo problem's class, as module:name.")
    arguments: dict[str, Any] = Field({}, description="What to make that problem with.")
    table: str | None = Field(None, description="The file to learn from.")
    read: ReadOptions = Field(ReadOptions(), description="How to read it, where the file leaves a doubt.")

    epochs: int | None = Field(None, ge=1, description="Run exactly this many epochs.")
    time: float | None = Field(None, gt=0, description="Search for this long: seconds, or such as 5m.")

    algorithms: tuple[str, ...] | None = Field(
        None, min_length=1, description="The line-up, dealt out to the islands."
    )
    islands: int | None = Field(None, ge=1, le=1024, description="How many. Unset, one for each algorithm.")
    topology: Literal["full", "ring", "none"] = Field("full", description="Where migrants go.")
    population: int | None = Field(None, ge=8, le=2000, description="The members of each island.")
    generations: int | None = Field(None, ge=1, description="The generations in an epoch.")
    front_size: int | None = Field(None, ge=8, le=2000, description="The most results to keep.")
    lag: int = Field(2, ge=1, le=16, description="How many epochs migrants and decisions take to arrive.")

    workers: int | None = Field(None, ge=1, description="Processes to search in. More than one starts Ray.")
    address: str | None = Field(None, description="A Ray cluster to join.")

    @field_validator("time", mode="before")
    @classmethod
    def _in_seconds(cls, time: Any) -> Any:
        if not isinstance(time, str):
            return time
        if not (
            match := re.fullmatch(r"\s*(\d+(?:\.\d*)?)\s*(?:([smhd])(?:ec|in|our|ay)?s?)?\s*", time.lower())
        ):
            raise ValueError(f"{time!r} is no length of time. Write it like 90s, 5m or 2h.")
        return float(match[1]) * _SECONDS[match[2] or "s"]

    @field_validator("task")
    @classmethod
    def _known_task(cls, name: str | None) -> str | None:
        if name is not None and name not in TASKS:
            raise unknown("task", name, TASKS)
        return name

    @field_validator("algorithms")
    @classmethod
    def _known_algorithms(cls, names: tuple[str, ...] | None) -> tuple[str, ...] | None:
        for name in names or ():
            if name not in ALGORITHMS and ":" not in name:
                raise unknown("algorithm", name, ALGORITHMS)
        return names

    @model_validator(mode="after")
    def _every_algorithm_has_an_island(self) -> Self:
        if self.algorithms and self.islands and self.islands < len(self.algorithms):
            raise ValueError(f"{len(self.algorithms)} algorithms need as many islands, not {self.islands}.")
        return self

    @model_validator(mode="after")
    def _options_suit_the_task(self) -> Self:
        refuse_foreign_options(self)
        refuse_tuning_options(self)
        return self


def make_job(options: Mapping[str, Any]) -> Job:
    """A checked job. Options that are None count as unset. One error lists every problem."""
    return checked(Job, options)


def read_job_file(path: Path) -> dict[str, Any]:
    """The options in a TOML job file. A table's path is relative to the file."""
    try:
        options = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{path} is not TOML in UTF-8: {error}") from None
    if isinstance(table := options.get("table"), str) and "://" not in table:
        options["table"] = str(path.parent / Path(table).expanduser())
    for key in ("tune", "model"):
        if isinstance(file := options.get(key), str):
            options[key] = str(path.parent / Path(file).expanduser())
    return options
