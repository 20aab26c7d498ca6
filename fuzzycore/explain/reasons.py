"""Share the distance between a row's score and the typical row's among the variables.

The shares are Shapley values with the typical row as the baseline, so they add up to that distance. Where rules add up,
each rule is shared among its own variables. Otherwise the whole model is. With more than four variables to share
among, the mean is over two opposite orders and not over all.
"""

from collections.abc import Callable, Sequence
from functools import cache, partial
from itertools import permutations
from math import prod

import numpy as np

from fuzzycore.model.model import Model
from fuzzycore.model.rule import Rule
from fuzzycore.model.typical import typical_row

_MOST_FOR_ALL_ORDERS = 4


def variable_reasons(model: Model, values: np.ndarray) -> np.ndarray:
    """What each of the model's variables adds to each score, as (variables, scores, rows), for `Model.values`."""
    typical, count = typical_row(model), len(model.variables)
    reasons, positions = np.zeros((count, len(model.default), len(values))), np.arange(count)
    if not model.adds_up or model.is_type2 or not all(rule.is_product for rule in model.rules):

        def scores(own: frozenset[int]) -> np.ndarray:
            return model.infer_values(
                np.where(np.isin(positions, list(own)), values, typical), positions
            ).scores

        for at, share in _shapley(range(count), scores).items():
            reasons[at] = share
        return reasons
    alone = tuple(Rule((each,), "", None, 1.0) for rule in model.rules for each in rule.conditions)
    probe = Model("", (), (0.0,), alone, model.columns)
    degrees = iter(probe.infer_values(np.vstack([values, typical]), positions, firing=True).firing)
    places = {variable.name: at for at, variable in enumerate(model.variables)}
    for rule in model.rules:
        tests = [(places[each.variable.name], next(degrees)) for each in rule.conditions]
        output = model.classes.index(rule.label) if model.classes else 0
        for at, share in _shapley(list(dict(tests)), partial(_firing, tests)).items():
            reasons[at, output] += rule.weight * share
    return reasons


def column_reasons(model: Model, values: np.ndarray) -> tuple[tuple[str, ...], np.ndarray]:
    """The model's columns, and what each adds to each score as (rows, columns, scores)."""
    columns = tuple(dict.fromkeys(variable.column for variable in model.variables))
    reasons = np.zeros((len(columns), len(model.default), len(values)))
    for variable, own in zip(model.variables, variable_reasons(model, values), strict=True):
        reasons[columns.index(variable.column)] += own
    return columns, reasons.transpose(2, 0, 1)


def _firing(tests: list[tuple[int, np.ndarray]], own: frozenset[int]) -> np.ndarray:
    """A rule's firing strength where only some variables are the rows' own. The last degree is the typical row's."""
    return np.asarray(prod(degrees[:-1] if at in own else degrees[-1] for at, degrees in tests))


def _shapley(
    variables: Sequence[int], worth: Callable[[frozenset[int]], np.ndarray]
) -> dict[int, np.ndarray]:
    few = len(variables) <= _MOST_FOR_ALL_ORDERS
    orders = list(permutations(variables)) if few else [tuple(variables), tuple(variables)[::-1]]
    worth, shares = cache(worth) if few else worth, dict[int, np.ndarray]()
    for order in orders:
        before = worth(frozenset())
        for count, at in enumerate(order, 1):
            after = worth(frozenset(order[:count]))
            shares[at], before = shares.get(at, 0.0) + (after - before) / len(orders), after
    return shares
