"""Convert the columns of a table to predict in the way that the model's training table was read."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from math import log10
from typing import cast

import polars as pl

from fuzzycore.data.columns.cells import (
    cell_in_row,
    is_text,
    name_of,
    note_unreadable,
    refuse_sheet_errors,
    sample,
    tidy,
    unreadable_rows,
    with_safe_name,
    without_codes,
)
from fuzzycore.data.columns.dates import date_order, to_dates
from fuzzycore.data.columns.interpretation import Table
from fuzzycore.data.columns.names import own_name
from fuzzycore.data.columns.numbers import Cells, ambiguous, decimal_mark, plain_numbers, split_units
from fuzzycore.data.columns.spellings import truth_values
from fuzzycore.data.options import ReadOptions
from fuzzycore.errors import InputError
from fuzzycore.model.notation import DateOrder, DecimalMark, Notation
from fuzzycore.model.variable import Variable

# These suffixes change the size of a number. Any other unit only says what it measures.
_MULTIPLES = ("k", "K", "M", "B", "bn", "mn", "thousand", "million", "billion")


@dataclass(frozen=True)
class Source:
    """What the user and the file say about how cells are written. It may differ from the training table."""

    options: ReadOptions = ReadOptions()  # noqa: RUF009 (it is frozen)
    decimal: DecimalMark | None = None  # the mark that earlier rows showed
    separator: str | None = None
    percent_cells: Collection[str] = ()  # the columns of fractions that a workbook shows as percentages


def converted(
    columns: Mapping[str, pl.Series], used: Mapping[str, Variable], source: Source
) -> dict[str, pl.Series]:
    """Each column in the type that its variable in `used` needs.

    Only these columns are evidence for the decimal mark and for the order of day and month.
    """
    options, found, texts = source.options, {}, dict[str, pl.Series]()
    for name, column in columns.items():
        variable, column = used[name], with_safe_name(column)
        codes = (*variable.missing_codes, *options.missing_codes(name))
        refuse_sheet_errors(column)
        if variable.categories and not variable.is_calendar:
            found[name] = tidy(column, codes, variable.categories) if codes else column
        elif is_text(column) or (variable.is_calendar and (column.dtype.is_numeric() or not column.count())):
            texts[name] = tidy(column, codes)
        else:
            found[name] = without_codes(column, codes)
    numbers = [sample(text, 1000) for name, text in texts.items() if not used[name].is_calendar]
    decimal = source.decimal or decimal_mark(numbers)
    order = date_order((text for name, text in texts.items() if used[name].is_calendar), by_custom=False)
    for name, text in texts.items():
        if (variable := used[name]).is_calendar:
            found[name] = _dates(variable.notation or Notation(), text, options.date_order, order)
        else:
            codes = (*variable.missing_codes, *options.missing_codes(name))
            found[name] = without_codes(_numbers(variable, text, source, decimal), codes)
    for name in found.keys() & source.percent_cells:
        if (
            (notation := used[name].notation)
            and notation.percent == "points"
            and found[name].dtype.is_numeric()
        ):
            found[name] = found[name] * 100
    return found


def _dates(
    notation: Notation, text: pl.Series, given: DateOrder | None, usual: DateOrder | None
) -> pl.Series:
    """The column as dates.

    The order of day and month is the user's (`given`), or else the one that the column's own cells show.
    Failing that, it is the training table's or that of the other columns (`usual`), unless those two
    disagree.
    """
    orders = {notation.date_order, usual} - {None}
    order = given or date_order([text], by_custom=not orders) or (orders.pop() if len(orders) == 1 else None)
    values = to_dates(text, order, notation.first_year)
    note_unreadable(text, unreadable_rows(text, values), "a date")
    return values


def _numbers(variable: Variable, text: pl.Series, source: Source, usual: DecimalMark | None) -> pl.Series:
    """The column as numbers in the variable's unit. `usual` is the decimal mark of the table's other columns."""
    plain, stored = plain_numbers(text), variable.notation and variable.notation.decimal
    may_have_commas = "," in (source.options.decimal, usual, stored) or source.separator == ";"
    if plain is not None and (plain.dtype.is_integer() or not may_have_commas):
        return plain
    cells, factor = _in_own_unit(variable, text, split_units(text))
    values = cells.numbers(
        source.options.decimal or _decimal_mark_of(variable, text, cells, source.separator, usual)
    )
    if factor != 1:
        values = (values / factor).zip_with((cells.units == "%").fill_null(False), values.cast(pl.Float64))
    if values.count() < text.count():
        words = text.str.to_lowercase().replace_strict(truth_values(variable.span), default=None)
        values = values.fill_null(words.cast(values.dtype))
    note_unreadable(text, unreadable_rows(text, values), "a number")
    return values


def _in_own_unit(variable: Variable, text: pl.Series, cells: Cells) -> tuple[Cells, int]:
    """The cells that are in the variable's unit, and the divisor for any percentages. Another unit is refused."""
    if (notation := variable.notation) is None:
        return cells.in_unit(cells.shared_unit()), 1
    own, units, is_percent = notation.unit, cells.units, cells.units == "%"
    if own:
        # A single letter's case matters, as in m and M.
        differs = units.str.to_lowercase() != own.lower() if len(own) > 1 else units != own
    else:
        differs = units.is_in(_MULTIPLES) | (is_percent & (notation.percent is None))
    if len(rows := differs.arg_true()):
        learned = f"in {own}" if own else "as plain numbers"
        raise InputError(
            f"The column {name_of(text)!r} holds {cell_in_row(text, rows[0])}, but the model learned it "
            f"{learned}. Convert the column."
        )
    if own:
        return cells, 1
    if is_percent.any():
        return cells.in_unit("%"), 100 if notation.percent == "fraction" else 1
    return cells.in_unit(cells.shared_unit()), 1


def _decimal_mark_of(
    variable: Variable, text: pl.Series, cells: Cells, separator: str | None, usual: DecimalMark | None
) -> DecimalMark:
    """The column's decimal mark: the one that its cells show, or else the training table's.

    If the rest of this table contradicts the training table, the size of the numbers decides.
    """
    if own := decimal_mark([text]):
        return own
    stored, doubtful = variable.notation and variable.notation.decimal, cells.ambiguous_cells
    if not len(doubtful):
        return usual or stored or "."
    here = usual or {",": ".", ";": ","}.get(separator or "")
    if stored and here in (None, stored):
        return stored
    if not stored and (usual or (separator != ";" and "," not in doubtful[0])):
        return usual or "."
    # The two readings are a thousand times apart, so at most one is of the size that training saw.
    for mark in (".", ","):
        typical = cast(float, cells._replace(digits=doubtful).numbers(mark).abs().median())
        if variable.fill and abs(log10(typical / abs(variable.fill))) < 1:
            return mark
    if stored and not usual:
        return stored
    raise ambiguous(text, doubtful[0])


def in_own_units(table: Table, variables: Iterable[Variable]) -> pl.DataFrame:
    """The frame of a training table, with percentages scaled as the variables of an earlier model have them.

    A column in another unit than its variable's is refused.
    """
    frame = table.frame.clone()
    for variable in variables:
        name = own_name(variable.column, frame.columns)
        if variable.reading != "number" or not (written := table.notations.get(name)):
            continue
        column, factor = with_safe_name(frame[name]), 1.0
        if written.unit:
            text = column.cast(pl.String) + f" {written.unit}"
            units = (
                pl.Series([written.unit])
                .extend_constant(written.unit, len(text) - 1)
                .set(text.is_null(), None)
            )
            factor = 1 / _in_own_unit(variable, text, Cells(text, units))[1]
        elif written.percent == "fraction" and variable.notation and variable.notation.percent == "points":
            factor = 100.0
        if factor != 1:
            frame.replace_column(frame.columns.index(name), (column * factor).alias(name))
    return frame
