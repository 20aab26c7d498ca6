"""Each step is written once, and runs in two ways: as Python, or inside a loop that numba compiles.

A loop over `each` takes one row at a time when it is compiled. In Python it has a single turn, with a slice
of all the rows, so that NumPy does the work. numba is not imported until something is compiled.
"""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any, TypeVar, cast

import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])


class _Twin:
    """Python calls `plain`. Compiled code calls what `compile` makes of the module `compilation`."""

    def __init__(self, plain: Callable[..., Any], compile: Callable[[Any], Any]) -> None:
        self._plain, self._compile = plain, compile

    def __call__(self, *arguments: Any) -> Any:
        return self._plain(*arguments)

    @cached_property
    def _numba_type_(self) -> Any:
        from numba import typeof

        from fuzzycore import compilation

        self._compiled = self._compile(compilation)  # its type holds only a weak reference to it
        return typeof(self._compiled)


def python_or_compiled(function: Function) -> Function:
    """A function of inference. It rounds as its formulas are written, and so alike in both ways."""
    return cast(Function, _Twin(function, lambda compilation: compilation.exact(function)))


def _range(*ends: int) -> range:
    return range(*ends)


def _where(test: bool, chosen: float, otherwise: float) -> float:
    return chosen if test else otherwise


def _balance(weights: np.ndarray, start: int, end: int) -> float:
    area = moment = 0.0
    for at in range(np.uint64(start), np.uint64(end)):
        area += weights[at]
        moment += weights[at] * np.int32(at)
    return moment / area


each: Callable[..., Iterable[Any]] = _Twin(
    lambda *ends: (slice(*ends),), lambda compilation: compilation.exact(_range)
)
where: Callable[..., Any] = _Twin(np.where, lambda compilation: compilation.exact(_where))
# The mean position of weights. Its sums may be reordered, so the two ways can differ in the last digit.
balance: Callable[[np.ndarray, int, int], float] = _Twin(
    lambda weights, start, end: weights[start:end] @ np.arange(start, end) / weights[start:end].sum(),
    lambda compilation: compilation.summing(_balance),
)
