"""Redundant rules: those that describe nearly the same rows as a rule that is already reported."""

import numpy as np

from fuzzycore.tasks.mining.encoded_rows import EncodedRows

# Two sets of rows are nearly the same from this Jaccard index on.
_NEARLY_THE_SAME = 0.8


class RuleList:
    """The list of rules to report, which refuses redundant ones. `positions` has their indices in `rules`.

    A rule is redundant beside a listed one if their conditions cover nearly the same rows, or if they have nearly the
    same true positives. Among baskets it must also conclude the same item, and name all the items of the listed one.
    """

    def __init__(
        self, rules: np.ndarray, searched: EncodedRows, held_out: EncodedRows, are_baskets: bool = False
    ) -> None:
        self.positions: list[int] = []
        self.columns = [frozenset(each) - {-1} for each in searched.catalogue.column_of[rules].tolist()]
        self._concluded = searched.catalogue.column_of[rules[:, 0]].tolist()
        self._rules, self._are_baskets = rules, are_baskets
        # On a large table, the searched rows alone are a sample of ample size.
        self._parts = [searched, held_out][: 2 if held_out.count <= searched.count else 1]
        self._bits: dict[int, np.ndarray] = {}

    def add(self, at: int) -> bool:
        """List this rule unless it is redundant. Returns whether it was listed."""
        others = self.positions
        if self._are_baskets:
            # One item can bring several others into the same baskets, and each of those is a finding.
            others = [
                other
                for other in others
                if self.columns[other] <= self.columns[at] and self._concluded[other] == self._concluded[at]
            ]
        if others:
            ours, theirs = self._rows(at), np.array([self._rows(other) for other in others])
            both, either = (np.bitwise_count(bits).sum(axis=2) for bits in (theirs & ours, theirs | ours))
            if (both >= _NEARLY_THE_SAME * either).any():
                return False
        self.positions.append(at)
        return True

    def _rows(self, at: int) -> np.ndarray:
        """As two bit sets: the rows that the rule covers, and those of them that have its conclusion."""
        if at not in self._bits:
            rule = self._rules[at]
            conclusion = np.zeros_like(rule)
            conclusion[:2] = rule[0]
            covered, concluded = np.hstack(
                [part.covered(np.array([rule, conclusion])) for part in self._parts]
            )
            bits = np.zeros((2, -(-len(covered) // 64) * 64), bool)
            bits[:, : len(covered)] = covered, covered & concluded
            self._bits[at] = np.packbits(bits, axis=1).view(np.uint64)
        return self._bits[at]
