"""How fuzzy models are searched for: algorithms, islands, the coordinator, runtimes, estimators and the command."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from islands.estimators import FuzzyClassifier, FuzzyRegressor
    from islands.job import Job

__all__ = ["FuzzyClassifier", "FuzzyRegressor", "Job"]

# Imported on first use, so that the command does not wait for scikit-learn.
_HOMES = {
    "FuzzyClassifier": "islands.estimators",
    "FuzzyRegressor": "islands.estimators",
    "Job": "islands.job",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'islands' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
