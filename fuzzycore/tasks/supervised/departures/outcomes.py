"""The training rows with their real outcomes, as the last step of a search sees them."""

from functools import cached_property

import numpy as np

from fuzzycore.encoding.layout import DIRECTION
from fuzzycore.model.amounts import amounts_of
from fuzzycore.model.model import Model
from fuzzycore.tasks.supervised.departures.antecedents import TrainingColumns
from fuzzycore.tasks.supervised.learner import Learner
from fuzzycore.training.blocks import Rows
from fuzzycore.training.quadratic import Design, Estimate, Quadratic

_MOST_STEPS, _SHORT_STEP = 4, 0.3


class Outcomes:
    """Scores and amounts here are the kernel's: standardised, and for two classes the log odds of the second."""

    def __init__(self, learner: Learner) -> None:
        self.learner, self.examples, self.loss = learner, learner.examples, learner.loss
        features = learner.features.each
        self.columns = TrainingColumns(
            self.examples, [*self.examples.variables, *(each.variable for each in features)]
        )
        self.directions = {
            each.variable.name: direction
            for each, direction in zip(features, learner.space.features[:, DIRECTION].tolist(), strict=True)
            if direction
        }

    @cached_property
    def rows(self) -> Rows:
        return self.learner.rows(self.examples)

    def values(self, model: Model, rows: int | None = None) -> np.ndarray:
        """The values of the model's variables on the first rows, or on all, as (rows, variables)."""
        columns = [self.columns.values[each.name][:rows] for each in model.variables]
        return np.reshape(columns, (len(columns), len(self.examples.weight[:rows]))).T

    def design(self, model: Model, values: np.ndarray | None = None) -> Design:
        """A constant for each score, and then each rule's firing strength: on the training rows, or at `values`."""
        if values is None:
            firing = self.examples.infer(model, firing=True).firing
        else:
            firing = model.infer_values(values, np.arange(values.shape[1]), firing=True).firing
        count = self.loss.outputs
        constants = Design(np.ones((count, firing.shape[1])), np.arange(count))
        return constants.joined(Design(firing, amounts_of(model).outputs))

    def coefficients(self, model: Model) -> np.ndarray:
        """What the model multiplies each function of its `design` by."""
        given = amounts_of(model)
        return np.append(given.starts - self.loss.centre, given.amounts) / self.loss.scale

    def scores(self, model: Model, design: Design | None = None) -> np.ndarray:
        return (design or self.design(model)).scores(self.coefficients(model), self.loss.outputs)

    def quadratic(self, scores: np.ndarray) -> Quadratic:
        return Quadratic(self.loss, self.rows, scores, bool(self.examples.target.classes))

    def estimate(self, design: Design, near: Quadratic, blocks: np.ndarray | None) -> Estimate:
        """The best coefficients. One Newton step finds them, but under a log link a long step overshoots."""
        estimate = near.estimate(design, blocks)
        for _ in range(_MOST_STEPS * (self.loss.link == "log")):
            step = design.scores(estimate.coefficients, self.loss.outputs) - near.scores
            if (length := np.abs(step).max()) < _SHORT_STEP:
                break
            near = self.quadratic(near.scores + step / max(length, 1))
            estimate = near.estimate(design, blocks)
        return estimate
