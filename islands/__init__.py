"""How fuzzy models are searched for: algorithms, islands, the coordinator, runtimes, estimators and the command."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from islands.estimators import FuzzyClassifier, FuzzyRegressor
    from islands.miners import FuzzyRuleMiner, FuzzySubgroupMiner
    from islands.service.cluster.client import Cluster
    from islands.service.job import Job
    from islands.service.runs.folder import RunFolder
    from islands.service.runs.running import resume_run, run_job
    from islands.service.studies.running import run_study
    from islands.service.tasks.tuning import tune
    from islands.survival import FuzzySurvival

__all__ = [
    "Cluster",
    "FuzzyClassifier",
    "FuzzyRegressor",
    "FuzzyRuleMiner",
    "FuzzySubgroupMiner",
    "FuzzySurvival",
    "Job",
    "RunFolder",
    "resume_run",
    "run_job",
    "run_study",
    "tune",
]

# Imported on first use, so that the command does not wait for scikit-learn.
_HOMES = {
    "FuzzyClassifier": "islands.estimators",
    "FuzzyRegressor": "islands.estimators",
    "FuzzyRuleMiner": "islands.miners",
    "FuzzySubgroupMiner": "islands.miners",
    "FuzzySurvival": "islands.survival",
    "Job": "islands.service.job",
    "Cluster": "islands.service.cluster.client",
    "RunFolder": "islands.service.runs.folder",
    "resume_run": "islands.service.runs.running",
    "run_job": "islands.service.runs.running",
    "run_study": "islands.service.studies.running",
    "tune": "islands.service.tasks.tuning",
}


def __dir__() -> list[str]:
    return [*globals(), *_HOMES]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'islands' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
