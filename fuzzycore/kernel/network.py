"""A model wired for the kernel, with the room that a pass over the rows needs."""

from typing import NamedTuple

import numpy as np

from fuzzycore.compilation import compiled
from fuzzycore.kernel.rows import scratch

# Columns of `Network.conditions`. A run of terms has its corners' positions among the parameters, or
# -1 on an open side. A set of categories has their codes there, or -1.
FEATURE, KIND, START, FULL, FADING, END = range(6)
RUN, AMONG, NOT_AMONG = range(3)
# Rows of `Network.margin`: the loss's first and second derivative by the margin, the probability
# given to the wrong classes, and room for two intermediate results.
SLOPE, CURVATURE, MISS, TOP, SUM = range(5)


class Network(NamedTuple):
    """Parameters stand in this order: one bias for each output, one weight for each rule, then peaks."""

    classify: bool
    conditions: np.ndarray  # (conditions, 6); the first is a placeholder that always holds
    premises: np.ndarray  # (rules, at least 3): positions in `conditions`, then 0
    outputs: np.ndarray  # (rules,)
    parameters: np.ndarray

    # Sums over the rows.
    gradient: np.ndarray
    hessian: np.ndarray

    # Values for the current block.
    degrees: np.ndarray  # (conditions + 1, BLOCK); the last is for products of long rules
    firing: np.ndarray  # (rules, BLOCK)
    scores: np.ndarray  # (outputs, BLOCK)
    margin: np.ndarray  # (5, BLOCK)
    by_score: np.ndarray  # (outputs, BLOCK): the margin's derivatives
    by_degree: np.ndarray  # (conditions, BLOCK)
    by_parameter: np.ndarray  # (parameters, BLOCK)


@compiled
def make_network(
    classify: bool, scores: int, conditions: np.ndarray, premises: np.ndarray, outputs: np.ndarray, parameters: int
) -> Network:
    return Network(
        classify,
        conditions,
        premises,
        outputs,
        np.empty(parameters),
        np.empty(parameters),
        np.empty((parameters, parameters)),
        scratch(len(conditions) + 1),
        scratch(len(outputs)),
        scratch(scores),
        scratch(5),
        scratch(scores),
        scratch(len(conditions)),
        scratch(parameters),
    )
