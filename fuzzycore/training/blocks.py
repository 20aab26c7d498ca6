"""Training rows, laid out so that every inner loop runs over one block of fixed length."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

BLOCK = 256
_LINE = 16  # float32 values in a cache line


class Rows(NamedTuple):
    """The last block is padded with rows of weight 0."""

    values: np.ndarray  # (blocks, features, BLOCK)
    target: np.ndarray  # (blocks, BLOCK): a class's position, or the standardised number
    weight: np.ndarray  # (blocks, BLOCK)
    total: float  # the sum of the weights


def make_rows(
    features: Iterable[np.ndarray | None], count: int, target: np.ndarray, weight: np.ndarray
) -> Rows:
    """Blocks from `count` features, which are taken one at a time so that only one is ever held twice.

    A feature that no model will read may be None.
    """
    blocks = -(-len(target) // BLOCK)
    padded = np.zeros(blocks * BLOCK, np.float32)

    def blocked(column: np.ndarray) -> np.ndarray:
        padded[: len(column)] = column
        return padded.reshape(blocks, BLOCK)

    values = empty_blocks(blocks * count).reshape(blocks, count, BLOCK)
    for at, feature in enumerate(features):
        if feature is not None:
            values[:, at] = blocked(feature)
    return Rows(values, blocked(target).copy(), blocked(weight).copy(), float(weight.sum()))


def empty_blocks(count: int) -> np.ndarray:
    """Room for `count` blocks, starting on a cache line: a wide load that straddles two takes twice as long."""
    room = np.empty(count * BLOCK + _LINE, np.float32)
    skip = -(room.ctypes.data // room.itemsize) % _LINE
    return room[skip : skip + count * BLOCK].reshape(count, BLOCK)
