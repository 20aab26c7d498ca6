"""Refinement of a table that is read in chunks: sums from each chunk, and a step from their total."""

import numpy as np

from fuzzycore.compilation import entry
from fuzzycore.encoding.layout import Space, copy, genes_of
from fuzzycore.encoding.refinement import begin, finish, step
from fuzzycore.encoding.to_network import to_network
from fuzzycore.training.blocks import Rows
from fuzzycore.training.gradient import accumulate
from fuzzycore.training.quasi_newton import POINT, TRIAL


@entry
def _sum(
    space: Space, genome: np.ndarray, rows: Rows, workspace: np.ndarray, curvature: float
) -> tuple[float, int]:
    """Returns the loss and the number of parameters. The gradient and the Hessian end up first in the workspace."""
    network = to_network(space, genes_of(space, genome), workspace).network
    loss, size = accumulate(network, rows, curvature + 1e-3, None)[0], len(network.gradient)
    copy(network.gradient, workspace[1:])
    copy(network.hessian.reshape(size * size), workspace[1 + size :])
    return loss, size


def sums_over(
    space: Space, genome: np.ndarray, rows: Rows, workspace: np.ndarray, curvature: float
) -> list[np.ndarray]:
    """The loss with the rows' weight, the gradient and the Hessian."""
    loss, size = _sum(space, genome, rows, workspace, curvature)
    sums = workspace[1 : 1 + size * (size + 1)].reshape(size + 1, size).copy()
    return [np.array([loss, rows.total]), sums[0], sums[1:]]


@entry
def _step(
    space: Space,
    genome: np.ndarray,
    workspace: np.ndarray,
    rows: Rows,
    loss: float,
    gradient: np.ndarray,
    hessian: np.ndarray,
) -> None:
    genes = genes_of(space, genome)
    refinement = begin(space, genes, to_network(space, genes, workspace), workspace)
    copy(gradient, refinement.genome_network.network.gradient)
    for row in range(len(hessian)):
        copy(hessian[row], refinement.genome_network.network.hessian[row])
    step(space, genes, refinement, loss, rows, True)
    copy(refinement.descent.vectors[TRIAL], refinement.descent.vectors[POINT])
    finish(space, genes, refinement)


def step_from(
    space: Space, genome: np.ndarray, like: Rows, workspace: np.ndarray, *sums: np.ndarray
) -> np.ndarray:
    """The genome after one Newton step from the total of `sums_over`. `like` are any rows with the same loss."""
    stepped, ((loss, total), gradient, hessian) = genome.copy(), sums
    _step(
        space,
        stepped,
        workspace,
        like._replace(total=float(total)),
        float(loss),
        gradient.copy(),
        hessian.copy(),
    )
    return stepped
