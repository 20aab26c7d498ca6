"""How large a model's errors are on each row: a gamma regression of their sizes, with a log link."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fuzzycore.hyperparameters import (
    LARGEST_ERROR_RATIO,
    LEAST_SPREAD_ROWS,
    SIZE_PRECISION,
    SPREAD_EVIDENCE,
    SPREAD_RULES,
)
from fuzzycore.model.rounding import round_to
from fuzzycore.model.rule import Condition
from fuzzycore.model.variable import Variable, partition

_STEPS = 8
_RAMPS = np.array([(0.05, 0.95), (0.2, 0.8), (0.05, 0.5), (0.5, 0.95)])  # as quantiles


class Candidate(NamedTuple):
    """A condition under which errors may be larger or smaller."""

    condition: Condition
    position: int  # of its variable

    def degrees(self, values: np.ndarray) -> np.ndarray:
        variable, column = self.condition.variable, values[:, self.position]
        if variable.is_category:
            return (column == self.condition.members[0]).astype(float)
        low, high = (term.peak for term in variable.terms)
        return np.clip((np.nan_to_num(column, nan=variable.fill) - low) / (high - low), 0, 1)


def candidates(variable: Variable, position: int, values: np.ndarray) -> Iterator[Candidate]:
    """Each common category, or a number's being high: over all its rows, the middle ones, or either half."""
    column = values[:, position]
    if variable.is_category:
        counts = np.bincount(column[column >= 0].astype(int))
        for member in np.flatnonzero(np.minimum(counts, len(column) - counts) >= LEAST_SPREAD_ROWS).tolist():
            yield Candidate(Condition(variable, (member,)), position)
        return
    for start, end in np.quantile(np.nan_to_num(column, nan=variable.fill), _RAMPS).tolist():
        if (
            start < end
            and len(peaks := sorted({round_to(at, (end - start) / 20) for at in (start, end)})) == 2
        ):
            terms = partition(peaks, variable.term_names(2))
            yield Candidate(Condition(replace(variable, terms=terms), (1,)), position)


def pieces(predictions: np.ndarray, knots: np.ndarray) -> list[np.ndarray]:
    """Functions of the prediction that are 1 at one knot and 0 at the others. They add up to 1."""
    return [np.interp(predictions, knots, one) for one in np.eye(len(knots))]


def fit_sizes(design: np.ndarray, knots: int, sizes: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """The log of the size at each knot, and then of each condition's factor. `design` has a line for each of those.

    The sizes have a mean of 1, and the weights add up to the effective number of rows. The prior draws neighbouring
    knots together and factors towards 1.
    """
    identity = np.eye(len(design))
    differences = np.vstack([np.diff(identity[:knots], axis=0), identity[knots:]])
    prior, weighted = SIZE_PRECISION * differences.T @ differences, design * weight
    inverse, logs = np.linalg.inv(weighted @ design.T + prior), np.zeros(len(design))
    for _ in range(_STEPS):
        logs += inverse @ (weighted @ _excess(logs @ design, sizes) - prior @ logs)
    return logs


def _excess(logs: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    return np.minimum(sizes * np.exp(-logs), LARGEST_ERROR_RATIO) - 1


def select_conditions(
    options: Sequence[Candidate],
    values: np.ndarray,
    base: list[np.ndarray],
    sizes: np.ndarray,
    weight: np.ndarray,
) -> list[Candidate]:
    """Forward selection by a score test, of conditions that tell more about the sizes than the pieces in `base` do."""
    chosen, design = list[Candidate](), np.array(base)
    degrees = np.reshape([each.degrees(values) for each in options], (len(options), len(sizes)))
    positions, is_open = np.array([each.position for each in options]), np.ones(len(options), bool)
    while is_open.any() and len(chosen) < SPREAD_RULES:
        slopes = weight * _excess(fit_sizes(design, len(base), sizes, weight) @ design, sizes)
        # Only the part of a condition that the design does not already hold counts.
        new = degrees - degrees @ (design * weight).T @ np.linalg.pinv(design * weight @ design.T) @ design
        statistics = is_open * (new @ slopes) ** 2 / (np.square(new) @ np.square(slopes) + 1)
        best = int(statistics.argmax())
        # The greatest of many chi-squared statistics is about twice the log of their number by chance.
        if statistics[best] < 2 * np.log(len(options)) + SPREAD_EVIDENCE:
            break
        chosen.append(options[best])
        design, is_open = np.vstack([design, degrees[best]]), is_open & (positions != positions[best])
    return chosen
