"""The one description of a search, which the estimators, the flags and a job file all fill in."""

import os
import re
import tomllib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from fuzzycore.data.options import ReadOptions
from fuzzycore.errors import InputError, checked, unknown
from fuzzycore.naming import name_of
from fuzzycore.tasks.control.options import ControlSettings
from fuzzycore.tasks.mining.options import MiningSettings
from fuzzycore.tasks.tuning.options import TuningSettings
from islands.algorithms.names import ALGORITHMS, Instance, as_name
from islands.service.tasks.catalogue import FOR_EVERY_TASK, TASKS

_SECONDS = {"": 1} | {
    spelling: seconds
    for unit, seconds in {"second": 1, "minute": 60, "hour": 3600, "day": 86400}.items()
    for spelling in (unit[0], unit[:3], f"{unit[:3]}s", unit, f"{unit}s")
}
_LISTS = (
    "algorithms",
    "objectives",
    "prior_rules",
    "require",
    "exclude",
    "freeze",
    "antecedents",
    "consequents",
)
_MODELS = ("model", "tune", "start_from")
_WORDS = ("task", "topology", "scoring", "class_weight", "tuning", "target_kind", "partitions")


class Job(MiningSettings, ControlSettings, TuningSettings):
    task: str | None = Field(  # type: ignore[assignment]
        None, description=f"{', '.join(TASKS)}. Unset, a plant, model, problem or target decides."
    )
    problem: str | None = Field(None, description="A pygmo problem's class, as module:name.")
    arguments: dict[str, Any] = Field({}, description="What to make that problem with.")
    table: str | None = Field(None, description="The file to learn from.")
    read: ReadOptions = Field(ReadOptions(), description="How to read it, where the file leaves a doubt.")

    epochs: int | None = Field(
        None,
        ge=1,
        description="Run this many epochs; the first only fills the islands. Unset, until progress ends.",
    )
    time: float | None = Field(None, gt=0, description="Search for this long: seconds, or such as 5m.")

    algorithms: tuple[str, ...] | None = Field(
        None,
        min_length=1,
        description=f"The line-up, dealt out to the islands: {', '.join(ALGORITHMS)} or module:name.",
    )
    islands: int | None = Field(None, ge=1, le=1024, description="How many. Unset, one for each algorithm.")
    topology: Literal["full", "ring", "none"] = Field("full", description="Where migrants go.")
    population: int | None = Field(None, ge=8, le=2000, description="The members of each island.")
    generations: int | None = Field(None, ge=1, description="The generations in an epoch.")
    front_size: int | None = Field(None, ge=8, le=2000, description="The most results to keep.")
    lag: int = Field(2, ge=1, le=16, description="How many epochs migrants and decisions take to arrive.")

    workers: int | None = Field(
        None, ge=1, description="Processes; 1 starts no Ray. Unset, Ray if the search is long."
    )
    address: str | None = Field(None, description="A Ray cluster to join.")

    def __init__(self, /, **options: Any) -> None:
        """Options that are None count as unset. One InputError lists every problem."""
        checked(type(self), options, super().__init__)

    @property
    def implied_task(self) -> str:
        """Classification stands for regression too, as long as the target has not decided between them."""
        named = {"control": self.plant, "tuning": self.model, "problem": self.problem}
        return self.task or next((task for task, subject in named.items() if subject), "classification")

    @field_validator("time", mode="before")
    @classmethod
    def _in_seconds(cls, time: Any) -> Any:
        if not isinstance(time, str):
            return time
        match = re.fullmatch(r"(\d+\.?\d*|\.\d+)\s*([a-z]*)", time.strip().lower())
        if not match or match[2] not in _SECONDS:
            raise ValueError(f"{time!r} is no length of time. Write it like 90s, 5m or 2h.")
        return float(match[1]) * _SECONDS[match[2]]

    @field_validator("table", mode="before")
    @classmethod
    def _as_text(cls, given: Any) -> Any:
        return os.fspath(given) if isinstance(given, os.PathLike) else given

    @field_validator(*_MODELS, mode="before")
    @classmethod
    def _pick_of_a_run(cls, given: Any) -> Any:
        given = cls._as_text(given)
        is_run = isinstance(given, str) and os.path.isdir(given)  # noqa: PTH112 (Path fails on a stored model's text)
        return str(Path(given, "model.json")) if is_run else given

    @field_validator(*_LISTS, mode="before")
    @classmethod
    def _as_list(cls, given: Any) -> Any:
        """One name may stand alone, and a user's own function or class stands for its name."""
        listed = [given] if isinstance(given, str) or callable(given) else given
        if not isinstance(listed, list | tuple):
            return listed
        return [name_of(each) if callable(each) else each for each in listed]

    @field_validator("limits", "reference", "priorities", mode="before")
    @classmethod
    def _by_name(cls, given: Any) -> Any:
        if not isinstance(given, Mapping):
            return given
        return {name_of(key) if callable(key) else key: value for key, value in given.items()}

    @field_validator(*_WORDS, mode="before")
    @classmethod
    def _in_any_case(cls, given: Any) -> Any:
        return given.lower() if isinstance(given, str) else given

    @field_validator("task")
    @classmethod
    def _known_task(cls, name: str | None) -> str | None:
        if name is not None and name not in TASKS:
            raise unknown("task", name, TASKS)
        return name

    @field_validator("algorithms", mode="wrap")
    @classmethod
    def _known_algorithms(cls, given: Any, validated: Callable[[Any], Any]) -> tuple[str, ...] | None:
        listed = given and [as_name(each) for each in (given if isinstance(given, list | tuple) else [given])]
        names = validated(listed)
        for name in names or ():
            if name.lower() not in ALGORITHMS and ":" not in name:
                raise unknown("algorithm", name, ALGORITHMS)
        # pydantic makes plain text of an Instance.
        return names and tuple(
            own if isinstance(own, Instance) else name if ":" in name else name.lower()
            for own, name in zip(listed, names, strict=True)
        )

    @model_validator(mode="after")
    def _every_algorithm_has_an_island(self) -> Self:
        if self.algorithms and self.islands and self.islands < len(self.algorithms):
            raise ValueError(f"{len(self.algorithms)} algorithms need as many islands, not {self.islands}.")
        return self

    @model_validator(mode="after")
    def _options_suit_the_task(self) -> Self:
        task, fields = self.implied_task, type(self).model_fields
        taken = {*FOR_EVERY_TASK, *TASKS[task].options}
        foreign = [
            name for name in fields if name not in taken and getattr(self, name) != fields[name].default
        ]
        if not foreign:
            return self
        takers = [name for name, entry in TASKS.items() if set(foreign) <= set(entry.options)]
        asked = task if self.task or task != "classification" else "classification or regression"
        advice = f", or set the task to {' or '.join(takers)}" if takers else ""
        raise ValueError(f"The task {asked} does not take {', '.join(foreign)}. Leave that out{advice}.")


def make_job(options: Mapping[str, Any]) -> Job:
    return Job(**options)


def read_job_file(path: Path) -> dict[str, Any]:
    """The options in a TOML job file. Paths are relative to the file."""
    try:
        options = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{path} is not TOML in UTF-8: {error}") from None
    if misplaced := [key for key in options if key in ReadOptions.model_fields]:
        raise InputError(f"In {path}, put {', '.join(misplaced)} under [read].")
    for key in ("table", *_MODELS):
        if isinstance(file := options.get(key), str) and "://" not in file:
            options[key] = str(path.parent / Path(file).expanduser())
    return options
