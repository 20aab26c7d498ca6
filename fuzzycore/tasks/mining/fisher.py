"""Fisher's exact test. scipy's takes up to milliseconds for each, which is longer than a small table's search."""

from math import exp, lgamma

import numpy as np

from fuzzycore.compilation import compiled, entry


@compiled
def _log_choose(count: float, chosen: float) -> float:
    return lgamma(count + 1) - lgamma(chosen + 1) - lgamma(count - chosen + 1)


@entry
def fisher(counts: np.ndarray, out: np.ndarray) -> None:
    """The p-value of each (rows, hits, wider rows, wider hits). It is 1 unless hits are in excess."""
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
