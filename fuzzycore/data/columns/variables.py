"""Choose the columns of a training table that become variables."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import replace
from typing import cast

import polars as pl

from fuzzycore.data.columns.categories import cell_counts, natural_order, usual_spellings
from fuzzycore.data.columns.cells import (
    is_text,
    listed,
    name_of,
    refuse_sheet_errors,
    sample,
    tidy,
    with_safe_name,
)
from fuzzycore.data.columns.dates import century_around, from_serials, may_be_dates
from fuzzycore.data.columns.identifiers import (
    counts_rows,
    is_free_text,
    is_mostly_distinct,
    is_named_as_date,
    is_named_as_id,
)
from fuzzycore.data.columns.interpretation import Table
from fuzzycore.data.columns.numbers import word_among_numbers
from fuzzycore.data.columns.spellings import SERIALS
from fuzzycore.data.columns.values import calendar_unit
from fuzzycore.data.frames import check_width
from fuzzycore.errors import InputError
from fuzzycore.model.notation import Notation
from fuzzycore.model.notes import grouped_notes, log, note
from fuzzycore.model.variable import CALENDAR_NAMES, Reading, Variable

MAX_CATEGORIES = 2000
MAX_CATEGORIES_IN_ALL = 200_000
_SAMPLE = 20_000

# The reasons for leaving a column out.
_EMPTY = "no values"
_CONSTANT = "one value only"
_IDENTIFIER = "an identifier of rows"
_FREE_TEXT = "free text"
_NESTED = "neither numbers, text nor dates"


@grouped_notes()
def choose_variables(table: Table, keep: Collection[str] = ()) -> list[Variable]:
    """Variables, without terms yet, for the columns that a rule can use. The others are logged.

    Columns in `keep` are never taken for identifiers or free text.
    """
    frame = table.frame
    check_width(frame.width)
    if frame.height < 2:
        found = "1 sample (row)" if frame.height else "no rows"
        raise InputError(f"The table has {found}, and a model needs at least 2 rows to learn from.")
    variables: list[Variable] = []
    left_out, categories = defaultdict(list), 0
    for column in frame:
        chosen = _variables(with_safe_name(column), column.name in keep, frame.width == 1)
        if isinstance(chosen, str):
            left_out[chosen].append(column.name)
            continue
        notation = _completed_notation(
            table.notations.get(column.name, Notation()), with_safe_name(column), chosen[0]
        )
        variables += [replace(variable, notation=notation) for variable in chosen]
        categories += len(chosen[0].categories)
        if categories > MAX_CATEGORIES_IN_ALL:
            raise InputError(
                f"The table has more than {MAX_CATEGORIES_IN_ALL:,} categories in all, which is the limit. "
                "Exclude some columns."
            )
    reasons = [f"{listed(names)} ({reason})" for reason, names in left_out.items()]
    if not variables:
        why = f". These are left out: {'; '.join(reasons)}" * bool(reasons)
        raise InputError(f"The table has no usable column besides the target{why}.")
    for reason in reasons:
        log.warning("Leaving out %s.", reason)
    ordered = [variable.column for variable in variables if variable.reading == "ordered"]
    if inferred := [name for name in ordered if frame[name].dtype != pl.Enum]:
        log.warning("Reading %s as ordered categories.", listed(inferred))
    return _with_distinct_names(variables, set(frame.columns))


def _variables(column: pl.Series, keep: bool, alone: bool) -> list[Variable] | str:
    """The column's variables, or the reason why it has none. `alone` says that it is the table's only input."""
    dtype = column.dtype
    if dtype.is_nested() or dtype in (pl.Object, pl.Binary):
        return _NESTED
    if not column.count():
        return _EMPTY
    refuse_sheet_errors(column)
    if dtype == pl.String and (some := sample(column.drop_nulls(), _SAMPLE)).str.contains(r"\d").any():
        if may_be_dates(some):
            note(
                "dates that are read as text",
                f"{name_of(column)!r} looks like dates, but many cells cannot be read so. It is text.",
            )
        elif word := word_among_numbers(some):
            chosen = _from_text(column, keep)
            if not isinstance(chosen, str):
                note(
                    "words among numbers that are read as categories",
                    f"Reading {name_of(column)!r} as categories, since cells such as {word!r} stand among "
                    "its numbers. If they stand for missing values, name them with --gaps.",
                )
            return chosen
    if is_text(column) or dtype == pl.Boolean:
        return _from_text(column, keep)
    if dtype == pl.Duration:
        return _from_numbers(column.dt.total_microseconds() / 1e6, True, alone)
    return _from_dates(column) if dtype.is_temporal() else _from_numbers(column, keep, alone)


def _completed_notation(notation: Notation, column: pl.Series, variable: Variable) -> Notation:
    """The notation, plus what the values imply for two-digit years and percent signs in a table to predict."""
    if variable.is_calendar and column.dtype != pl.Time and notation.first_year is None:
        dates = from_serials(column) if column.dtype.is_numeric() else column
        return replace(notation, first_year=century_around(dates))
    if variable.reading != "number" or notation.unit or notation.percent or not column.dtype.is_numeric():
        return notation
    sizes = sample(column, _SAMPLE).cast(pl.Float64).drop_nans().abs()
    largest, typical = cast(float, sizes.max() or 0), cast(float, sizes.median() or 0)
    # Numbers in between may be fractions above 1 or small percentages. A percent sign is then refused.
    return replace(
        notation, percent="fraction" if largest <= 1 else "points" if typical > 1 and largest > 5 else None
    )


def _from_numbers(column: pl.Series, keep: bool, alone: bool) -> list[Variable] | str:
    low, high = cast(float, column.min()), cast(float, column.max())
    if low is None or low != low:
        return _EMPTY
    if low == high:
        return _from_text(column.fill_nan(None) if column.dtype.is_float() else column, keep)
    if SERIALS[0] <= low and high <= SERIALS[1] and is_named_as_date(column.name):
        note(
            "serial numbers that are read as dates",
            f"Reading {name_of(column)!r} as a spreadsheet's serial dates.",
        )
        return _from_dates(from_serials(column))
    if not keep and low % 1 == 0 and high % 1 == 0:
        if not alone and counts_rows(column, low, high):
            return _IDENTIFIER
        if is_named_as_id(column.name):
            some = sample(column.drop_nulls(), _SAMPLE).cast(pl.Float64).drop_nans()
            if (some % 1 == 0).all():
                # An id that many rows share, such as a shop's, names a group and has no order.
                is_shared = some.n_unique() <= min(len(some) / 4, MAX_CATEGORIES)
                return _from_text(column.cast(pl.Int64, strict=False), True) if is_shared else _IDENTIFIER
    return [Variable(name_of(column), name_of(column))]


def _from_text(column: pl.Series, keep: bool) -> list[Variable] | str:
    name, dtype = name_of(column), column.dtype
    if not keep and dtype != pl.Enum:
        some = tidy(sample(column.drop_nulls(), _SAMPLE), labels=["NA"]).drop_nulls()
        if len(some) and is_free_text(some):
            return _FREE_TEXT
        if is_mostly_distinct(some):
            return _IDENTIFIER
    counted, counts = cell_counts(column.cast(pl.String)), Counter[str]()
    for cell, usual in usual_spellings(counted, name).items():
        counts[usual] += counted[cell]
    # A column with one value that is often missing is a tick box, and does tell rows apart.
    if len(counts) < 2 and not 0 < counts.total() <= 0.95 * len(column):
        return _CONSTANT if counts else _EMPTY
    levels = tuple(dtype.categories) if isinstance(dtype, pl.Enum) else natural_order(list(counts))
    if levels and len(counts) > 2:
        return [Variable(name, name, "ordered", categories=levels)]
    if len(counts) > MAX_CATEGORIES:
        note(
            "too many categories",
            f"{name!r} has {len(counts):,} categories. Rules can name the {MAX_CATEGORIES:,} commonest.",
        )
    commonest = sorted(counts, key=lambda category: (-counts[category], category))[:MAX_CATEGORIES]
    return [Variable(name, name, "category", categories=tuple(sorted(commonest)))]


def _from_dates(column: pl.Series) -> list[Variable] | str:
    """A variable for the date itself, and one each for month, weekday and time of day if the dates repeat them."""
    name = name_of(column)
    if column.min() == column.max():
        return _CONSTANT
    if column.dtype == pl.Time:
        return [Variable(name, name, "hour")]
    variables = [Variable(name, name, "date")]
    days = (cast(int, (ticks := column.dt.epoch("s")).max()) - cast(int, ticks.min())) / 86_400
    some = sample(column.drop_nulls(), _SAMPLE)
    units: list[Reading] = []
    if days > 365:
        units.append("month")
    # The weekday of monthly figures is an accident of the calendar.
    if days >= 13 and some.dt.day().n_unique() > 4:
        units.append("weekday")
    for unit in units:
        seen = calendar_unit(column, unit).drop_nulls().unique().sort()
        if len(seen) > 1:
            names = tuple(CALENDAR_NAMES[unit][at] for at in seen)
            variables.append(Variable(f"{name} ({unit})", name, unit, categories=names))
    if days >= 1 and column.dtype == pl.Datetime and some.dt.time().n_unique() > 1:
        variables.append(Variable(f"{name} (time of day)", name, "hour"))
    return variables


def _with_distinct_names(variables: list[Variable], taken: set[str]) -> list[Variable]:
    """Add an apostrophe to a name such as "when (month)" if the table has a column of that name."""
    for at, variable in enumerate(variables):
        if variable.name != variable.column:
            name = variable.name
            while name in taken:
                name += "'"
            taken.add(name)
            variables[at] = replace(variable, name=name)
    return variables
