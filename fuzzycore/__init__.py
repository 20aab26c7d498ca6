"""Fuzzy rule models: how they are written, read, learned, explained and exported.

`Model` predicts, `load` and `parse` read a model, and `System` builds one from an expert's rules. The package
`islands` runs the search that learns models, and nothing here imports it.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from fuzzycore.errors import InputError, UnusualValuesWarning

if TYPE_CHECKING:
    from fuzzycore.io.formats.files import load, parse
    from fuzzycore.io.formats.system import System
    from fuzzycore.model.model import Model

__all__ = ["InputError", "Model", "System", "UnusualValuesWarning", "load", "parse"]

# Imported on first use, so that `islands --help` does not wait for numpy and polars.
_MODULES = {
    "Model": "fuzzycore.model.model",
    "System": "fuzzycore.io.formats.system",
    "load": "fuzzycore.io.formats.files",
    "parse": "fuzzycore.io.formats.files",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'fuzzycore' has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)
