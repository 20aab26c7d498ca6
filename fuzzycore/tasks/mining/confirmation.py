"""Which rules hold on rows that the search did not see: Webb's holdout test of productive rules (2007)."""

from itertools import product
from typing import NamedTuple

import numpy as np

from fuzzycore.tasks.mining import kernels as k
from fuzzycore.tasks.mining.encoded_rows import EncodedRows, Measures, in_order
from fuzzycore.tasks.mining.fisher import fisher


class Confirmed(NamedTuple):
    """Rules that were tested, with their figures."""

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
    """Holm's correction, in which each test has a share of the significance level in proportion to its weight."""
    order, corrected = np.argsort(p_values / weights, kind="stable"), np.empty(len(p_values))
    remaining = np.cumsum(weights[order][::-1])[::-1]
    corrected[order] = np.maximum.accumulate((p_values / weights)[order] * remaining)
    return np.minimum(corrected, 1)


def confirm(
    rules: np.ndarray, weights: np.ndarray, searched: EncodedRows, held_out: EncodedRows, significance: float
) -> Confirmed:
    """The rules that are significantly better than each of their generalisations, down to the empty rule.

    A rule about an item's quantity must also beat the one that says only that the item is bought. A rule's p-value
    is the greatest of these comparisons', so their number needs no correction. `weights` are as for `holm`.
    """
    # The rule itself, then with each slot generalised (the conclusion first), then its shorter forms.
    slots, generalised = rules.shape[1], searched.catalogue.generalised[rules]
    general = np.where(np.eye(slots, dtype=bool), generalised[:, None], rules[:, None])
    variants = np.concatenate([rules[:, None], general, shortened(rules)], axis=1)
    unique, index = np.unique(variants.reshape(-1, slots), axis=0, return_inverse=True)
    index = index.reshape(variants.shape[:2])
    own, is_self = index[:, 0], index == index[:, :1]
    on_held_out = held_out.measure(unique)
    whole = Measures(on_held_out.sums + searched.measure(unique).sums, searched.count + held_out.count)
    counts = on_held_out.sums[:, [k.COVERED, k.TRUE_POSITIVES]][index]
    pairs = np.concatenate(np.broadcast_arrays(counts[:, :1], counts), axis=2)
    # A conclusion about a quantity must stand out among the baskets that hold the item at all.
    pairs[:, 1] = on_held_out.sums[
        index[:, [1, 0, 1, 0]], [k.TRUE_POSITIVES, k.TRUE_POSITIVES, k.POSITIVES, k.POSITIVES]
    ]
    p_values = np.empty(index.size)
    fisher(np.ascontiguousarray(pairs.reshape(-1, 4)), p_values)
    corrected = holm(np.where(is_self, 0, p_values.reshape(index.shape)).max(axis=1), weights)
    # The test is on crisp counts, so check that the fuzzy confidence, which is reported, improves too.
    improves = (is_self | (whole.confidence[own, None] > whole.confidence[index]))[:, 2:].all(axis=1)
    tested = Confirmed(rules, whole.take(own), on_held_out.take(own), corrected)
    return tested.take((corrected <= significance) & improves)
