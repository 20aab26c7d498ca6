"""A table too large to search whole. It is only ever gone through chunk by chunk, and small results come back."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, TypeVar

import polars as pl

from fuzzycore.data.columns.interpretation import Table, interpret
from fuzzycore.data.options import ReadOptions

Result = TypeVar("Result")
# Runs a function on each number below a count, wherever it likes, and gives the results in order.
Spreader = Callable[[Callable[[int], Any], int], Iterator[Any]]

# A table with more rows than this is searched on a sample.
LARGE = 200_000
_BATCH_ROWS, _BATCH_CELLS = 1 << 17, 1 << 22


def in_threads(function: Callable[[int], Result], count: int) -> Iterator[Result]:
    with ThreadPoolExecutor(min(len(os.sched_getaffinity(0)), 8)) as threads:
        yield from threads.map(function, range(count))


class Chunks(ABC):
    columns: list[str]
    rows: int
    count: int
    spread: Spreader = staticmethod(in_threads)

    @abstractmethod
    def batches(self, chunk: int, columns: Sequence[str]) -> Iterator[pl.DataFrame]: ...

    def map(
        self, work: Callable[[int, Iterator[pl.DataFrame]], Result], columns: Sequence[str]
    ) -> Iterator[Result]:
        """What `work` makes of each chunk's number and batches, in order."""
        return self.spread(_Work(self, work, list(dict.fromkeys(columns))), self.count)

    def interpreted(self, rows: pl.DataFrame, target: str) -> Table:
        """Some of the rows, with any numbers and dates in text converted. The target stays as every chunk has it."""
        table = interpret(pl.DataFrame([column for column in rows if column.name != target]), ReadOptions())
        columns = [rows[name] if name == target else table.frame[name] for name in rows.columns]
        return Table(pl.DataFrame(columns), table.notations)

    def whole(self) -> pl.DataFrame:
        """All rows at once, for a table that turns out to be small."""
        batches = [batch for chunk in range(self.count) for batch in self.batches(chunk, self.columns)]
        return pl.concat(batches, how="vertical_relaxed") if batches else pl.DataFrame(schema=self.columns)

    @property
    def batch_rows(self) -> int:
        return min(_BATCH_ROWS, _BATCH_CELLS // len(self.columns))


@dataclass(frozen=True)
class _Work:
    chunks: Chunks
    work: Callable[[int, Iterator[pl.DataFrame]], Any]
    columns: list[str]

    def __call__(self, chunk: int) -> Any:
        return self.work(chunk, self.chunks.batches(chunk, self.columns))


class FrameChunks(Chunks):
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
        """Workers search the sample, so the table stays with the process that holds it."""
        return FrameChunks, (Table(self.frame.clear()),)
