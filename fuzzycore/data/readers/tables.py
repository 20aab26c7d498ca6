"""Read a whole file as a table with typed columns, either to learn from or for a model to predict."""

from collections.abc import Sequence
from pathlib import PurePath

import polars as pl

from fuzzycore.data.columns.cells import name_of
from fuzzycore.data.columns.conversion import Source, converted
from fuzzycore.data.columns.interpretation import Table, interpret
from fuzzycore.data.columns.names import named, variables_by_column
from fuzzycore.data.frames import check_width
from fuzzycore.data.options import ReadOptions
from fuzzycore.data.readers.arff import is_arff, read_arff
from fuzzycore.data.readers.delimited import read_delimited
from fuzzycore.data.readers.encodings import decode
from fuzzycore.data.readers.files import file_content, reading_errors
from fuzzycore.data.readers.layout import FileCells, without_empty_end, without_notes_below
from fuzzycore.data.readers.parquet import PARQUET, ParquetChunks, holds_parquet
from fuzzycore.data.readers.totals import ends_with_total, total_rows
from fuzzycore.errors import InputError
from fuzzycore.model.notes import grouped_notes, held_notes, log, log_note
from fuzzycore.model.variable import Variable

WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read_table(path: str, options: ReadOptions, target: str | None = None) -> Table:
    """The table to learn from at `path`, a file or an fsspec URL. `target` is the column to predict, if any."""
    with reading_errors(path):
        found, may_have_totals = _cells(str(path), options, None, target)
        cells, percent_cells = _named(found, None)
        cells = without_notes_below(without_empty_end(cells)) if may_have_totals else cells
        with held_notes() as notes:
            table = interpret(cells, options, target, found.decimal, percent_cells)
        if may_have_totals and cells.height and (totals := total_rows(cells, table.frame)):
            more = f", and {len(totals) - 1:,} more like it" * (len(totals) > 1)
            notes = [f"Leaving out row {totals[0] + 1}, which is a total of other rows{more}."]
            cells = cells.filter(~pl.int_range(cells.height, eager=True).is_in(totals))
            table = interpret(cells, options, target, found.decimal, percent_cells)
    for note in notes:
        log_note(note)
    if not cells.height:
        raise InputError(f"{path} has column names but no rows.")
    return table


def read_rows(path: str, options: ReadOptions, variables: Sequence[Variable]) -> pl.DataFrame:
    """Every row of a table to predict. The variables' columns are converted, and the others stay as they are."""
    used = variables_by_column(variables)
    with reading_errors(path):
        found, may_have_totals = _cells(str(path), options, used, None)
        cells, percent_cells = _named(found, used)
        source = Source(options, found.decimal, found.separator, percent_cells)
        return last_rows(cells, used, source) if may_have_totals else with_converted(cells, used, source)


def last_rows(
    cells: pl.DataFrame, used: dict[str, Variable], source: Source, sums_above: pl.DataFrame | None = None
) -> pl.DataFrame:
    """Convert the last rows of a file, without any empty rows or total at its end.

    `sums_above` is one row with the column sums of any earlier batches.
    """
    cells = without_empty_end(cells)
    if cells.height > 2 and ends_with_total(cells, used, source, sums_above):
        log.warning("Skipping the last row, which is the total of the others.")
        cells = cells.head(-1)
    return with_converted(cells, used, source)


@grouped_notes()
def with_converted(cells: pl.DataFrame, used: dict[str, Variable], source: Source) -> pl.DataFrame:
    """The frame with the model's columns converted, and the others as they are."""
    found = converted({column.name: column for column in cells if column.name in used}, used, source)
    return pl.DataFrame([found.get(column.name, column).alias(column.name) for column in cells])


def _named(found: FileCells, used: dict[str, Variable] | None) -> tuple[pl.DataFrame, set[str]]:
    """The cells under their names, and the names of the columns of percentages."""
    cells = named(found.names, found.frame, used)
    marks = pl.DataFrame([[at] if column.count() else [None] for at, column in enumerate(found.frame)])
    places = named(found.names, marks, used) if found.percent_columns else pl.DataFrame()
    return cells, {name_of(each) for each in places if each.item() in found.percent_columns}


def _cells(
    path: str, options: ReadOptions, used: dict[str, Variable] | None, target: str | None
) -> tuple[FileCells, bool]:
    """The file's cells, and whether its format is one that people lay out by hand, with totals and footnotes."""
    if holds_parquet(path):
        refuse_layout_options(options)
        frame = ParquetChunks(path).read_all()
        return FileCells(frame.columns, frame), False
    content, local = file_content(path)
    if content[:4] == b"PAR1" and (content[-4:] == b"PAR1" or path.lower().endswith(PARQUET)):
        refuse_layout_options(options)
        scan = pl.scan_parquet(local or content[:], glob=False, hive_partitioning=False)
        check_width(len(scan.collect_schema()))
        return FileCells((frame := scan.collect()).columns, frame), False
    if content[:4] in WORKBOOK_STARTS:
        from fuzzycore.data.readers.workbook import read_workbook

        options.refuse("a workbook", "encoding", "separator")
        return read_workbook(content[:], options, used), True
    if is_arff(content[:100_000]) or PurePath(path).suffix.lower() == ".arff":
        options.refuse("ARFF", "separator", "header_row", "sheet")
        return FileCells(*read_arff(decode(content, options.encoding)), decimal="."), False
    return read_delimited(content, local, options, used, target), True


def refuse_layout_options(options: ReadOptions) -> None:
    options.refuse("Parquet", "encoding", "separator", "header_row", "sheet")
