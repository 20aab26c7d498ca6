"""A regressor's prediction intervals: the prediction, plus multiples of the size of error that is usual for the row."""

from dataclasses import dataclass
from math import isfinite
from numbers import Real
from typing import TYPE_CHECKING

import numpy as np

from fuzzycore.errors import InputError

if TYPE_CHECKING:
    from fuzzycore.model.model import Model

DEFAULT_COVERAGE = 0.9


@dataclass(frozen=True)
class Intervals:
    """What held-out rows showed about a model's errors. `Model.predict_interval` uses it.

    A row's usual size of error is the product of `prediction ** power`, a size that is linear between
    `predictions`, and what `spread` predicts.

    Parameters
    ----------
    coverages : tuple of float
        Rising shares of rows, from 0 to the greatest that there were enough held-out rows for.
    lower, upper : tuple of float
        For each coverage, the ends of the interval as multiples of the size. They are linear in between.
    predictions, sizes : tuple of float
        Rising predictions, and the size at each. Beyond the first and the last, it stays the same.
    power : float, default=0.0
        0.5 for counts and 1 for amounts, whose errors grow with the prediction by their nature.
    is_nonnegative : bool, default=False
        Whether no outcome was below 0, so that no interval reaches below 0.
    spread : Model, optional
        A few rules that multiply the size. They may test columns that the model's own rules do not.
    """

    coverages: tuple[float, ...]
    lower: tuple[float, ...]
    upper: tuple[float, ...]
    predictions: tuple[float, ...]
    sizes: tuple[float, ...]
    power: float = 0.0
    is_nonnegative: bool = False
    spread: "Model | None" = None

    def __post_init__(self) -> None:
        for rising, values in (
            (self.coverages, self.lower),
            (self.coverages, self.upper),
            (self.predictions, self.sizes),
        ):
            if not 0 < len(rising) == len(values) or not all(map(isfinite, rising + values)):
                raise InputError("Intervals need two ends for each coverage, and a size for each prediction.")
            if (np.diff(rising) <= 0).any():
                raise InputError("The coverages and the predictions of intervals must rise.")
        if min(self.sizes) < 0 or not 0 <= self.power <= 1 or np.greater(self.lower, self.upper).any():
            raise InputError(
                "Intervals need sizes of 0 or more, a power from 0 to 1, and their ends in order."
            )
        if self.spread and self.spread.link != "log":
            raise InputError("The rules for the spread of intervals must multiply.")

    def multiples(self, coverage: float) -> tuple[float, float]:
        """The ends of an interval, as multiples of a row's size of error.

        Parameters
        ----------
        coverage : float
            The share of rows that the interval should hold. One past `coverages` raises `InputError`.

        Returns
        -------
        (float, float)
        """
        if not isinstance(coverage, Real) or not 0 < float(coverage) < 1:
            raise InputError(f"An interval's coverage lies between 0 and 1, such as 0.9, not {coverage!r}.")
        if coverage > self.coverages[-1]:
            raise InputError(
                f"This model had only enough held-out rows for a coverage of up to {self.coverages[-1]:g}, "
                f"not {coverage:g}. Ask for less, or fit on more rows."
            )
        lower, upper = (float(np.interp(coverage, self.coverages, ends)) for ends in (self.lower, self.upper))
        return lower, upper

    def ends(self, predictions: np.ndarray, spread: np.ndarray | float, coverage: float) -> np.ndarray:
        """The intervals round some predictions.

        Parameters
        ----------
        predictions : ndarray of shape (n_rows,)
            The model's predictions, times any exposures.
        spread : ndarray of shape (n_rows,), or 1
            What `spread` predicts for the same rows.
        coverage : float
            The share of rows that the intervals should hold.

        Returns
        -------
        ndarray of shape (n_rows, 2)
        """
        sizes = predictions**self.power * np.interp(predictions, self.predictions, self.sizes) * spread
        ends = predictions[:, None] + np.outer(sizes, self.multiples(coverage))
        return np.maximum(ends, 0) if self.is_nonnegative else ends


def intervals_of(model: "Model") -> Intervals:
    """The model's intervals, or an error that says why it has none."""
    if model.intervals:
        return model.intervals
    if model.classes:
        raise InputError("A classifier predicts probabilities, and no interval.")
    if model.baseline:
        raise InputError("A survival model predicts survival at given times, and no interval.")
    raise InputError(
        "Prediction intervals come from the errors on held-out rows, and this model holds no record of those. "
        "It was written, edited or tuned, or stored by an earlier release. Fit it again. "
        "Only a type-2 regressor has an interval without that."
    )
