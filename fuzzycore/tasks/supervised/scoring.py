"""The loss that a search minimises, and the measure that a run reports."""

from dataclasses import replace
from functools import partial

import numpy as np

from fuzzycore.errors import InputError
from fuzzycore.model.model import Model
from fuzzycore.statistics.costs import cost_matrix
from fuzzycore.tasks.supervised.options import SupervisedOptions
from fuzzycore.tasks.supervised.target import Target
from fuzzycore.training.losses import loss_for_classes, loss_for_numbers
from fuzzycore.training.losses.loss import Loss
from fuzzycore.training.measures import MEASURES, Measure, confusion, mean_cost


def choose_loss(target: Target, truth: np.ndarray, weight: np.ndarray, adds_up: bool = True) -> Loss:
    """Two classes share one score where rules add up."""
    if not target.classes:
        return loss_for_numbers(target.outcome.loss).made_for(target.outcome, truth, weight)
    return loss_for_classes(shares_a_score=adds_up and len(target.classes) == 2)(truth, weight)


def measure_named(name: str, target: Target) -> Measure:
    measure = MEASURES[name]
    if measure.for_classes != bool(target.classes) or target.outcome.event:
        holds = "classes" if target.classes else "times to an event" if target.outcome.event else "numbers"
        raise InputError(f"{name} cannot score {target.name!r}, which holds {holds}.")
    return replace(measure, tally=partial(_of_counts, measure)) if target.outcome.exposure else measure


def _of_counts(measure: Measure, rates: np.ndarray, truth: np.ndarray, weight: np.ndarray) -> np.ndarray:
    return measure.tally(rates * truth[:, 1], truth[:, 0], weight)


def measures_of(model: Model) -> dict[str, Measure]:
    """The measures that suit a regressor, its loss's own first. Each takes `model.predict(X)[None]` as its scores."""
    own = loss_for_numbers(model.outcome.loss).reported(model.outcome)
    others = () if model.outcome.event or model.outcome.quantile else ("rmse", "mae")
    return {own.name: own} | {name: measure_named(name, Target.of(model)) for name in others}


def choose_measure(target: Target, settings: SupervisedOptions, loss: Loss) -> Measure:
    """Unless the user names one, it is accuracy for classes, and the loss's own measure for a number."""
    if settings.costs and settings.scoring:
        raise InputError("Give either costs or a scoring measure to pick by, not both.")
    if settings.costs:
        return Measure("cost", confusion, partial(mean_cost, cost_matrix(target.classes, settings.costs)))
    return (
        measure_named(settings.scoring or "accuracy", target)
        if settings.scoring or target.classes
        else loss.reported(target.outcome)
    )
