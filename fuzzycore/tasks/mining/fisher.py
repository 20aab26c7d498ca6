"""Fisher's exact test. scipy's takes up to milliseconds for each, which is longer than a small table's search."""

from math import exp, lgamma

import numpy as np

from fuzzycore.compilation import compiled, entry


@compiled
def _log_choose(count: float, chosen: float) -> float:
    return lgamma(count + 1) - lgamma(chosen + 1) - lgamma(count - chosen + 1)


@entry
def fisher(counts: np.ndarray, out: np.ndarray) -> None:
    """The one-sided p-value that some rows have more positives than a random subset of a wider set.

    Each row of `counts` has the rows, their positives, the wider set's rows and its positives.
    """
    for at in range(len(counts)):
        rows, positives, wider_rows, wider_positives = (
            counts[at, 0],
            counts[at, 1],
            counts[at, 2],
            counts[at, 3],
        )
        out[at], wider_negatives = 1.0, wider_rows - wider_positives
        if positives * wider_rows > rows * wider_positives:
            ways = _log_choose(wider_positives, positives) + _log_choose(wider_negatives, rows - positives)
            term, total = exp(ways - _log_choose(wider_rows, rows)), 0.0
            while term > total * 1e-12:
                total += term
                term *= (
                    (wider_positives - positives)
                    * (rows - positives)
                    / ((positives + 1) * (wider_negatives - rows + positives + 1))
                )
                positives += 1
            out[at] = total
