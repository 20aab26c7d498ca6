"""A compiled function that kernels call by its address, so that a new one needs no kernel to be compiled again."""

from collections.abc import Callable
from functools import cache
from typing import Any

from numba.core.ccallback import CFunc

from fuzzycore.compilation.caching import cached
from fuzzycore.compilation.whole_program import EntryCompiler


@cache
def callback(function: Callable[..., Any], signature: Any) -> Any:
    """The function as a C callback, cached on disk. Its `address` is good in this process only."""
    options = {"nopython": True, "fastmath": True, "error_model": "numpy", "_nrt": False}
    made: Any = CFunc(function, (signature.args, signature.return_type), {}, options, EntryCompiler)
    made.py_func = function
    cached(made).compile()
    return made
