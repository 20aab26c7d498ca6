"""The flat description of a search, which the estimators, the flags and a job file all fill in."""

import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, Self, TypeVar

from pydantic import Field, create_model, field_validator, model_validator

from fuzzycore.data.options import ReadOptions
from fuzzycore.errors import InputError, checked, unknown
from fuzzycore.tasks.option_marks import Holds
from fuzzycore.tasks.options import AnyCase, CommonOptions
from islands.archipelago.options import SearchOptions
from islands.service.option_help import add_parameters, flattened, parameter_entry, plain_default, value_forms
from islands.service.tasks.catalogue import FOR_EVERY_TASK, TASKS, own_options

Part = TypeVar("Part", bound=CommonOptions)


def _flat_options() -> Any:
    """A pydantic model with a field for each key of the search and of any task."""
    fields: dict[str, Any] = {}
    for options in (*map(own_options, TASKS), SearchOptions.model_fields):
        for name, field in options.items():
            fields.setdefault(name, (field.annotation, field))
    return create_model("FlatOptions", __base__=CommonOptions, **fields)


class Job(_flat_options()):  # type: ignore[misc]
    """The description of one search: the options of its task and of the islands, with the keys of a job file.

    Give it to `run_job` or to `Cluster.submit`. Every option is a keyword, and None counts as unset. A dotted name
    below is a key of a dict, as in `read={"decimal": ","}`. A task refuses the options of other tasks.
    A job is immutable, and each option is also an attribute. docs/reference.md lists the options by task.

    Raises
    ------
    InputError
        If any option is unknown or invalid. The message lists every problem.

    Examples
    --------
    >>> Job(table="loans.csv", target="default", max_rules=8, time="2m").time
    120.0
    """

    task: Annotated[str | None, AnyCase] = Field(
        None, description=f"One of {', '.join(TASKS)}. Unset, a plant, model, problem or target decides."
    )

    def __init__(self, /, **options: Any) -> None:
        checked(type(self), options, super().__init__)

    @property
    def implied_task(self) -> str:
        """The task's name. "classification" also stands for regression until the target has been read."""
        named = {"control": self.plant, "tuning": self.model, "problem": self.problem}
        return self.task or next((task for task, subject in named.items() if subject), "classification")

    @property
    def task_options(self) -> Any:
        """The part of the job that its task reads, as an instance of that task's options class."""
        return self._part(TASKS[self.implied_task].options)

    @property
    def search_options(self) -> SearchOptions:
        """The part of the job that the islands and their coordinator read."""
        return self._part(SearchOptions)

    def _part(self, options: type[Part]) -> Part:
        given = self.model_fields_set & options.model_fields.keys()
        return options(**{name: getattr(self, name) for name in given})

    @field_validator("task")
    @classmethod
    def _known_task(cls, name: str | None) -> str | None:
        if name is not None and name not in TASKS:
            raise unknown("task", name, TASKS)
        return name

    @model_validator(mode="after")
    def _parts_are_valid(self) -> Self:
        """Runs the checks that an options class makes across its fields."""
        for options in (SearchOptions, TASKS[self.implied_task].options):
            self._part(options)
        return self

    @model_validator(mode="after")
    def _options_suit_the_task(self) -> Self:
        """Another task's option passes only at its default, which is how job.json lists it."""
        task, fields = self.implied_task, type(self).model_fields
        # Until the target decides between classification and regression, the options of both are taken.
        taken = {*FOR_EVERY_TASK, *(own_options(task) if self.task else TASKS[task].options.model_fields)}
        foreign = [
            name for name in fields if name not in taken and getattr(self, name) != fields[name].default
        ]
        if not foreign:
            return self
        takers = [name for name in TASKS if set(foreign) <= own_options(name).keys()]
        asked = task if self.task or task != "classification" else "classification or regression"
        advice = f", or set the task to {' or '.join(takers)}" if takers else ""
        raise ValueError(f"The task {asked} does not take {', '.join(foreign)}. Leave that out{advice}.")


def _parameter_entries() -> Iterator[str]:
    """An option of particular tasks is described once for each meaning that it has in them."""
    by_task = {task: own_options(task) for task in TASKS}
    names = [*FOR_EVERY_TASK, *Job.model_fields]
    for key, field, _ in flattened({name: Job.model_fields[name] for name in names}):
        meanings: dict[str | None, list[str]] = {}
        for task, options in by_task.items():
            if key in options:
                meanings.setdefault(options[key].description, []).append(task)
        paragraphs = (f"For {', '.join(tasks)}: {meaning}" for meaning, tasks in meanings.items())
        yield parameter_entry(key, field, plain_default(field), paragraphs)


add_parameters(Job, _parameter_entries())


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
    return _with_paths_from(path.parent, options)


def takes_table(key: str) -> bool:
    """Whether the key's value may be a table, as that of `limits` or `read` is."""
    forms = value_forms(Job.model_fields[key].annotation) if key in Job.model_fields else ()
    return any(form is dict or hasattr(form, "model_fields") for form in forms)


def _with_paths_from(folder: Path, options: dict[str, Any]) -> dict[str, Any]:
    paths = Job.holding(Holds.PATH)

    def located(key: str, value: Any) -> Any:
        if isinstance(value, list):  # The values of a sweep.
            return [located(key, each) for each in value]
        if isinstance(value, dict) and not takes_table(key):
            return {name: located(name, each) for name, each in value.items()}
        is_path = key in paths and isinstance(value, str) and "://" not in value
        return str(folder / Path(value).expanduser()) if is_path else value

    return located("", options)
