"""A model wired for the kernel, with the room that a pass over the rows needs."""

from typing import NamedTuple

import numpy as np

from fuzzycore.compilation import compiled
from fuzzycore.training.blocks import BLOCK
from fuzzycore.training.workspace import blocks_in, reals

# Columns of `Network.conditions`. A run of terms has its corners' positions among the parameters, or
# -1 on an open side. A set of categories has their codes there, or -1. A Gaussian has the position of its
# centre at START, and its width follows that.
FEATURE, KIND, START, FULL, FADING, END = range(6)
RUN, AMONG, NOT_AMONG, GAUSSIAN = range(4)
# Rows of `Network.margin`: the loss's first and second derivative by the margin, the probability
# given to the wrong classes, and room for two intermediate results.
SLOPE, CURVATURE, MISS, TOP, SUM = range(5)


class Network(NamedTuple):
    """Parameters stand in this order: one bias for each output, one weight for each rule, a blend's, then peaks."""

    classify: bool
    conditions: np.ndarray  # (conditions, 6); the first is a placeholder that always holds
    premises: np.ndarray  # (rules, longest rule): positions in `conditions`, then 0
    outputs: np.ndarray  # (rules,)
    parameters: np.ndarray

    # Sums over the rows.
    gradient: np.ndarray
    hessian: np.ndarray
    diagonal: np.ndarray  # of the Hessian, from all rows
    sketch: np.ndarray  # (parameters + 3, rows): the derivatives of the rows that stand in for the rest of it

    # Values for the current block.
    degrees: np.ndarray  # (conditions + 1, BLOCK); the last is for products of long rules
    firing: np.ndarray  # (rules, BLOCK)
    scores: np.ndarray  # (outputs, BLOCK)
    margin: np.ndarray  # (5, BLOCK)
    by_score: np.ndarray  # (outputs, BLOCK): the margin's derivatives
    by_degree: np.ndarray  # (conditions, BLOCK)
    by_parameter: np.ndarray  # (parameters, BLOCK)


@compiled
def sketch_rows(parameters: int) -> int:
    """How many rows the Hessian is estimated from."""
    return 96 + 6 * parameters


@compiled
def make_network(
    room: np.ndarray, classify: bool, scores: int, conditions: np.ndarray, premises: np.ndarray, size: int
) -> Network:
    """A network of `size` parameters. The caller fills in those and the outputs."""
    length = 2 * sketch_rows(size) // BLOCK + 2
    return Network(
        classify,
        conditions,
        premises,
        reals(room, len(premises)).view(np.int64),
        reals(room, size),
        reals(room, size),
        reals(room, size * size).reshape(size, size),
        reals(room, size),
        blocks_in(room, (size + 3) * length).reshape(size + 3, length * BLOCK),
        blocks_in(room, len(conditions) + 1),
        blocks_in(room, len(premises)),
        blocks_in(room, scores),
        blocks_in(room, 5),
        blocks_in(room, scores),
        blocks_in(room, len(conditions)),
        blocks_in(room, size),
    )
