"""Baskets of items with quantities, from a line for each basket or from a row for each purchase."""

import csv
import io
import logging
from collections.abc import Collection, Iterable, Mapping
from typing import Any

import numpy as np
import polars as pl

from fuzzycore.data.columns.categories import category_key, cell_counts, usual_spellings
from fuzzycore.data.columns.values import variable_values
from fuzzycore.data.options import ReadOptions
from fuzzycore.data.readers.encodings import decode
from fuzzycore.data.readers.files import file_content, reading_errors
from fuzzycore.errors import InputError, unknown
from fuzzycore.model.variable import Variable
from fuzzycore.tasks.mining.records import Records, names_items

log = logging.getLogger(__name__)

MAX_ITEMS = 2000
# Items times baskets. Each cell takes four bytes, or eight if the item's quantity varies.
MAX_CELLS = 200_000_000
_WITH_QUANTITY = r"^(.*\S)\s*[:=]\s*([0-9]+(?:[.,][0-9]+)?)$"
_SCHEMA = pl.Schema({"basket": pl.Int64, "item": pl.String, "quantity": pl.Float64})


class Baskets(Records):
    """An item has two variables: whether it is bought, and its quantity, which is missing where it is not."""

    noun = "baskets"

    def __init__(self, purchases: pl.DataFrame, count: int) -> None:
        """`purchases` has `basket`, numbered from 0, `item` and `quantity`. Repeats add up."""
        usual = usual_spellings(cell_counts(purchases["item"]), "item")
        totals = (
            purchases.with_columns(pl.col("item").replace_strict(usual, default=None, return_dtype=pl.String))
            .drop_nulls()
            .group_by("item", "basket")
            .agg(pl.col("quantity").sum())
            .filter(pl.col("quantity") > 0)
        )
        self.count = count
        self.items = {category_key(part["item"][0]): part for part in totals.partition_by("item")}

    def variables(self, exclude: Collection[str], keep: Collection[str]) -> list[Variable]:
        parts = {part["item"][0]: part for part in self.items.values()}
        if not parts:
            raise InputError("The baskets are empty: none of them holds an item.")
        for name in exclude:
            if name not in parts:
                raise unknown("item", name, sorted(parts))
        names = sorted(parts.keys() - exclude, key=lambda name: (name not in keep, -len(parts[name]), name))
        if len(names) > (most := min(MAX_ITEMS, max(MAX_CELLS // self.count, 2))):
            log.warning("There are %d items. Rules can name the %d commonest.", len(names), most)
        variables = []
        for name in sorted(names[:most]):
            variables.append(Variable(name, name, "category", categories=("bought",)))
            variables += [Variable(name, name)] * (parts[name]["quantity"].n_unique() > 1)
        return variables

    def values(self, variable: Variable) -> np.ndarray:
        values = np.full(self.count, np.nan)
        if (part := self.items.get(category_key(variable.column))) is not None:
            values[part["basket"].to_numpy()] = 0 if variable.is_category else part["quantity"].to_numpy()
        return values


def from_lists(baskets: Iterable[Any]) -> Baskets:
    """Each basket lists its items, or maps them to their quantities."""
    purchases, count = [], 0
    for count, basket in enumerate(baskets, 1):
        if isinstance(basket, str) or not isinstance(basket, Iterable):
            raise InputError(f"A basket is a list of items or a dict of quantities, not {basket!r}.")
        for item, quantity in (
            basket.items() if isinstance(basket, Mapping) else ((each, 1) for each in basket)
        ):
            if not isinstance(quantity, int | float | np.number) or not np.isfinite(quantity):
                raise InputError(f"The quantity of {item!r} in basket {count} is {quantity!r}, not a number.")
            purchases.append((count - 1, None if item is None else str(item), float(quantity)))
    return Baskets(pl.DataFrame(purchases, _SCHEMA, orient="row"), count)


def from_purchases(
    frame: pl.DataFrame, basket: str | None, item: str | None, quantity: str | None
) -> Baskets:
    """Baskets stand in the order of their first rows."""
    if basket is None or item is None or len({basket, item, quantity}) < 3:
        raise InputError("A table of purchases needs --basket and --item, each with a column of its own.")
    for name in (basket, item):
        if name not in frame.columns:
            raise unknown("column", name, frame.columns)
    amounts = variable_values(Variable(quantity, quantity), frame) if quantity else np.ones(frame.height)
    purchases = pl.DataFrame(
        {"basket": frame[basket], "item": frame[item].cast(pl.String), "quantity": amounts}
    ).fill_nan(None)
    if dropped := purchases.height - (purchases := purchases.drop_nulls()).height:
        log.warning("Leaving out %d row%s with no basket, item or quantity.", dropped, "s" * (dropped != 1))
    firsts = purchases.with_row_index().select(pl.col("index").min().over("basket").rank("dense"))["index"]
    return Baskets(purchases.with_columns(basket=firsts - 1), firsts.n_unique())


def read_baskets(path: str, options: ReadOptions) -> Baskets:
    """A line for each basket, such as `milk, eggs:6`."""
    if foreign := options.model_dump(exclude_none=True, exclude={"encoding", "separator"}):
        raise InputError(f"A file with a line for each basket does not take {', '.join(foreign)}.")
    with reading_errors(path):
        text = decode(file_content(path)[0], options.encoding)
        # Lines differ in length, so the mark that most of them hold is the separator.
        head = text[:100_000].splitlines()
        marks = {mark: sum(mark in line for line in head) for mark in "\t;|,"}
        separator = options.separator or (max(marks, key=marks.__getitem__) if any(marks.values()) else " ")
        reader = csv.reader(
            io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True
        )
        try:
            lines = [cells for line in reader if (cells := [cell.strip() for cell in line if cell.strip()])]
        except csv.Error as error:
            raise InputError(f"line {reader.line_num} has a stray quote ({error}).") from None
        if not lines:
            raise InputError("it is empty, so there are no baskets to mine.")
        if any(map(names_items, lines[0])):
            raise InputError(
                "it has a header, as a table of purchases has. Name --basket and --item instead."
            )
    listed = pl.DataFrame({"cell": lines}).with_row_index("basket").explode("cell")
    parts = pl.col("cell").str.extract_groups(_WITH_QUANTITY).struct
    purchases = listed.select(
        "basket",
        item=parts.field("1").fill_null(pl.col("cell")),
        quantity=parts.field("2").str.replace(",", ".").cast(pl.Float64).fill_null(1),
    )
    return Baskets(purchases, len(lines))
