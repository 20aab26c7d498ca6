"""A model in the form that the kernel runs, with the memory that a pass over the rows needs."""

from typing import NamedTuple

import numpy as np

from fuzzycore.compilation import compiled
from fuzzycore.hyperparameters import HESSIAN_ROWS, HESSIAN_ROWS_PER_PARAMETER
from fuzzycore.training.blocks import BLOCK
from fuzzycore.training.workspace import take_blocks, take_floats

# Columns of `Network.conditions`. A run of terms has its corners' positions among the parameters, or
# -1 on an open side. A set of categories has their codes there, or -1. A Gaussian has the position of its
# centre at START, and its width follows that.
FEATURE, KIND, START, FULL, FADING, END = range(6)
RUN, AMONG, NOT_AMONG, GAUSSIAN = range(4)


class Network(NamedTuple):
    """Parameters stand in this order: one bias for each output, one weight for each rule, any of an
    `Aggregation`, and the peaks.
    """

    conditions: np.ndarray  # (conditions, 6); the first is a placeholder that always holds
    premises: np.ndarray  # (rules, longest rule): positions in `conditions`, then 0
    outputs: np.ndarray  # (rules,)
    parameters: np.ndarray

    # Sums over the rows.
    gradient: np.ndarray
    hessian: np.ndarray
    diagonal: np.ndarray  # of the Hessian, from all rows
    sketch: (
        np.ndarray
    )  # (parameters + 3, rows): the derivatives of the rows that the Hessian is estimated from

    # Values for the current block.
    degrees: np.ndarray  # (conditions + 1, BLOCK); the last is for products of long rules
    firing: np.ndarray  # (rules, BLOCK)
    scores: np.ndarray  # (outputs, BLOCK)
    slopes: np.ndarray  # (outputs, BLOCK): the loss's first derivatives by the scores
    curvatures: np.ndarray  # (outputs, BLOCK): its second ones. See `Loss.kernel`.
    spare: np.ndarray  # (3, BLOCK); the first holds ones
    # The backward pass takes the derivatives of one sum for each row: of its scores, each times `by_score`.
    # With one score that is the score itself, and with several it is the loss to first order.
    by_score: np.ndarray  # (outputs, BLOCK)
    by_degree: np.ndarray  # (conditions, BLOCK)
    by_parameter: np.ndarray  # (parameters, BLOCK)


@compiled
def sketch_rows(parameters: int) -> int:
    """How many rows the Hessian is estimated from."""
    return HESSIAN_ROWS + HESSIAN_ROWS_PER_PARAMETER * parameters


@compiled
def make_network(
    workspace: np.ndarray,
    scores: int,
    conditions: np.ndarray,
    premises: np.ndarray,
    size: int,
) -> Network:
    """A network of `size` parameters. The caller fills in those and the outputs."""
    length = 2 * sketch_rows(size) // BLOCK + 2
    slopes, spare = take_blocks(workspace, scores), take_blocks(workspace, 3)
    for row in range(BLOCK):
        spare[0, row] = 1
    return Network(
        conditions,
        premises,
        take_floats(workspace, len(premises)).view(np.int64),
        take_floats(workspace, size),
        take_floats(workspace, size),
        take_floats(workspace, size * size).reshape(size, size),
        take_floats(workspace, size),
        take_blocks(workspace, (size + 3) * length).reshape(size + 3, length * BLOCK),
        take_blocks(workspace, len(conditions) + 1),
        take_blocks(workspace, len(premises)),
        take_blocks(workspace, scores),
        slopes,
        take_blocks(workspace, scores),
        spare,
        slopes if scores > 1 else spare[:1],
        take_blocks(workspace, len(conditions)),
        take_blocks(workspace, size),
    )
