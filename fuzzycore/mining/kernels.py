"""The loops over rows: a rule's sums, and the best conditions to add to it.

A row has a position on each axis: a category's number, or for a number the term at whose peak it stands, with
a fraction between peaks. A gap is at -1. A rule is a conclusion and then conditions, as lines of the
catalogue's table, with 0 for none.
"""

from math import exp, lgamma, log, sqrt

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
_ZERO, _ONE = np.float32(0), np.float32(1)


@vectorised
def _grade(positions: np.ndarray, line: np.ndarray, begin: int, size: int, out: np.ndarray) -> None:
    """A condition's degree on a block of rows."""
    column = positions[line[AXIS], begin : begin + size]
    for row in range(size):
        out[row] = _ZERO
    for run in range(line[RUNS]):
        start, end = np.float32(line[FIRST + 2 * run] - 1), np.float32(line[FIRST + 2 * run + 1] + 1)
        for row in range(size):
            out[row] = max(out[row], min(min(column[row] - start, end - column[row]), _ONE))


@vectorised
def _fire(
    positions: np.ndarray, table: np.ndarray, rule: np.ndarray, begin: int, size: int, room: np.ndarray
) -> None:
    """`room` gets C, each condition's degree, then the second least of those degrees, and last A."""
    second, least = room[len(rule)], room[len(rule) + 1]
    _grade(positions, table[rule[0]], begin, size, room[0])
    for row in range(size):
        second[row] = least[row] = _ONE
    for slot in range(1, len(rule)):
        if rule[slot]:
            degree = room[slot]
            _grade(positions, table[rule[slot]], begin, size, degree)
            for row in range(size):
                second[row] = min(second[row], max(least[row], degree[row]))
                least[row] = min(least[row], degree[row])


@vectorised
def _add_sums(a: np.ndarray, c: np.ndarray, size: int, cut: float, sums: np.ndarray) -> None:
    sum_a = sum_ac = sum_c = covered = covered_c = covered_hits = hits = _ZERO
    for row in range(size):
        inside, hit = _ONE if a[row] > HALF else _ZERO, _ONE if c[row] > cut else _ZERO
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
    rows = hits = _ZERO
    for row in range(size):
        alone = _ONE if (degree[row] <= HALF) & (second[row] > HALF) else _ZERO
        rows += alone
        hits += alone if c[row] > cut else _ZERO
    counts[0] += rows
    counts[1] += hits


@compiled
def _surprise(rows: float, hits: float, wider_rows: float, wider_hits: float) -> float:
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
            _fire(positions, table, rules[at], begin, size, room)
            _add_sums(room[slots + 1], room[0], size, cut, sums[at])
            for slot in range(1, slots):
                if rules[at, slot]:
                    _add_shut_out(room[slot], room[slots], room[0], size, cut, shut_out[at, slot])
    for at in range(len(rules)):
        covered, hits = sums[at, COVERED], sums[at, COVERED_HITS]
        weakest = _surprise(covered, hits, float(rows), sums[at, HITS])
        for slot in range(1, slots):
            if rules[at, slot]:
                wider = covered + shut_out[at, slot, 0], hits + shut_out[at, slot, 1]
                weakest = min(weakest, _surprise(covered, hits, wider[0], wider[1]))
        sums[at, WEAKEST] = weakest


@entry
def fire(
    positions: np.ndarray, table: np.ndarray, rules: np.ndarray, room: np.ndarray, out: np.ndarray
) -> None:
    """A of each rule on each row."""
    for at in range(len(rules)):
        for begin in range(0, positions.shape[1], BLOCK):
            size = min(BLOCK, positions.shape[1] - begin)
            _fire(positions, table, rules[at], begin, size, room)
            for row in range(size):
                out[at, begin + row] = room[rules.shape[1] + 1, row]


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
            _fire(positions, table, rules[at], begin, size, room)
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
            bins[half, 1] += min(a, _ONE - rising)
            bins[half, 2] += min(a, rising)
            bins[half, 3] += covered
            if side:
                bins[half, 4] += both
                bins[half, 5] += min(both, _ONE - rising)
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
                surprise = _surprise(rows, hits, all_rows, all_hits)
                excess = hits - rows * aims[at, 0]
                if surprise > 1 and excess > merits[at, axis]:
                    best[at, axis], merits[at, axis] = line, excess
                if surprise >= LEAST_SURPRISE:
                    support, confidence = log(both), log(both / a)
                    for power in range(1, aims.shape[1]):
                        place, merit = len(axes) + power - 1, support + aims[at, power] * confidence
                        if merit > merits[at, place]:
                            best[at, place], merits[at, place] = line, merit


@compiled
def _log_choose(count: float, chosen: float) -> float:
    return lgamma(count + 1) - lgamma(chosen + 1) - lgamma(count - chosen + 1)


@entry
def fisher(counts: np.ndarray, out: np.ndarray) -> None:
    """Fisher's exact test of each (rows, hits, wider rows, wider hits). It is 1 unless hits are in excess.

    scipy's takes up to milliseconds for each, which is longer than the search of a small table.
    """
    for at in range(len(counts)):
        rows, hits, wider_rows, wider_hits = counts[at, 0], counts[at, 1], counts[at, 2], counts[at, 3]
        out[at], wider_misses = 1.0, wider_rows - wider_hits
        if hits * wider_rows > rows * wider_hits:
            ways = _log_choose(wider_hits, hits) + _log_choose(wider_misses, rows - hits)
            term, total = exp(ways - _log_choose(wider_rows, rows)), 0.0
            while term > total * 1e-12:
                total += term
                term *= (wider_hits - hits) * (rows - hits) / ((hits + 1) * (wider_misses - rows + hits + 1))
                hits += 1
            out[at] = total
