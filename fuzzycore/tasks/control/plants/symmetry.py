"""Whether a simulator looks the same in a mirror, judged from its transitions under random actions.

If it does, a controller needs only half as many numbers. Quadratic models of the next observation and of the reward
are fitted twice: with all terms, and with only those that a symmetry allows. It holds if they fit as well.
"""

from itertools import combinations_with_replacement, product

import numpy as np

_MOST_OBSERVATIONS = 8
_ROWS_PER_TERM = 10
_MOST_LOSS = 0.01  # of explained variance, for leaving out the terms that the symmetry forbids
_LEAST_FIT = 0.5  # the share of the variance that the models must explain, for the test to mean anything


def mirror_signs(
    observations: np.ndarray, actions: np.ndarray, changes: np.ndarray, rewards: np.ndarray
) -> np.ndarray | None:
    """-1 for each observation that changes sign with the actions, and 1 for each that stays. None for no mirror.

    The arrays have a row for each transition. A reward that the observations do not explain gives None, since a
    goal that random actions never reach may lie on one side.
    """
    count, variables = observations.shape[1], np.column_stack([observations, actions, np.ones(len(actions))])
    pairs = np.array(list(combinations_with_replacement(range(variables.shape[1]), 2)))
    if count > _MOST_OBSERVATIONS or len(variables) < _ROWS_PER_TERM * len(pairs):
        return None
    terms, targets = variables[:, pairs].prod(axis=2), np.column_stack([changes, rewards])
    terms = terms / np.maximum(np.abs(terms).max(axis=0), 1e-300)

    def unexplained(allowed: np.ndarray, target: int) -> float:
        values = targets[:, target]
        residuals = values - terms[:, allowed] @ np.linalg.lstsq(terms[:, allowed], values)[0]
        return float(np.mean(residuals**2) / values.var()) if values.var() else 0.0

    least = [unexplained(np.ones(len(pairs), bool), target) for target in range(count + 1)]
    if max(least) > 1 - _LEAST_FIT or unexplained(pairs[:, 0] >= count, count) < least[count] + _LEAST_FIT:
        return None
    for signs in product((-1, 1), repeat=count):
        parities = np.r_[signs, [-1] * actions.shape[1], 1][pairs].prod(axis=1)
        wanted = enumerate((*signs, 1))
        if min(signs) < 0 and all(
            unexplained(parities == sign, at) < least[at] + _MOST_LOSS for at, sign in wanted
        ):
            return np.array(signs)
    return None
