"""Published measures of a model's interpretability."""

from collections.abc import Sequence

import numpy as np

from fuzzycore.model.model import Model

# A rule counts as firing if its firing strength is above this.
FIRING_LEVEL = 0.1


def cofiring(firing: np.ndarray, weight: np.ndarray) -> float:
    """The mean number of rules that fire on a row, which a reader has to weigh against each other."""
    return float(np.average((firing > FIRING_LEVEL).sum(axis=0), weights=weight))


def uncovered(firing: np.ndarray, weight: np.ndarray) -> float:
    """The share of rows on which no rule fires."""
    return float(np.average(~(firing > FIRING_LEVEL).any(axis=0), weights=weight))


def nauck(model: Model) -> float:
    """Nauck's index: classes over conditions, at most 1, times the mean of 1 / (terms - 1).

    Its third factor, coverage, is 1 for terms that sum to 1, as learned ones do.
    """
    parts = [1 / (len(variable.terms) - 1) for variable in model.variables if len(variable.terms) > 1]
    complexity = min(1.0, max(len(model.classes), 1) / max(model.n_conditions, 1))
    return complexity * float(np.mean(parts or [1.0]))


def triangles(peaks: Sequence[float]) -> np.ndarray:
    """The corners of a partition's terms, as (terms, 3). Each outer term is completed to a symmetric triangle."""
    padded = [2 * peaks[0] - peaks[1], *peaks, 2 * peaks[-1] - peaks[-2]]
    return np.lib.stride_tricks.sliding_window_view(padded, 3)


def gm3m(original: np.ndarray, tuned: np.ndarray) -> float:
    """The GM3M index of Gacto, Alcala and Herrera: how well tuning has kept triangular membership functions.

    Both arguments have the shape (terms, 3). The index is 1 if nothing has moved.
    """
    if not len(original):
        return 1.0
    (a, b, c), (x, y, z) = original.T, tuned.T
    displacement = max(0.0, 1 - (np.abs(y - b) / ((c - a) / 4)).max())
    ratios = (b - a) / (c - b) / ((y - x) / (z - y)), (c - a) / (z - x)
    symmetry, area = (np.minimum(ratio, 1 / ratio).min() for ratio in ratios)
    return float((displacement * symmetry * area) ** (1 / 3))
