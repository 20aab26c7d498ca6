"""What is mined: the rows of a table, or baskets. Rules read both through variables."""

import re
from abc import ABC, abstractmethod
from collections.abc import Collection

import numpy as np
import polars as pl

from fuzzycore.data.columns.interpretation import Table
from fuzzycore.data.columns.ordering import content_order
from fuzzycore.data.columns.values import variable_values
from fuzzycore.data.columns.variables import choose_variables
from fuzzycore.errors import unknown
from fuzzycore.model.variable import Variable


class Records(ABC):
    """Rows or baskets. `noun` is what messages call them."""

    count: int
    noun = "rows"

    @abstractmethod
    def variables(self, exclude: Collection[str], keep: Collection[str]) -> list[Variable]:
        """The variables that rules can use, without terms yet."""

    @abstractmethod
    def values(self, variable: Variable) -> np.ndarray:
        """The variable's value on each record: a number or a category's index, or NaN if it is missing."""


class TableRecords(Records):
    def __init__(self, table: Table) -> None:
        self.frame, self.notations, self.count = table.frame, table.notations, table.frame.height

    def variables(self, exclude: Collection[str], keep: Collection[str]) -> list[Variable]:
        for name in exclude:
            if name not in self.frame.columns:
                raise unknown("column", name, self.frame.columns)
        columns = [column for column in self.frame if column.name not in exclude]
        variables = choose_variables(Table(pl.DataFrame(columns), self.notations), keep) if columns else []
        return [variables[at] for at in content_order(variables, map(self.values, variables))]

    def values(self, variable: Variable) -> np.ndarray:
        return variable_values(variable, self.frame)


def names_items(heading: str) -> bool:
    """Whether a column's name is one that lists of purchases have for their items."""
    return bool(re.fullmatch(r"(item|product|article|sku)[ _]?(name|id|code|description)?", heading.lower()))
