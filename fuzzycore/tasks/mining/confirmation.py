"""Which rules hold on rows that the search did not see: Webb's holdout test of productive rules (2007)."""

from itertools import product
from typing import NamedTuple

import numpy as np

from fuzzycore.tasks.mining import kernels as k
from fuzzycore.tasks.mining.fisher import fisher
from fuzzycore.tasks.mining.rows import Measures, Rows, in_order


class Confirmed(NamedTuple):
    rules: np.ndarray
    measures: Measures  # on all rows
    held_out: Measures
    p_values: np.ndarray  # corrected for the number of rules that were tested

    def take(self, chosen: np.ndarray) -> "Confirmed":
        parts = self.measures.take(chosen), self.held_out.take(chosen)
        return Confirmed(self.rules[chosen], *parts, self.p_values[chosen])


def shortened(rules: np.ndarray) -> np.ndarray:
    """Each rule with every subset of its slots, as (rules, subsets, slots). The rule itself comes first."""
    kept = np.array([(1, *slots) for slots in product((1, 0), repeat=rules.shape[1] - 1)])
    return in_order((rules[:, None] * kept).reshape(-1, rules.shape[1])).reshape(len(rules), *kept.shape)


def holm(p_values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Holm's correction, in which each test has a share of the risk in proportion to its weight."""
    order, corrected = np.argsort(p_values / weights, kind="stable"), np.empty(len(p_values))
    remaining = np.cumsum(weights[order][::-1])[::-1]
    corrected[order] = np.maximum.accumulate((p_values / weights)[order] * remaining)
    return np.minimum(corrected, 1)


def confirm(
    rules: np.ndarray, weights: np.ndarray, searched: Rows, unseen: Rows, significance: float
) -> Confirmed:
    """The rules that beat every shorter rule, down to the one with no condition.

    Where a rule speaks of an item's quantity, it must also beat the one that says only that it is bought.
    A rule's p-value is that of its narrowest win, so it needs no correction for having several rivals.
    """
    # The rule itself, then with each slot made vaguer (the conclusion first), then its shorter forms.
    slots, vaguer = rules.shape[1], searched.catalogue.vaguer[rules]
    vague = np.where(np.eye(slots, dtype=bool), vaguer[:, None], rules[:, None])
    variants = np.concatenate([rules[:, None], vague, shortened(rules)], axis=1)
    unique, whose = np.unique(variants.reshape(-1, slots), axis=0, return_inverse=True)
    whose = whose.reshape(variants.shape[:2])
    own, is_self = whose[:, 0], whose == whose[:, :1]
    held_out = unseen.measure(unique)
    whole = Measures(held_out.sums + searched.measure(unique).sums, searched.count + unseen.count)
    counts = held_out.sums[:, [k.COVERED, k.COVERED_HITS]][whose]
    pairs = np.concatenate(np.broadcast_arrays(counts[:, :1], counts), axis=2)
    # A conclusion about a quantity must stand out among the baskets that hold the item at all.
    pairs[:, 1] = held_out.sums[whose[:, [1, 0, 1, 0]], [k.COVERED_HITS, k.COVERED_HITS, k.HITS, k.HITS]]
    p_values = np.empty(whose.size)
    fisher(np.ascontiguousarray(pairs.reshape(-1, 4)), p_values)
    corrected = holm(np.where(is_self, 0, p_values.reshape(whose.shape)).max(axis=1), weights)
    # The test counts rows. The fuzzy confidence that is reported must agree with it.
    improves = (is_self | (whole.confidence[own, None] > whole.confidence[whose]))[:, 2:].all(axis=1)
    tested = Confirmed(rules, whole.take(own), held_out.take(own), corrected)
    return tested.take((corrected <= significance) & improves)
