"""Sort a table's rows into groups by one column: by its values, or by bands of a number, or by months or years."""

from itertools import pairwise

import numpy as np
import polars as pl

from fuzzycore.data.columns.interpretation import interpret
from fuzzycore.data.columns.names import own_name
from fuzzycore.data.columns.spellings import MISSING_CELLS, category_key
from fuzzycore.data.columns.values import variable_values
from fuzzycore.data.options import ReadOptions
from fuzzycore.errors import InputError, unknown
from fuzzycore.model.number_text import number_text
from fuzzycore.model.variable import Variable
from fuzzycore.statistics.drift import make_bins

MISSING = "(missing)"
MOST_GROUPS = 200
_MOST_PLAIN_VALUES = 30  # A column of numbers or dates with more is cut into bands.
_MOST_DAYS_BY_MONTH = 731


class Grouping:
    """The first batch decides what the column holds, and where its bands end."""

    def __init__(self, name: str, first: pl.DataFrame, options: ReadOptions) -> None:
        self.name, self._codes = own_name(name, first.columns), options.missing_codes(name)
        if self.name not in first.columns:
            raise unknown("column", name, first.columns)
        self._labels: dict[str, str] = {}  # by the key that all their spellings share
        self._variable, self._edges, self._unit = None, tuple[float, ...](), ""
        own = ReadOptions(decimal=options.decimal, date_order=options.date_order, gaps=self._codes or None)
        table = interpret(first[self.name].to_frame(), own)
        column, notation = table.frame.to_series(), table.notations[self.name]
        if column.drop_nulls().n_unique() <= _MOST_PLAIN_VALUES:
            return
        if column.dtype.is_numeric():
            self._variable = Variable(self.name, self.name, notation=notation)
            edges = make_bins(self._variable, variable_values(self._variable, table.frame)).edges
            self._edges = edges[1::2] if len(edges) > 4 else edges
        elif column.dtype in (pl.Date, pl.Datetime):
            self._variable = Variable(self.name, self.name, "date", notation=notation)
            days = variable_values(self._variable, table.frame)
            self._unit = "M" if np.nanmax(days) - np.nanmin(days) <= _MOST_DAYS_BY_MONTH else "Y"

    def split(self, frame: pl.DataFrame) -> dict[str, np.ndarray]:
        """The positions of each group's rows."""
        labels = (
            self._banded(variable_values(self._variable, frame)) if self._variable else self._plain(frame)
        )
        groups = pl.DataFrame({"label": labels}).with_row_index("rows").group_by("label").agg("rows")
        return {label or MISSING: groups["rows"][at].to_numpy() for at, label in enumerate(groups["label"])}

    def ordered(self, labels: list[str]) -> list[str]:
        """Bands and numbers from the lowest up, words by the alphabet, and missing values last."""
        bands = {label: at for at, label in enumerate(self._bands())} if self._edges else {}
        numbers = (
            pl.Series(labels, dtype=pl.String).cast(pl.Float64, strict=False).fill_nan(None).fill_null(np.inf)
        )
        places = [
            (label == MISSING, bands.get(label, number), label)
            for label, number in zip(labels, numbers, strict=True)
        ]
        return [label for _, _, label in sorted(places)]

    def _bands(self) -> list[str]:
        ends = list(map(number_text, self._edges))
        if not ends:
            return ["all"]
        inner = [f"over {low} to {high}" for low, high in pairwise(ends)]
        return [f"up to {ends[0]}", *inner, f"over {ends[-1]}"]

    def _banded(self, values: np.ndarray) -> pl.Series:
        missing = np.isnan(values)
        if self._unit:
            days = np.floor(np.where(missing, 0, values)).astype("datetime64[D]")
            periods, places = np.unique(days.astype(f"datetime64[{self._unit}]"), return_inverse=True)
            names = list(map(str, periods))
        else:
            names, places = self._bands(), np.searchsorted(self._edges, values)
        return pl.Series([*names, None]).gather(np.where(missing, len(names), places))

    def _plain(self, frame: pl.DataFrame) -> pl.Series:
        cells = frame[self.name].alias("").cast(pl.String).str.strip_chars()
        distinct, labels = cells.drop_nulls().value_counts(sort=True, name="count"), dict[str, str | None]()
        for cell, _ in distinct.iter_rows():
            is_missing = cell in MISSING_CELLS or cell in self._codes
            labels[cell] = None if is_missing else self._labels.setdefault(category_key(cell), cell)
            if len(self._labels) > MOST_GROUPS:
                raise InputError(
                    f"The column {self.name!r} has more than {MOST_GROUPS} values, too many for groups. "
                    "Choose a coarser column."
                )
        return cells.replace_strict(labels, default=None, return_dtype=pl.String) if labels else cells
