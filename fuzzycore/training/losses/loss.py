"""What the search needs to know about a loss. The search itself knows no loss by its name."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np

from fuzzycore.model.outcome import Outcome
from fuzzycore.model.rule import Link
from fuzzycore.training.measures import Measure

Block = Any  # a pointer to float32 values: BLOCK of them for each output, one output after another


class Loss(ABC):
    """A loss, made for the outcomes of one table.

    The kernel works on standardised scores: a model's own score is `centre` plus `scale` times the kernel's.
    """

    link: ClassVar[Link] = "identity"
    measure: Measure  # what the pick goes by
    # kernel(scores, targets, weight, slopes, curvatures, outputs, setting) is compiled by numba. For one block
    # of rows it returns the weighted loss, and fills in its first and second derivatives by each score. Several
    # scores compete, as classes do: their curvatures q stand for the Hessian diag(q) - q q' / sum(q).
    kernel: ClassVar[Callable[..., Any]]
    # Twice the mean loss estimates the dispersion, such as a normal error's variance, within these bounds.
    dispersion: tuple[float, float] = (1.0, 1.0)
    # The precision of the normal prior on a rule's weight.
    ridge: ClassVar[float]
    # The size of errors grows with this power of the prediction.
    error_power: ClassVar[float] = 0.0
    # Whether the loss has a part that `adapt` has to estimate before the search.
    adapts: ClassVar[bool] = False

    outputs = 1  # how many scores a row has
    centre, scale, setting = 0.0, 1.0, 0.0

    @abstractmethod
    def __init__(self, truth: np.ndarray, weight: np.ndarray) -> None:
        """`truth` is as `Target.truth` gives it. Outcomes that leave nothing to learn raise InputError."""

    @classmethod
    def made_for(cls, outcome: Outcome, truth: np.ndarray, weight: np.ndarray) -> "Loss":
        return cls(truth, weight)

    @classmethod
    def reported(cls, outcome: Outcome) -> Measure:
        """The measure that a regressor's score gives. It depends on nothing that was learned from a table."""
        return cls.measure

    def adapt(self, answers: np.ndarray, truth: np.ndarray, weight: np.ndarray) -> None:
        """Estimate the loss's own unknowns from a pilot model's answers. `centre` and `scale` stay as they are."""
        raise NotImplementedError

    def exposures(self, truth: np.ndarray) -> np.ndarray | float:
        """A factor on each row's loss, with a mean of 1. Unlike a weight, it does not change how many rows count."""
        return 1.0

    @abstractmethod
    def targets(self, truth: np.ndarray) -> np.ndarray:
        """The outcomes as the kernel takes them, as (outputs, rows)."""

    @abstractmethod
    def expected(self, scores: np.ndarray) -> np.ndarray:
        """The targets that rows with these scores of the kernel have on average."""

    def level(self, scores: np.ndarray, truth: np.ndarray, weight: np.ndarray) -> float:
        """The constant to add to scores that came from a consensus, so that they suit these rows best.

        Averaging and shrinking keep the mean of the scores. That is not enough where they are logs or quantiles.
        """
        return 0.0

    def blended(self, targets: np.ndarray, scores: np.ndarray, shares: np.ndarray) -> np.ndarray:
        """Soft targets, which have moved by these shares of the way to what the scores expect."""
        return targets + shares * (self.expected(scores) - targets)

    def answers(self, scores: np.ndarray) -> np.ndarray:
        """The kernel's scores as measures take them: a number in the target's unit, or a score for each class."""
        return self.centre + self.scale * scores

    @abstractmethod
    def misses(self, answers: np.ndarray, truth: np.ndarray) -> np.ndarray:
        """The size of each row's slope, on a scale on which the model without rules has about 1."""

    def mean_loss(self, measured: float) -> float:
        """What a value of `measure` is as a mean over the rows, up to a constant factor."""
        return measured

    def error(self, cost: np.ndarray) -> np.ndarray:
        """The search's first objective, which rises with the cost for each row. 0 stands for a perfect fit."""
        return cost

    def cost(self, error: np.ndarray) -> np.ndarray:
        """The inverse of `error`."""
        return error


class DispersedLoss(Loss):
    """A loss whose dispersion is estimated. Its cost is a log, so its error is the root of the dispersion."""

    def error(self, cost: np.ndarray) -> np.ndarray:
        return np.exp(cost - 0.5)

    def cost(self, error: np.ndarray) -> np.ndarray:
        return np.log(error) + 0.5


class LogLinkLoss(DispersedLoss):
    """A loss whose score is the log of the mean, so that each rule multiplies the prediction."""

    link = "log"

    def expected(self, scores: np.ndarray) -> np.ndarray:
        return np.exp(scores)

    def answers(self, scores: np.ndarray) -> np.ndarray:
        return np.exp(self.centre + scores)
