"""What a regressor's prediction stands for: a mean, a quantile, a rate for each unit of exposure, or a risk."""

from dataclasses import dataclass
from math import isfinite
from typing import TYPE_CHECKING, Any

import numpy as np

from fuzzycore.errors import InputError

if TYPE_CHECKING:
    from fuzzycore.model.model import Model

# What the rules of a survival model multiply.
HAZARD = "hazard"


@dataclass(frozen=True)
class Baseline:
    """The cumulative hazard of a row whose risk is 1. It is linear between round times, which are no row's own.

    Parameters
    ----------
    times : tuple of float
        Rising times, from 0 to the end of follow-up.
    hazards : tuple of float
        The cumulative hazard at each of them.
    """

    times: tuple[float, ...]
    hazards: tuple[float, ...]

    def __post_init__(self) -> None:
        times, hazards = self.times, self.hazards
        if len(times) != len(hazards) or len(times) < 2 or not all(map(isfinite, times + hazards)):
            raise InputError("A baseline needs two or more times, with a cumulative hazard for each.")
        if times[0] or (np.diff(times) <= 0).any() or (np.diff(hazards, prepend=0) < 0).any():
            raise InputError("A baseline's times must rise from 0, and its cumulative hazard cannot fall.")

    def at(self, times: Any) -> np.ndarray:
        """The cumulative hazard at any times within follow-up.

        Parameters
        ----------
        times : float or array-like
            In the unit of the training table. One outside `times` raises `InputError`.

        Returns
        -------
        ndarray of the same shape
        """
        try:
            times = np.asarray(times, float)
        except (TypeError, ValueError):
            raise InputError("Times must be numbers, in the unit of the training table.") from None
        if len(outside := times[~((times >= 0) & (times <= self.times[-1]))]):
            raise InputError(
                f"Survival is known from time 0 to {self.times[-1]:g}, where follow-up ends, "
                f"and not at {outside[0]:g}."
            )
        return np.interp(times, self.times, self.hazards)


@dataclass(frozen=True)
class Outcome:
    """The loss that a regressor was fitted under, and the columns besides the target that made up its outcome.

    Parameters
    ----------
    loss : {"squared", "poisson", "gamma", "huber", "quantile", "cox"}, default="squared"
        "cox" is that of a survival model. A classifier and a model that was not learned keep the default.
    quantile : float, optional
        Under the loss "quantile", the share of outcomes that should lie below the prediction.
    exposure : str, optional
        The column of exposures. The model then predicts the count for one unit of exposure.
    event : str, optional
        The column that says whether a time ended in the event. The model then predicts a risk: the hazard as a
        multiple of the baseline's.
    """

    loss: str = "squared"
    quantile: float | None = None
    exposure: str | None = None
    event: str | None = None

    def __post_init__(self) -> None:
        if (self.loss == "quantile") != (0 < (self.quantile or 0) < 1):
            raise InputError("The loss quantile, and no other, needs a quantile between 0 and 1.")
        if (self.loss == "cox") != (self.event is not None):
            raise InputError("The loss cox, and no other, needs a column of events.")
        if self.exposure is not None and self.loss != "poisson":
            raise InputError(f"An exposure needs the loss poisson, not {self.loss}.")

    def subject(self, target: str) -> str:
        """What the rules conclude about.

        Parameters
        ----------
        target : str
            The model's target.

        Returns
        -------
        str
        """
        return target if self.event is None else HAZARD

    def predicted(self, target: str) -> str:
        """The name of the prediction, such as "claims per years".

        Parameters
        ----------
        target : str
            The model's target.

        Returns
        -------
        str
        """
        if self.event is not None:
            return "risk"
        return target if self.exposure is None else f"{target} per {self.exposure}"


def baseline_of(model: "Model") -> Baseline:
    """The model's baseline, or an error that says why it has none."""
    if not model.baseline:
        raise InputError(
            "Only a model that was fitted with a column of events predicts survival at given times."
        )
    return model.baseline


def survival_name(time: float) -> str:
    """The name of an output column, such as survival(365)."""
    return f"survival({time:.15g})"
