"""Find the table among the rows of a file: below any titles, and above empty rows and footnotes."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import pairwise
from typing import NamedTuple

import polars as pl

from fuzzycore.data.columns.cells import MISSING_AMONG_NUMBERS, with_safe_name
from fuzzycore.data.columns.spellings import MISSING_CELLS, name_key
from fuzzycore.data.frames import check_width
from fuzzycore.errors import InputError
from fuzzycore.model.notation import DecimalMark
from fuzzycore.model.notes import log

Row = Sequence[str]
HEAD_ROWS = 200
_MOST_TITLE_ROWS = 50
_NUMBER = re.compile(r"[-+]?[.,]?\d[\d.,]*([eE][-+]?\d+)?")
_MEASURE = (
    r"(([kcmµμnd]?(g|m|l|s|mol)|mmhg|[kmh]?(pa|w|wh|hz|j|n|v)|bar|psi|lbs?|ft|in|mi|min|h|hrs?|bpm|rpm|ppm|°[cf]|%)[23²³]?"
    r"|(year|yr|month|week|day|hour|chunk|unit)s?|usd|eur|gbp|[$€£¥])"
)
_UNIT = re.compile(rf"\(.*\)|\[.*\]|{_MEASURE}(/{_MEASURE})*", re.IGNORECASE)


class Layout(NamedTuple):
    names: list[str]  # as typed, but for spaces around them; some may be empty
    start: int  # the number of rows above the first row of data


class FileCells(NamedTuple):
    """A file's header and cells, with what its format shows about how to read them."""

    names: list[str]
    frame: pl.DataFrame
    decimal: DecimalMark | None = None  # the mark that the first rows show
    separator: str | None = None
    # The positions of the columns of fractions that a workbook displays as percentages.
    percent_columns: frozenset[int] = frozenset()


def filled(row: Row) -> int:
    """The number of cells in the row that are not blank."""
    return sum(map(bool, map(str.strip, row)))


def find_layout(rows: Sequence[Row], header_row: int | None, wanted: Collection[str] | None = None) -> Layout:
    """Find the header among a file's first rows, unless `header_row` gives it.

    In a table to predict, the header is the first row with the most of the `wanted` names. A row of units
    below it is then skipped only if no row of data could look like it.
    """
    if not any(map(filled, rows)):
        raise InputError("it is empty.")
    check_width(max(map(len, rows)))
    if header_row == 0:
        return Layout([f"x{at}" for at in range(len(next(filter(filled, rows))))], 0)
    if header_row is not None:
        if header_row > len(rows) or not filled(rows[header_row - 1]):
            raise InputError(f"row {header_row}, which --header-row names, is empty.")
        return Layout([cell.strip() for cell in rows[header_row - 1]], header_row)
    keys = set(map(name_key, wanted or ()))
    matches = [len(keys.intersection(map(name_key, row))) for row in rows[:_MOST_TITLE_ROWS]] if keys else [0]
    at = matches.index(max(matches)) if max(matches) else _header(rows)
    names = [cell.strip() for cell in rows[at]]
    if _is_data(names) and not max(matches):
        raise InputError(
            f"row {at + 1} holds numbers where column names belong. Pass --header-row 0 if the table has "
            f"no names, or --header-row {at + 1} if these are its names."
        )
    if any(map(filled, rows[:at])) or all(map(_is_number, names)):
        log.warning("Reading from row %d, as the column names. If they are not, pass --header-row.", at + 1)
    if len(rows) > at + 2 and _is_units(rows[at + 1], rows[at + 2 :], is_strict=wanted is not None):
        log.warning("Skipping row %d, which holds units and no data.", at + 2)
        at += 1
    return Layout(names, at + 1)


def _is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell.strip()))


def _is_words(row: Row) -> bool:
    return not any(_is_number(cell) or cell.strip() in MISSING_CELLS[1:] for cell in row)


def _header(rows: Sequence[Row]) -> int:
    """The position of the header: the first row that fills most of the table's width, or a fuller one just below."""
    counts = [filled(row) for row in rows]
    tally = Counter(count for count in counts if count)
    width = max(tally, key=lambda count: (tally[count] * count, count))
    # A frame that was saved with its index has no name for the first column.
    first = next(
        at
        for at, count in enumerate(counts)
        if count * 2 > width or (count == 1 and width == len(rows[at]) == 2 and not rows[at][0].strip())
    )
    # Names of column groups, or pairs such as "Exported, Monday", may be wide enough to pass for a header.
    for at in range(first + 1, min(first + _MOST_TITLE_ROWS, len(rows) - 1)):
        is_fuller = counts[at] > max(counts[first:at]) or (
            counts[at] == width <= 2 and not counts[at - 1] and at > first + width
        )
        if (
            is_fuller
            and _is_words(rows[at])
            and not any(map(_is_words, filter(filled, rows[at + 1 : at + 9])))
        ):
            return at
        if counts[at] > 2:
            break
    return first


def _is_data(names: Row) -> bool:
    """Whether a supposed header is mostly numbers. Rising numbers, such as years or wavelengths, do
    count as names.
    """
    numbers = [name for name in names if _is_number(name)]
    values = (
        pl.Series(numbers, dtype=pl.String).str.replace(",", ".").cast(pl.Float64, strict=False).drop_nulls()
    )
    rises = len(values) > 1 and all(a < b for a, b in pairwise(values))
    return len(numbers) * 2 > filled(names) and not rises


def _is_units(row: Row, below: Sequence[Row], is_strict: bool) -> bool:
    """Whether `row` has words above the columns of numbers, and no numbers. With `is_strict` they must be
    known units.
    """
    below = [other for other in below[:20] if len(other) == len(row) and filled(other)]
    if not below or not _is_words(row):
        return False
    over = [
        cell.strip()
        for at, cell in enumerate(row)
        if sum(_is_number(other[at]) for other in below) * 2 > len(below)
    ]
    units = [cell for cell in over if cell.lower() not in MISSING_AMONG_NUMBERS]
    words = [cell for cell in map(str.strip, row) if cell not in ("", "-")]
    are_known = bool(units) and all(map(_UNIT.fullmatch, words))
    if is_strict or are_known:
        return are_known
    return len(words) == len(units) > 1 or len(set(units)) > 1 or any(cell[0] in "([" for cell in units)


def _last_filled(column: pl.Series) -> int:
    column = with_safe_name(column)
    is_filled = column != "" if column.dtype == pl.String else column.is_not_null()
    return max(is_filled.arg_true().tail(1), default=-1)


def without_empty_end(frame: pl.DataFrame) -> pl.DataFrame:
    """The frame without the empty rows that a spreadsheet saves below a table."""
    last = frame.height - 1
    if last > 0 and frame.width > 1 and all(cell in (None, "") for cell in frame.row(last)):
        last = max(map(_last_filled, frame))
    # A single one may well be a row of data in which every value is missing.
    if 0 <= last < frame.height - 2:
        log.warning("Skipping the %d empty rows at the end.", frame.height - last - 1)
        return frame.head(last + 1)
    return frame


def without_notes_below(frame: pl.DataFrame) -> pl.DataFrame:
    """A training table without its last rows that are empty, or that hold only a few words in their first cell."""
    height = frame.height
    while height > max(frame.height - _MOST_TITLE_ROWS, 0):
        first, *others = (cell.strip() if isinstance(cell, str) else cell for cell in frame.row(height - 1))
        is_note = len(others) > 0 and isinstance(first, str) and " " in first
        if any(cell not in (None, "") for cell in others) or not (is_note or first in (None, "")):
            break
        if is_note:
            log.warning("Skipping the text below the table: %r.", first[:60])
        height -= 1
    return frame.head(height)
