"""What the kernel computes, written slowly and plainly: float64, one row at a time."""

import math

import numpy as np

from fuzzycore.encoding.layout import CATEGORIES, CONDITIONS, DIGIT_BITS, KNOTS, OUTPUT, WEIGHT, split


def degree(space, partition, feature, code, value):
    if space.features[feature, CATEGORIES]:
        named = {(code >> (1 + DIGIT_BITS * place)) % 2**DIGIT_BITS - 1 for place in range(4)}
        return float((value in named) != bool(code % 2))
    peaks = np.interp(partition[1 : 1 + int(partition[0])], np.linspace(0, 1, KNOTS), space.knots[feature])
    return np.interp(value, peaks, [code // 8 <= term <= code % 8 for term in range(len(peaks))])


def scores(space, genome, row):
    biases, rules, partitions = split(space, genome)
    totals = list(biases)
    for rule in rules[rules[:, CONDITIONS] > 0]:
        firing = 1.0
        for feature, code in rule[CONDITIONS:].reshape(-1, 2).astype(np.int64):
            if feature:
                firing *= degree(space, partitions[feature - 1], feature - 1, code, row[feature - 1])
        totals[int(rule[OUTPUT])] += rule[WEIGHT] * firing
    return totals


def loss(space, genome, rows):
    """The weighted sum of log losses, or of half the squared errors."""
    values = rows.values.transpose(0, 2, 1).reshape(-1, rows.values.shape[1]).astype(float)
    total = 0.0
    for row, target, weight in zip(
        values, rows.target.ravel().tolist(), rows.weight.ravel().tolist(), strict=True
    ):
        if weight:
            own = scores(space, genome, row)
            if not space.classify:
                total += weight * (own[0] - target) ** 2 / 2
            else:
                own = [0.0, *own] if len(own) == 1 else own
                total += weight * (math.log(sum(map(math.exp, own))) - own[int(target)])
    return total


def gradient(space, genome, rows, genes):
    """By central differences, for the genes at these positions."""
    steps = 1e-6 * np.eye(len(genome))[genes]
    return (
        np.array([loss(space, genome + step, rows) - loss(space, genome - step, rows) for step in steps])
        / 2e-6
    )
