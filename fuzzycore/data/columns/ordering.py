"""An order of the variables that depends on their values alone."""

import zlib
from collections.abc import Iterable, Sequence

import numpy as np

from fuzzycore.model.variable import Variable

_ROWS = 20_000


def content_order(variables: Sequence[Variable], columns: Iterable[np.ndarray]) -> list[int]:
    """The positions of the variables, sorted by a hash of where their values rise and fall down the rows.

    A search draws variables by position. In this order it finds the same model however the table's columns
    are arranged, named or scaled.
    """

    def key(variable: Variable, values: np.ndarray) -> tuple[int, str]:
        before, after = values[:_ROWS][:-1], values[:_ROWS][1:]
        return zlib.crc32(np.packbits([before < after, before > after]).tobytes()), variable.name

    keys = list(map(key, variables, columns))
    return sorted(range(len(keys)), key=keys.__getitem__)
