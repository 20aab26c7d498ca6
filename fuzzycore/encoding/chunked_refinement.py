"""Refinement in two halves, for rows that lie in shards: sums from each shard, and a step from their total."""

import numpy as np

from fuzzycore.compilation import entry
from fuzzycore.encoding.layout import Space, copy, genes_of
from fuzzycore.encoding.refinement import begin, finish, step
from fuzzycore.encoding.to_network import wire
from fuzzycore.training.blocks import Rows
from fuzzycore.training.gradient import accumulate
from fuzzycore.training.quasi_newton import POINT, TRIAL


@entry
def _sum(
    space: Space, genome: np.ndarray, rows: Rows, room: np.ndarray, curvature: float
) -> tuple[float, int]:
    """Returns the loss and the number of parameters. The gradient and the Hessian end up first in the room."""
    network = wire(space, genes_of(space, genome), room).network
    loss, size = accumulate(network, rows, curvature + 1e-3, None)[0], len(network.gradient)
    copy(network.gradient, room[1:])
    copy(network.hessian.reshape(size * size), room[1 + size :])
    return loss, size


def sums_over(
    space: Space, genome: np.ndarray, rows: Rows, room: np.ndarray, curvature: float
) -> list[np.ndarray]:
    """The loss with the rows' weight, the gradient and the Hessian."""
    loss, size = _sum(space, genome, rows, room, curvature)
    sums = room[1 : 1 + size * (size + 1)].reshape(size + 1, size).copy()
    return [np.array([loss, rows.total]), sums[0], sums[1:]]


@entry
def _step(
    space: Space,
    genome: np.ndarray,
    room: np.ndarray,
    totals: np.ndarray,
    gradient: np.ndarray,
    hessian: np.ndarray,
) -> None:
    genes = genes_of(space, genome)
    refinement = begin(space, genes, wire(space, genes, room), room)
    copy(gradient, refinement.wired.network.gradient)
    for row in range(len(hessian)):
        copy(hessian[row], refinement.wired.network.hessian[row])
    step(space, genes, refinement, totals[0], totals[1], True)
    copy(refinement.descent.vectors[TRIAL], refinement.descent.vectors[POINT])
    finish(space, genes, refinement)


def step_from(space: Space, genome: np.ndarray, room: np.ndarray, *sums: np.ndarray) -> np.ndarray:
    """The genome after one Newton step from the total of `sums_over`."""
    stepped = genome.copy()
    _step(space, stepped, room, *(each.copy() for each in sums))
    return stepped
