"""Have numba optimise each entry point once, as a whole program with all the functions that it calls.

By default numba optimises and emits every function on its own, and then again inside each of its callers.
That more than doubles the time to compile. The copies also share a name but round differently, and which copy
a call reaches depends on whether the process compiled the code or loaded it from the cache, so equal runs
would differ.

This module subclasses numba's private code library, so numba's version is bounded.
"""

import gc
from typing import Any

from llvmlite.binding import Linkage
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.types import unliteral


def _set_linkage(module: Any, old: Linkage | None, new: Linkage) -> None:
    """Change the linkage of the functions that an LLVM module defines: those that have `old`, or
    all if it is None.
    """
    for function in module.functions:
        if not function.is_declaration and old in (None, function.linkage):
            function.linkage = new


class _InnerLibrary(JITCodeLibrary):
    """Keeps a function's unoptimised code for its callers to link, and emits no machine code itself."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        self._shared_module = self._final_module.clone()
        _set_linkage(self._shared_module, Linkage.external, Linkage.linkonce_odr)
        _set_linkage(self._final_module, None, Linkage.available_externally)


class _EntryLibrary(JITCodeLibrary):
    """Makes the functions that an entry point calls private to it, so that no other code can reach these copies."""

    def _optimize_final_module(self) -> None:
        _set_linkage(self._final_module, Linkage.linkonce_odr, Linkage.internal)
        super()._optimize_final_module()


class InnerCompiler(Compiler):
    """numba's pipeline for a function that only compiled code calls."""

    library: type = _InnerLibrary

    def compile_extra(self, function: Any) -> Any:
        self.state.library = self.library(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)


class EntryCompiler(InnerCompiler):
    """numba's pipeline for a function that Python calls."""

    library = _EntryLibrary

    def compile_extra(self, function: Any) -> Any:
        """Compile with the garbage collector off. Scanning the compiler's many objects would add a
        sixth to the time.
        """
        collecting = gc.isenabled()
        gc.disable()
        try:
            return super().compile_extra(function)
        finally:
            if collecting:
                gc.enable()


def without_literal_arguments(dispatcher: Any) -> Any:
    """Have constant arguments typed as plain values. Otherwise numba compiles the function again
    for each constant.
    """
    template = dispatcher.get_call_template
    dispatcher.get_call_template = lambda args, keywords: template(tuple(map(unliteral, args)), keywords)
    return dispatcher
