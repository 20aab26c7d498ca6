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


def log_loss(scores, targets, loss):
    return math.log(sum(map(math.exp, scores))) - np.dot(scores, targets)


def half_poisson_deviance(scores, targets, loss):
    """The kernel's targets are counts over their mean."""
    count, mean = loss.setting * targets[0], loss.setting * math.exp(scores[0])
    return mean - count + (count * math.log(count / mean) if count else 0)


def half_gamma_deviance(scores, targets, loss):
    ratio = targets[0] / math.exp(scores[0])
    return ratio - 1 - math.log(ratio)


def huber(scores, targets, loss):
    size, threshold = abs(scores[0] - targets[0]), loss.setting
    return size**2 / 2 if size < threshold else threshold * (size - threshold / 2)


def pinball(scores, targets, loss):
    """Without its rounded corner, which hardly any row lies in."""
    return max(loss.setting * (targets[0] - scores[0]), (1 - loss.setting) * (scores[0] - targets[0]))


LOSSES = {
    "Squared": lambda scores, targets, loss: (scores[0] - targets[0]) ** 2 / 2,
    "Logistic": lambda scores, targets, loss: log_loss([0, *scores], [1 - targets[0], *targets], loss),
    "Softmax": log_loss,
    "Poisson": half_poisson_deviance,
    "Gamma": half_gamma_deviance,
    "Huber": huber,
    "Quantile": pinball,
}


def loss(learner, genome, rows):
    """The weighted sum of the rows' losses."""
    values, targets = (np.concatenate(each.transpose(0, 2, 1)).astype(float) for each in rows[:2])
    of_row = LOSSES[type(learner.loss).__name__]
    return sum(
        weight * of_row(scores(learner.space, genome, row), target, learner.loss)
        for row, target, weight in zip(values, targets, rows.weight.ravel().tolist(), strict=True)
        if weight
    )


def gradient(learner, genome, rows, genes):
    """By central differences, for the genes at these positions."""
    steps = 1e-6 * np.eye(len(genome))[genes]
    return (
        np.array([loss(learner, genome + step, rows) - loss(learner, genome - step, rows) for step in steps])
        / 2e-6
    )
