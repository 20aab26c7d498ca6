"""Compiled code allocates nothing. It takes its arrays from one workspace, and releases them all at once."""

import numpy as np

from fuzzycore.compilation import compiled, inlined
from fuzzycore.training.blocks import BLOCK, empty_blocks

_LINE = 8  # float64 values in a cache line. The workspace's first line holds how much of it is taken.


def make_workspace(size: int) -> np.ndarray:
    """A workspace of `size` bytes. Pages that are never touched take no memory."""
    workspace = empty_blocks(size // (4 * BLOCK) + 1).reshape(-1).view(np.float64)
    workspace[0] = _LINE
    return workspace


@compiled
def release(workspace: np.ndarray) -> None:
    workspace[0] = _LINE


@compiled
def _claim(workspace: np.ndarray, count: int) -> int:
    start = int(workspace[0])
    workspace[0] += -(-count // _LINE) * _LINE
    if workspace[0] > len(workspace):
        raise MemoryError("The kernel's workspace is too small for this model.")
    return start


@inlined
def take_floats(workspace: np.ndarray, count: int) -> np.ndarray:
    return workspace[_claim(workspace, count) :][:count]


@inlined
def take_integers(workspace: np.ndarray, count: int, width: int) -> np.ndarray:
    return take_floats(workspace, count * width).view(np.int64).reshape(count, width)


@inlined
def take_blocks(workspace: np.ndarray, count: int) -> np.ndarray:
    return take_floats(workspace, count * BLOCK // 2).view(np.float32).reshape(count, BLOCK)
