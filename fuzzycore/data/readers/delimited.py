"""CSV and its relatives.

The csv module reads the first rows, and any file that is small or irregular. `regular` reads the rest.
No library finds the separator here: the sniffers of csv, CleverCSV and DuckDB all take the comma in a file
that starts `size, cm;weight, kg` and has decimal commas, and so would misread it in silence.
"""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from fuzzycore.data.columns.categories import labels_among
from fuzzycore.data.columns.cells import tidy
from fuzzycore.data.columns.numbers import decimal_mark, plain_numbers
from fuzzycore.data.columns.spellings import name_key
from fuzzycore.data.options import ReadOptions
from fuzzycore.data.readers.encodings import Content, decode
from fuzzycore.data.readers.large_csv import number_types, read_regular, table_end
from fuzzycore.data.readers.layout import HEAD_ROWS, FileCells, Layout, Row, filled, find_layout
from fuzzycore.errors import InputError
from fuzzycore.model.notes import line_number, log, row_offset
from fuzzycore.model.variable import Variable

if TYPE_CHECKING:
    from _csv import Reader


_HEAD_BYTES = 1 << 19
_HEAD_LINES = 30
_BATCH_CELLS = 500_000
_MOST_FOOTNOTES = 10
# One name over numbers with decimal commas, which would pass for a title over two columns.
_ONE_SERIES = re.compile(r"[^,;\t|\r\n]+([\r\n]++(-?\d[\d.]*+(,\d++)?|NA))++\s*")
# Several words or a leading mark. A lone number or word is more likely a row that was cut short.
_FOOTNOTE = re.compile(r"[^\w+.-]|--|\S*[^\W\d]\S* +\S")
_END = "\uffff"  # not a character, so no text holds it


def read_delimited(
    content: Content,
    path: str | None,
    options: ReadOptions,
    used: Mapping[str, Variable] | None = None,
    target: str | None = None,
) -> FileCells:
    """The cells as text or, in a large file, as numbers already where they are plain ones.

    `path` is a local file with the same `content`, if there is one. `used` are the columns of a model to predict
    with, and `target` is the column that a model is to learn.
    """
    options.refuse("delimited text", "sheet")
    head = _head(content)
    is_utf8 = not options.encoding and head.decode(errors="ignore").encode() == head and b"\0" not in head[:4]
    if not is_utf8:
        content, path = decode(content, options.encoding).encode(), None
        head = _head(content)
    text = head.decode().removeprefix("\ufeff")
    separator = options.separator or find_separator(text)
    reader = _reader(text, separator)
    rows, lines = [], [0]
    for row in islice(reader, HEAD_ROWS + (options.header_row or 0)):
        rows.append(row)
        lines.append(reader.line_num)
    layout = find_layout(rows, options.header_row, used)
    width = len(layout.names)
    some = _frame([row for row in rows[layout.start :] if len(row) == width], width)
    numbers = {name_key(name) for name, variable in (used or {}).items() if variable.reading == "number"}
    firsts = {
        at: cells if plain_numbers(cells) is not None else tidy(cells, options.missing_codes(name))
        for at, (name, cells) in enumerate(zip(layout.names, some, strict=True))
        if used is None or name_key(name) in numbers
    }
    decimal = options.decimal or decimal_mark(firsts.values())
    if decimal is None and separator == ";" and used is None:
        _refuse_doubtful_points(firsts.values())
    if len(head) < len(content):
        above = "".join(islice(io.StringIO(head.decode(), newline=""), lines[layout.start])).encode()
        # polars knows neither old Mac line ends nor a space before a quote.
        if above.count(b"\n") == lines[layout.start] and separator != " " and f'{separator} "' not in text:
            # Where the mark is still open, a column is a model's to read, by what its training table showed.
            is_open = (
                used is not None and decimal is None and (separator == ";" or _has_marks(firsts.values()))
            )
            # The target's fractions may be labels, such as 1.1 and 1.10.
            labels = [at for at in firsts if name_key(layout.names[at]) == name_key(target or "\0")]
            plain = [
                cells for at, cells in firsts.items() if at not in labels or not _are_few_fractions(cells)
            ]
            schema = {
                **some.schema,
                **({} if decimal == separator or is_open else number_types(plain, decimal)),
            }
            has_na_label = any(
                labels_among(["EU", *cells.unique()]) for cells in some if schema[cells.name] == pl.String
            )
            settled = options.model_copy(update={"separator": separator, "decimal": decimal})
            end = table_end(content, separator) if width > 1 else len(content)
            table = (content, path) if end == len(content) else (content[:end], None)
            if (frame := read_regular(*table, head, above, schema, settled, has_na_label)) is not None:
                with row_offset(0, lines[layout.start] + frame.height):  # footnotes get their note
                    _read_rows(content[end:].decode(errors="replace"), separator, layout._replace(start=0))
                return FileCells(layout.names, frame, decimal, separator)
        text = decode(content, None if is_utf8 else "utf-8")
    return FileCells(layout.names, _read_rows(text, separator, layout), decimal, separator)


def _refuse_doubtful_points(columns: Iterable[pl.Series]) -> None:
    """Semicolons go with either decimal mark, so beside them even 1.500 is in doubt."""
    for text in columns:
        doubtful = text.filter(text.str.contains(r"^[-+]?[1-9]\d{0,2}\.\d{3}$"))
        if len(doubtful) and decimal_mark([text]) is None:
            raise InputError(
                f"the point of {doubtful[0]!r} may mark decimals or thousands. "
                "Say which with --decimal '.' or --decimal ','."
            )


def _has_marks(columns: Iterable[pl.Series]) -> bool:
    return any(text.str.contains("[.,]").any() for text in columns)


def _are_few_fractions(text: pl.Series) -> bool:
    return _has_marks([text]) and text.n_unique() * 4 < len(text)


def _head(content: Content) -> bytes:
    """Whole lines from the start: enough of them to find the header, however wide they are."""
    end = 0
    for _ in range(_HEAD_LINES):
        if not (end := content.find(b"\n", end) + 1):
            return content[:]
    return content[: content.find(b"\n", max(end, _HEAD_BYTES)) + 1 or len(content)]


def _reader(text: str, separator: str) -> "Reader":
    csv.field_size_limit(2**31 - 1)
    return csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)


def find_separator(text: str) -> str:
    """The mark that cuts the most rows into equally many cells. A comma loses a tie: it may be a decimal."""

    def rows(separator: str) -> list[Row]:
        return [row for row in islice(_reader(text, separator), HEAD_ROWS) if any(map(str.strip, row))]

    def agreement(separator: str) -> tuple[int, bool]:
        widths = [len(row) for row in rows(separator)]
        tally = np.bincount(widths, minlength=3)
        agreeing = int(tally[2:].max())
        return 0 if widths[:1] == [1] and agreeing < tally[1] else agreeing, separator != ","

    if _ONE_SERIES.fullmatch(text):
        return ";"
    scores = {separator: agreement(separator) for separator in ",\t;|"}
    best = max(scores, key=scores.__getitem__)
    if scores[best][0]:
        return best
    spaced = rows(" ")
    return " " if len(spaced) > 2 and len({filled(row) for row in spaced}) == 1 < filled(spaced[0]) else ","


def _frame(rows: list[Row], width: int) -> pl.DataFrame:
    columns = zip(*rows, strict=True) if rows else [()] * width
    return pl.DataFrame([pl.Series(str(at), cells, pl.String) for at, cells in enumerate(columns)])


def _read_rows(text: str, separator: str, layout: Layout) -> pl.DataFrame:
    width = len(layout.names)
    rows = _data_rows(text, separator, layout)
    batches = iter(lambda: list(islice(rows, _BATCH_CELLS // width)), [])
    return pl.concat([_frame([], width), *(_frame(batch, width) for batch in batches)])


def _data_rows(text: str, separator: str, layout: Layout) -> Iterator[Row]:
    """Rows as wide as the header. Blank lines are none, unless they are the gaps of a single column."""
    # A quote that is never closed would swallow the rest of the file, and with it this last line.
    reader, width = _reader(f"{text}\n{_END}", separator), len(layout.names)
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
            raise _ragged(*footnotes[0], width, separator)
        elif len(row) == width or (len(row) >= named and not filled(row[width:])) or not filled(row):
            yield from [[""]] * blanks
            blanks = 0
            yield row if len(row) == width else [*row, *[""] * width][:width]
        else:
            raise _ragged(first, row, width, separator)
    if footnotes:
        log.warning(
            "Skipping the text below the table, from line %d: %r.", footnotes[0][0], footnotes[0][1][0][:60]
        )


def _ragged(line: int, row: Row, width: int, separator: str) -> InputError:
    return InputError(
        f"line {line} has {len(row)} cell{'s' * (len(row) != 1)}, but the header has {width}, "
        f"with {separator!r} between cells. Mend the line, or pass --separator or --header-row."
    )
