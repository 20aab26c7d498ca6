"""Compiled loops that find the best conditions to add to a rule, from a sample of the rows on which it fires.

Positions, selectors, A, C and positives are as in `kernels`.
"""

from math import log

import numpy as np

from fuzzycore.compilation import compiled, entry, vectorised
from fuzzycore.tasks.mining.kernels import (
    BLOCK,
    COLUMN,
    FIRST,
    HALF,
    ONE,
    PROMISING_Z,
    RUNS,
    fire_block,
    z_score,
)


@entry
def draw_samples(
    positions: np.ndarray,
    table: np.ndarray,
    thresholds: np.ndarray,
    rules: np.ndarray,
    offsets: np.ndarray,
    workspace: np.ndarray,
    drawn: np.ndarray,
    degrees: np.ndarray,
    counts: np.ndarray,
) -> None:
    """For each rule, draw a stratified sample of the rows on which it fires: those with C = 0, and the others.

    `drawn` gets the rows' indices. `degrees` gets each row's A, min(A, C), whether it is covered, and whether it is a
    true positive. `counts` gets the size of each stratum's sample, and how many rows were read to find it.
    """
    rows, wanted, blocks = positions.shape[1], drawn.shape[2] - BLOCK, -(-positions.shape[1] // BLOCK)
    a, c = workspace[rules.shape[1] + 1], workspace[0]
    for at in range(len(rules)):
        for block in range(blocks):
            if min(counts[at, 0, 0], counts[at, 1, 0]) >= wanted:
                break
            begin = (block + offsets[at]) % blocks * BLOCK
            size = min(BLOCK, rows - begin)
            fire_block(positions, table, rules[at], begin, size, workspace)
            for stratum in range(2):
                before = count = counts[at, stratum, 0]
                if count >= wanted:
                    continue
                chosen, values = drawn[at, stratum], degrees[at, stratum]
                for row in range(size):
                    chosen[count] = begin + row
                    count += (a[row] > 0) & ((c[row] > 0) == stratum)
                read = chosen[wanted] - begin if count > wanted else size
                count = min(count, wanted)
                for place in range(before, count):
                    row = chosen[place] - begin
                    values[place, 0], values[place, 1] = a[row], min(a[row], c[row])
                    values[place, 2] = a[row] > HALF
                    values[place, 3] = (a[row] > HALF) & (c[row] > thresholds[rules[at, 0]])
                counts[at, stratum, 0] = count
                counts[at, stratum, 1] += read


@vectorised
def _histogram(
    column: np.ndarray, drawn: np.ndarray, degrees: np.ndarray, stratum: int, bins: np.ndarray
) -> None:
    """A histogram with two bins between neighbouring peaks. The sums of every run of terms follow from it.

    A run that spans a bin leaves a row's A as it is, and one that ends or starts there caps A at the membership in the
    falling or the rising term. So a bin has those three sums of A and the covered rows, then the same for min(A, C).
    """
    for place in range(len(drawn)):
        position = column[np.uint32(drawn[place])]
        if position >= 0:
            half = np.uint32(position + position)
            rising = position - np.float32(half >> 1)
            a, both, covered, positive = (
                degrees[place, 0],
                degrees[place, 1],
                degrees[place, 2],
                degrees[place, 3],
            )
            bins[half, 0] += a
            bins[half, 1] += min(a, ONE - rising)
            bins[half, 2] += min(a, rising)
            bins[half, 3] += covered
            if stratum:
                bins[half, 4] += both
                bins[half, 5] += min(both, ONE - rising)
                bins[half, 6] += min(both, rising)
                bins[half, 7] += positive


@compiled
def _run_sums(bins: np.ndarray, selector: np.ndarray, offset: int) -> tuple[float, float]:
    """A condition's fuzzy and crisp sum, from the four columns of the histogram that start at `offset`."""
    fuzzy = crisp = 0.0
    for run in range(selector[RUNS]):
        first, last = selector[FIRST + 2 * run], selector[FIRST + 2 * run + 1]
        for half in range(max(2 * first - 2, 0), 2 * last + 2):
            fuzzy += bins[half, offset + (2 if half < 2 * first else 1 if half >= 2 * last else 0)]
            crisp += bins[half, offset + 3] * (2 * first - 1 <= half <= 2 * last)
    return fuzzy, crisp


@entry
def best_extensions(
    positions: np.ndarray,
    table: np.ndarray,
    attributes: np.ndarray,
    usable: np.ndarray,
    rules: np.ndarray,
    sample: tuple[np.ndarray, np.ndarray, np.ndarray],
    criteria: np.ndarray,
    bins: np.ndarray,
    best: np.ndarray,
    merits: np.ndarray,
) -> None:
    """Try every usable condition on each rule, in one pass over its sample for each attribute.

    `attributes` is `Catalogue.extents`. `criteria` has each rule's share of positives among all rows, and then some
    powers. `best` gets for each attribute the selector with the greatest unusualness, and then for each power the one
    with the greatest support times confidence to that power. `merits` gets their values.
    """
    drawn, degrees, counts = sample
    for at in range(len(rules)):
        negatives, others = counts[at, 0, 0], counts[at, 1, 0]
        scales = positions.shape[1] / counts[at, 0, 1], positions.shape[1] / counts[at, 1, 1]
        all_rows = all_positives = 0.0
        for stratum in range(2):
            for place in range(counts[at, stratum, 0]):
                all_rows += scales[stratum] * degrees[at, stratum, place, 2]
                all_positives += scales[stratum] * degrees[at, stratum, place, 3]
        for attribute in range(len(attributes)):
            begin, end, free = attributes[attribute, 0], attributes[attribute, 1], False
            for selector in range(begin, end):
                free |= usable[selector]
            for selector in rules[at]:
                free &= table[selector, COLUMN] != table[begin, COLUMN]
            if not free:
                continue
            for stratum in range(2):
                for half in range(2 * attributes[attribute, 2]):
                    for offset in range(8):
                        bins[stratum, half, offset] = 0
                chosen = drawn[at, stratum, : others if stratum else negatives]
                _histogram(positions[attribute], chosen, degrees[at, stratum], stratum, bins[stratum])
            for selector in range(begin, end):
                if not usable[selector]:
                    continue
                outer, inner = _run_sums(bins[0], table[selector], 0), _run_sums(bins[1], table[selector], 0)
                both, positives = _run_sums(bins[1], table[selector], 4)
                a, rows = (
                    scales[0] * outer[0] + scales[1] * inner[0],
                    scales[0] * outer[1] + scales[1] * inner[1],
                )
                both, positives = scales[1] * both, scales[1] * positives
                z = z_score(rows, positives, all_rows, all_positives)
                excess = positives - rows * criteria[at, 0]
                if z > 1 and excess > merits[at, attribute]:
                    best[at, attribute], merits[at, attribute] = selector, excess
                if z >= PROMISING_Z:
                    support, confidence = log(both), log(both / a)
                    for power in range(1, criteria.shape[1]):
                        place, merit = len(attributes) + power - 1, support + criteria[at, power] * confidence
                        if merit > merits[at, place]:
                            best[at, place], merits[at, place] = selector, merit
