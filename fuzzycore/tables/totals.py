"""Rows that add up other rows, as a spreadsheet's subtotals and totals do. They are no data."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from fuzzycore.model.variable import Variable
from fuzzycore.tables.cells import shielded
from fuzzycore.tables.conversion import Source, converted
from fuzzycore.tables.notes import held_notes

_LABEL = r"(?i)\b((sub|grand)[ -]?)?(totals?|sum|(zwischen)?summe|gesamt|totaal|totale|итого)\b|合计|合計|小计|小計"
_MOST_COLUMNS = 8
# Sums of fractions were rounded when they were saved.
_ROUNDING = 1e-3
# With no label, one matching column is evidence only if the row adds up this many others.
_MANY_ROWS = 10


def total_rows(cells: pl.DataFrame, typed: pl.DataFrame) -> list[int]:
    """The rows of a training table that add up those since the last such row, or those of several such groups.

    `cells` is the table as it was written, and `typed` is the same with its numbers converted.
    """
    sums = _Sums(cells, typed)
    ends, start = [-1], 0  # the rows that close a group
    while (row := sums.next_total(start)) is not None:
        ends.append(row)
        sums.leave_out(row)
        while any(sums.is_total(row + 1, end + 1, typed.height) for end in ends[-2::-1]):
            ends.append(row := row + 1)
            sums.leave_out(row)
        start = row + 1
    # A total may also stand first, or last with something other than sums in it.
    last = typed.height - 1
    found = {*ends[1:], *[0] * sums.is_total(0, 1, typed.height, is_above=True)}
    if last >= 2 and (sums.is_total(last, 0, last) or _is_marked_total(cells)):
        found.add(last)
    return sorted(found)


def ends_with_total(
    cells: pl.DataFrame, used: Mapping[str, Variable], source: Source, sums_above: pl.DataFrame | None
) -> bool:
    """Whether the last row is both marked as a total and the sum of the rows above, which no row to predict is."""
    if not _is_marked_total(cells):
        return False
    numbers = {each.name: each for each in cells if each.name in used and used[each.name].reading == "number"}
    with held_notes():
        typed = pl.DataFrame(list(converted(numbers, used, source).values()))
    marked = cells.tail(typed.height)
    if sums_above is not None and typed.width:
        typed = pl.concat(
            [pl.DataFrame([shielded(sums_above[name]) for name in numbers]), typed], how="vertical_relaxed"
        )
        marked = pl.concat([marked.clear(1), marked])
    return _Sums(marked, typed).is_total(typed.height - 1, 0, typed.height)


def _is_marked_total(cells: pl.DataFrame) -> bool:
    """Whether the last row begins with a word such as Total that no other row has there."""
    for column, cell in zip(cells, cells.row(-1), strict=True):
        if cell not in (None, ""):
            is_label = (
                isinstance(cell, str) and pl.Series([cell]).str.contains(rf"^\s*({_LABEL}):?\s*$").item()
            )
            return bool(is_label and (shielded(column) == cell).sum() == 1)
    return False


class _Sums:
    def __init__(self, cells: pl.DataFrame, typed: pl.DataFrame) -> None:
        numbers = [column for column in typed if column.dtype.is_numeric()]
        numbers = numbers[: _MOST_COLUMNS // 2] + numbers[_MOST_COLUMNS // 2 :][-_MOST_COLUMNS // 2 :]
        self.texts = [shielded(column) for column in cells if column.dtype == pl.String]
        self.columns = [shielded(column) for column in numbers]
        self.tolerance = np.array([[_ROUNDING * column.dtype.is_float()] for column in numbers])
        self.height, self.left_out = typed.height, list[int]()

    def leave_out(self, row: int) -> None:
        self.left_out.append(row)

    def next_total(self, start: int) -> int | None:
        """The first row that adds up all those from `start` to it. The stretch that is looked at grows fourfold."""
        length = 256
        while self.columns:
            values = self._values(start, start + length)
            known = np.nan_to_num(values)
            sums, largest = known.cumsum(axis=1)[:, :-1], np.maximum.accumulate(np.abs(known), axis=1)[:, :-1]
            for at in np.flatnonzero(self._shows_sum(values[:, 1:], sums, largest).any(axis=0)).tolist():
                if self.is_total(start + at + 1, start, start + at + 1):
                    return start + at + 1
            # Beyond this only the last row is looked at, since a spreadsheet's groups are no longer.
            if start + length >= self.height or length > 1 << 15:
                break
            length *= 4
        return None

    def is_total(self, row: int, start: int, end: int, is_above: bool = False) -> bool:
        """Whether the row adds up the rows of data from `start` up to it, or up to `end` if it stands above them."""
        if not self.columns or row >= self.height:
            return False
        end, own = end if is_above else min(end, row), self._values(row, row + 1)
        inside = [at - start for at in self.left_out if start <= at < end]
        parts = [column.slice(start, end - start).cast(pl.Float64).fill_nan(None) for column in self.columns]
        parts = [part.clone().scatter(inside, None) for part in parts] if inside else parts
        sums = np.array([[part.sum()] for part in parts], float)
        largest = np.array([[part.abs().max() or 0] for part in parts], float)
        shown = int(self._shows_sum(own, sums, largest).sum())
        if any(text.slice(row, 1).str.contains(_LABEL).item() for text in self.texts):
            return shown > 0
        agreeing = int((np.abs(own - sums) <= self.tolerance * np.abs(own)).sum())
        is_most = agreeing * 2 > int(np.count_nonzero(~np.isnan(own)))
        return is_most and ((shown > 1 and end - start > 2) or (shown > 0 and end - start >= _MANY_ROWS))

    def _values(self, start: int, end: int) -> np.ndarray:
        return np.array([each.slice(start, end - start).cast(pl.Float64).to_numpy() for each in self.columns])

    @np.errstate(all="ignore")
    def _shows_sum(self, values: np.ndarray, sums: np.ndarray, largest: np.ndarray) -> np.ndarray:
        """A value that equals a sum is evidence only if it is clearly larger than each of the parts."""
        size = np.abs(values)
        return (np.abs(values - sums) <= self.tolerance * size) & (size > largest * 1.01)
