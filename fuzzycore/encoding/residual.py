"""What a model leaves unexplained, which is what guides its next mutation."""

from typing import NamedTuple

import numpy as np
from numpy import float32, float64

from fuzzycore.compilation import compiled, entry
from fuzzycore.encoding.cost import dispersion
from fuzzycore.encoding.layout import Space, clear, genes_of
from fuzzycore.encoding.to_network import to_network
from fuzzycore.training.aggregation import Aggregation, run_forward
from fuzzycore.training.blocks import BLOCK, Rows, empty_blocks
from fuzzycore.training.elementary import ONE, ZERO
from fuzzycore.training.network import Network


class Residual(NamedTuple):
    """Each output's scores, and the cost's derivatives by them. All are (outputs * blocks, BLOCK)."""

    scores: np.ndarray
    slopes: np.ndarray
    curvatures: np.ndarray
    misfit: np.ndarray  # (outputs,): the sum of each output's absolute slopes
    dispersion: np.ndarray  # (1,)


def make_residual(space: Space, rows: Rows) -> Residual:
    scores, slopes, curvatures = (empty_blocks(space.outputs * len(rows.values)) for _ in range(3))
    return Residual(scores, slopes, curvatures, np.empty(space.outputs), np.ones(1))


@entry
def take_residual(
    space: Space, genome: np.ndarray, rows: Rows, residual: Residual, workspace: np.ndarray
) -> float:
    """Fill in the residual of a repaired genome. Returns the loss's curvature, summed over the rows."""
    return fill_residual(
        space, to_network(space, genes_of(space, genome), workspace).network, rows, residual, None
    )


@compiled
def fill_residual(
    space: Space, network: Network, rows: Rows, residual: Residual, aggregation: Aggregation | None
) -> float:
    blocks, loss, total, shared = len(rows.values), 0.0, 0.0, network.spare[1]
    slopes, curvatures = residual.slopes, residual.curvatures
    clear(residual.misfit)
    for block in range(blocks):
        loss += float64(run_forward(network, rows, block, aggregation))
        # Competing scores share part of their curvature. A single score shares none.
        for row in range(BLOCK):
            shared[row] = float32(1e-20) if space.outputs > 1 else float32(1e30)
        for output in range(space.outputs):
            for row in range(BLOCK):
                shared[row] += network.curvatures[output, row]
        for output in range(space.outputs):
            at, misfit, curvature = output * blocks + block, ZERO, ZERO
            for row in range(BLOCK):
                residual.scores[at, row] = network.scores[output, row]
            for row in range(BLOCK):
                slopes[at, row] = network.slopes[output, row]
                misfit += abs(network.slopes[output, row])
            for row in range(BLOCK):
                own = network.curvatures[output, row]
                curvatures[at, row] = own = own * max(ONE - own / shared[row], ZERO)
                curvature += own
            residual.misfit[output] += misfit
            total += float64(curvature) / min(space.outputs, 2)
    residual.dispersion[0] = dispersion(rows, loss)
    scale = float32(1 / residual.dispersion[0])
    for at in range(len(slopes) * (scale != ONE)):
        for row in range(BLOCK):
            slopes[at, row] *= scale
            curvatures[at, row] *= scale
    return total
