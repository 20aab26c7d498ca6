"""Quasi-Newton descent within bounds: L-BFGS on top of an occasional Hessian.

The caller evaluates `trial` and hands the sums to `advance`, so they may come from anywhere, shards
included. Equal bounds freeze a parameter.
"""

from typing import NamedTuple

import numpy as np

from fuzzycore.compilation import compiled, vectorised
from fuzzycore.kernel.room import reals

_MEMORY = 8
# Rows of `Descent.vectors`. STRIDE is the most that a parameter may move in one step.
POINT, TRIAL, LOWER, UPPER, STRIDE, _GRADIENT, _DIRECTION, _FREE = range(8)
# Entries of `Descent.state`.
VALUE, _LENGTH, _PAIRS, _EXPECTED = range(4)


class Descent(NamedTuple):
    vectors: np.ndarray  # (8, parameters)
    state: np.ndarray
    factor: np.ndarray  # the Hessian's lower Cholesky factor
    history: np.ndarray  # (_MEMORY, 2, parameters): steps, and the changes of gradient that they caused
    shares: np.ndarray  # (_MEMORY,): room for the two-loop recursion


@compiled
def make_descent(room: np.ndarray, size: int) -> Descent:
    """The caller fills in TRIAL, LOWER, UPPER and STRIDE."""
    state = reals(room, 4)
    state[VALUE], state[_LENGTH], state[_PAIRS], state[_EXPECTED] = np.inf, 1.0, 0.0, 0.0
    vectors, factor = reals(room, 8 * size).reshape(8, size), reals(room, size * size).reshape(size, size)
    history = reals(room, _MEMORY * 2 * size).reshape(_MEMORY, 2, size)
    return Descent(vectors, state, factor, history, reals(room, _MEMORY))


@vectorised
def _dot(first: np.ndarray, second: np.ndarray, count: int) -> float:
    total = 0.0
    for at in range(count):
        total += first[at] * second[at]
    return total


@vectorised
def _add(vector: np.ndarray, scale: float, other: np.ndarray, count: int) -> None:
    for at in range(count):
        vector[at] += scale * other[at]


@vectorised
def _factorise(hessian: np.ndarray, vectors: np.ndarray, factor: np.ndarray) -> None:
    """Cholesky over the free parameters, damped so that directions the data leave open get short steps."""
    free = vectors[_FREE]
    for row in range(len(factor)):
        for column in range(row):
            entry = hessian[row, column] * free[row] * free[column]
            factor[row, column] = (entry - _dot(factor[row], factor[column], column)) / factor[column, column]
        damping = 5e-4 * hessian[row, row] + 0.5 / vectors[STRIDE, row] ** 2
        factor[row, row] = np.sqrt(
            max(hessian[row, row] - _dot(factor[row], factor[row], row), 0.0) + damping
        )


@vectorised
def _aim(descent: Descent) -> None:
    """The inverse Hessian times the gradient, by the two-loop recursion."""
    vectors, factor, history, shares = descent.vectors, descent.factor, descent.history, descent.shares
    direction, size, pairs = vectors[_DIRECTION], len(factor), int(descent.state[_PAIRS])
    for at in range(size):
        direction[at] = vectors[_GRADIENT, at] * vectors[_FREE, at]
    for pair in range(pairs - 1, -1, -1):
        step, change = history[pair, 0], history[pair, 1]
        shares[pair] = _dot(step, direction, size) / _dot(step, change, size)
        _add(direction, -shares[pair], change, size)
    for row in range(size):
        direction[row] = (direction[row] - _dot(factor[row], direction, row)) / factor[row, row]
    for row in range(size - 1, -1, -1):
        direction[row] /= factor[row, row]
        _add(direction, -direction[row], factor[row], row)
    for pair in range(pairs):
        step, change = history[pair, 0], history[pair, 1]
        _add(direction, shares[pair] - _dot(change, direction, size) / _dot(step, change, size), step, size)
    for at in range(size):
        direction[at] *= vectors[_FREE, at]


@vectorised
def _accept(descent: Descent, gradient: np.ndarray, remember: bool) -> None:
    vectors, size, pairs = descent.vectors, len(gradient), int(descent.state[_PAIRS])
    if remember and pairs < _MEMORY:
        step, change = descent.history[pairs, 0], descent.history[pairs, 1]
        for at in range(size):
            step[at] = vectors[TRIAL, at] - vectors[POINT, at]
            change[at] = (gradient[at] - vectors[_GRADIENT, at]) * vectors[_FREE, at]
        descent.state[_PAIRS] += _dot(step, change, size) > 1e-6
    for at in range(size):
        point = vectors[POINT, at] = vectors[TRIAL, at]
        vectors[_GRADIENT, at] = gradient[at]
        blocked = (
            point <= vectors[LOWER, at] + 1e-6 if gradient[at] > 0 else point >= vectors[UPPER, at] - 1e-6
        )
        vectors[_FREE, at] = not blocked


@compiled
def advance(descent: Descent, value: float, gradient: np.ndarray, hessian: np.ndarray, fresh: bool) -> float:
    """Take in the value at TRIAL and set the next one. Returns how much more the value is expected to fall.

    `hessian` is read only if it is `fresh`, as it must be the first time.
    """
    vectors, state, size = descent.vectors, descent.state, len(gradient)
    better = value < state[VALUE]
    if better:
        state[VALUE] = value
        _accept(descent, gradient, not fresh)
    if fresh:
        state[_PAIRS] = 0
        _factorise(hessian, vectors, descent.factor)
    if better or fresh:
        _aim(descent)
        state[_EXPECTED] = 0.5 * _dot(vectors[_GRADIENT], vectors[_DIRECTION], size)
    if better:
        state[_LENGTH] = min(1.0, 3 * state[_LENGTH])
        for at in range(size):
            state[_LENGTH] = min(state[_LENGTH], vectors[STRIDE, at] / (abs(vectors[_DIRECTION, at]) + 1e-12))
    else:
        state[_LENGTH] *= 0.3
        state[_EXPECTED] *= 0.5
    for at in range(size):
        moved = vectors[POINT, at] - state[_LENGTH] * vectors[_DIRECTION, at]
        vectors[TRIAL, at] = min(max(moved, vectors[LOWER, at]), vectors[UPPER, at])
    return state[_EXPECTED]
