"""Compiled code carves its arrays out of one piece of memory, the room, and frees them all at once."""

import numpy as np

from fuzzycore.compilation import compiled, inlined
from fuzzycore.training.blocks import BLOCK, empty_blocks

_LINE = 8  # float64 values in a cache line. The room's first line holds how much of it is taken.


def make_room(size: int) -> np.ndarray:
    """Room for `size` bytes. Pages that are never touched take no memory."""
    room = empty_blocks(size // (4 * BLOCK) + 1).reshape(-1).view(np.float64)
    room[0] = _LINE
    return room


@compiled
def vacate(room: np.ndarray) -> None:
    room[0] = _LINE


@compiled
def _claim(room: np.ndarray, count: int) -> int:
    start = int(room[0])
    room[0] += -(-count // _LINE) * _LINE
    if room[0] > len(room):
        raise MemoryError("The kernel's room is too small for this model.")
    return start


@inlined
def reals(room: np.ndarray, count: int) -> np.ndarray:
    return room[_claim(room, count) :][:count]


@inlined
def wholes(room: np.ndarray, count: int, width: int) -> np.ndarray:
    return reals(room, count * width).view(np.int64).reshape(count, width)


@inlined
def blocks_in(room: np.ndarray, count: int) -> np.ndarray:
    return reals(room, count * BLOCK // 2).view(np.float32).reshape(count, BLOCK)
