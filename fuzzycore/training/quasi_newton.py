"""Quasi-Newton descent within bounds: BFGS on top of an occasional Hessian.

The caller evaluates TRIAL and hands the sums to `advance`, so they may come from anywhere, such as
the chunks of a large table. Equal bounds freeze a parameter.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from fuzzycore.compilation import compiled, entry, vectorised
from fuzzycore.training.workspace import take_floats

# Rows of `Descent.vectors`. STRIDE is the most that a parameter may move in one step.
POINT, TRIAL, LOWER, UPPER, STRIDE, _GRADIENT, _STEP, _AIM, _FREE, _CHANGE = range(10)
# Entries of `Descent.state`.
VALUE, _LENGTH = range(2)
_DAMPING = 5e-3


class Descent(NamedTuple):
    vectors: np.ndarray  # (10, parameters)
    state: np.ndarray
    inverse: np.ndarray  # of the Hessian
    held: np.ndarray  # (parameters, parameters): the inverse's rows for the parameters that meet a bound


@compiled
def make_descent(workspace: np.ndarray, size: int) -> Descent:
    """The caller fills in TRIAL, LOWER, UPPER and STRIDE."""
    state, squares = take_floats(workspace, 2), take_floats(workspace, 2 * size * size).reshape(2, size, size)
    state[VALUE], state[_LENGTH] = np.inf, 1.0
    return Descent(take_floats(workspace, 10 * size).reshape(10, size), state, squares[0], squares[1])


@vectorised
def _dot(first: np.ndarray, second: np.ndarray) -> float:
    total = 0.0
    for at in range(len(first)):
        total += first[at] * second[at]
    return total


@vectorised
def _add(vector: np.ndarray, scale: float, other: np.ndarray) -> None:
    for at in range(len(vector)):
        vector[at] += scale * other[at]


@vectorised
def _invert(hessian: np.ndarray, descent: Descent) -> None:
    """Invert the Hessian row by row, by bordering. Damping gives short steps in directions that the data leave open."""
    inverse, border = descent.inverse, descent.vectors[_CHANGE]
    for new in range(len(inverse)):
        for old in range(new):
            border[old] = _dot(inverse[old, :new], hessian[new])
        pivot = max(hessian[new, new] - _dot(border[:new], hessian[new]), 0.0)
        pivot += _DAMPING * hessian[new, new] + 0.5 / descent.vectors[STRIDE, new] ** 2
        for old in range(new):
            _add(inverse[old, :new], border[old] / pivot, border)
            inverse[old, new] = inverse[new, old] = -border[old] / pivot
        inverse[new, new] = 1 / pivot


@vectorised
def _learn(descent: Descent, gradient: np.ndarray) -> None:
    """The BFGS update. A trial that failed tells as much about the curvature as one that succeeded."""
    vectors, inverse = descent.vectors, descent.inverse
    step, change, image = vectors[_STEP], vectors[_CHANGE], vectors[_AIM]
    for at in range(len(step)):
        step[at], change[at] = vectors[TRIAL, at] - vectors[POINT, at], gradient[at] - vectors[_GRADIENT, at]
    curvature = _dot(step, change)
    if curvature > 1e-6:
        for at in range(len(step)):
            image[at] = _dot(inverse[at], change) / curvature
        stretch = (1 + _dot(change, image)) / curvature
        for at in range(len(step)):
            along, across = stretch * step[at] - image[at], step[at]
            for other in range(len(step)):
                inverse[at, other] += along * step[other] - across * image[other]


@vectorised
def _first_to_meet_a_bound(vectors: np.ndarray) -> tuple[int, float, float]:
    """On the way from STEP to AIM: which parameter, after what share of the way, and at what step.

    Of those that stand at a bound already, the ones that the gradient presses against it come first.
    """
    first, earliest, limit = -1, 1.0, 0.0
    for at in range(vectors.shape[1]):
        step, aim, point, stride = (
            vectors[_STEP, at],
            vectors[_AIM, at],
            vectors[POINT, at],
            vectors[STRIDE, at],
        )
        low, high = max(vectors[LOWER, at] - point, -stride), min(vectors[UPPER, at] - point, stride)
        if vectors[_FREE, at] and not low <= aim <= high:
            bound = low if aim < low else high
            share = (bound - step) / (aim - step) - 1e-6 * (vectors[_GRADIENT, at] * (aim - step) < 0)
            if share < earliest:
                first, earliest, limit = at, share, bound
    return first, max(earliest, 0.0), limit


@vectorised
def _plan(descent: Descent) -> float:
    """Walk towards the quadratic model's least point, holding each parameter that meets a bound on the way.

    Peaks often rest on their bounds, and merely clipping a Newton step there spoils it for the others.
    Returns what the model says the step will gain.
    """
    vectors, inverse, held = descent.vectors, descent.inverse, descent.held
    step, aim = vectors[_STEP], vectors[_AIM]
    for at in range(len(step)):
        step[at], aim[at], vectors[_FREE, at] = 0.0, -_dot(inverse[at], vectors[_GRADIENT]), 1.0
    gain = -0.5 * _dot(aim, vectors[_GRADIENT])
    for count in range(len(step) + 1):
        first, share, limit = _first_to_meet_a_bound(vectors)
        for at in range(len(step)):
            step[at] += share * (aim[at] - step[at])
        if first < 0:
            break
        row = held[count]
        for at in range(len(step)):
            row[at] = inverse[first, at]
        for earlier in range(count):
            _add(row, -held[earlier, first], held[earlier])
        root = np.sqrt(max(row[first], 1e-30))
        for at in range(len(step)):
            row[at] /= root
        excess = (limit - aim[first]) / root
        _add(aim, excess, row)
        gain, vectors[_FREE, first] = gain - 0.5 * excess * excess, 0.0
    return gain


@compiled
def advance(descent: Descent, value: float, gradient: np.ndarray, hessian: np.ndarray, fresh: bool) -> float:
    """Take in the value at TRIAL and set the next one. Returns how much more the value is expected to fall.

    `hessian` is read only if it is `fresh`, as it must be the first time.
    """
    vectors, state = descent.vectors, descent.state
    if fresh:
        _invert(hessian, descent)
    if state[VALUE] < np.inf:
        _learn(descent, gradient)
    if value < state[VALUE]:
        state[VALUE], state[_LENGTH] = value, min(1.0, 2 * state[_LENGTH])
        for at in range(len(gradient)):
            vectors[POINT, at], vectors[_GRADIENT, at] = vectors[TRIAL, at], gradient[at]
    else:
        state[_LENGTH] *= 0.5
    gain = _plan(descent)
    for at in range(len(gradient)):
        moved = vectors[POINT, at] + state[_LENGTH] * vectors[_STEP, at]
        vectors[TRIAL, at] = min(max(moved, vectors[LOWER, at]), vectors[UPPER, at])
    return gain * state[_LENGTH]


@entry
def _advance(descent: Descent, value: float, gradient: np.ndarray, hessian: np.ndarray, fresh: bool) -> float:
    return advance(descent, value, gradient, hessian, fresh)


def minimise(
    cost: Callable[[np.ndarray], float],
    derivatives: Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]],
    start: np.ndarray,
    limits: tuple[np.ndarray, np.ndarray, np.ndarray],
    passes: int,
) -> np.ndarray:
    """Minimise a cost, in nats, that Python code works out. `limits` are LOWER, UPPER and STRIDE.

    The gradient and the Hessian are asked for at most `passes` times, and only where the cost has fallen.
    """
    size = len(start)
    descent = Descent(np.zeros((10, size)), np.array([np.inf, 1.0]), *np.zeros((2, size, size)))
    vectors, state = descent.vectors, descent.state
    vectors[POINT] = vectors[TRIAL] = start
    vectors[LOWER], vectors[UPPER], vectors[STRIDE] = limits
    gradient, hessian = np.zeros(size), np.eye(size)
    while True:
        value = float(cost(vectors[TRIAL]))
        if better := bool(value < state[VALUE]):
            if not passes:
                return vectors[TRIAL].copy()
            (gradient, hessian), passes = derivatives(vectors[TRIAL]), passes - 1
        if not _advance(descent, value, gradient, hessian, better) > 0.02:
            return vectors[POINT].copy()
