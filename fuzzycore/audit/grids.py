"""A variable's range as points with weights, over which areas are sums."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from fuzzycore.model.term import STRAIGHT, Term
from fuzzycore.model.variable import Variable

_POINTS = 257
_ACROSS_A_TERM = 33
_MOST_TERMS = 64  # beyond this many, their own points are so dense that corners suffice
_GAP_SHARE = 0.05


class Grid(NamedTuple):
    values: np.ndarray
    weights: np.ndarray  # they sum to 1


def grid_of(
    variable: Variable, more_terms: Iterable[Term] = (), gaps: bool = False, between_levels: bool = False
) -> Grid:
    """Dense where the terms change. With `gaps`, the last point is a gap."""
    if variable.categories and not between_levels:
        values = np.arange(len(variable.categories), dtype=float)
        weights = np.ones(len(values))
    else:
        low, high = variable.reach or (0.0, 1.0)
        terms = [*variable.terms, *more_terms]
        across = _ACROSS_A_TERM if len(terms) <= _MOST_TERMS else 3
        parts = [
            np.linspace(low, high, _POINTS),
            *(np.linspace(*term.reach, across) for term in terms if term.reach),
        ]
        parts += [np.array(term.parameters) for term in terms if term.shape in STRAIGHT]
        parts += [np.array(term.parameters[::2]) for term in terms if term.shape == "points"]
        values = np.unique(np.concatenate(parts).clip(low, high))
        weights = np.diff(np.concatenate([[low], (values[1:] + values[:-1]) / 2, [high]])) + (low == high)
    weights /= weights.sum()
    if gaps:
        return Grid(np.append(values, np.nan), np.append(weights * (1 - _GAP_SHARE), _GAP_SHARE))
    return Grid(values, weights)


def overlaps(first: np.ndarray, second: np.ndarray, grid: Grid) -> np.ndarray:
    """The area under the lesser of each set of `first` and each of `second`."""
    return np.array([np.minimum(each, second) @ grid.weights for each in first]).reshape(
        len(first), len(second)
    )


def similarities(first: np.ndarray, second: np.ndarray, grid: Grid) -> np.ndarray:
    """Jaccard's: the area under the lesser over that under the greater. Two empty sets score 0."""
    shared = overlaps(first, second, grid)
    union = (first @ grid.weights)[:, None] + second @ grid.weights - shared
    return shared / np.where(union > 0, union, 1)
