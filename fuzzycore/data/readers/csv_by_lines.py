"""Parse delimited text with Python's csv module.

This is slow, but it sees how many cells each line has. So it can skip footnotes, and name the line of a row
that is too short or of a quote that is never closed.
"""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING

import polars as pl

from fuzzycore.data.readers.layout import Layout, Row, filled
from fuzzycore.errors import InputError
from fuzzycore.model.notes import line_number, log

if TYPE_CHECKING:
    from _csv import Reader

_BATCH_CELLS = 500_000
_MOST_FOOTNOTES = 10
# A footnote has several words or starts with a mark such as *. A lone number or word is more likely a row that
# was cut short.
_FOOTNOTE = re.compile(r"[^\w+.-]|--|\S*[^\W\d]\S* +\S")
_END = "\uffff"  # a Unicode noncharacter, which no text holds


def csv_reader(text: str, separator: str) -> "Reader":
    csv.field_size_limit(2**31 - 1)
    return csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)


def text_frame(rows: list[Row], width: int) -> pl.DataFrame:
    """The rows as a frame of text columns, which are named by their positions."""
    columns = zip(*rows, strict=True) if rows else [()] * width
    return pl.DataFrame([pl.Series(str(at), cells, pl.String) for at, cells in enumerate(columns)])


def read_line_by_line(text: str, separator: str, layout: Layout) -> pl.DataFrame:
    """The rows of data, as a frame of text columns."""
    width = len(layout.names)
    rows = _data_rows(text, separator, layout)
    batches = iter(lambda: list(islice(rows, _BATCH_CELLS // width)), [])
    return pl.concat([text_frame([], width), *(text_frame(batch, width) for batch in batches)])


def _data_rows(text: str, separator: str, layout: Layout) -> Iterator[Row]:
    """The rows of data, each as wide as the header.

    Blank lines are skipped, except in a table of one column, where they are missing values.
    """
    # A quote that is never closed swallows the rest of the file. An extra last line shows when that happens.
    reader, width = csv_reader(f"{text}\n{_END}", separator), len(layout.names)
    named = max(at for at, name in enumerate(layout.names) if name) + 1
    footnotes: list[tuple[int, Row]] = []
    blanks = line = 0
    for number, row in enumerate(reader):
        first, line = line_number(line + 1), reader.line_num
        if row and row[-1].endswith(_END):
            if row != [_END]:
                raise InputError(f"a quote that opens in line {first} is never closed.")
            break
        if number < layout.start:
            continue
        if len(row) <= 1 and not filled(row):
            blanks += width == 1
        elif len(row) == 1 < width and len(footnotes) < _MOST_FOOTNOTES and _FOOTNOTE.match(row[0]):
            footnotes.append((first, row))
        elif footnotes:
            raise _ragged_row_error(*footnotes[0], width, separator)
        elif len(row) == width or (len(row) >= named and not filled(row[width:])) or not filled(row):
            yield from [[""]] * blanks
            blanks = 0
            yield row if len(row) == width else [*row, *[""] * width][:width]
        else:
            raise _ragged_row_error(first, row, width, separator)
    if footnotes:
        log.warning(
            "Skipping the text below the table, from line %d: %r.", footnotes[0][0], footnotes[0][1][0][:60]
        )


def _ragged_row_error(line: int, row: Row, width: int, separator: str) -> InputError:
    return InputError(
        f"line {line} has {len(row)} cell{'s' * (len(row) != 1)}, but the header has {width}, "
        f"with {separator!r} between cells. Mend the line, or pass --separator or --header-row."
    )
