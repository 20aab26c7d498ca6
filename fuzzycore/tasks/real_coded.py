"""Variation of plain vectors of reals, for tasks whose genomes have no structure to guide it."""

import numpy as np

from fuzzycore.tasks.task import Parents

# Deb's distribution indices: the higher, the nearer a child stays to its parents.
_CROSSOVER_INDEX, _MUTATION_INDEX = 30, 20


def vary_reals(
    parents: Parents, lower: np.ndarray, upper: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Simulated binary crossover on half of the genes, then polynomial mutation of about one."""
    genomes, mates = parents.genomes, parents.mates
    spread, crossed, step, mutated = rng.random((4, *genomes.shape))
    spread = np.where(spread < 0.5, 2 * spread, 0.5 / (1 - spread)) ** (1 / (_CROSSOVER_INDEX + 1))
    spread *= np.where(crossed < 0.25, -1, 1)
    children = np.where(crossed < 0.5, (genomes + mates + spread * (genomes - mates)) / 2, genomes)
    at = np.nonzero(mutated < (1 + 2 * parents.strengths[:, None]) / genomes.shape[1])
    step = 2 * step[at] - 1
    children[at] += np.sign(step) * (1 - np.abs(step) ** (1 / (_MUTATION_INDEX + 1))) * (upper - lower)[at[1]]
    return np.clip(children, lower, upper)
