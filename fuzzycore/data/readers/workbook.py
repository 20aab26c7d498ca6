"""Read Excel and OpenDocument workbooks."""

import logging
from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import partial

import fastexcel
import polars as pl

from fuzzycore.data.columns.cells import NOT_CALCULATED, listed
from fuzzycore.data.options import ReadOptions
from fuzzycore.data.readers.layout import HEAD_ROWS, FileCells, find_layout
from fuzzycore.data.readers.sheets import percent_and_formula_columns, with_merged_cells_filled
from fuzzycore.errors import InputError, unknown
from fuzzycore.model.notes import log

# fastexcel warns of each empty column, for which we log a note of our own.
logging.getLogger("fastexcel").setLevel(logging.ERROR)

# In a column that also has text, fastexcel writes numbers with nine decimals at most, so 1e-11 becomes 0.
_ROUNDED = r"^-?(0|\d+\.\d+)$"


def read_workbook(content: bytes, options: ReadOptions, wanted: Collection[str] | None) -> FileCells:
    """The header and the cells of one sheet. A column with cells of several types is text.

    `wanted` are the columns of the model that is to predict.
    """
    try:
        book = fastexcel.read_excel(content)
        sheet = _sheet(book, options.sheet)
        rows = HEAD_ROWS + (options.header_row or 0)
        head = book.load_sheet(sheet, header_row=None, skip_rows=0, n_rows=rows, dtypes="string")
        top = head.to_polars()
        layout = find_layout(top.fill_null("").rows(), options.header_row, wanted)
        if layout.start == top.height:
            return FileCells(layout.names, top.clear())
        load = partial(book.load_sheet, sheet, header_row=None, skip_rows=layout.start)
        batch, errors = load(schema_sample_rows=None).to_arrow_with_errors()
        frame = pl.DataFrame(batch)
        if any(column.dtype == pl.String and column.str.contains(_ROUNDED).any() for column in frame):
            frame = pl.DataFrame(list(map(_unrounded, frame, load(dtypes="float").to_polars())))
    except fastexcel.FastExcelError as error:
        raise InputError(f"it is damaged or is not a workbook ({str(error).splitlines()[0]}).") from None
    corner = layout.start, head.selected_columns[0].absolute_index
    frame = _with_errors(frame, errors.errors if errors else [])
    if any(column.has_nulls() for column in frame):
        frame = with_merged_cells_filled(frame, content, sheet, corner)
    percent_columns, formula_columns = percent_and_formula_columns(content, sheet, corner, frame.width)
    for at in formula_columns:
        # A program that writes formulas without calculating them stores no result, or 0.
        if not frame.to_series(at).count() or frame.to_series(at).cast(pl.String).is_in(["0", "0.0"]).all():
            frame.replace_column(at, pl.Series(frame.columns[at], [NOT_CALCULATED] * frame.height))
    # An empty row is skipped like a blank line. In a sheet with one column it is a missing value.
    if frame.width > 1 and (blank := frame.select(pl.all_horizontal(pl.all().is_null())).to_series()).any():
        log.warning(
            "Skipping the sheet's empty rows, from row %d on.", layout.start + blank.arg_true()[0] + 1
        )
        frame = frame.filter(~blank)
    return FileCells(
        layout.names, pl.DataFrame(list(map(_as_integers, frame))), percent_columns=percent_columns
    )


def _with_errors(frame: pl.DataFrame, errors: Sequence[fastexcel.CellError]) -> pl.DataFrame:
    """Put #ERROR! into cells such as #DIV/0!, which fastexcel leaves empty."""
    by_column = defaultdict[int, list[int]](list)
    for error in errors:
        if "Error(" in error.detail and "Error(NA)" not in error.detail:
            by_column[error.offset_position[1]].append(error.offset_position[0])
    for at, rows in by_column.items():
        frame.replace_column(at, frame.to_series(at).cast(pl.String).scatter(rows, "#ERROR!"))
    return frame


def _sheet(book: fastexcel.ExcelReader, wanted: str | None) -> str:
    """The sheet that was asked for, or the one that holds nearly all the cells."""
    names = book.sheet_names
    if wanted is not None and wanted not in names:
        raise unknown("sheet", wanted, names)
    if wanted is not None or len(names) == 1:
        return wanted or names[0]
    sheets = [book.load_sheet(name, header_row=None, n_rows=1, dtypes="string") for name in names]
    sizes = {sheet.name: sheet.total_height * sheet.width for sheet in sheets if sheet.visible == "visible"}
    tables = [name for name, size in sizes.items() if size * 10 > max(sizes.values())] or names[:1]
    if len(tables) > 1:
        raise InputError(f"it has tables on the sheets {listed(tables)}. Choose one with --sheet.")
    if sum(map(bool, sizes.values())) > 1:
        log.warning("Reading the sheet %r; --sheet chooses another.", tables[0])
    return tables[0]


def _unrounded(cells: pl.Series, numbers: pl.Series) -> pl.Series:
    """The text column with all digits of its numbers, which are taken from a second reading as `numbers`."""
    if cells.dtype != pl.String:
        return cells
    is_rounded = cells.str.contains(_ROUNDED) & (cells.cast(pl.Float64, strict=False) != numbers)
    return numbers.cast(pl.String).zip_with(is_rounded.fill_null(False), cells).alias(cells.name)


def _as_integers(column: pl.Series) -> pl.Series:
    """The column as integers if all its numbers are whole. A workbook stores even the labels 0 and 1 as floats."""
    if column.dtype.is_float() and ((column % 1 == 0) & (column.abs() < 2**53)).all():
        return column.cast(pl.Int64)
    return column
