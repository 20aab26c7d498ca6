"""Rules that say again, in other words, what a listed rule says of the same rows."""

import numpy as np

from fuzzycore.tasks.mining.rows import Rows

# Two sets of rows are nearly the same if they share this part of the rows that either has.
_NEARLY_THE_SAME = 0.8


class Listed:
    """The positions among `rules` that are listed so far, in order.

    A rule repeats a listed one if their conditions cover nearly the same rows, or if they hold as a whole,
    conclusion included, on nearly the same rows. Among baskets it must also conclude the same item, and name
    all the items of the listed one.
    """

    def __init__(self, rules: np.ndarray, searched: Rows, unseen: Rows, are_baskets: bool = False) -> None:
        self.positions: list[int] = []
        self.columns = [frozenset(each) - {-1} for each in searched.catalogue.family[rules].tolist()]
        self._concluded = searched.catalogue.family[rules[:, 0]].tolist()
        self._rules, self._are_baskets = rules, are_baskets
        # On a large table, the searched rows alone are a sample of ample size.
        self._parts = [searched, unseen][: 2 if unseen.count <= searched.count else 1]
        self._bits: dict[int, np.ndarray] = {}

    def add(self, at: int) -> bool:
        """List this rule unless it is a repeat. Returns whether it was listed."""
        rivals = self.positions
        if self._are_baskets:
            # One item can bring several others into the same baskets, and each of those is a finding.
            rivals = [
                other
                for other in rivals
                if self.columns[other] <= self.columns[at] and self._concluded[other] == self._concluded[at]
            ]
        if rivals:
            ours, theirs = self._rows(at), np.array([self._rows(other) for other in rivals])
            both, either = (np.bitwise_count(bits).sum(axis=2) for bits in (theirs & ours, theirs | ours))
            if (both >= _NEARLY_THE_SAME * either).any():
                return False
        self.positions.append(at)
        return True

    def _rows(self, at: int) -> np.ndarray:
        """As two lines of bits: the rows that the rule covers, and those of them that have its conclusion."""
        if at not in self._bits:
            rule = self._rules[at]
            conclusion = np.zeros_like(rule)
            conclusion[:2] = rule[0]
            covered, concluded = np.hstack(
                [part.covered(np.array([rule, conclusion])) for part in self._parts]
            )
            lines = np.zeros((2, -(-len(covered) // 64) * 64), bool)
            lines[:, : len(covered)] = covered, covered & concluded
            self._bits[at] = np.packbits(lines, axis=1).view(np.uint64)
        return self._bits[at]
