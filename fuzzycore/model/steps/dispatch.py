"""Run one function in two ways: as Python with NumPy, or inside a loop that numba compiles.

Each step of inference is written once, with `each` for its loop over rows and `where` for its choices.
Compiled, `each` gives one row at a time. In Python it gives a single slice of all the rows, so that NumPy
does the work. numba is not imported until something is compiled.
"""

from collections.abc import Callable, Iterable
from functools import cached_property, update_wrapper
from typing import Any, TypeVar, cast

import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])


class _Dispatcher:
    """A function with two implementations.

    Python calls `plain`. Compiled code calls the numba function that `compile` returns, which is given the
    package `fuzzycore.compilation` when it is first needed.
    """

    def __init__(self, plain: Callable[..., Any], compile: Callable[[Any], Any]) -> None:
        self._plain, self._compile = plain, compile

    def __call__(self, *arguments: Any) -> Any:
        return self._plain(*arguments)

    @cached_property
    def _numba_type_(self) -> Any:
        """numba reads this attribute to learn the type of a global that compiled code uses."""
        from numba import typeof

        from fuzzycore import compilation

        self._compiled = self._compile(compilation)  # kept, since its type refers to it only weakly
        return typeof(self._compiled)


def python_or_compiled(function: Function) -> Function:
    """Make a function callable from Python and from compiled code. It rounds the same way in both."""
    dispatcher = _Dispatcher(function, lambda compilation: compilation.exact(function))
    return cast(Function, update_wrapper(dispatcher, function))


def _range(*ends: int) -> range:
    return range(*ends)


def _where(test: bool, chosen: float, otherwise: float) -> float:
    return chosen if test else otherwise


def _centre_of_gravity(weights: np.ndarray, start: int, end: int) -> float:
    area = moment = 0.0
    for at in range(np.uint64(start), np.uint64(end)):
        area += weights[at]
        moment += weights[at] * np.int32(at)
    return moment / area


each: Callable[..., Iterable[Any]] = _Dispatcher(
    lambda *ends: (slice(*ends),), lambda compilation: compilation.exact(_range)
)
where: Callable[..., Any] = _Dispatcher(np.where, lambda compilation: compilation.exact(_where))
# The weighted mean of the positions from `start` to `end`. Its sums may be reordered, so Python and compiled code
# can differ in the last digit.
centre_of_gravity: Callable[[np.ndarray, int, int], float] = _Dispatcher(
    lambda weights, start, end: weights[start:end] @ np.arange(start, end) / weights[start:end].sum(),
    lambda compilation: compilation.summing(_centre_of_gravity),
)
