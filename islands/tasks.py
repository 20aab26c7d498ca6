"""From a job to its task."""

from fuzzycore.errors import InputError
from fuzzycore.naming import resolve
from fuzzycore.tables.reading import read_table
from fuzzycore.tasks.supervised import Supervised
from fuzzycore.tasks.task import Task
from islands.job import TASKS, Job
from islands.problems import PygmoProblem


def load_task(job: Job) -> Task:
    return resolve(TASKS[job.task or ("problem" if job.problem else "classification")])(job)


def supervised(job: Job) -> Task:
    if job.table is None:
        raise InputError("The job names no table.")
    return Supervised(read_table(job.table, job.read), job)


def pygmo_problem(job: Job) -> Task:
    if job.problem is None:
        raise InputError('Name a pygmo problem, such as problem = "pygmo:zdt".')
    return PygmoProblem(job.problem, job.arguments, job.limits)
