"""Loss, gradient and curvature, summed over the blocks in a fixed order."""

import numpy as np
from numpy import float32, float64

from fuzzycore.compilation import compiled, vectorised
from fuzzycore.training.aggregation import Aggregation, aggregation_backward, run_forward
from fuzzycore.training.blocks import BLOCK, Rows
from fuzzycore.training.elementary import ONE, ZERO
from fuzzycore.training.forward import others, through_side
from fuzzycore.training.network import (
    END,
    FADING,
    FEATURE,
    FULL,
    KIND,
    RUN,
    START,
    Network,
    sketch_rows,
)

_SIGNS = np.random.default_rng(0).choice(np.array([-1, 1], float32), (32, BLOCK))


@vectorised
def _backward(network: Network, rows: Rows, block: int) -> None:
    """The derivative of each row's sum of scores by each parameter. See `Network.by_score`."""
    conditions, premises, degrees = network.conditions, network.premises, network.degrees
    by_score, by_degree, by_parameter = network.by_score, network.by_degree, network.by_parameter
    biases, firing = len(by_score), network.firing
    for output in range(biases):
        for row in range(BLOCK):
            by_parameter[output, row] = by_score[output, row]
    for peak in range(biases + len(premises), len(by_parameter)):
        for row in range(BLOCK):
            by_parameter[peak, row] = ZERO
    for condition in range(len(conditions)):
        for row in range(BLOCK):
            by_degree[condition, row] = ZERO
    for rule in range(len(premises)):
        output, weight = network.outputs[rule], float32(network.parameters[biases + rule])
        for row in range(BLOCK):
            by_parameter[biases + rule, row] = by_score[output, row] * firing[rule, row]
        for slot in range(premises.shape[1]):
            condition = premises[rule, slot]
            if condition and conditions[condition, KIND] == RUN:
                first, second = others(premises, degrees, rule, slot)
                for row in range(BLOCK):
                    rest = degrees[first, row] * degrees[second, row]
                    by_degree[condition, row] += weight * by_score[output, row] * rest
    for condition in range(1, len(conditions)):
        about = conditions[condition]
        for foot, shoulder in ((about[START], about[FULL]), (about[END], about[FADING])):
            if about[KIND] == RUN and foot >= 0:
                through_side(network, condition, rows.values[block, about[FEATURE]], foot, shoulder)


@vectorised
def _add_gradient(network: Network) -> None:
    by_parameter, slopes = (
        network.by_parameter,
        network.spare[0] if len(network.scores) > 1 else network.slopes[0],
    )
    for parameter in range(len(by_parameter)):
        slope = ZERO
        for row in range(BLOCK):
            slope += slopes[row] * by_parameter[parameter, row]
        network.gradient[parameter] += slope


@vectorised
def _add_diagonal(network: Network) -> float32:
    """Add the block to the Hessian's diagonal. Returns its total curvature."""
    curvatures, by_parameter, total = network.curvatures[0], network.by_parameter, ZERO
    for parameter in range(len(by_parameter)):
        curvature = ZERO
        for row in range(BLOCK):
            curvature += curvatures[row] * by_parameter[parameter, row] ** 2
        network.diagonal[parameter] += curvature
    for row in range(BLOCK):
        total += curvatures[row]
    return total


@vectorised
def _draw_directions(network: Network) -> None:
    """With several scores a row's Hessian is a matrix, and one random direction stands in for it.

    The direction is the roots of the curvatures with arbitrary signs, less a common shift, so its outer product is
    right on average. It goes into `by_score`, and its squared length into the first row of `curvatures`.
    """
    curvatures, by_score, total, shift = (
        network.curvatures,
        network.by_score,
        network.spare[1],
        network.spare[2],
    )
    for row in range(BLOCK):
        total[row], shift[row] = float32(1e-20), ZERO
    for output in range(len(by_score)):
        signs = _SIGNS[output % len(_SIGNS)]
        for row in range(BLOCK):
            by_score[output, row] = signs[row] * np.sqrt(curvatures[output, row])
        for row in range(BLOCK):
            total[row] += curvatures[output, row]
            shift[row] += by_score[output, row]
    for row in range(BLOCK):
        shift[row], total[row] = shift[row] / total[row], float32(1e-20)
    for output in range(len(by_score)):
        for row in range(BLOCK):
            by_score[output, row] -= curvatures[output, row] * shift[row]
            total[row] += by_score[output, row] ** 2 / float32(2)
    for row in range(BLOCK):
        curvatures[0, row], total[row] = total[row], ONE / np.sqrt(total[row])
    for output in range(len(by_score)):
        for row in range(BLOCK):
            by_score[output, row] *= total[row]


@vectorised
def _sample(network: Network, rate: float, taken: int, due: float) -> tuple:
    """Copy rows' derivatives into the sketch, each with a chance of `rate` times its curvature."""
    curvatures, roots, chosen, count = (
        network.curvatures[0],
        network.spare[1],
        network.spare[2].view(np.uint32),
        0,
    )
    for row in range(BLOCK):
        due += min(rate * curvatures[row], 1.0)
        chosen[count] = row
        count += due >= 1
        due -= due >= 1
    for at in range(count):
        roots[at] = np.sqrt(max(curvatures[chosen[at]], 1 / rate))
    for parameter in range(len(network.parameters)):
        source, copy = network.by_parameter[parameter], network.sketch[parameter, taken:]
        for at in range(count):
            copy[at] = source[chosen[at]] * roots[at]
    return taken + count, due


@vectorised
def gram(sketch: np.ndarray, taken: int, scale: float, hessian: np.ndarray) -> None:
    """The products of the sketch's rows with each other, four at a time to share loads."""
    for first in range(len(hessian)):
        for second in range(0, first + 1, 4):
            a, b, c, d = ZERO, ZERO, ZERO, ZERO
            for at in range(taken):
                value = sketch[first, at]
                a += value * sketch[second, at]
                b += value * sketch[second + 1, at]
                c += value * sketch[second + 2, at]
                d += value * sketch[second + 3, at]
            sums = (a, b, c, d)
            for step in range(min(4, first + 1 - second)):
                hessian[first, second + step] = hessian[second + step, first] = scale * sums[step]


@compiled
def accumulate(
    network: Network, rows: Rows, curvature: float, aggregation: Aggregation | None
) -> tuple[float, float]:
    """Fill in the gradient. Returns the loss, and the rows' total curvature if that was asked for.

    Given a guess at that total, it fills in the Gauss-Newton Hessian too. That only steers the steps, so
    a few rows for each parameter are enough, drawn where the curvature is.
    """
    size, blocks = len(network.parameters), len(rows.values)
    wanted, sketch, diagonal = sketch_rows(size), network.sketch, network.diagonal
    for parameter in range(size):
        network.gradient[parameter] = diagonal[parameter] = 0.0
    loss, total, taken, sampled, due = 0.0, 0.0, 0, 0, 0.5
    for block in range(blocks):
        loss += float64(run_forward(network, rows, block, aggregation))
        for sweep in range(2 if curvature > 0 and len(network.scores) > 1 else 1):
            if sweep:
                _draw_directions(network)
            if aggregation is None:
                _backward(network, rows, block)
            else:
                aggregation_backward(network, aggregation, rows, block)
            if not sweep:
                _add_gradient(network)
        if curvature > 0:
            total += float64(_add_diagonal(network))
            if taken <= 2 * wanted:
                taken, due = _sample(network, wanted / curvature, taken, due)
                sampled += 1
    if curvature > 0:
        padded = min(-(-taken // 64) * 64, sketch.shape[1])
        for parameter in range(size + 3):
            for at in range(taken if parameter < size else 0, padded):
                sketch[parameter, at] = 0
        gram(sketch, padded, blocks / sampled, network.hessian)
        for parameter in range(size):
            # The sample can miss the few rows that a narrow rule covers.
            network.hessian[parameter, parameter] = max(
                network.hessian[parameter, parameter], 0.7 * diagonal[parameter]
            )
    return loss, total
