"""Parse the rows of a large delimited file with polars.

polars is much faster than the csv module, but it pads short rows in silence. So its result is used only if
the file has as many separators as full rows would have.
"""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl

from fuzzycore.data.columns.numbers import may_group_by_points, plain_numbers
from fuzzycore.data.columns.spellings import MISSING_CELLS
from fuzzycore.data.options import ReadOptions
from fuzzycore.data.readers.encodings import Content

Schema = Mapping[str, pl.DataType]
_BLOCK_BYTES = 1 << 20


def read_regular(
    content: Content,
    path: str | None,
    head: bytes,
    above: bytes,
    schema: Schema,
    options: ReadOptions,
    has_na_label: bool,
) -> pl.DataFrame | None:
    """The rows that follow the lines `above`, or None if the file is irregular.

    If any cell does not fit `schema`, all columns come as text. With `has_na_label`, NA may be a category,
    and is not taken for a missing value.
    """
    separator = options.separator or ","
    has_commas = options.decimal == "," != separator
    # Each spelling of a missing value slows polars down, so the first try has only those that the file starts with.
    missing = [
        *(spelling for spelling in MISSING_CELLS[1:] if not (has_na_label and spelling == "NA")),
        *options.missing_codes(""),
    ]
    seen = [spelling for spelling in missing if spelling.encode() in head]
    for types, spellings in ((schema, seen), (schema, missing), (dict.fromkeys(schema, pl.String()), [])):
        try:
            frame = pl.read_csv(
                path or content[:],
                has_header=False,
                schema={name: pl.Float64 if dtype == pl.Int64 else dtype for name, dtype in types.items()},
                separator=separator,
                skip_lines=above.count(b"\n"),
                null_values=spellings or None,
                decimal_comma=has_commas,
                glob=False,
            )
        # polars raises OSError for text that starts like a compressed file, as the header x^2 does.
        except (pl.exceptions.PolarsError, OSError):
            continue
        # Even with decimal commas, polars takes the point in 1.500 for a decimal mark.
        if has_commas and types is schema and _count_outside_text(".", frame, content, len(above)):
            continue
        regular = _without_blanks(frame, content, len(above), separator)
        return None if regular is None else _with_integers(regular, types)
    return None


def table_end(content: Content, separator: str) -> int:
    """The position at which footnotes may start: the last lines, which have neither a separator nor a quote."""
    last = content.rfind(separator.encode())
    end = content.find(b"\n", max(last, content.rfind(b'"', last))) + 1
    return end if end and content[end:].strip() else len(content)


def number_types(columns: list[pl.Series], decimal: str | None) -> Schema:
    """Types for the columns whose first cells are plain numbers. Codes such as 007, or of 16 digits, stay text."""
    types = {}
    for text in columns:
        if not text.count() or text.str.contains(r"^0\d+$|^-?\d{16}").any():
            continue
        if (decimal == "," and text.str.contains(".", literal=True).any()) or may_group_by_points(text):
            continue
        if (numbers := plain_numbers(text.str.replace(",", ".") if decimal == "," else text)) is not None:
            types[text.name] = numbers.dtype
    return types


def _with_integers(frame: pl.DataFrame, schema: Schema) -> pl.DataFrame:
    """Turn columns back into integers. They were parsed as floats, in case a later cell had a fraction."""
    for at, dtype in enumerate(schema.values()):
        if dtype == pl.Int64:
            floats = frame.to_series(at)
            whole = floats.cast(pl.Int64, strict=False)
            if whole.null_count() == floats.null_count() and (whole == floats).all():
                frame.replace_column(at, whole)
    return frame


def _without_blanks(frame: pl.DataFrame, content: Content, start: int, separator: str) -> pl.DataFrame | None:
    """The frame without the rows that blank lines became, or None if a line may have been short."""
    if frame.width == 1 or not frame[:, -1].has_nulls():
        return frame
    found = _count_outside_text(separator, frame, content, start)
    if found == frame.height * (frame.width - 1):
        return frame
    frame = frame.filter(pl.any_horizontal(pl.all().is_not_null()))
    return frame if found == frame.height * (frame.width - 1) else None


def _count_outside_text(mark: str, frame: pl.DataFrame, content: Content, start: int) -> int:
    """How often the file has `mark` from `start` on, other than in the frame's text cells."""
    data = np.frombuffer(content, np.uint8)[start:]
    blocks = (data[at : at + _BLOCK_BYTES] for at in range(0, len(data), _BLOCK_BYTES))
    with ThreadPoolExecutor(pl.thread_pool_size()) as pool:
        found = sum(pool.map(lambda block: int(np.count_nonzero(block == ord(mark))), blocks))
    if mark != "." and content.find(b'"', start) < 0:
        return found  # A cell holds a separator only between quotes.
    texts = frame.select(pl.col(pl.String).str.count_matches(mark, literal=True).cast(pl.Int64).sum())
    return found - sum(column.item() for column in texts)
