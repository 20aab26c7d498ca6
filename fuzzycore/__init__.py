"""What a fuzzy model is, how it is scored and how it is varied."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from fuzzycore.errors import InputError

if TYPE_CHECKING:
    from fuzzycore.model.model import Model
    from fuzzycore.model.storage import load

__all__ = ["InputError", "Model", "load"]

# Imported on first use, so that `islands --help` does not wait for numpy and polars.
_HOMES = {"Model": "fuzzycore.model.model", "load": "fuzzycore.model.storage"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'fuzzycore' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
