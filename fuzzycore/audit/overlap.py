"""How rules that add up act on rows: which cancel or repeat each other, and which single out a handful."""

from typing import NamedTuple

import numpy as np

# No rule may single out fewer rows than the least of: this many, this share of the table, and this share of its class.
FLOOR_ROWS, FLOOR_SHARE, FLOOR_OF_CLASS = 8, 1 / 40, 1 / 2
# A rule has no effect to speak of if it moves log odds by less than this, or a number by less than this share of the
# standard deviation of the scores.
LEAST_LOG_ODDS, LEAST_SHARE = 0.05, 0.01


class Likeness(NamedTuple):
    """Two rules hold for the same rows if their firing strengths have this correlation, or their rows this Jaccard
    index.
    """

    cancelling: float  # for rules that pull against each other
    repeating: float  # for rules that pull together, by the correlation alone


def floor_of(rows: int, rows_of_class: np.ndarray | float = np.inf) -> np.ndarray:
    return np.minimum(min(FLOOR_ROWS, FLOOR_SHARE * rows), FLOOR_OF_CLASS * np.asarray(rows_of_class))


class Overlap:
    """`firing` is (rules, rows), and `outputs` has the score that each rule adds to.

    A rule holds for a row on which it fires at one half or more. The methods take the rules' signed `amounts`.
    """

    def __init__(self, firing: np.ndarray, outputs: np.ndarray) -> None:
        rows, holds = firing.shape[1], (firing >= 0.5).astype(np.float32)
        both, sums = holds @ holds.T, firing.sum(axis=1)
        self.covers, self.reach = both.diagonal(), np.ptp(firing, axis=1)
        # The rows on the rarer side of each rule, counted whole or by their degrees.
        self.fewest = np.min([self.covers, rows - self.covers, sums, rows - sums], axis=0)
        self.covariance = firing @ firing.T / rows - np.outer(sums, sums) / rows**2
        deviations = np.sqrt(np.maximum(self.covariance.diagonal(), 1e-12))
        self.correlation = self.covariance / np.outer(deviations, deviations)
        either = self.covers + self.covers[:, None] - both
        self.jaccard = both / np.maximum(either, 1)
        # The rows that tell two rules apart, or one from the other's complement.
        self.apart = np.minimum(either - both, rows - either + both)
        self.are_pairs = np.triu(outputs == outputs[:, None], 1)

    def are_opposed(self, amounts: np.ndarray) -> np.ndarray:
        return self.are_pairs & (np.outer(amounts, amounts) * self.correlation < 0)

    def cancelling(self, amounts: np.ndarray, likeness: Likeness) -> np.ndarray:
        alike = np.maximum(np.abs(self.correlation), self.jaccard * (self.correlation > 0))
        return self.are_opposed(amounts) & (alike >= likeness.cancelling)

    def repeating(self, amounts: np.ndarray, likeness: Likeness) -> np.ndarray:
        return self.are_pairs & ~self.are_opposed(amounts) & (np.abs(self.correlation) >= likeness.repeating)

    def singling_out(self, floors: np.ndarray) -> np.ndarray:
        """The pairs that differ on fewer rows than the floor."""
        return self.are_pairs & (self.apart < np.minimum(floors, floors[:, None]))
