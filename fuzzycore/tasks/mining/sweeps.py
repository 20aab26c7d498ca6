"""The loops that find the best conditions to add to a rule, from a sample of the rows on which it fires."""

from math import log

import numpy as np

from fuzzycore.compilation import compiled, entry, vectorised
from fuzzycore.tasks.mining.kernels import (
    BLOCK,
    FAMILY,
    FIRST,
    HALF,
    LEAST_SURPRISE,
    ONE,
    RUNS,
    fire_block,
    surprise_of,
)


@entry
def draw(
    positions: np.ndarray,
    table: np.ndarray,
    cuts: np.ndarray,
    rules: np.ndarray,
    offsets: np.ndarray,
    room: np.ndarray,
    drawn: np.ndarray,
    degrees: np.ndarray,
    shares: np.ndarray,
) -> None:
    """For each rule, a sample of the rows on which it fires: those with C = 0, and apart from them the others.

    `degrees` gets each one's A, min(A, C), whether it is covered, and whether it is a covered hit. `shares`
    gets the size of either sample, and how many rows were read for it.
    """
    rows, wanted, blocks = positions.shape[1], drawn.shape[2] - BLOCK, -(-positions.shape[1] // BLOCK)
    a, c = room[rules.shape[1] + 1], room[0]
    for at in range(len(rules)):
        for block in range(blocks):
            if min(shares[at, 0, 0], shares[at, 1, 0]) >= wanted:
                break
            begin = (block + offsets[at]) % blocks * BLOCK
            size = min(BLOCK, rows - begin)
            fire_block(positions, table, rules[at], begin, size, room)
            for side in range(2):
                before = count = shares[at, side, 0]
                if count >= wanted:
                    continue
                chosen, values = drawn[at, side], degrees[at, side]
                for row in range(size):
                    chosen[count] = begin + row
                    count += (a[row] > 0) & ((c[row] > 0) == side)
                read = chosen[wanted] - begin if count > wanted else size
                count = min(count, wanted)
                for place in range(before, count):
                    row = chosen[place] - begin
                    values[place, 0], values[place, 1] = a[row], min(a[row], c[row])
                    values[place, 2] = a[row] > HALF
                    values[place, 3] = (a[row] > HALF) & (c[row] > cuts[rules[at, 0]])
                shares[at, side, 0] = count
                shares[at, side, 1] += read


@vectorised
def _tally(column: np.ndarray, drawn: np.ndarray, degrees: np.ndarray, side: int, bins: np.ndarray) -> None:
    """Sums for each half of the stretch between two peaks, from which those of every run follow.

    A run that spans the stretch leaves a row's A as it is. One that ends or starts there caps it at the
    degree of the falling or the rising term.
    """
    for place in range(len(drawn)):
        position = column[np.uint32(drawn[place])]
        if position >= 0:
            half = np.uint32(position + position)
            rising = position - np.float32(half >> 1)
            a, both, covered, hit = degrees[place, 0], degrees[place, 1], degrees[place, 2], degrees[place, 3]
            bins[half, 0] += a
            bins[half, 1] += min(a, ONE - rising)
            bins[half, 2] += min(a, rising)
            bins[half, 3] += covered
            if side:
                bins[half, 4] += both
                bins[half, 5] += min(both, ONE - rising)
                bins[half, 6] += min(both, rising)
                bins[half, 7] += hit


@compiled
def _run_sums(bins: np.ndarray, line: np.ndarray, lane: int) -> tuple[float, float]:
    """A condition's fuzzy and crisp sum, from the four lanes that start at `lane`."""
    fuzzy = crisp = 0.0
    for run in range(line[RUNS]):
        first, last = line[FIRST + 2 * run], line[FIRST + 2 * run + 1]
        for half in range(max(2 * first - 2, 0), 2 * last + 2):
            fuzzy += bins[half, lane + (2 if half < 2 * first else 1 if half >= 2 * last else 0)]
            crisp += bins[half, lane + 3] * (2 * first - 1 <= half <= 2 * last)
    return fuzzy, crisp


@entry
def sweep(
    positions: np.ndarray,
    table: np.ndarray,
    axes: np.ndarray,
    usable: np.ndarray,
    rules: np.ndarray,
    sample: tuple[np.ndarray, np.ndarray, np.ndarray],
    aims: np.ndarray,
    bins: np.ndarray,
    best: np.ndarray,
    merits: np.ndarray,
) -> None:
    """Try every usable condition on each rule, in one pass over its sample for each axis.

    `axes` has each axis's first line, its last line plus 1, and its number of positions. `aims` has a rule's
    share of hits among all rows, then some powers. `best` gets for each axis the condition with the
    greatest unusualness, then for each power the one with the greatest support times confidence to that power.
    """
    drawn, degrees, shares = sample
    for at in range(len(rules)):
        misses, others = shares[at, 0, 0], shares[at, 1, 0]
        scales = positions.shape[1] / shares[at, 0, 1], positions.shape[1] / shares[at, 1, 1]
        all_rows = all_hits = 0.0
        for side in range(2):
            for place in range(shares[at, side, 0]):
                all_rows += scales[side] * degrees[at, side, place, 2]
                all_hits += scales[side] * degrees[at, side, place, 3]
        for axis in range(len(axes)):
            begin, end, free = axes[axis, 0], axes[axis, 1], False
            for line in range(begin, end):
                free |= usable[line]
            for line in rules[at]:
                free &= table[line, FAMILY] != table[begin, FAMILY]
            if not free:
                continue
            for side in range(2):
                for half in range(2 * axes[axis, 2]):
                    for lane in range(8):
                        bins[side, half, lane] = 0
                chosen = drawn[at, side, : others if side else misses]
                _tally(positions[axis], chosen, degrees[at, side], side, bins[side])
            for line in range(begin, end):
                if not usable[line]:
                    continue
                outer, inner = _run_sums(bins[0], table[line], 0), _run_sums(bins[1], table[line], 0)
                both, hits = _run_sums(bins[1], table[line], 4)
                a, rows = (
                    scales[0] * outer[0] + scales[1] * inner[0],
                    scales[0] * outer[1] + scales[1] * inner[1],
                )
                both, hits = scales[1] * both, scales[1] * hits
                surprise = surprise_of(rows, hits, all_rows, all_hits)
                excess = hits - rows * aims[at, 0]
                if surprise > 1 and excess > merits[at, axis]:
                    best[at, axis], merits[at, axis] = line, excess
                if surprise >= LEAST_SURPRISE:
                    support, confidence = log(both), log(both / a)
                    for power in range(1, aims.shape[1]):
                        place, merit = len(axes) + power - 1, support + aims[at, power] * confidence
                        if merit > merits[at, place]:
                            best[at, place], merits[at, place] = line, merit
