"""From a job to the control task."""

from fuzzycore.control.options import ControlSettings
from fuzzycore.errors import InputError
from fuzzycore.tasks.task import Task
from islands.job import Job

_OWN = {"plant", "scenarios", "controller", "tune"}
_LEARNING = {"max_rules", "longest_rule"}
_SEARCH = {
    *("task", "seed", "objectives", "epochs", "time", "algorithms", "islands", "topology", "population"),
    *("generations", "front_size", "lag", "workers", "address"),
}


def _given(job: Job) -> set[str]:
    return set(job.model_dump(exclude_defaults=True))


def is_control(job: Job) -> bool:
    given = sorted(_given(job) & _OWN)
    if given and job.task not in (None, "control"):
        raise InputError(f"{given[0]} does not apply to the task {job.task}. Leave it out.")
    return bool(given) or job.task == "control"


def control_task(job: Job) -> Task:
    from fuzzycore.control.task import Asked, Control

    allowed = {*ControlSettings.model_fields, *_SEARCH, *(() if job.tune else _LEARNING)}
    if job.plant and (unused := sorted(_given(job) - allowed)):
        work = "tuning a controller" if job.tune else "control"
        raise InputError(
            f"{', '.join(unused)} cannot be used in {work}. Leave {'that' if len(unused) == 1 else 'those'} out."
        )
    task = Control(job, Asked(job.seed, job.objectives, job.max_rules, job.longest_rule))
    task.match(job.islands or len(job.algorithms or task.line_up))
    return task
