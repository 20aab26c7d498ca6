"""Compiled loops that work out the firing of candidate rules, and the sums behind their quality measures.

A row has a *position* on each attribute. For a category that is its index. For a number it is the index of the term
that peaks there, with a fraction between peaks. A missing value is at -1. A rule is an array of selectors, which are
the numbers of conditions in the `Catalogue`: first the conclusion, then the conditions, with 0 for an empty slot.

The model's own inference is not used, since it would need a new model for every batch of candidates.
"""

from math import sqrt

import numpy as np

from fuzzycore.compilation import compiled, entry, vectorised

# The columns of `Catalogue.table`. From FIRST on, each of a selector's RUNS has its first and its last position.
ATTRIBUTE, COLUMN, RUNS, FIRST = range(4)
# A rule's sums over the rows. A is the membership in its conditions, C that in its conclusion, and AC the lesser.
# A row is covered where A is above one half, and is positive where C is above the conclusion's threshold.
# LEAST_Z is not a sum: see `measure`.
SUM_A, SUM_AC, SUM_C, COVERED, COVERED_C, TRUE_POSITIVES, POSITIVES, LEAST_Z = range(8)
SUMS = 8
BLOCK = 1024
# A little above one half, so that rounding never decides about a value midway between two peaks.
HALF = np.float32(0.50001)
# A rule is worth a test if each condition raises its true positives by this many standard deviations.
PROMISING_Z = 3.0
LEAST_POSITIVES = 5
ZERO, ONE = np.float32(0), np.float32(1)


@vectorised
def _membership(positions: np.ndarray, selector: np.ndarray, begin: int, size: int, out: np.ndarray) -> None:
    """The membership of a block of rows in one condition, which `selector` gives as a row of `Catalogue.table`."""
    column = positions[selector[ATTRIBUTE], begin : begin + size]
    for row in range(size):
        out[row] = ZERO
    for run in range(selector[RUNS]):
        start, end = np.float32(selector[FIRST + 2 * run] - 1), np.float32(selector[FIRST + 2 * run + 1] + 1)
        for row in range(size):
            out[row] = max(out[row], min(min(column[row] - start, end - column[row]), ONE))


@vectorised
def fire_block(
    positions: np.ndarray, table: np.ndarray, rule: np.ndarray, begin: int, size: int, workspace: np.ndarray
) -> None:
    """Fill the rows of `workspace` with C, the membership in each condition, the second least of those, and A."""
    second, least = workspace[len(rule)], workspace[len(rule) + 1]
    _membership(positions, table[rule[0]], begin, size, workspace[0])
    for row in range(size):
        second[row] = least[row] = ONE
    for slot in range(1, len(rule)):
        if rule[slot]:
            degree = workspace[slot]
            _membership(positions, table[rule[slot]], begin, size, degree)
            for row in range(size):
                second[row] = min(second[row], max(least[row], degree[row]))
                least[row] = min(least[row], degree[row])


@vectorised
def _add_sums(a: np.ndarray, c: np.ndarray, size: int, threshold: float, sums: np.ndarray) -> None:
    sum_a = sum_ac = sum_c = covered = covered_c = true_positives = positives = ZERO
    for row in range(size):
        inside, positive = ONE if a[row] > HALF else ZERO, ONE if c[row] > threshold else ZERO
        sum_a += a[row]
        sum_ac += min(a[row], c[row])
        sum_c += c[row]
        covered += inside
        covered_c += inside * c[row]
        true_positives += inside * positive
        positives += positive
    for at, value in enumerate((sum_a, sum_ac, sum_c, covered, covered_c, true_positives, positives)):
        sums[at] += value


@vectorised
def _add_excluded(
    degree: np.ndarray, second: np.ndarray, c: np.ndarray, size: int, threshold: float, counts: np.ndarray
) -> None:
    """Count the rows that only this condition keeps the rule from covering, and the positives among them."""
    rows = positives = ZERO
    for row in range(size):
        alone = ONE if (degree[row] <= HALF) & (second[row] > HALF) else ZERO
        rows += alone
        positives += alone if c[row] > threshold else ZERO
    counts[0] += rows
    counts[1] += positives


@compiled
def z_score(rows: float, positives: float, wider_rows: float, wider_positives: float) -> float:
    """By how many standard deviations some rows have more positives than a random subset of a wider set has."""
    if positives < LEAST_POSITIVES or rows >= wider_rows:
        return 0.0
    rate = wider_positives / wider_rows
    return (positives - rows * rate - 0.5) / sqrt(
        max(rows * rate * (1 - rate) * (1 - rows / wider_rows), 1e-9)
    )


@entry
def measure(
    positions: np.ndarray,
    table: np.ndarray,
    thresholds: np.ndarray,
    rules: np.ndarray,
    workspace: np.ndarray,
    excluded: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Fill in each rule's sums. LEAST_Z is its least z-score: against all rows, or the rule without one condition."""
    rows, slots = positions.shape[1], rules.shape[1]
    for begin in range(0, rows, BLOCK):
        size = min(BLOCK, rows - begin)
        for at in range(len(rules)):
            threshold = thresholds[rules[at, 0]]
            fire_block(positions, table, rules[at], begin, size, workspace)
            _add_sums(workspace[slots + 1], workspace[0], size, threshold, sums[at])
            for slot in range(1, slots):
                if rules[at, slot]:
                    _add_excluded(
                        workspace[slot], workspace[slots], workspace[0], size, threshold, excluded[at, slot]
                    )
    for at in range(len(rules)):
        covered, positives = sums[at, COVERED], sums[at, TRUE_POSITIVES]
        least_z = z_score(covered, positives, float(rows), sums[at, POSITIVES])
        for slot in range(1, slots):
            if rules[at, slot]:
                wider = covered + excluded[at, slot, 0], positives + excluded[at, slot, 1]
                least_z = min(least_z, z_score(covered, positives, wider[0], wider[1]))
        sums[at, LEAST_Z] = least_z


@entry
def fire(
    positions: np.ndarray, table: np.ndarray, rules: np.ndarray, workspace: np.ndarray, out: np.ndarray
) -> None:
    """Fill `out` with the firing strength of each rule on each row."""
    for at in range(len(rules)):
        for begin in range(0, positions.shape[1], BLOCK):
            size = min(BLOCK, positions.shape[1] - begin)
            fire_block(positions, table, rules[at], begin, size, workspace)
            for row in range(size):
                out[at, begin + row] = workspace[rules.shape[1] + 1, row]
