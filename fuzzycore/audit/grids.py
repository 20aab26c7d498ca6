"""A variable's range as weighted points, over which the area under a membership function is a sum."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from fuzzycore.model.term import STRAIGHT, Term
from fuzzycore.model.variable import Variable

_POINTS = 257
_ACROSS_A_TERM = 33
_MOST_TERMS = 64  # With more terms than this, each term adds only a few points of its own.
_MISSING_WEIGHT = 0.05


class Grid(NamedTuple):
    values: np.ndarray
    weights: np.ndarray  # they sum to 1


def grid_of(
    variable: Variable,
    more_terms: Iterable[Term] = (),
    with_missing: bool = False,
    between_levels: bool = False,
) -> Grid:
    """Points over the variable's range, dense where the membership in its terms or in `more_terms` changes.

    Categories and levels get one point each, unless `between_levels`. `with_missing` adds a last point for a
    missing value.
    """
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
    if with_missing:
        return Grid(np.append(values, np.nan), np.append(weights * (1 - _MISSING_WEIGHT), _MISSING_WEIGHT))
    return Grid(values, weights)


def overlaps(first: np.ndarray, second: np.ndarray, grid: Grid) -> np.ndarray:
    """The area of the intersection (the minimum) of each fuzzy set in `first` with each in `second`."""
    return np.array([np.minimum(each, second) @ grid.weights for each in first]).reshape(
        len(first), len(second)
    )


def similarities(first: np.ndarray, second: np.ndarray, grid: Grid) -> np.ndarray:
    """The Jaccard similarity of each pair of sets: the area of their intersection over that of their union.

    Two empty sets have a similarity of 0.
    """
    shared = overlaps(first, second, grid)
    union = (first @ grid.weights)[:, None] + second @ grid.weights - shared
    return shared / np.where(union > 0, union, 1)
