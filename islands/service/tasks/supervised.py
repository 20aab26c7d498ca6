"""From a job's options to the task of classification or regression."""

from collections.abc import Sequence

from fuzzycore.data.columns.interpretation import Table
from fuzzycore.data.options import ReadOptions
from fuzzycore.data.readers.chunks import LARGE, Chunks
from fuzzycore.data.readers.files import reading_errors
from fuzzycore.data.readers.parquet import PARQUET, ParquetChunks, holds_parquet
from fuzzycore.data.readers.tables import read_table
from fuzzycore.errors import InputError
from fuzzycore.tasks.supervised.creation import read_examples, search_task
from fuzzycore.tasks.supervised.options import SupervisedOptions
from fuzzycore.tasks.task import Task
from islands.archipelago.options import SearchOptions
from islands.service.tasks.supervised_options import SupervisedJobOptions
from islands.service.tasks.testing import split_table


def supervised_task(options: SupervisedJobOptions, search: SearchOptions) -> Task:
    table = training_table(options, search.address)
    return learning_task(table, options if options.test_fold is None else options.for_learner, search)


def training_table(options: SupervisedJobOptions, address: str | None = None) -> Table | Chunks:
    """The job's table, without any test fold."""
    if options.table is None:
        raise InputError("The job names no table.")
    if options.test_fold is not None:
        return split_table(options.table, options)[0]
    return _large_parquet(options.table, options, address) or read_table(
        options.table, options.read, options.target
    )


def learning_task(
    table: Table | Chunks,
    options: SupervisedOptions,
    search: SearchOptions,
    inputs: Sequence[str] | None = None,
) -> Task:
    """The task of the default search, or of a published method.

    `inputs` are the columns that an array to predict from will have. The default is all but the target and weights.
    """
    options = options.matched_to(table.frame.columns if isinstance(table, Table) else table.columns)
    if options.method is None and not options.method_options:
        return search_task(table, options, inputs)
    from fuzzycore.methods.catalogue import choose_method
    from fuzzycore.methods.task import MethodTask

    method = choose_method(options, search.model_dump(exclude_defaults=True))
    options = method.settled(options)
    return MethodTask(method, read_examples(table, options, inputs), options)


def _large_parquet(table: str, options: SupervisedOptions, address: str | None) -> Chunks | None:
    """A large Parquet table as chunks, which are never all in memory, or None for any other table."""
    with reading_errors(table):
        is_parquet = table.lower().endswith(PARQUET) or holds_parquet(table)
    if options.lags or options.read != ReadOptions() or not is_parquet:
        return None
    chunks = ParquetChunks(table)
    # A plain path may exist on the driver alone. Every node can read a URL, such as file:///shared/t.parquet.
    if address and "://" in table:
        from islands.archipelago.runtimes.ray.shards import on_cluster

        chunks.spread = on_cluster
    return chunks if chunks.rows > LARGE else None
