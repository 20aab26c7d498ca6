"""The loops over rows: how far rules hold, and their sums.

A row has a position on each axis: a category's number, or for a number the term at whose peak it stands, with
a fraction between peaks. A gap is at -1. A rule is a conclusion and then conditions, as lines of the
catalogue's table, with 0 for none.
"""

from math import sqrt

import numpy as np

from fuzzycore.compilation import compiled, entry, vectorised

# A line of the table. Its runs, each a first and a last position, start at FIRST.
AXIS, FAMILY, RUNS, FIRST = range(4)
# A rule's sums. A is the degree of its conditions and C that of its conclusion. A row is covered where A is
# above one half, and is a hit where C is above the conclusion's cut. WEAKEST is no sum: see `measure`.
SUM_A, SUM_AC, SUM_C, COVERED, COVERED_C, COVERED_HITS, HITS, WEAKEST = range(8)
SUMS = 8
BLOCK = 1024
# A little above one half, so that rounding never decides about a value midway between two peaks.
HALF = np.float32(0.50001)
# Standard deviations by which each condition must raise the hits for a rule to be worth a test.
LEAST_SURPRISE = 3.0
LEAST_HITS = 5
ZERO, ONE = np.float32(0), np.float32(1)


@vectorised
def _grade(positions: np.ndarray, line: np.ndarray, begin: int, size: int, out: np.ndarray) -> None:
    """A condition's degree on a block of rows."""
    column = positions[line[AXIS], begin : begin + size]
    for row in range(size):
        out[row] = ZERO
    for run in range(line[RUNS]):
        start, end = np.float32(line[FIRST + 2 * run] - 1), np.float32(line[FIRST + 2 * run + 1] + 1)
        for row in range(size):
            out[row] = max(out[row], min(min(column[row] - start, end - column[row]), ONE))


@vectorised
def fire_block(
    positions: np.ndarray, table: np.ndarray, rule: np.ndarray, begin: int, size: int, room: np.ndarray
) -> None:
    """`room` gets C, each condition's degree, then the second least of those degrees, and last A."""
    second, least = room[len(rule)], room[len(rule) + 1]
    _grade(positions, table[rule[0]], begin, size, room[0])
    for row in range(size):
        second[row] = least[row] = ONE
    for slot in range(1, len(rule)):
        if rule[slot]:
            degree = room[slot]
            _grade(positions, table[rule[slot]], begin, size, degree)
            for row in range(size):
                second[row] = min(second[row], max(least[row], degree[row]))
                least[row] = min(least[row], degree[row])


@vectorised
def _add_sums(a: np.ndarray, c: np.ndarray, size: int, cut: float, sums: np.ndarray) -> None:
    sum_a = sum_ac = sum_c = covered = covered_c = covered_hits = hits = ZERO
    for row in range(size):
        inside, hit = ONE if a[row] > HALF else ZERO, ONE if c[row] > cut else ZERO
        sum_a += a[row]
        sum_ac += min(a[row], c[row])
        sum_c += c[row]
        covered += inside
        covered_c += inside * c[row]
        covered_hits += inside * hit
        hits += hit
    for at, value in enumerate((sum_a, sum_ac, sum_c, covered, covered_c, covered_hits, hits)):
        sums[at] += value


@vectorised
def _add_shut_out(
    degree: np.ndarray, second: np.ndarray, c: np.ndarray, size: int, cut: float, counts: np.ndarray
) -> None:
    """The rows, and the hits among them, that this condition alone keeps out of the rule."""
    rows = hits = ZERO
    for row in range(size):
        alone = ONE if (degree[row] <= HALF) & (second[row] > HALF) else ZERO
        rows += alone
        hits += alone if c[row] > cut else ZERO
    counts[0] += rows
    counts[1] += hits


@compiled
def surprise_of(rows: float, hits: float, wider_rows: float, wider_hits: float) -> float:
    """By how many standard deviations some rows have more hits than as many drawn from a wider set."""
    if hits < LEAST_HITS or rows >= wider_rows:
        return 0.0
    rate = wider_hits / wider_rows
    return (hits - rows * rate - 0.5) / sqrt(max(rows * rate * (1 - rate) * (1 - rows / wider_rows), 1e-9))


@entry
def measure(
    positions: np.ndarray,
    table: np.ndarray,
    cuts: np.ndarray,
    rules: np.ndarray,
    room: np.ndarray,
    shut_out: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Each rule's sums. WEAKEST is its least surprise: against all rows, or itself less one condition."""
    rows, slots = positions.shape[1], rules.shape[1]
    for begin in range(0, rows, BLOCK):
        size = min(BLOCK, rows - begin)
        for at in range(len(rules)):
            cut = cuts[rules[at, 0]]
            fire_block(positions, table, rules[at], begin, size, room)
            _add_sums(room[slots + 1], room[0], size, cut, sums[at])
            for slot in range(1, slots):
                if rules[at, slot]:
                    _add_shut_out(room[slot], room[slots], room[0], size, cut, shut_out[at, slot])
    for at in range(len(rules)):
        covered, hits = sums[at, COVERED], sums[at, COVERED_HITS]
        weakest = surprise_of(covered, hits, float(rows), sums[at, HITS])
        for slot in range(1, slots):
            if rules[at, slot]:
                wider = covered + shut_out[at, slot, 0], hits + shut_out[at, slot, 1]
                weakest = min(weakest, surprise_of(covered, hits, wider[0], wider[1]))
        sums[at, WEAKEST] = weakest


@entry
def fire(
    positions: np.ndarray, table: np.ndarray, rules: np.ndarray, room: np.ndarray, out: np.ndarray
) -> None:
    """A of each rule on each row."""
    for at in range(len(rules)):
        for begin in range(0, positions.shape[1], BLOCK):
            size = min(BLOCK, positions.shape[1] - begin)
            fire_block(positions, table, rules[at], begin, size, room)
            for row in range(size):
                out[at, begin + row] = room[rules.shape[1] + 1, row]
