"""A model whose rules add up, as arrays. Two classes have one score, which is the log odds of the second."""

from typing import NamedTuple

import numpy as np

from fuzzycore.model.model import Model


class Amounts(NamedTuple):
    starts: np.ndarray  # of each score
    outputs: np.ndarray  # the score that each rule adds to
    signs: np.ndarray  # -1 for a rule about the first of two classes, and otherwise 1
    amounts: np.ndarray  # what each rule adds to its score


def amounts_of(model: Model) -> Amounts:
    weights, default = np.array([rule.weight for rule in model.rules], float), np.array(model.default)
    labels = np.array([model.classes.index(rule.label) if model.classes else 0 for rule in model.rules], int)
    if len(model.classes) == 2:
        return Amounts(np.diff(default), 0 * labels, 2 * labels - 1, (2 * labels - 1) * weights)
    return Amounts(default, labels, np.ones(len(labels), int), weights)
