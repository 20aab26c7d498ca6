"""Find the rows of a spreadsheet that are totals or subtotals of other rows, and so are not data."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np
import polars as pl

from fuzzycore.data.columns.cells import with_safe_name
from fuzzycore.data.columns.conversion import Source, converted
from fuzzycore.model.notes import held_notes
from fuzzycore.model.variable import Variable

_LABEL = r"(?i)\b((sub|grand)[ -]?)?(totals?|sum|(zwischen)?summe|gesamt|totaal|totale|итого)\b|合计|合計|小计|小計"
# The search for subtotals stops at these limits. The first and the last row are checked in a table of any length.
_MOST_COLUMNS, _MOST_ROWS, _MOST_LABELS, _MOST_LEVELS = 8, 20_000, 5000, 20
# The relative tolerance for sums of floats, which were rounded when they were saved.
_ROUNDING = 1e-3
# In a row without a label, one matching column is evidence only if it adds up at least this many rows.
_MANY_ROWS = 10


@np.errstate(all="ignore")
def total_rows(cells: pl.DataFrame, typed: pl.DataFrame) -> list[int]:
    """The rows of a training table that add up a group of other rows, or several such groups.

    `cells` is the table as it was written, and `typed` is the same with its numbers converted.
    """
    numbers = [with_safe_name(column) for column in typed if column.dtype.is_numeric()]
    numbers = numbers[: _MOST_COLUMNS // 2] + numbers[_MOST_COLUMNS // 2 :][-_MOST_COLUMNS // 2 :]
    last, found = typed.height - 1, list[int]()
    if numbers and last >= 2:
        found = _Sums([column.head(_MOST_ROWS) for column in numbers]).subtotals(
            _labelled(cells.head(_MOST_ROWS))
        )
        sums = _Sums(numbers, found)
        found += [0] * sums.is_total(0, 1, last + 1) + [last] * sums.is_total(last, 0, last)
    # A last row may be marked as a total and hold something other than sums, such as means.
    return sorted({*found, *[last] * (last >= 2 and _is_marked_total(cells))})


def ends_with_total(
    cells: pl.DataFrame, used: Mapping[str, Variable], source: Source, sums_above: pl.DataFrame | None
) -> bool:
    """Whether the last row of a table to predict is both labelled as a total and the sum of the rows above."""
    if not _is_marked_total(cells):
        return False
    numbers = {each.name: each for each in cells if each.name in used and used[each.name].reading == "number"}
    with held_notes():
        typed = pl.DataFrame(list(converted(numbers, used, source).values()))
    if sums_above is not None and numbers:
        above = pl.DataFrame([with_safe_name(sums_above[name]) for name in numbers])
        typed = pl.concat([above, typed], how="vertical_relaxed")
    last = typed.height - 1
    return bool(numbers) and _Sums(typed.get_columns()).is_total(last, 0, last, is_labelled=True)


def _labelled(cells: pl.DataFrame) -> list[int]:
    """The rows with a word such as Total or Subtotal in any cell."""
    rows = set[int]()
    for text in (with_safe_name(column) for column in cells if column.dtype == pl.String):
        words = text.unique()
        if len(labels := words.filter(words.str.contains(_LABEL))):
            rows.update(text.is_in(labels.implode()).arg_true())
    return sorted(rows)


def _is_marked_total(cells: pl.DataFrame) -> bool:
    """Whether the last row begins with a word such as Total that no other row has there."""
    for column, cell in zip(cells, cells.row(-1), strict=True):
        if cell not in (None, ""):
            is_label = (
                isinstance(cell, str) and pl.Series([cell]).str.contains(rf"^\s*({_LABEL}):?\s*$").item()
            )
            return bool(is_label and (with_safe_name(column) == cell).sum() == 1)
    return False


class _Sums:
    """Tests whether a row is the sum of others in some columns of numbers. Rows in `totals` count as 0."""

    def __init__(self, columns: list[pl.Series], totals: Sequence[int] = ()) -> None:
        self.columns, self.totals, self.height = columns, list(totals), len(columns[0])
        self.tolerance = np.array([[_ROUNDING * column.dtype.is_float()] for column in columns])

    def subtotals(self, labelled: list[int]) -> list[int]:
        """The rows that are subtotals.

        The `labelled` rows are tried first. Their labels count only if most of them add up, since Total is
        also the name of a brand. Otherwise every row is tried.
        """
        for previous, row in pairwise([-1, *labelled[:_MOST_LABELS]]):
            ends = {previous, -1, *self.totals[-1:], *self._ends_of_runs(row)}
            if any(self.is_total(row, end + 1, row, is_labelled=True) for end in ends):
                self.totals.append(row)
        if len(self.totals) * 2 > len(labelled[:_MOST_LABELS]):
            return self.totals
        self.totals, start = [], 0
        while (found := self._next_total(start)) is not None:
            self.totals.append(row := found)
            while any(self.is_total(row + 1, end + 1, row + 1) for end in (-1, *self._ends_of_runs(row + 1))):
                self.totals.append(row := row + 1)
            start = row + 1
        # A table has several subtotals or none, so a single one is an accident.
        return self.totals * (len(self.totals) > 1)

    def is_total(self, row: int, start: int, end: int, is_labelled: bool = False) -> bool:
        """Whether the row adds up the rows of data from `start` up to `end`."""
        if row >= self.height or end <= start:
            return False
        own, inside = self._values(row, row + 1), [at - start for at in self.totals if start <= at < end]
        # A cheap test for a long group: its total is far larger than any of its first few rows.
        first = np.delete(self._values(start, min(start + 64, end)), [at for at in inside if at < 64], axis=1)
        if (
            end - start > 1000
            and not (
                np.abs(own) > 2 * np.nan_to_num(np.abs(first)).max(axis=1, initial=0, keepdims=True)
            ).any()
        ):
            return False
        sums, largest = np.empty((2, len(self.columns), 1))
        for at, column in enumerate(self.columns):
            part = np.abs(
                values := np.nan_to_num(column.slice(start, end - start).cast(pl.Float64).to_numpy())
            )
            part[inside] = values[inside] = 0
            sums[at], largest[at] = values.sum(), part.max()
        shown, agrees = (
            int(self._shows_sum(own, sums, largest).sum()),
            np.abs(own - sums) <= self.tolerance * np.abs(own),
        )
        is_most = int(agrees.sum()) * 2 > int(np.count_nonzero(~np.isnan(own)))
        if is_labelled:
            return (shown > 0 and end - start > 2) or (is_most and bool((agrees & (own != 0)).any()))
        return is_most and ((shown > 1 and end - start > 2) or (shown > 0 and end - start >= _MANY_ROWS))

    def _ends_of_runs(self, row: int) -> list[int]:
        """The rows after which the group of a higher total in `row` may start.

        A higher total comes right after a subtotal, and its group starts after an earlier higher total.
        """
        is_next = self.totals[-1:] == [row - 1]
        return [later for earlier, later in pairwise(self.totals) if later == earlier + 1][
            -_MOST_LEVELS:
        ] * is_next

    def _next_total(self, start: int) -> int | None:
        """The first row that is the sum of all rows from `start` up to it. It looks four times as
        far in each round.
        """
        length = 64
        while start + length // 4 < self.height or length == 64:
            values = self._values(start, start + length)
            known = np.nan_to_num(values)
            sums, largest = known.cumsum(axis=1)[:, :-1], np.maximum.accumulate(np.abs(known), axis=1)[:, :-1]
            for at in np.flatnonzero(self._shows_sum(values[:, 1:], sums, largest).any(axis=0)).tolist():
                if self.is_total(start + at + 1, start, start + at + 1):
                    return start + at + 1
            length *= 4
        return None

    def _values(self, start: int, end: int) -> np.ndarray:
        return np.array([each.slice(start, end - start).cast(pl.Float64).to_numpy() for each in self.columns])

    def _shows_sum(self, values: np.ndarray, sums: np.ndarray, largest: np.ndarray) -> np.ndarray:
        """Where a value equals its sum and is also clearly larger than each part. Only that is
        evidence of a total.
        """
        size = np.abs(values)
        return (np.abs(values - sums) <= self.tolerance * size) & (size > largest * 1.01)
