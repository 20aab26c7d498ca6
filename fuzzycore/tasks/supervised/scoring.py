"""The measure that a run reports."""

from functools import partial

from fuzzycore.errors import InputError
from fuzzycore.tasks.supervised.options import SupervisedOptions
from fuzzycore.tasks.supervised.target import Target, cost_matrix
from fuzzycore.training.measures import MEASURES, Measure, confusion, mean_cost


def measure_named(name: str, target: Target) -> Measure:
    if (name == "rmse") == bool(target.classes):
        holds = "classes" if target.classes else "numbers"
        raise InputError(f"{name} cannot score {target.name!r}, which holds {holds}.")
    return MEASURES[name]


def choose_measure(target: Target, settings: SupervisedOptions) -> Measure:
    """The measure that a run reports."""
    if not settings.costs:
        return measure_named(settings.scoring or ("accuracy" if target.classes else "rmse"), target)
    if settings.scoring:
        raise InputError("Give either costs or a scoring measure to pick by, not both.")
    return Measure("cost", confusion, partial(mean_cost, cost_matrix(target, settings)))
