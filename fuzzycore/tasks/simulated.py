"""Tasks that score a candidate by running a simulator, which may be slow, may fail and may never return."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from typing import Any, NamedTuple, Self

import numpy as np

from fuzzycore.errors import InputError
from fuzzycore.tasks.task import Members, Stage, Task


class SimulatorError(InputError):
    """A user's simulator raised an exception, crashed or ran past its timeout."""


class Simulated(NamedTuple):
    """The outcome of some evaluations."""

    values: np.ndarray  # (candidates, `SimulatedTask.width`), with NaN for a candidate that failed
    error: str | None = None  # what went wrong with the first candidate whose simulator failed


Simulate = Callable[[np.ndarray, Stage], Simulated]
# It calls a method of the task, by name, with each tuple of arguments, and returns the results in order.
CallEach = Callable[[str, Sequence[tuple]], list[Any]]


class SimulatedTask(Task):
    """Every evaluation of the search is one genome given to `simulate`, so it can be counted and run anywhere."""

    budget: int | None = None  # the most evaluations
    usual_budget: int | None = None  # that of a job which sets no evaluations, epochs or time
    setup_error: str | None = None  # the simulator's first, while the task was made
    setup_evaluations = 0  # those that making the task took, which count towards the budget
    no_candidate = "None of the first candidates has a finite score."  # the error for that
    keeps_batches = False  # whether the genomes of one call to `simulate` must stay together

    @abstractmethod
    def simulate(self, genomes: np.ndarray, stage: Stage) -> Simulated:
        """Evaluate each genome as it is. A genome's values do not depend on the others."""

    @property
    def width(self) -> int:
        """How many values `simulate` gives for each genome."""
        return len(self.objectives)

    def using(self, simulate: Simulate) -> Self:
        """A copy of the task that has its evaluations done by this function."""
        task = copy(self)
        task.simulate = simulate  # type: ignore[method-assign,assignment]
        return task

    def run_final_tests(self, archives: Sequence[Members], call_each: CallEach) -> None:
        """Run any simulations that `conclude` will need, while there are workers to share them."""

    def call_each(self, method: str, arguments: Sequence[tuple]) -> list[Any]:
        """The `CallEach` of this process."""
        return [getattr(self, method)(*each) for each in arguments]

    @property
    def test_runs(self) -> int:
        """How many runs of one controller in one scenario `conclude` took. They are no part of the budget."""
        return 0


def each_simulated(evaluate: Callable[[Any], Any], candidates: Iterable[Any], width: int) -> Simulated:
    """Evaluate candidates one by one. One fails if its simulator does, or if `evaluate` returns None."""
    rows, errors = [], []
    for candidate in candidates:
        try:
            values = evaluate(candidate)
        except SimulatorError as error:
            values = None
            errors.append(str(error))
        rows.append(np.full(width, np.nan) if values is None else values)
    return Simulated(np.array(rows, float).reshape(-1, width), errors[0] if errors else None)


@contextmanager
def as_simulator_errors(source: str) -> Iterator[None]:
    """Turn any exception from a user's code into a `SimulatorError` whose message starts with `source`."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise SimulatorError(f"{source} raised {described(error)}") from None


def described(error: BaseException) -> str:
    """An exception's type and message, on one line."""
    return " ".join(f"{type(error).__name__}: {error}".split())
