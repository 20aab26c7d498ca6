"""What all kinds of column need: trimming text, finding missing values, and reporting unreadable cells."""

from collections.abc import Callable, Collection, Sequence
from typing import TypeVar

import polars as pl

from fuzzycore.data.columns.spellings import MISSING_CELLS
from fuzzycore.errors import InputError
from fuzzycore.model.notation import Notation
from fuzzycore.model.notes import note, row_number
from fuzzycore.model.unusual import count_unusual

Rows = TypeVar("Rows", pl.Series, pl.DataFrame)

# Among numbers and dates these are missing values, in any letter case. Elsewhere they may be categories.
MISSING_AMONG_NUMBERS = (
    *(cell.lower() for cell in MISSING_CELLS),
    "-",
    "--",
    "\N{EN DASH}",
    "\N{EM DASH}",
    ".",
    "none",
    "missing",
)
# What the workbook reader puts in a cell whose formula has no stored result.
NOT_CALCULATED = "#NOT CALCULATED!"
_SHEET_ERROR = r"^#[A-Z][A-Z/0_ ]*[!?]$"
_ROWS_FOR_STREAMING = 100_000


def sample(rows: Rows, size: int) -> Rows:
    """At most `size` rows, the same ones on every call. They are random, since every n-th row could
    follow a cycle.
    """
    if len(rows) <= size:
        return rows
    return rows.sample(size, seed=0)


def with_safe_name(column: pl.Series) -> pl.Series:
    """The column under a name that is safe to work with. polars takes a name such as ^x$ for a regular expression."""
    name = column.name
    return column.alias(name + "\0") if name.startswith("^") and name.endswith("$") else column


def name_of(column: pl.Series) -> str:
    """The column's original name, also after `with_safe_name`."""
    return column.name.removesuffix("\0")


def on_all_cores(column: pl.Series, step: Callable[[pl.Expr], pl.Expr]) -> pl.Series:
    """Apply an expression to a column as a lazy query, which uses all cores. A method of the column would use one."""
    query = column.to_frame("cells").lazy().select(step(pl.col("cells")))
    return (
        query.collect(engine="streaming" if len(column) > _ROWS_FOR_STREAMING else "in-memory")
        .to_series()
        .alias(column.name)
    )


def is_text(column: pl.Series) -> bool:
    return isinstance(column.dtype, pl.String | pl.Categorical | pl.Enum)


def tidy(column: pl.Series, codes: Sequence[str] = (), labels: Collection[str] = ()) -> pl.Series:
    """The cells as text without spaces around it, and with null for each missing value.

    `codes` are the user's own codes for a missing value, which match in any letter case. `labels` are
    categories such as NA, which must not be taken for missing values.
    """
    text = on_all_cores(with_safe_name(column), lambda cells: cells.cast(pl.String).str.strip_chars())
    is_missing = text.is_in([spelling for spelling in MISSING_CELLS if spelling not in labels])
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
    """Refuse a column that is mostly spreadsheet errors such as #DIV/0!. A few of them are only missing values."""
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
    """The rows in which the tidy `text` is not missing, but its converted `values` are null."""
    rows = (values.is_null() & text.is_not_null()).arg_true()
    return (
        rows.filter(~text.gather(rows).str.to_lowercase().is_in(MISSING_AMONG_NUMBERS)) if len(rows) else rows
    )


def are_typos(unreadable: int, readable: int) -> bool:
    """Whether the unreadable cells are few enough to be typing errors in a column of numbers or dates."""
    return unreadable * 9 <= readable or (unreadable == 1 and readable >= 3)


def cell_in_row(text: pl.Series, row: int) -> str:
    return f"{text[row][:60]!r} in row {row_number(row)}"


def note_unreadable(text: pl.Series, rows: pl.Series, kind: str) -> None:
    """Log that these rows do not hold `kind`, such as "a number". During a prediction, count them instead."""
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
    """The first few names in quotes, for a note of one line."""
    return ", ".join(map(repr, names[:most])) + f" and {len(names) - most:,} more" * (len(names) > most)
