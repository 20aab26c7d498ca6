"""The reasons for each row's answer: the columns that moved its score away from the typical row's."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from fuzzycore.explain.effects import score_names
from fuzzycore.explain.reasons import column_reasons
from fuzzycore.model.model import Model
from fuzzycore.model.number_text import short_text
from fuzzycore.model.text import cell_text
from fuzzycore.model.typical import typical_row, typical_scores

# A reason below this share of its row's largest is rounding noise.
_NOISE = 1e-12


class Reasons:
    """For each row, `typical + amounts.sum(axis=1)` equals `score`.

    A regressor's score is its prediction, or under a log link the log of that. With two classes it is the log odds
    of the positive one. With more it is the predicted class's lead over the next.

    Attributes
    ----------
    columns : tuple of str
        The columns that the model uses.
    amounts : ndarray of shape (n_rows, n_columns)
        How far each column moved the score.
    typical : ndarray of shape (n_rows,)
        The same score of the typical row.
    score : ndarray of shape (n_rows,)
        The row's own.
    """

    def __init__(self, model: Model, values: np.ndarray) -> None:
        self._model, self._values = model, values
        (self.columns, amounts), typical = column_reasons(model, values), typical_scores(model)
        if model.classes:
            # The class that the score is for, and the one that it is against.
            self._sides = np.argsort(-(typical + amounts.sum(axis=1)), axis=1, kind="stable")[:, :2]
            if model.positive is not None:
                self._sides[:] = model.positive_at, 1 - model.positive_at
            amounts = -np.diff(np.take_along_axis(amounts, self._sides[:, None], axis=2))
            typical = -np.diff(typical[self._sides])[:, 0]
        self.amounts, sizes = amounts[:, :, 0], np.abs(amounts[:, :, 0])
        self.amounts[sizes <= _NOISE * sizes.max(axis=1, initial=0, keepdims=True)] = 0
        self.typical = np.broadcast_to(typical, len(values))
        self.score = self.typical + self.amounts.sum(axis=1)

    @cached_property
    def order(self) -> np.ndarray:
        """For each row, the positions of the columns from the one that moved it most."""
        return np.argsort(-np.abs(self.amounts), axis=1, kind="stable")

    def to_frame(self, count: int) -> pl.DataFrame:
        """Each row's `count` largest reasons and their amounts. Cells are empty where a row has fewer.

        Parameters
        ----------
        count : int
            How many reasons to give.

        Returns
        -------
        polars.DataFrame
        """
        used, found = len(self.columns), {}
        names, amounts = (
            pl.Series([*self.columns, None], dtype=pl.String),
            np.pad(self.amounts, ((0, 0), (0, 1))),
        )
        for rank in range(count):
            places = self.order[:, rank] if rank < used else np.full(len(amounts), used)
            own = amounts[np.arange(len(amounts)), places]
            found[f"reason_{rank + 1}"] = names.gather(np.where(own == 0, used, places))
            found[f"amount_{rank + 1}"] = pl.Series(np.where(own == 0, np.nan, own), nan_to_null=True)
        return pl.DataFrame(found)

    def record(self, row: int) -> dict[str, Any]:
        """One row's reasons as plain Python values.

        Parameters
        ----------
        row : int
            The row's position, from 0.

        Returns
        -------
        dict
            With the keys "score_name", "typical_score", "score" and "reasons".
        """
        amounts, values = self.amounts[row].tolist(), self._values[row].tolist()
        reasons = [
            {
                "column": self.columns[at],
                "amount": amounts[at],
                "value": self._text(at, values),
                "typical": self._typical_cells[at],
            }
            for at in self.order[row].tolist()
            if amounts[at]
        ]
        scores = {"typical_score": self.typical.item(row), "score": self.score.item(row)}
        return {"score_name": self._name(row), **scores, "reasons": reasons}

    def _name(self, row: int) -> str:
        classes = self._model.classes
        if len(classes) <= 2:
            return score_names(self._model)[0]
        return "lead of {} over {}".format(*(classes[at] for at in self._sides[row]))

    @cached_property
    def _typical_cells(self) -> list[str]:
        return [self._text(at, typical_row(self._model).tolist()) for at in range(len(self.columns))]

    @cached_property
    def _variables(self) -> list[list[int]]:
        """The positions of each column's variables. A column of dates may have several."""
        variables = self._model.variables
        return [[at for at, each in enumerate(variables) if each.column == column] for column in self.columns]

    def _text(self, column: int, values: list[float]) -> str:
        return ", ".join(cell_text(self._model.variables[at], values[at]) for at in self._variables[column])


def reason_lines(model: Model, record: dict[str, Any]) -> Iterator[str]:
    """A `Reasons.record` as text. Under a log link the amounts are factors."""
    is_log = model.link == "log"

    def total(name: str) -> str:
        return short_text(
            float(model.responses(record[name])), 4 if model.classes else 6, bool(model.classes)
        )

    yield f"  {model.predicted[0] if is_log else record['score_name']} for the typical row: {total('typical_score')}"
    for each in record["reasons"]:
        amount = short_text(float(model.responses(each["amount"])), 4, not is_log)
        moved = f"\N{MULTIPLICATION SIGN} {amount}" if is_log else amount
        yield f"  {moved:<12} {each['column']} is {each['value']} (typically {each['typical']})"
    yield f"  and for this row: {total('score')}"
