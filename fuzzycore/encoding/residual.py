"""What a model leaves unexplained, which is what guides its next move."""

from typing import NamedTuple

import numpy as np
from numpy import float32, float64

from fuzzycore.compilation import compiled, entry
from fuzzycore.encoding.cost import precision
from fuzzycore.encoding.layout import Space, clear, genes_of
from fuzzycore.encoding.to_network import wire
from fuzzycore.training.aggregation import Blend, run_forward
from fuzzycore.training.blocks import BLOCK, Rows, empty_blocks
from fuzzycore.training.elementary import ONE, ZERO
from fuzzycore.training.network import CURVATURE, MISS, SLOPE, Network


class Residual(NamedTuple):
    """Each output's scores, and the cost's derivatives by them. All are (outputs * blocks, BLOCK)."""

    scores: np.ndarray
    slopes: np.ndarray
    curvatures: np.ndarray
    misfit: np.ndarray  # (outputs,): the sum of each output's absolute slopes


def make_residual(space: Space, rows: Rows) -> Residual:
    scores, slopes, curvatures = (empty_blocks(space.outputs * len(rows.values)) for _ in range(3))
    return Residual(scores, slopes, curvatures, np.empty(space.outputs))


@entry
def take_residual(
    space: Space, genome: np.ndarray, rows: Rows, residual: Residual, room: np.ndarray
) -> float:
    """Fill in the residual of a repaired genome. Returns the kernel's total curvature."""
    return fill_residual(space, wire(space, genes_of(space, genome), room).network, rows, residual, None)


@compiled
def fill_residual(
    space: Space, network: Network, rows: Rows, residual: Residual, blend: Blend | None
) -> float:
    blocks, loss, total = len(rows.values), 0.0, 0.0
    margin, by_score, slopes, curvatures = (
        network.margin,
        network.by_score,
        residual.slopes,
        residual.curvatures,
    )
    clear(residual.misfit)
    for block in range(blocks):
        loss += float64(run_forward(network, rows, block, blend))
        for output in range(space.outputs):
            at, misfit, curvature = output * blocks + block, ZERO, ZERO
            for row in range(BLOCK):
                residual.scores[at, row] = network.scores[output, row]
            for row in range(BLOCK):
                slope = slopes[at, row] = margin[SLOPE, row] * by_score[output, row]
                curvatures[at, row] = abs(slope) * (ONE - abs(by_score[output, row]) * margin[MISS, row])
                misfit += abs(slope)
                curvature += margin[CURVATURE, row]
            residual.misfit[output] += misfit
            total += float64(curvature) / space.outputs
    if not space.classify:
        scale = float32(precision(space, loss, rows.total))
        for block in range(blocks):
            for row in range(BLOCK):
                slopes[block, row] *= scale
                curvatures[block, row] = scale * rows.weight[block, row]
    return total
