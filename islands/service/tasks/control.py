"""From a job to the control task."""

from fuzzycore.errors import InputError
from fuzzycore.tasks.control.task import Asked, Control
from islands.service.job import Job


def control_task(job: Job) -> Control:
    if job.tune and (unused := {"max_rules", "longest_rule"} & job.model_dump(exclude_defaults=True).keys()):
        raise InputError(
            f"Tuning keeps a controller's rules, so it does not take {', '.join(sorted(unused))}."
        )
    islands = job.islands or len(job.algorithms or ())
    return Control(
        job, Asked(job.seed, job.objectives, job.max_rules, job.longest_rule, islands, job.front_size)
    )
