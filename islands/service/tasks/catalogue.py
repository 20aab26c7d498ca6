"""The tasks that a job can name, each with its options class and the function that makes it."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from pydantic.fields import FieldInfo

from fuzzycore.naming import resolve
from fuzzycore.tasks.control.options import ControlOptions
from fuzzycore.tasks.mining.options import AssociationOptions, SubgroupOptions
from fuzzycore.tasks.option_marks import OnlyFor
from fuzzycore.tasks.options import CommonOptions
from fuzzycore.tasks.tuning.options import TuningOptions
from islands.archipelago.options import SearchOptions
from islands.service.tasks.problem_options import ProblemOptions
from islands.service.tasks.supervised_options import SupervisedJobOptions

if TYPE_CHECKING:
    from fuzzycore.tasks.task import Task
    from islands.service.job import Job


class Entry(NamedTuple):
    options: type[CommonOptions]
    # A function of the task's options and the search options. It is named, so as to be imported only when used.
    maker: str


TASKS = {
    "classification": Entry(SupervisedJobOptions, "islands.service.tasks.supervised:supervised_task"),
    "regression": Entry(SupervisedJobOptions, "islands.service.tasks.supervised:supervised_task"),
    "tuning": Entry(TuningOptions, "islands.service.tasks.tuning:tuning_task"),
    "associations": Entry(AssociationOptions, "islands.service.tasks.mining:association_task"),
    "subgroups": Entry(SubgroupOptions, "islands.service.tasks.mining:subgroup_task"),
    "control": Entry(ControlOptions, "islands.service.tasks.control:control_task"),
    "problem": Entry(ProblemOptions, "islands.service.tasks.problems:problem_task"),
}
FOR_EVERY_TASK = ("task", *SearchOptions.model_fields)


def own_options(task: str) -> dict[str, FieldInfo]:
    """The options that a task takes besides those in FOR_EVERY_TASK, by name."""
    return {
        name: field
        for name, field in TASKS[task].options.model_fields.items()
        if name not in FOR_EVERY_TASK
        and all(mark.task == task for mark in field.metadata if isinstance(mark, OnlyFor))
    }


def load_task(job: "Job") -> "Task":
    """The job's task, with its table read or its plant built."""
    maker: Callable[[Any, SearchOptions], Task] = resolve(TASKS[job.implied_task].maker)
    return maker(job.task_options, job.search_options)
