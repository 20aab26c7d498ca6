"""The simulations of one island's epoch, and the calls that carry simulations to other workers."""

from typing import Any, NamedTuple

import numpy as np

from fuzzycore.tasks.simulated import Simulate, Simulated
from fuzzycore.tasks.task import Stage


class Call(NamedTuple):
    """A request that a worker call one method of the task."""

    number: int
    method: str
    arguments: tuple


class Answer(NamedTuple):
    number: int  # the call's
    value: Any
    seconds: float


class Counted:
    """A `Simulate` that counts evaluations and failures, and keeps the simulator's first error."""

    def __init__(self, simulate: Simulate) -> None:
        self._simulate, self.evaluations, self.failures = simulate, 0, 0
        self.error: str | None = None

    def __call__(self, genomes: np.ndarray, stage: Stage) -> Simulated:
        """Fewer values than genomes come back once the budget is spent. The task gets NaN for the rest."""
        values, error = self._simulate(genomes, stage)
        self.evaluations += len(values)
        self.failures += int((~np.isfinite(values).all(axis=1)).sum())
        self.error = self.error or error
        if missing := len(genomes) - len(values):
            values = np.vstack([values, np.full((missing, values.shape[1]), np.nan)])
        return Simulated(values, error)
