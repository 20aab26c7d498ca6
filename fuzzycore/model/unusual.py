"""Count the unseen, unreadable and far out-of-range values in a table to predict, and warn of them."""

import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING

import numpy as np

from fuzzycore.errors import InputError, UnusualValuesWarning
from fuzzycore.model.notes import notes_are_held
from fuzzycore.model.rule import value_text
from fuzzycore.model.variable import Variable

if TYPE_CHECKING:
    from fuzzycore.model.model import Model

# From this many rows on, a column without one known value is a fault of the table, and not chance.
ROWS_TO_JUDGE = 100
_counting: ContextVar["UnusualValues | None"] = ContextVar("counting", default=None)


class UnusualValues:
    """The unusual values of each column, counted over all batches of a table."""

    def __init__(self, model: "Model") -> None:
        self.model, self.rows = model, 0
        self._counts = Counter[tuple[str, str]]()  # by column and by what is unusual
        self._examples: dict[tuple[str, str], str] = {}
        self._known = set[str]()  # the columns that have shown a value that the model knows

    @contextmanager
    def counting(self) -> Iterator[None]:
        """While the block reads cells, those that are unseen or unreadable are counted here."""
        token = _counting.set(self)
        try:
            yield
        finally:
            _counting.reset(token)

    def count(self, column: str, what: str, count: int, example: str) -> None:
        """Add `count` cells of a column. `what` completes the phrase "3 of 100 are ..."."""
        self._counts[column, what] += count
        self._examples.setdefault((column, what), example)

    def add(self, values: np.ndarray, positions: np.ndarray, has_far_values: bool) -> None:
        """Count a batch's rows and its far out-of-range values. `positions` gives each variable's
        column in `values`.
        """
        self.rows += len(values)
        for variable, at in zip(self.model.variables, positions.tolist(), strict=True):
            column, (low, high) = values[:, at], variable.usual_range
            if has_far_values and len(far := column[(column < low) | (column > high)]):
                first, last = (value_text(variable, end) for end in variable.span or ())
                what = f"far outside the range of {first} to {last}"
                self.count(variable.column, what, len(far), value_text(variable, far[0]))
            starts_usual = len(column) > 0 and variable.reading == "number" and low <= column[0] <= high
            if variable.column not in self._known and (starts_usual or self._knows(variable, column)):
                self._known.add(variable.column)

    def _knows(self, variable: Variable, values: np.ndarray) -> bool:
        """Whether the model knows any of these values.

        Any date counts as known, since new rows are later than the training rows. A missing value is known if
        a rule tests for one.
        """
        low, high = (-np.inf, np.inf) if variable.is_calendar else variable.usual_range
        if ((values >= (0 if variable.reading == "category" else low)) & (values <= high)).any():
            return True
        unusual = sum(count for (column, _), count in self._counts.items() if column == variable.column)
        conditions = (each for rule in self.model.rules for each in rule.conditions)
        tests_missing = any(each.missing and each.variable.name == variable.name for each in conditions)
        return unusual < self.rows and (tests_missing or len(variable.categories) == 1)

    @property
    def knows_every_column(self) -> bool:
        return all(variable.column in self._known for variable in self.model.variables)

    @property
    def unknown_columns(self) -> list[str]:
        """The columns in which the model knows no value, if there are enough rows to judge by."""
        columns = dict.fromkeys(variable.column for variable in self.model.variables)
        return [name for name in columns if name not in self._known and self.rows >= ROWS_TO_JUDGE]

    def lines(self) -> list[str]:
        """A sentence for each column with anything unusual."""
        columns = dict.fromkeys([*(column for column, _ in self._counts), *self.unknown_columns])
        return [f"In the column {column!r}, {self._description(column)}." for column in columns]

    def _description(self, column: str) -> str:
        parts = [
            f"{count:,} of {self.rows:,} {'is' if count == 1 else 'are'} {what} (such as {self._examples[name, what]})"
            for (name, what), count in self._counts.items()
            if name == column
        ]
        return " and ".join(parts) or f"all {self.rows:,} values are missing"

    def warn(self) -> None:
        if lines := self.lines():
            warnings.warn(" ".join(lines), UnusualValuesWarning, stacklevel=4)

    def refuse_unknown_columns(self) -> None:
        for column in self.unknown_columns:
            raise InputError(
                f"The model knows no value in the column {column!r}: {self._description(column)}. "
                "Give the column in the unit and the coding of the training table."
            )


def count_unusual(column: str, what: str, count: int, example: str) -> bool:
    """Add to the counts of the prediction that is under way. Returns False if there is no such prediction."""
    if (counts := _counting.get()) is None or notes_are_held():
        return False
    counts.count(column, what, count, example)
    return True
