"""From a job to the task of classification or regression."""

from collections.abc import Sequence

from fuzzycore.data.columns.interpretation import Table
from fuzzycore.data.options import ReadOptions
from fuzzycore.data.readers.chunks import LARGE, Chunks
from fuzzycore.data.readers.files import reading_errors
from fuzzycore.data.readers.parquet import PARQUET, ParquetChunks, holds_parquet
from fuzzycore.data.readers.tables import read_table
from fuzzycore.errors import InputError
from fuzzycore.tasks.supervised.creation import read_examples, search_task
from fuzzycore.tasks.supervised.options import Settings
from fuzzycore.tasks.task import Task
from islands.service.job import Job


def supervised(job: Job) -> Task:
    if job.table is None:
        raise InputError("The job names no table.")
    return learning_task(_large_parquet(job, job.table) or read_table(job.table, job.read, job.target), job)


def learning_task(table: Table | Chunks, settings: Settings, inputs: Sequence[str] | None = None) -> Task:
    """Our own search, or a published method. `inputs` are an array's columns, if not all but target and weights."""
    settings = settings.matched_to(table.frame.columns if isinstance(table, Table) else table.columns)
    if settings.method is None and not settings.method_options:
        return search_task(table, settings, inputs)
    from fuzzycore.methods.catalogue import choose_method
    from fuzzycore.methods.task import MethodTask

    method = choose_method(settings)
    settings = method.settled(settings)
    return MethodTask(method, read_examples(table, settings, inputs), settings)


def _large_parquet(job: Job, table: str) -> Chunks | None:
    """Parquet files that are read in chunks and never held: on the cluster, if the job has one."""
    with reading_errors(table):
        is_parquet = table.lower().endswith(PARQUET) or holds_parquet(table)
    if job.lags or job.read != ReadOptions() or not is_parquet:
        return None
    chunks = ParquetChunks(table)
    # A plain path may exist on the driver alone. A URL, such as file:///shared/rows.parquet, is for every node.
    if job.address and "://" in table:
        from islands.archipelago.runtimes.ray.shards import on_cluster

        chunks.spread = on_cluster
    return chunks if chunks.rows > LARGE else None
