"""The threshold between two classes: the user's own, or the one that the costs choose on held-out rows."""

from dataclasses import replace

import numpy as np

from fuzzycore.model.checks import check_classes_for_threshold
from fuzzycore.model.inference import softmax
from fuzzycore.model.model import Model
from fuzzycore.statistics.costs import break_even, cheapest_thresholds, cost_matrix, rounded_threshold
from fuzzycore.tasks.supervised.examples import Examples
from fuzzycore.tasks.supervised.options import SupervisedOptions
from fuzzycore.tasks.supervised.target import Target, costs_are_weights


def usual_threshold(target: Target, settings: SupervisedOptions) -> float | None:
    """The user's threshold, or the one at which the costs break even."""
    if settings.threshold is not None:
        check_classes_for_threshold(target.name, len(target.classes))
    if (
        settings.threshold
        or not settings.costs
        or settings.class_weight
        or costs_are_weights(target, settings)
    ):
        return settings.threshold
    return rounded_threshold(break_even(cost_matrix(target.classes, settings.costs), target.positive_at))


def held_out_thresholds(examples: Examples, usual: float, held: np.ndarray) -> tuple[float, np.ndarray]:
    """A model's threshold, and those to judge its held-out scores by, which no row helped to choose for itself."""
    rows, at = examples.fold >= 0, examples.target.positive_at
    is_positive = examples.truth[rows] == at
    return cheapest_thresholds(
        softmax(held)[at], is_positive, examples.weight[rows], examples.block[rows], usual
    )


def deciding_at(model: Model, target: Target, threshold: float | None) -> Model:
    """A model fresh from its genome does not yet know the class that the threshold is about."""
    return model if threshold is None else replace(model, positive=target.positive, threshold=threshold)
