"""What fastexcel leaves out of a sheet: merged cells, percent formats and formulas."""

import io
import re
import warnings
import zipfile
from itertools import islice

import numpy as np
import polars as pl

from fuzzycore.errors import InputError

Corner = tuple[int, int]  # the sheet's row and column of the first cell of data, from 0
_FIRST_ROWS = 20


def with_merged_cells_filled(frame: pl.DataFrame, content: bytes, sheet: str, corner: Corner) -> pl.DataFrame:
    """Repeat the value of each cell that is merged downwards. The file stores it in the first row only."""
    from python_calamine import CalamineWorkbook

    if "content.xml" in _parts(content):
        if re.search(
            rb'number-rows-spanned="(?!1")', zipfile.ZipFile(io.BytesIO(content)).read("content.xml")
        ):
            raise InputError("it has cells that are merged across rows. Split them, or save it as .xlsx.")
        return frame
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    ranges = book.get_sheet_by_name(sheet, load_merged_cells=True).merged_cell_ranges
    sources: dict[int, np.ndarray] = {}
    for (top, left), (bottom, _) in ranges or ():
        first, at = top - corner[0], left - corner[1]
        if first >= 0 and 0 <= at < frame.width:
            if at not in sources:
                sources[at] = np.arange(frame.height)
            sources[at][first : bottom - corner[0] + 1] = first
    return pl.DataFrame(
        [column.gather(sources[at]) if at in sources else column for at, column in enumerate(frame)]
    )


def percent_and_formula_columns(
    content: bytes, sheet: str, corner: Corner, width: int
) -> tuple[frozenset[int], set[int]]:
    """The columns of an .xlsx file that start with percentages, and those with formulas that may be uncalculated."""
    if "xl/workbook.xml" not in (parts := _parts(content)):
        return frozenset(), set()
    archive = zipfile.ZipFile(io.BytesIO(content))
    # Formats 9 and 10 are the built-in percentages. Most workbooks have neither, and are not opened again.
    has_percentages = "xl/styles.xml" in parts and re.search(
        rb'numFmtId="(9|10)"|%', archive.read("xl/styles.xml")
    )
    awaits_calculation = (
        b"fullCalcOnLoad" in archive.read("xl/workbook.xml") or "xl/calcChain.xml" not in parts
    )
    if not (has_percentages or awaits_calculation):
        return frozenset(), set()
    from openpyxl import load_workbook

    with warnings.catch_warnings(action="ignore"):
        rows = load_workbook(io.BytesIO(content), read_only=True)[sheet].iter_rows(
            min_row=corner[0] + 1, min_col=corner[1] + 1, max_col=corner[1] + width
        )
        cells = [
            (at, cell)
            for row in islice(rows, _FIRST_ROWS)
            for at, cell in enumerate(row)
            if cell.value is not None
        ]
    # A percent sign in quotes or after a backslash is only printed, and leaves the number as it is.
    percentages = frozenset(at for at, cell in cells if "%" in re.sub(r'"[^"]*"|\\.', "", cell.number_format))
    return percentages, {at for at, cell in cells if cell.data_type == "f" and awaits_calculation}


def _parts(content: bytes) -> list[str]:
    """The files inside a workbook. The old .xls format has none."""
    return zipfile.ZipFile(io.BytesIO(content)).namelist() if content.startswith(b"PK") else []
