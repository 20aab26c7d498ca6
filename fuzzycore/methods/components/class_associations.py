"""Mining and prescreening of fuzzy class association rules, as in the first two stages of FARC-HD."""

from typing import NamedTuple

import numpy as np

from fuzzycore.methods.components.grid import Grid

# KEEL's defaults. A row stops counting in prescreening once `_TIMES_COVERED` rules cover it.
LONGEST_RULE, _LEAST_SUPPORT, _LEAST_CONFIDENCE, _ENOUGH_CONFIDENCE, _TIMES_COVERED = 3, 0.05, 0.4, 0.8, 2
# Of each class's itemsets of one length, this many are listed and this many extended.
_BEAM = 600


class MinedRules(NamedTuple):
    antecedents: np.ndarray  # (rules, LONGEST_RULE): items of the grid, padded with 0
    labels: np.ndarray  # the index of each rule's class
    confidences: np.ndarray
    supports: np.ndarray


def mine_rules(grid: Grid) -> MinedRules:
    """Each class's prescreened rules, best first."""
    rows, degrees = grid.rows, grid.degrees.astype(np.float32)
    truth, weight, found = rows.truth, rows.weight.astype(np.float32), []
    for label in np.unique(truth):
        in_class = truth == label
        itemsets = _itemsets(degrees, grid.variable_of, in_class, weight)
        firing = degrees[itemsets].prod(axis=1)
        chosen = _prescreened(firing, in_class, weight)
        hits, total = firing[chosen] @ (in_class * weight), firing[chosen] @ weight
        found.append((itemsets[chosen], np.full(len(chosen), label), hits / total, hits / weight.sum()))
    return MinedRules(*map(np.concatenate, zip(*found, strict=True)))


def _itemsets(
    degrees: np.ndarray, variable_of: np.ndarray, in_class: np.ndarray, weight: np.ndarray
) -> np.ndarray:
    """The frequent itemsets of the rows that are `in_class`, padded with 0. A confident one is not extended."""
    frontier, listed, mass = np.zeros((1, LONGEST_RULE), np.int64), [], weight[in_class].sum()
    for length in range(LONGEST_RULE):
        firing = degrees[frontier].prod(axis=1) * weight
        hits, totals = firing[:, in_class] @ degrees[:, in_class].T, firing @ degrees.T
        is_new = (variable_of[frontier][:, :, None] != variable_of).all(axis=1)
        parent, item = np.nonzero(is_new & (hits > _LEAST_SUPPORT * mass))
        hits, confidence = hits[parent, item], hits[parent, item] / totals[parent, item]
        order = np.argsort(-hits * (confidence - mass / weight.sum()), kind="stable")[: 6 * _BEAM]
        grown = frontier[parent[order]]
        grown[:, length] = item[order]
        distinct = np.sort(
            np.unique(np.sort(grown) @ len(variable_of) ** np.arange(LONGEST_RULE), return_index=True)[1]
        )
        grown, confidence = grown[distinct], confidence[order[distinct]]
        listed.append(grown[confidence > _LEAST_CONFIDENCE][:_BEAM])
        frontier = grown[confidence <= _ENOUGH_CONFIDENCE][:_BEAM]
    return np.sort(np.vstack(listed))


def _prescreened(firing: np.ndarray, in_class: np.ndarray, weight: np.ndarray) -> list[int]:
    """Rules chosen one by one for their weighted relative accuracy. A row weighs less each time it is covered."""
    against, inside, chosen = firing @ (weight * ~in_class), firing[:, in_class], list[int]()
    covered, share = np.zeros(in_class.sum(), np.float32), weight[in_class].sum() / weight.sum()
    while len(chosen) < len(firing):
        hits = inside @ (weight[in_class] * (covered < _TIMES_COVERED) / (covered + 1))
        gains = np.where(hits > 0, hits * (hits / (hits + against + 1e-30) - share), -np.inf)
        gains[chosen] = -np.inf
        if gains[best := int(gains.argmax())] == -np.inf:
            break
        chosen.append(best)
        covered += inside[best] > 0
    return chosen
