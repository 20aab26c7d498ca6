"""A training table that is too large to search whole. It is only read chunk by chunk, in parallel."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, TypeVar

import polars as pl

from fuzzycore.cpus import usable_cpus
from fuzzycore.data.columns.interpretation import Table, interpret
from fuzzycore.data.options import ReadOptions

Result = TypeVar("Result")
# Calls a function on each number below a count, in threads or on a cluster, and yields the results in order.
Spreader = Callable[[Callable[[int], Any], int], Iterator[Any]]

# A table with more rows than this is searched on a sample.
LARGE = 200_000
_BATCH_ROWS, _BATCH_CELLS = 1 << 17, 1 << 22


def in_threads(function: Callable[[int], Result], count: int) -> Iterator[Result]:
    with ThreadPoolExecutor(min(usable_cpus(), 8)) as threads:
        yield from threads.map(function, range(count))


class Chunks(ABC):
    """A table of `rows` rows, cut into `count` chunks. `spread` says where the work on the chunks runs."""

    columns: list[str]
    rows: int
    count: int
    spread: Spreader = staticmethod(in_threads)

    @abstractmethod
    def batches(self, chunk: int, columns: Sequence[str]) -> Iterator[pl.DataFrame]:
        """These columns of one chunk, a batch of rows at a time."""

    def map(
        self, work: Callable[[int, Iterator[pl.DataFrame]], Result], columns: Sequence[str]
    ) -> Iterator[Result]:
        """Call `work` with each chunk's number and its batches, and yield the results in order."""
        return self.spread(_Work(self, work, list(dict.fromkeys(columns))), self.count)

    def interpreted(self, rows: pl.DataFrame, target: str) -> Table:
        """A sample of the rows as a training table.

        The target is not converted, so that it stays as the chunks have it.
        """
        table = interpret(pl.DataFrame([column for column in rows if column.name != target]), ReadOptions())
        columns = [rows[name] if name == target else table.frame[name] for name in rows.columns]
        return Table(pl.DataFrame(columns), table.notations)

    def read_all(self) -> pl.DataFrame:
        """All rows at once, for a table that turns out to be small."""
        batches = [batch for chunk in range(self.count) for batch in self.batches(chunk, self.columns)]
        return pl.concat(batches, how="vertical_relaxed") if batches else pl.DataFrame(schema=self.columns)

    @property
    def batch_rows(self) -> int:
        return min(_BATCH_ROWS, _BATCH_CELLS // len(self.columns))


@dataclass(frozen=True)
class _Work:
    """The work on one chunk, as an object that can be sent to another process."""

    chunks: Chunks
    work: Callable[[int, Iterator[pl.DataFrame]], Any]
    columns: list[str]

    def __call__(self, chunk: int) -> Any:
        return self.work(chunk, self.chunks.batches(chunk, self.columns))


class FrameChunks(Chunks):
    """A table that is already in memory."""

    def __init__(self, table: Table) -> None:
        self.frame, self.notations = table.frame, table.notations
        self.columns, self.rows = self.frame.columns, self.frame.height
        self.count = -(-self.rows // _BATCH_ROWS)

    def interpreted(self, rows: pl.DataFrame, target: str) -> Table:
        return Table(rows, self.notations)

    def batches(self, chunk: int, columns: Sequence[str]) -> Iterator[pl.DataFrame]:
        rows = self.frame.slice(chunk * _BATCH_ROWS, _BATCH_ROWS)
        return pl.DataFrame([rows[name] for name in columns]).iter_slices(self.batch_rows)

    def __reduce__(self) -> tuple:
        """Send no rows to the workers, which search only the sample."""
        return FrameChunks, (Table(self.frame.clear()),)
