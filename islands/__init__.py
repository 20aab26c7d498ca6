"""How fuzzy models are searched for: algorithms, islands, the coordinator, runtimes, estimators and the command."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from islands.cluster.client import Cluster
    from islands.estimators import FuzzyClassifier, FuzzyRegressor
    from islands.job import Job
    from islands.mining.miners import FuzzyRuleMiner, FuzzySubgroupMiner
    from islands.runs.folder import RunFolder
    from islands.runs.running import resume_run, run_job
    from islands.tuning import tune

__all__ = [
    "Cluster",
    "FuzzyClassifier",
    "FuzzyRegressor",
    "FuzzyRuleMiner",
    "FuzzySubgroupMiner",
    "Job",
    "RunFolder",
    "resume_run",
    "run_job",
    "tune",
]

# Imported on first use, so that the command does not wait for scikit-learn.
_HOMES = {
    "FuzzyClassifier": "islands.estimators",
    "FuzzyRegressor": "islands.estimators",
    "FuzzyRuleMiner": "islands.mining.miners",
    "FuzzySubgroupMiner": "islands.mining.miners",
    "Job": "islands.job",
    "Cluster": "islands.cluster.client",
    "RunFolder": "islands.runs.folder",
    "resume_run": "islands.runs.running",
    "run_job": "islands.runs.running",
    "tune": "islands.tuning",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'islands' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
