"""Training rows, laid out so that every inner loop runs over one block of fixed length."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

if TYPE_CHECKING:
    from fuzzycore.training.losses.calling import CompiledLoss

BLOCK = 256
_LINE = 16  # float32 values in a cache line


class Rows(NamedTuple):
    """Rows with the loss that scores them. The last block is padded with rows of weight 0."""

    values: np.ndarray  # (blocks, features, BLOCK)
    targets: np.ndarray  # (blocks, outputs, BLOCK), as `Loss.targets` gives them
    weight: np.ndarray  # (blocks, BLOCK)
    total: float  # the sum of the weights, without the exposures
    loss: "CompiledLoss"


def make_rows(
    features: Iterable[np.ndarray | None],
    count: int,
    targets: np.ndarray,
    weight: np.ndarray,
    loss: "CompiledLoss",
    exposures: np.ndarray | float = 1.0,
) -> Rows:
    """Blocks from `count` features, which are taken one at a time so that only one is ever held twice.

    A feature that no model will read may be None. `exposures` are those of `Loss.exposures`.
    """
    rows = len(weight)
    values, weights = (
        blocked(features, count, rows),
        blocked([weight * exposures], 1, rows).reshape(-1, BLOCK),
    )
    return Rows(values, blocked(targets, len(targets), rows), weights, float(weight.sum()), loss)


def blocked(columns: Iterable[np.ndarray | None], count: int, rows: int) -> np.ndarray:
    """`count` columns as (blocks, columns, BLOCK), padded with zeros."""
    blocks = -(-rows // BLOCK)
    padded, values = (
        np.zeros(blocks * BLOCK, np.float32),
        empty_blocks(blocks * count).reshape(blocks, count, BLOCK),
    )
    for at, column in enumerate(columns):
        if column is not None:
            padded[:rows] = column
            values[:, at] = padded.reshape(blocks, BLOCK)
    return values


def empty_blocks(count: int) -> np.ndarray:
    """Memory for `count` blocks that starts on a cache line: a wide load that straddles two takes twice as long."""
    memory = np.empty(count * BLOCK + _LINE, np.float32)
    skip = -(memory.ctypes.data // memory.itemsize) % _LINE
    return memory[skip : skip + count * BLOCK].reshape(count, BLOCK)
