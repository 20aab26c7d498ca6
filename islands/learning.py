"""From a job to the task of classification or regression."""

from fuzzycore.errors import InputError
from fuzzycore.learning.making import learning_task
from fuzzycore.tables.files import reading_errors
from fuzzycore.tables.options import ReadOptions
from fuzzycore.tables.pieces import LARGE, PARQUET, ParquetPieces, Pieces, holds_parquet
from fuzzycore.tables.reading import read_table
from fuzzycore.tasks.task import Task
from islands.job import Job


def supervised(job: Job) -> Task:
    if job.table is None:
        raise InputError("The job names no table.")
    return learning_task(_large_parquet(job, job.table) or read_table(job.table, job.read, job.target), job)


def _large_parquet(job: Job, table: str) -> Pieces | None:
    """Parquet files that are read in pieces and never held: on the cluster, if the job has one."""
    with reading_errors(table):
        is_parquet = table.lower().endswith(PARQUET) or holds_parquet(table)
    if job.lags or job.read != ReadOptions() or not is_parquet:
        return None
    pieces = ParquetPieces(table)
    # A plain path may exist on the driver alone. A URL, such as file:///shared/rows.parquet, is for every node.
    if job.address and "://" in table:
        from islands.runtimes.ray.shards import on_cluster

        pieces.spread = on_cluster
    return pieces if pieces.rows > LARGE else None
