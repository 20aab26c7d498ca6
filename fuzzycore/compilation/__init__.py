"""The decorators that compile our loops with numba, and the message that announces the first compilation.

An *entry* is a compiled function that Python calls, and only entries are cached on disk. The decorators for
training let LLVM reorder floating-point arithmetic for speed. Those for inference round exactly as the source
is written.

=============== ========= ============= ==================================
decorator       for       called from   floating-point arithmetic
=============== ========= ============= ==================================
`entry`         training  Python        may be reordered
`compiled`      training  compiled code may be reordered
`vectorised`    training  compiled code may be reordered, and has no NaN
`inlined`       training  compiled code as in its caller
`exact_entry`   inference Python        as written
`exact`         inference compiled code as written
`summing`       inference compiled code only its sums may be reordered
=============== ========= ============= ==================================
"""

import logging
from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit
from numba.core import event

from fuzzycore.compilation.private_api import EntryCompiler, InnerCompiler, cached, without_literal_arguments

Function = TypeVar("Function", bound=Callable[..., Any])

# The compiled loops allocate nothing: Python hands them their work arrays. They can therefore do without numba's
# reference counting (`_nrt`), which would double the time that they take to compile.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}
_INNER: dict[str, Any] = _OPTIONS | {"no_cpython_wrapper": True, "pipeline_class": InnerCompiler}
# Sums may be reordered, which is what lets them vectorise. NaN and infinity keep their meaning.
_REORDERED = {"reassoc", "contract", "arcp", "nsz"}


def entry(function: Function) -> Function:
    """Compile a training function that Python calls. It is cached on disk, with everything that it calls."""
    return cached(njit(nogil=True, pipeline_class=EntryCompiler, fastmath=_REORDERED, **_OPTIONS)(function))


def compiled(function: Function) -> Function:
    """Compile a training function that only other compiled functions call."""
    return without_literal_arguments(njit(fastmath=_REORDERED, **_INNER)(function))


def inlined(function: Function) -> Function:
    """Compile a function that returns an array. Without reference counting, that only works if numba inlines it."""
    return cast(Function, njit(inline="always")(function))


def vectorised(function: Function) -> Function:
    """Compile a loop over a block of training rows. It may assume that they hold neither NaN nor infinity."""
    return without_literal_arguments(njit(fastmath=True, **_INNER)(function))


def exact(function: Function) -> Function:
    """Compile an inference function that only compiled functions call. It rounds as its formulas are written."""
    return cast(Function, njit(**_INNER)(function))


def summing(function: Function) -> Function:
    """Compile an inference function whose long sums may be reordered, so that they vectorise."""
    return cast(Function, njit(fastmath={"reassoc"}, **_INNER)(function))


def exact_entry(function: Function) -> Function:
    """Compile an inference function that Python calls. It is cached on disk, with everything that it calls."""
    return cached(njit(nogil=True, pipeline_class=EntryCompiler, **_OPTIONS)(function))


class _CompilationNotice(event.Listener):
    """Logs one message, the first time that numba has to compile one of our functions."""

    has_logged = False

    def on_start(self, started: event.Event) -> None:
        if not self.has_logged and str(started.data["dispatcher"].__module__).startswith("fuzzycore."):
            self.has_logged = True
            logging.getLogger(__name__).warning(
                "Compiling the kernels. This happens once for each installation and takes up to 30 s."
            )

    def on_end(self, ended: event.Event) -> None:
        pass


event.register("numba:compile", _CompilationNotice())
