"""Read CSV and other delimited text: find how the file is laid out, and hand its rows to a parser.

`csv_by_polars` parses a large, regular file. `csv_by_lines` parses the first rows of every file, and all rows
of a file that is small or that polars cannot be trusted with.
"""

import io
from collections.abc import Iterable, Mapping
from itertools import islice

import polars as pl

from fuzzycore.data.columns.categories import labels_among
from fuzzycore.data.columns.cells import tidy
from fuzzycore.data.columns.numbers import decimal_mark, plain_numbers
from fuzzycore.data.columns.spellings import name_key
from fuzzycore.data.options import ReadOptions
from fuzzycore.data.readers.csv_by_lines import csv_reader, read_line_by_line, text_frame
from fuzzycore.data.readers.csv_by_polars import Schema, number_types, read_regular, table_end
from fuzzycore.data.readers.encodings import Content, decode
from fuzzycore.data.readers.layout import HEAD_ROWS, FileCells, Layout, find_layout
from fuzzycore.data.readers.separator import find_separator
from fuzzycore.errors import InputError
from fuzzycore.model.notes import row_offset
from fuzzycore.model.variable import Variable

_HEAD_BYTES = 1 << 19
_HEAD_LINES = 30


def read_delimited(
    content: Content,
    path: str | None,
    options: ReadOptions,
    used: Mapping[str, Variable] | None = None,
    target: str | None = None,
    names: list[str] | None = None,
) -> FileCells:
    """The header and the cells. Cells are text, except that a large file's plain numbers are already converted.

    `path` is a local file with the same `content`, if there is one. `used` are the columns of the model that
    is to predict, and `target` is the column that a model is to learn. With `names`, the content is a later
    block of a file with these columns, and has no header.
    """
    options.refuse("delimited text", "sheet")
    head = _head(content)
    is_utf8 = not options.encoding and head.decode(errors="ignore").encode() == head and b"\0" not in head[:4]
    if not is_utf8:
        content, path = decode(content, options.encoding).encode(), None
        head = _head(content)
    text = head.decode().removeprefix("\ufeff")
    separator = options.separator or find_separator(text)
    reader = csv_reader(text, separator)
    rows, lines = [], [0]
    for row in islice(reader, HEAD_ROWS + (options.header_row or 0)):
        rows.append(row)
        lines.append(reader.line_num)
    layout = Layout(names, 0) if names else find_layout(rows, options.header_row, used)
    width, lines_above = len(layout.names), lines[layout.start]
    first_rows = text_frame([row for row in rows[layout.start :] if len(row) == width], width)
    candidates = _possible_numbers(first_rows, layout.names, options, used)
    decimal = options.decimal or decimal_mark(candidates.values())
    if decimal is None and separator == ";" and used is None:
        _refuse_ambiguous_points(candidates.values())
    if len(head) < len(content):
        above = "".join(islice(io.StringIO(head.decode(), newline=""), lines_above)).encode()
        # polars handles neither old Mac line ends nor a space before a quote.
        if above.count(b"\n") == lines_above and separator != " " and f'{separator} "' not in text:
            settled = options.model_copy(update={"separator": separator, "decimal": decimal})
            types = _types_to_parse(candidates, layout.names, settled, used is not None, target)
            schema = {**first_rows.schema, **types}
            has_na_label = any(
                labels_among(["EU", *cells.unique()]) for cells in first_rows if cells.name not in types
            )
            end = table_end(content, separator) if width > 1 else len(content)
            table = (content, path) if end == len(content) else (content[:end], None)
            if (frame := read_regular(*table, head, above, schema, settled, has_na_label)) is not None:
                # The lines below the table are read only to log them as footnotes, or to refuse them.
                with row_offset(0, lines_above + frame.height):
                    below = content[end:].decode(errors="replace")
                    read_line_by_line(below, separator, layout._replace(start=0))
                return FileCells(layout.names, frame, decimal, separator)
        text = decode(content, None if is_utf8 else "utf-8")
    return FileCells(layout.names, read_line_by_line(text, separator, layout), decimal, separator)


def _possible_numbers(
    first_rows: pl.DataFrame, names: list[str], options: ReadOptions, used: Mapping[str, Variable] | None
) -> dict[int, pl.Series]:
    """The first cells of each column that may hold numbers, by its position. For a model, those that it needs."""
    numbers = {name_key(name) for name, variable in (used or {}).items() if variable.reading == "number"}
    return {
        at: cells if plain_numbers(cells) is not None else tidy(cells, options.missing_codes(name))
        for at, (name, cells) in enumerate(zip(names, first_rows, strict=True))
        if used is None or name_key(name) in numbers
    }


def _types_to_parse(
    candidates: dict[int, pl.Series],
    names: list[str],
    options: ReadOptions,
    is_for_model: bool,
    target: str | None,
) -> Schema:
    """The types of the columns that polars may parse as numbers. All others stay text."""
    if options.decimal == options.separator:
        return {}
    # If the file has not shown its decimal mark, the model's training table decides it later.
    if (
        is_for_model
        and options.decimal is None
        and (options.separator == ";" or _has_marks(candidates.values()))
    ):
        return {}
    # The target's fractions may be labels, such as 1.1 and 1.10.
    plain = [
        cells
        for at, cells in candidates.items()
        if name_key(names[at]) != name_key(target or "\0") or not _are_few_fractions(cells)
    ]
    return number_types(plain, options.decimal)


def _refuse_ambiguous_points(columns: Iterable[pl.Series]) -> None:
    """Files with semicolons use either decimal mark, so in them even 1.500 is ambiguous."""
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
