"""Membership degrees of single conditions and terms, worked out by the same inference that predicts."""

from collections.abc import Sequence

import numpy as np

from fuzzycore.model.model import Model
from fuzzycore.model.rule import Condition, Rule
from fuzzycore.model.variable import Variable


def condition_degrees(conditions: Sequence[Condition], values: np.ndarray) -> np.ndarray:
    """The degree of each condition at each value, as (conditions, values). All conditions test one variable.

    A type-2 term gives the middle of its lower and upper membership.
    """
    rules = tuple(Rule((condition,), "", None, 1.0) for condition in conditions)
    probe = Model("", (), (0.0,), rules, tuple(each.variable.column for each in conditions[:1]))
    return probe.infer_values(values[:, None], np.zeros(len(probe.variables), np.int64), firing=True).firing


def term_degrees(variable: Variable, values: np.ndarray) -> np.ndarray:
    """The membership of each value in each of the variable's terms, as (terms, values)."""
    return condition_degrees([Condition(variable, (at,)) for at in range(len(variable.terms))], values)
