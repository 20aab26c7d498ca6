"""What genes from 0 to 1 stand for in a controller, and how they are varied."""

import numpy as np
from scipy.spatial.distance import cdist

from fuzzycore.model.number_text import significant
from fuzzycore.tasks.control.loop import LoopSettings


def with_filter(loop: LoopSettings, gene: float) -> LoopSettings:
    """The settings with a time constant of 0 to 99 samples for the derivative's filter."""
    return loop._replace(filter=significant(loop.sample_time * (100**gene - 1), 3))


def from_signed_log(genes: np.ndarray, steepness: float) -> np.ndarray:
    """Values from -1 to 1, on a scale that is nearly logarithmic on both sides of 0."""
    return np.sinh(steepness * (2 * genes - 1)) / np.sinh(steepness)


def to_signed_log(values: np.ndarray, steepness: float) -> np.ndarray:
    """The genes that `from_signed_log` turns into these values."""
    return np.clip(np.arcsinh(values * np.sinh(steepness)) / (2 * steepness) + 0.5, 0, 1)


def likely_gains(commands: int, inputs: int, rng: np.random.Generator) -> np.ndarray:
    """Random gains to start from, in units of the command's range over the input's.

    Most often a command's gains share one sign, and with several commands each reads its own group of inputs.
    """
    gains = 10 ** (rng.uniform(-1.5, 1) + rng.normal(0, 0.5, (commands, inputs)))
    gains *= rng.choice([1, 1, -1], (commands, 1 if rng.random() < 0.7 else inputs))
    if commands > 1 and rng.random() < 0.7:
        gains *= np.arange(inputs) * commands // inputs == rng.permutation(commands)[:, None]
    return gains


def perturbed(genes: np.ndarray, mate: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Line crossover with the mate, or else a Gaussian mutation of random size in some of the genes."""
    kind, share, size = rng.random(3)
    if kind < 0.3:
        return np.clip(genes + (1.4 * share - 0.6) * (mate - genes) + rng.normal(0, 0.003, len(genes)), 0, 1)
    chosen = rng.random(len(genes)) < share**2
    chosen[rng.integers(len(genes))] = True
    return np.clip(genes + chosen * rng.normal(0, 0.2 * 0.02**size, len(genes)), 0, 1)


def similar_mates(pool: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Mating restriction: the index of a mate for each parent, in a `pool` of the parents and then their given mates.

    It is mostly a near one, since line crossover between similar members moves along the front.
    """
    distances = cdist(pool[: len(pool) // 2], pool, "cityblock")
    near = np.where(distances > 0, distances * rng.uniform(1, 3, distances.shape), np.inf).argmin(axis=1)
    return np.where(rng.random(len(near)) < 0.7, near, len(near) + np.arange(len(near)))


def rounded(values: np.ndarray, sizes: np.ndarray | None = None) -> np.ndarray:
    """The values rounded to the third significant digit of `sizes`, or else to their own."""
    digits = 2 - np.floor(np.log10(np.maximum(np.abs(values if sizes is None else sizes), 1e-18)))
    up, down = 10.0 ** np.maximum(digits, 0), 10.0 ** np.maximum(-digits, 0)
    return np.round(values * up / down) * down / up
