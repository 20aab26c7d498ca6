"""The names that a job can choose algorithms by, and the class or function that makes each."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from fuzzycore.errors import InputError

ALGORITHMS = {
    "nsga2": "islands.algorithms.nsga2:Nsga2",
    "moead": "islands.algorithms.moead:Moead",
    "nsga3": "islands.algorithms.nsga3:Nsga3",
    "spea2": "islands.algorithms.spea2:Spea2",
    "spea2-acc": "islands.algorithms.spea2_acc:Spea2Acc",
    "mpaes": "islands.algorithms.mpaes:Mpaes",
    "immune": "islands.algorithms.immune:Immune",
    "cmaes": "islands.algorithms.pygmo_algorithms:cmaes",
    "pygmo.nsga2": "islands.algorithms.pygmo_algorithms:nsga2",
    "pygmo.nsga3": "islands.algorithms.pygmo_algorithms:nsga3",
    "pygmo.moead": "islands.algorithms.pygmo_algorithms:moead",
    "pygmo.nspso": "islands.algorithms.pygmo_algorithms:nspso",
    "pygmo.maco": "islands.algorithms.pygmo_algorithms:maco",
}

DEFAULT_ALGORITHMS = ("nsga2", "moead", "spea2", "mpaes", "immune")
MANY_OBJECTIVE_ALGORITHMS = ("nsga3", *DEFAULT_ALGORITHMS)


class AlgorithmObject(str):
    """The name of an algorithm that was given as an object. The object goes to the workers, and never to a disk."""

    algorithm: Any


def as_name(given: Any) -> Any:
    """A pygmo algorithm or a Strategy as an AlgorithmObject. Anything else is returned as it is."""
    kind = type(given)
    is_pygmos = kind.__module__.partition(".")[0] == "pygmo"
    if not (is_pygmos or hasattr(kind, "evolve") or hasattr(kind, "survive")):
        return given
    name = AlgorithmObject(f"{kind.__module__.removesuffix('.core')}:{kind.__qualname__}()")
    name.algorithm = given
    if kind.__module__ == "pygmo.core":
        import pygmo

        # pygmo's own algorithms can be copied only inside a pygmo.algorithm.
        with suppress(TypeError, NotImplementedError):
            name.algorithm = pygmo.algorithm(given)
    return name


def refuse_algorithm_objects(names: Iterable[Any] | None) -> None:
    """Raise InputError for an algorithm that was given as an object, since job.json can hold only names."""
    for name in names or ():
        if isinstance(name, AlgorithmObject):
            raise InputError(
                f"A stored or submitted job cannot hold the object {name}. "
                "Give a function that returns it, from the top level of a module."
            )
