"""The loss that a search minimises, and the measure that a run reports."""

from functools import partial

import numpy as np

from fuzzycore.errors import InputError
from fuzzycore.naming import resolve
from fuzzycore.tasks.supervised.options import SupervisedOptions
from fuzzycore.tasks.supervised.target import Target, cost_matrix
from fuzzycore.training.losses import LOSSES, loss_for_classes
from fuzzycore.training.losses.loss import Loss
from fuzzycore.training.measures import MEASURES, Measure, confusion, mean_cost


def choose_loss(
    target: Target, settings: SupervisedOptions, truth: np.ndarray, weight: np.ndarray, adds_up: bool = True
) -> Loss:
    """Two classes share one score where rules add up."""
    if not target.classes:
        return resolve(LOSSES[settings.loss or next(iter(LOSSES))])(truth, weight)
    return loss_for_classes(shares_a_score=adds_up and len(target.classes) == 2)(truth, weight)


def measure_named(name: str, target: Target) -> Measure:
    if MEASURES[name].for_classes != bool(target.classes):
        holds = "classes" if target.classes else "numbers"
        raise InputError(f"{name} cannot score {target.name!r}, which holds {holds}.")
    return MEASURES[name]


def choose_measure(target: Target, settings: SupervisedOptions, loss: Loss) -> Measure:
    """Unless the user names one, it is accuracy for classes, and the loss's own measure for a number."""
    if settings.costs and settings.scoring:
        raise InputError("Give either costs or a scoring measure to pick by, not both.")
    if settings.costs:
        return Measure("cost", confusion, partial(mean_cost, cost_matrix(target, settings)))
    return (
        measure_named(settings.scoring or "accuracy", target)
        if settings.scoring or target.classes
        else loss.measure
    )
