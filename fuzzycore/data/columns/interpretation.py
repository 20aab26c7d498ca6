"""Decide, once, what each column of a training table holds and how its cells are written."""

import unicodedata
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace

import polars as pl

from fuzzycore.data.columns.categories import cell_counts, labels_among, usual_spellings
from fuzzycore.data.columns.cells import (
    is_text,
    name_of,
    note_unreadable,
    on_all_cores,
    sample,
    tidy,
    unreadable_rows,
    with_safe_name,
    without_codes,
)
from fuzzycore.data.columns.dates import as_dates, date_order, may_be_date
from fuzzycore.data.columns.numbers import are_numbered_labels, as_numbers, decimal_mark
from fuzzycore.data.columns.spellings import MISSING_CELLS, NO, YES, category_key, name_key
from fuzzycore.data.options import ReadOptions
from fuzzycore.model.notation import DecimalMark, Notation
from fuzzycore.model.notes import grouped_notes

_MOST_CATEGORIES = 2000


@dataclass(frozen=True)
class Table:
    """A training table: its columns as numbers, dates and categories, and how each of them was written."""

    frame: pl.DataFrame
    notations: Mapping[str, Notation] = field(default_factory=dict)


@grouped_notes()
def interpret(
    frame: pl.DataFrame,
    options: ReadOptions,
    target: str | None = None,
    decimal: DecimalMark | None = None,
    percent_cells: Collection[str] = (),
) -> Table:
    """Convert each text column to the type that its cells show, with null for each missing value.

    `decimal` is the decimal mark, if the file has already shown one. `percent_cells` names the columns of
    fractions that a workbook displays as percentages.
    """
    options.check_columns(frame.columns)
    codes = {name: options.missing_codes(name) for name in frame.columns}
    settled = {column.name for column in frame if not codes[column.name] and _is_plain_category(column)}
    columns = [
        column if column.name in settled else _without_missing(with_safe_name(column), codes[column.name])
        for column in frame
    ]
    texts = [column for column in columns if column.dtype == pl.String and column.name not in settled]
    decimal = options.decimal or decimal or decimal_mark(sample(text, 1000) for text in texts)
    order, notations = options.date_order or date_order(texts), {}

    def by_cells(text: pl.Series) -> tuple[pl.Series, Notation]:
        if target and name_key(name_of(text)) == name_key(target) and are_numbered_labels(text):
            return text, Notation()
        kind, found = "a number", as_numbers(text, options.decimal, decimal)
        if found is None:
            kind, found = "a date", as_dates(text, options.date_order, order)
        if found is None:
            return _with_one_spelling(text), Notation()
        note_unreadable(text, unreadable_rows(text, found[0]), kind)
        return found

    for at, (name, column) in enumerate(zip(frame.columns, columns, strict=True)):
        notation = Notation(decimal=decimal if column.dtype.is_numeric() else None)
        if column.dtype == pl.String and name not in settled:
            column, notation = by_cells(column)
        if name in percent_cells:
            notation = replace(notation, percent="fraction")
        columns[at] = without_codes(column, codes[name]).alias(name)
        notations[name] = replace(notation, missing=codes[name]) if codes[name] else notation
    return Table(pl.DataFrame(columns), notations)


def _is_plain_category(column: pl.Series) -> bool:
    """Whether the column holds a few words with one tidy spelling each, so that it can be left as it is."""
    if column.dtype != pl.String or with_safe_name(column).head(5000).n_unique() > _MOST_CATEGORIES:
        return False
    distinct = on_all_cores(with_safe_name(column), pl.Expr.unique).drop_nulls()
    if len(distinct) > _MOST_CATEGORIES:
        return False
    words = distinct.to_list()
    are_words = all(
        word[:1].isalpha()
        and word == unicodedata.normalize("NFC", word.strip())
        and word not in MISSING_CELLS
        and not may_be_date(word)
        for word in words
    )
    keys = set(map(category_key, words))
    return are_words and len(keys) == len(words) and len(keys & {*YES, *NO}) <= 2


def _without_missing(column: pl.Series, codes: tuple[str, ...]) -> pl.Series:
    if not is_text(column) or (column.dtype != pl.String and not codes):
        return column
    labels = labels_among(sample(column, 5000).cast(pl.String).unique().drop_nulls())
    text = tidy(column, codes, labels)
    if isinstance(column.dtype, pl.Enum):
        return text.cast(
            pl.Enum(tidy(column.dtype.categories, codes, labels).drop_nulls().unique(maintain_order=True))
        )
    return text.cast(column.dtype)


def _with_one_spelling(text: pl.Series) -> pl.Series:
    """The column with one spelling for each category. That matters most if the column is the target."""
    if sample(text, 5000).n_unique() > _MOST_CATEGORIES:
        return text
    usual = usual_spellings(cell_counts(text), name_of(text))
    changes = {cell: spelling for cell, spelling in usual.items() if cell != spelling}
    return text.replace(changes) if changes else text
