"""What every estimator and miner shares: its parameters fill in a job, and fitting is that job's search."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, fields
from numbers import Integral
from typing import Any, ClassVar, TypeVar

import numpy as np
from joblib import effective_n_jobs
from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state

from fuzzycore.data.options import ReadOptions
from fuzzycore.tasks.task import Task
from islands.archipelago.coordinator import Coordinator
from islands.archipelago.driver import search
from islands.archipelago.options import SearchOptions
from islands.service.job import Job, make_job
from islands.service.option_help import add_parameters, parameter_entry
from islands.service.tasks.catalogue import own_options

Estimator = TypeVar("Estimator", bound="SearchEstimator")

# These stand for the options `workers` and `seed`, but follow scikit-learn's conventions.
_SCIKIT_LEARN_PARAMETERS = {
    "n_jobs": """n_jobs : int, default=None
    How many processes search, on a private Ray; -1 means one for each CPU. None means this process
    alone or, with `address`, a worker for each island. It never changes the result.""",
    "random_state": """random_state : int or RandomState, default=None
    The random seed. The same int and the same `epochs` give the same front. None draws a new seed.""",
}


# scikit-learn reads parameters from the signature of __init__, which a dataclass builds from those it inherits.
# They are declared here, and not generated from the options classes, so that mypy and editors can see them.
@dataclass(kw_only=True, repr=False, eq=False)
class SearchEstimator(BaseEstimator):
    _task: ClassVar[str]

    max_rules: int | None = None
    longest_rule: int = 3
    exclude: Sequence[str] | None = None
    terms: Mapping[str, Sequence[str]] | None = None
    limits: Mapping[str | Callable, float] | None = None
    reference: Mapping[str | Callable, float] | None = None
    priorities: Mapping[str | Callable, float] | None = None
    gaps: Any = None
    decimal: str | None = None
    date_order: str | None = None
    epochs: int | None = None
    time: float | str | None = None
    algorithms: Sequence[str | Callable] | None = None
    islands: int | None = None
    topology: str = "full"
    population: int | None = None
    generations: int | None = None
    front_size: int | None = None
    n_jobs: int | None = None
    address: str | None = None
    random_state: int | np.random.RandomState | None = None

    def _job(self, **more: Any) -> Job:
        options = self.get_params(deep=False)
        seed, jobs = options.pop("random_state"), options.pop("n_jobs")
        settled = {
            "task": self._task,
            "read": {name: options.pop(name) for name in ReadOptions.model_fields if name in options},
            "seed": int(seed) if isinstance(seed, Integral) else check_random_state(seed).randint(2**31 - 1),
            "workers": effective_n_jobs(jobs) if jobs else None if self.address else 1,
        }
        return make_job(options | settled | more)

    @contextmanager
    def _searched(self, job: Job, task: Task) -> Iterator[None]:
        """Run the search and set `front_` and `n_epochs_`. The block then sets the other fitted attributes."""
        coordinator = Coordinator(job.search_options, task)
        complete = search(coordinator)
        self.front_, self.n_epochs_ = coordinator.front(), coordinator.epoch
        yield
        if not complete:
            # The front so far is kept, but a loop around fit, such as a grid search, has to stop too.
            raise KeyboardInterrupt


def with_documented_parameters(estimator: type[Estimator]) -> type[Estimator]:
    """Add "Parameters" to an estimator's docstring, from the descriptions of its task's options."""
    defaults = {field.name: field.default for field in fields(estimator)}
    options = own_options(estimator._task) | ReadOptions.model_fields | SearchOptions.model_fields
    entries = [
        parameter_entry(name, field, defaults[name]) for name, field in options.items() if name in defaults
    ]
    add_parameters(estimator, [*entries, *_SCIKIT_LEARN_PARAMETERS.values()])
    return estimator
