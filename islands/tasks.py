"""From a job to its task."""

from fuzzycore.errors import InputError
from fuzzycore.tables.reading import read_table
from fuzzycore.tasks.supervised import Supervised
from fuzzycore.tasks.task import Task
from islands.job import Job


def load_task(job: Job) -> Task:
    if job.table is None:
        raise InputError("The job names no table.")
    return Supervised(read_table(job.table, job.read), job)
