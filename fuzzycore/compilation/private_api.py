"""All that we use of numba's private interface. Importing this module checks that the installed numba has it.

It serves three ends.

- Each entry point is optimised once, as a whole program with all the functions that it calls. By default numba
  optimises and emits every function on its own, and then again inside each of its callers. That more than doubles
  the time to compile. The copies also share a name but round differently, and which copy a call reaches depends on
  whether the process compiled the code or loaded it from the cache, so equal runs would differ.
- The cache on disk notices a change in any file that a kernel imports, and works with a read-only installation.
- A user's plant runs compiled, with no allocation or lookup in each step. These parts are checked when used.
"""

import gc
import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numba
from llvmlite.binding import Linkage

from fuzzycore.compilation.caching import private_folder, source_hash


def _private(name: str, *attributes: str) -> Any:
    """The object `numba.core.NAME`. It must have the attributes that we call or override."""
    try:
        for each in attributes:
            resolve_name(f"numba.core.{name}.{each}")
        return resolve_name(f"numba.core.{name}")
    except (ImportError, AttributeError) as error:
        # Imported here, so that a change to that file does not make every kernel compile again.
        from fuzzycore.errors import InputError

        raise InputError(
            f"Searches and large predictions cannot be compiled with numba {numba.__version__} ({error}). "
            "Install 'numba<0.69'."
        ) from None


JITCodeLibrary: Any = _private("codegen:JITCodeLibrary", "_optimize_functions", "_optimize_final_module")
Compiler: Any = _private("compiler:Compiler", "compile_extra")
CFunc: Any = _private("ccallback:CFunc")
CompileResultCacheImpl: Any = _private("caching:CompileResultCacheImpl", "_locator_classes", "rebuild")
FunctionCache: Any = _private("caching:FunctionCache", "_impl_class", "_index_key", "_save_overload")
IndexDataCacheFile: Any = _private("caching:IndexDataCacheFile", "load", "_load_index")
InTreeCacheLocator: Any = _private(
    "caching:InTreeCacheLocator", "from_function", "get_suitable_cache_subpath"
)
rtsys = _private("runtime:rtsys", "initialize")
unliteral = _private("types:unliteral")
_private("dispatcher:Dispatcher", "get_call_template")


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
        """Compile with the garbage collector off.

        Scanning the compiler's many objects would add a sixth to the time.
        """
        collecting = gc.isenabled()
        gc.disable()
        try:
            return super().compile_extra(function)
        finally:
            if collecting:
                gc.enable()


def without_literal_arguments(dispatcher: Any) -> Any:
    """Have constant arguments typed as plain values.

    Otherwise numba compiles the function again for each constant.
    """
    template = dispatcher.get_call_template
    dispatcher.get_call_template = lambda args, keywords: template(tuple(map(unliteral, args)), keywords)
    return dispatcher


class _TemporaryFolderLocator(InTreeCacheLocator):
    """Keeps the cache among the temporary files, if neither the package's folder nor HOME can be written to."""

    @classmethod
    def from_function(cls, function: Any, file: str) -> Any:
        return super().from_function(function, file) if private_folder() else None

    def get_cache_path(self) -> str:
        return f"{private_folder()}/{self.get_suitable_cache_subpath(self._py_file)}"


class _ReadOnlyLocator(InTreeCacheLocator):
    """The last resort, if nothing can be written to. Without a locator, numba would refuse to compile."""

    @classmethod
    def from_function(cls, function: Any, file: str) -> Any:
        return cls(function, file)


class _CacheFiles(CompileResultCacheImpl):
    _locator_classes = [*CompileResultCacheImpl._locator_classes, _TemporaryFolderLocator, _ReadOnlyLocator]  # noqa: RUF012


class _Index(IndexDataCacheFile):
    def _load_index(self) -> dict:
        """An index that cannot be read counts as empty.

        numba unpickles the argument types before it checks that the source is unchanged. After an upgrade they
        may name a class that is gone, and unpickling can raise any error.
        """
        try:
            return super()._load_index()
        except Exception:
            return {}


class _Cache(FunctionCache):
    """A cache that cannot be read or written costs time, and never stops a run."""

    _impl_class = _CacheFiles

    def __init__(self, function: Any) -> None:
        super().__init__(function)
        file = function.__code__.co_filename
        # An image has its kernels compiled in the package's folder. If that is read-only, new code goes elsewhere.
        installed = (
            [] if os.environ.get("NUMBA_CACHE_DIR") else [InTreeCacheLocator(function, file).get_cache_path()]
        )
        self._indexes = [
            _Index(folder, self._impl.filename_base, source_hash(Path(file)))
            for folder in dict.fromkeys([self._cache_path, *installed])
        ]
        self._cache_file = self._indexes[0]

    def contains(self, signature: tuple, context: Any) -> bool:
        return any(
            self._index_key(signature, context.codegen()) in each._load_index() for each in self._indexes
        )

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Load cached code.

        numba's own method first imports all that it could compile, SciPy included, which is slow.
        """
        rtsys.initialize(context)
        for index in self._indexes:
            with suppress(OSError):
                if (code := index.load(self._index_key(signature, context.codegen()))) is not None:
                    return self._impl.rebuild(context, code)
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        try:
            self._save_overload(signature, compiled)
        except OSError:
            # numba writes the index first. Left in place, it would point at the code of an earlier source.
            with suppress(OSError):
                Path(self._cache_file._index_path).unlink()


def cached(dispatcher: Any) -> Any:
    """Give a numba dispatcher our cache in place of numba's own."""
    dispatcher._cache = _Cache(dispatcher.py_func)
    return dispatcher


def is_compiled(dispatcher: Any, signature: tuple) -> bool:
    """Whether a dispatcher from `cached` has code for these argument types, in memory or on disk."""
    return signature in dispatcher.overloads or dispatcher._cache.contains(signature, dispatcher.targetctx)


@cache
def callback(function: Callable[..., Any], signature: Any) -> Any:
    """The function as a C callback, cached on disk. Its `address` is good in this process only.

    Kernels call it by that address, so that a new function needs no kernel to be compiled again.
    """
    options = {"nopython": True, "fastmath": True, "error_model": "numpy", "_nrt": False}
    made: Any = CFunc(function, (signature.args, signature.return_type), {}, options, EntryCompiler)
    made.py_func = function
    cached(made).compile()
    return made


def reserve_on_stack(builder: Any, element: Any, count: int) -> Any:
    """In an intrinsic, the address of room on the stack for `count` elements of an LLVM type."""
    return _private("cgutils:alloca_once")(builder, element, count)


def allow_record_method(name: str) -> None:
    """numba would take a record's method for the name of a field, and raise before it came to any overload."""
    setattr(_private("typing.arraydecl:RecordAttribute"), f"resolve_{name}", lambda template, record: None)


def remember_compiled(dispatcher: Any, signature: Any) -> None:
    """Where a function is passed to compiled code, numba would look up its machine code anew in each call."""
    _private("dispatcher:Dispatcher", "get_compile_result")
    compiled = dispatcher.get_compile_result(signature)
    dispatcher.get_compile_result = lambda signature: compiled
