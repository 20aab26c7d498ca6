"""The degrees of conditions on their own, from the one inference."""

from collections.abc import Sequence

import numpy as np

from fuzzycore.model.model import Model
from fuzzycore.model.rule import Condition, Rule
from fuzzycore.model.variable import Variable


def condition_degrees(conditions: Sequence[Condition], values: np.ndarray) -> np.ndarray:
    """(conditions, values), for conditions on one variable. A type-2 term gives the middle of its bounds."""
    rules = tuple(Rule((condition,), "", None, 1.0) for condition in conditions)
    probe = Model("", (), (0.0,), rules, tuple(each.variable.column for each in conditions[:1]))
    return probe.infer_values(values[:, None], np.zeros(len(probe.variables), np.int64), firing=True).firing


def term_degrees(variable: Variable, values: np.ndarray) -> np.ndarray:
    return condition_degrees([Condition(variable, (at,)) for at in range(len(variable.terms))], values)
