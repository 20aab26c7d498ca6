"""What all text cells share: stray spaces, spellings of a gap, and notes about cells that cannot be read."""

from collections.abc import Callable, Collection, Sequence
from typing import TypeVar

import polars as pl

from fuzzycore.data.columns.spellings import GAPS
from fuzzycore.errors import InputError
from fuzzycore.model.notation import Notation
from fuzzycore.model.notes import note, row_number
from fuzzycore.model.unusual import count_unusual

Rows = TypeVar("Rows", pl.Series, pl.DataFrame)

# These are gaps among numbers and dates, in any letter case, but may well be the names of categories.
BLANKS = (*(gap.lower() for gap in GAPS), "-", "--", "\N{EN DASH}", "\N{EM DASH}", ".", "none", "missing")
# What the workbook reader puts in a cell whose formula has no stored result.
NOT_CALCULATED = "#NOT CALCULATED!"
_SHEET_ERROR = r"^#[A-Z][A-Z/0_ ]*[!?]$"
_MANY = 100_000  # rows


def sample(rows: Rows, size: int) -> Rows:
    """At most `size` rows, the same ones each time. They are drawn, as a stride could follow a cycle."""
    if len(rows) <= size:
        return rows
    return rows.sample(size, seed=0)


def with_safe_name(column: pl.Series) -> pl.Series:
    """The column under a name that is safe to work with: polars takes ^...$ for a pattern."""
    name = column.name
    return column.alias(name + "\0") if name.startswith("^") and name.endswith("$") else column


def name_of(column: pl.Series) -> str:
    """The name as it was typed, whether or not the column is `with_safe_name`."""
    return column.name.removesuffix("\0")


def on_all_cores(column: pl.Series, step: Callable[[pl.Expr], pl.Expr]) -> pl.Series:
    """A step of work on a column. As a method of the column it would take one core."""
    query = column.to_frame("cells").lazy().select(step(pl.col("cells")))
    return (
        query.collect(engine="streaming" if len(column) > _MANY else "in-memory")
        .to_series()
        .alias(column.name)
    )


def is_text(column: pl.Series) -> bool:
    return isinstance(column.dtype, pl.String | pl.Categorical | pl.Enum)


def tidy(column: pl.Series, codes: Sequence[str] = (), labels: Collection[str] = ()) -> pl.Series:
    """The cells as text without spaces around it, and null for each spelling of a missing value.

    `codes` are more such spellings, in any letter case. Those of the usual ones that are in `labels` stay.
    """
    text = on_all_cores(with_safe_name(column), lambda cells: cells.cast(pl.String).str.strip_chars())
    is_missing = text.is_in([spelling for spelling in GAPS if spelling not in labels])
    if codes:
        is_missing |= text.str.to_lowercase().is_in([code.lower() for code in codes])
        is_missing |= _is_code(text.str.replace(",", ".", literal=True), codes)
    return text.set(is_missing, None) if is_missing.any() else text


def without_codes(column: pl.Series, codes: Sequence[str]) -> pl.Series:
    """Numbers or dates with null in place of each code for a missing value, such as -9999 or 9999-12-31."""
    if codes and column.dtype in (pl.Date, pl.Datetime):
        return column.set(column.cast(pl.Date).cast(pl.String).is_in(codes).fill_null(False), None)
    return column.set(_is_code(column, codes), None) if codes and column.dtype.is_numeric() else column


def _is_code(column: pl.Series, codes: Sequence[str]) -> pl.Series:
    dtype = pl.Float32 if column.dtype == pl.Float32 else pl.Float64
    wanted = pl.Series(Notation(missing=tuple(codes)).missing_numbers, dtype=dtype)
    return column.cast(dtype, strict=False).is_in(wanted.implode()).fill_null(False)


def refuse_sheet_errors(column: pl.Series) -> None:
    """A spreadsheet's error here and there is a missing value. A column full of them is a broken formula."""
    if column.dtype != pl.String:
        return
    cells = sample(with_safe_name(column).drop_nulls(), 1000)
    errors = cells.filter(cells.str.contains(_SHEET_ERROR))
    if (errors == NOT_CALCULATED).any():
        raise InputError(
            f"The column {name_of(column)!r} holds formulas that were never calculated. "
            "Open the workbook in a spreadsheet program, and save it again."
        )
    if len(errors) > max(len(cells) / 2, 2):
        raise InputError(
            f"The column {name_of(column)!r} is filled with the error {errors[0]}. Mend its formula."
        )


def unreadable_rows(text: pl.Series, values: pl.Series) -> pl.Series:
    """The rows at which tidy `text` holds something, and `values` has no reading of it."""
    rows = (values.is_null() & text.is_not_null()).arg_true()
    return rows.filter(~text.gather(rows).str.to_lowercase().is_in(BLANKS)) if len(rows) else rows


def are_slips(unreadable: int, readable: int) -> bool:
    """Whether unreadable cells are so few that they are slips in a column of the readable kind."""
    return unreadable * 9 <= readable or (unreadable == 1 and readable >= 3)


def cell_in_row(text: pl.Series, row: int) -> str:
    return f"{text[row][:60]!r} in row {row_number(row)}"


def note_unread(text: pl.Series, rows: pl.Series, kind: str) -> None:
    """Say that these rows hold something else than `kind`, or count them for the prediction that is under way."""
    if not len(rows):
        return
    name, example = name_of(text), cell_in_row(text, rows[0])
    if not count_unusual(name, f"not {kind} and taken as missing", len(rows), example):
        more = f", like {len(rows) - 1:,} more of its cells" * (len(rows) > 1)
        note(
            "unreadable cells that are taken as missing",
            f"The column {name!r} holds {example}, which is not {kind}{more}. "
            f"Taking {'them' if more else 'it'} as missing.",
        )


def listed(names: Sequence[str], most: int = 8) -> str:
    """Names for a note of one line."""
    return ", ".join(map(repr, names[:most])) + f" and {len(names) - most:,} more" * (len(names) > most)
