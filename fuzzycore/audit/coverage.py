"""Completeness: values that no term describes, and rows on which no rule fires."""

from typing import Any, NamedTuple

import numpy as np

from fuzzycore.audit.grids import grid_of
from fuzzycore.audit.similarity import fuzzy_variables
from fuzzycore.model.degrees import term_degrees
from fuzzycore.model.model import Model
from fuzzycore.model.variable import Variable

LEVEL = 0.1
_POINTS = 4096
_CELLS = 4_000_000  # the most firing strengths to hold at once


class Gap(NamedTuple):
    """An interval of an input's range that no membership function covers.

    Attributes
    ----------
    variable : str
        The input's name.
    start, end : float
        The ends of the interval.
    """

    variable: str
    start: float
    end: float


class Coverage(NamedTuple):
    """The rows on which no rule for one output fires above a level.

    Attributes
    ----------
    target : str
        The output's name.
    share : float
        The share of such rows.
    example : ndarray of shape (n_variables,)
        The values of the row whose strongest rule is weakest.
    """

    target: str
    share: float
    example: np.ndarray


def term_gaps(model: Model, level: float = LEVEL) -> list[Gap]:
    """Find the intervals of each input's range in which no term has a membership above `level`.

    Parameters
    ----------
    model : Model
        The model to check.
    level : float, default=0.1
        The membership degree that counts as covering a value.

    Returns
    -------
    list of Gap
    """
    found = []
    for variable in fuzzy_variables(model, outputs=False):
        values = grid_of(variable).values
        excess = term_degrees(variable, values).max(axis=0) - level
        edges = np.flatnonzero(np.diff(excess <= 0, prepend=False, append=False))
        for first, after in edges.reshape(-1, 2):
            ends = (_crossing(values, excess, first, first - 1), _crossing(values, excess, after - 1, after))
            found.append(Gap(variable.name, *ends))
    return found


def coverage(model: Model, X: Any = None, level: float = LEVEL) -> list[Coverage]:
    """Measure, for each output, the share of rows on which no rule has a firing strength above `level`.

    Parameters
    ----------
    model : Model
        The model to check.
    X : array or frame, optional
        The rows. By default, 4,096 rows that are spread over the inputs' ranges.
    level : float, default=0.1
        The firing strength that counts as covering a row.

    Returns
    -------
    list of Coverage
    """
    variables = model.variables
    values = latin_hypercube(variables) if X is None else model.values(X)
    concerns = [
        [at for at, rule in enumerate(model.rules) if rule.weight and target in _targets(model, at)]
        for target in model.targets
    ]
    strongest, step = np.zeros((len(concerns), len(values))), _CELLS // (model.n_rules + 1) + 1
    for start in range(0, len(values), step):
        firing = model.infer_values(values[start : start + step], np.arange(len(variables)), True).firing
        strongest[:, start : start + step] = [firing[rules].max(axis=0, initial=0) for rules in concerns]
    return [
        Coverage(target, float(np.mean(best <= level)), values[best.argmin()])
        if len(values)
        else Coverage(target, 0.0, values)
        for target, best in zip(model.targets, strongest, strict=True)
    ]


def latin_hypercube(variables: tuple[Variable, ...], count: int = _POINTS) -> np.ndarray:
    """A Latin hypercube over the variables' ranges. It is the same on every call."""
    random, values = np.random.default_rng(0), np.empty((count, len(variables)))
    for at, variable in enumerate(variables):
        shares = (random.permutation(count) + 0.5) / count
        low, high = variable.reach or (0.0, 1.0)
        levels = len(variable.categories)
        values[:, at] = np.floor(shares * levels) if levels else low + shares * (high - low)
    return values


def _targets(model: Model, rule: int) -> list[str]:
    return [each.target for each in model.rules[rule].conclusions] or [model.target]


def _crossing(values: np.ndarray, excess: np.ndarray, inside: int, outside: int) -> float:
    """The value at which the membership crosses the level, between a point inside a gap and the next outside it."""
    if not 0 <= outside < len(values):
        return float(values[inside])
    return float(np.interp(0, excess[[inside, outside]], values[[inside, outside]]))
