"""Reading a table and printing CSV, a batch of rows at a time."""

import io
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from typing import Any

import polars as pl

from fuzzycore.data.options import ReadOptions
from fuzzycore.data.readers.batches import read_batches
from fuzzycore.errors import InputError, checked
from fuzzycore.model.model import Model
from fuzzycore.model.notes import held_notes
from fuzzycore.model.variable import Variable
from fuzzycore.quoting import printable, spreadsheet_text

_MOST_ROWS = 200_000


def model_batches(
    model: Model, table: str, reading: dict[str, Any], more: Sequence[Variable] = ()
) -> Iterator[tuple[int, pl.DataFrame]]:
    """Batches of the table, each with the number of rows before it. `more` are read besides the model's variables."""
    return read_batches(table, checked(ReadOptions, reading), [*more, *model.variables])


def whole_table(model: Model, table: str, reading: dict[str, Any]) -> pl.DataFrame:
    return pl.concat([frame for _, frame in model_batches(model, table, reading)], how="vertical_relaxed")


def training_rows(model: Model, source: str) -> pl.DataFrame | None:
    """The first rows of a run's own table, if that is a local file that still has the model's columns."""
    from islands.service.runs.folder import RunFolder
    from islands.service.runs.opening import is_model_file

    with suppress(InputError), held_notes():
        job = None if is_model_file(source) else RunFolder(source).job()
        if job and job.table and Path(job.table).is_file():
            batches = takewhile(
                lambda batch: batch[0] < _MOST_ROWS, read_batches(job.table, job.read, model.variables)
            )
            rows = pl.concat([frame for _, frame in batches], how="vertical_relaxed")
            model.values(rows)
            return rows
    return None


def cell_text(text: str) -> str:
    """Text for CSV on stdout. A program gets control characters as typed; a terminal does not."""
    return spreadsheet_text(printable(text) if sys.stdout.isatty() else text)


def csv_printer() -> Callable[..., None]:
    """A function that prints frames as one CSV, under the first frame's names or the `header` given."""
    is_first = True

    def print_frame(frame: pl.DataFrame, header: list[str] | None = None) -> None:
        nonlocal is_first
        if is_first:
            names = pl.DataFrame([[cell_text(name)] for name in header or frame.columns])
            _write(names)
            is_first = False
        _write(pl.DataFrame([_as_cells(column) for column in frame]))

    return print_frame


def _as_cells(column: pl.Series) -> pl.Series:
    if column.dtype == pl.Boolean:
        return column.cast(pl.String).str.to_titlecase()
    if column.dtype != pl.String:
        return column
    changes = {text: safe for text in column.unique().drop_nulls() if (safe := cell_text(text)) != text}
    return column.replace(changes) if changes else column


def _write(frame: pl.DataFrame) -> None:
    # Through Python's own stream, so that a closed pipe raises the error that the command ends quietly on.
    text = io.BytesIO()
    frame.write_csv(text, include_header=False)
    sys.stdout.buffer.write(text.getbuffer())
    sys.stdout.buffer.flush()
