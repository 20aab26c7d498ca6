"""From an algorithm's name to the pygmo algorithm that runs one epoch."""

import numpy as np
import pygmo

from fuzzycore.errors import InputError
from fuzzycore.naming import resolve
from islands.algorithms import stock
from islands.algorithms.evolution import Evolution, Strategy
from islands.algorithms.names import ALGORITHMS
from islands.algorithms.nsga2 import Nsga2


def make_algorithm(
    name: str, setting: stock.Setting, directions: np.ndarray
) -> tuple[pygmo.algorithm, Strategy]:
    """The algorithm, and the strategy that decides which migrants stay.

    A user's name stands for a class or function that takes no arguments and gives a Strategy or a pygmo algorithm.
    """
    maker = resolve(ALGORITHMS.get(name, name))
    made = maker(setting) if maker.__module__ == stock.__name__ else maker()
    if isinstance(made, Strategy):
        made.directions = directions
        return pygmo.algorithm(Evolution(made, setting.generations)), made
    if not hasattr(made, "evolve") and type(made).__module__ != "pygmo.core":
        raise InputError(f"{name!r} gave {made!r}, which is neither a pygmo algorithm nor a Strategy.")
    algorithm = made if isinstance(made, pygmo.algorithm) else pygmo.algorithm(made)
    if algorithm.has_set_seed():
        algorithm.set_seed(setting.seed)
    return algorithm, Nsga2()
