"""A family of controllers to search in: learned rules, a tuned model, or a plant's baselines."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from fuzzycore.model.model import Model
from fuzzycore.tasks.control.loop import Law, Part, Wiring


class Controller(NamedTuple):
    """One that is ready to run."""

    law: Law
    wiring: Wiring
    text: str = ""  # of a baseline, whose kind is the text up to any colon
    decide: Part | None = None
    rules: int = 0
    conditions: int = 0


class Design(ABC):
    """Genes run from 0 to 1."""

    genes: int
    fixed: Sequence[Controller] = ()  # those to compare with that have nothing to tune

    @abstractmethod
    def controller(self, genes: np.ndarray) -> Controller | None:
        """None if the genes make none."""

    def start(self, rng: np.random.Generator) -> np.ndarray:
        return rng.random(self.genes)

    def vary(self, genes: np.ndarray, mate: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return nudged(genes, mate, rng)

    def reshape(self, genes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """A change of structure, where there is any to change."""
        return nudged(genes, genes, rng)

    def numbers(self, genes: np.ndarray) -> tuple[np.ndarray, Callable[[np.ndarray], np.ndarray]]:
        """The real numbers that the controller depends on, and a function from such numbers to genes."""
        return genes, np.copy


class FuzzyDesign(Design):
    inputs: tuple[str, ...]
    tunes_filter = False

    @abstractmethod
    def model(self, genes: np.ndarray) -> Model: ...


def nudged(genes: np.ndarray, mate: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A step along the line to the mate, or a step of any size in a few genes."""
    kind, share, size = rng.random(3)
    if kind < 0.3:
        return np.clip(genes + (1.4 * share - 0.6) * (mate - genes) + rng.normal(0, 0.003, len(genes)), 0, 1)
    chosen = rng.random(len(genes)) < share**2
    chosen[rng.integers(len(genes))] = True
    return np.clip(genes + chosen * rng.normal(0, 0.2 * 0.02**size, len(genes)), 0, 1)


def filtered(wiring: Wiring, gene: float) -> Wiring:
    """With a time constant for `change` of up to 99 samples."""
    return wiring._replace(filter=float(f"{wiring.sample_time * (100**gene - 1):.3g}"))


def signed(genes: np.ndarray, steepness: float) -> np.ndarray:
    """From -1 to 1, and about logarithmic away from 0."""
    return np.sinh(steepness * (2 * genes - 1)) / np.sinh(steepness)


def gene_of(values: np.ndarray, steepness: float) -> np.ndarray:
    return np.clip(np.arcsinh(values * np.sinh(steepness)) / (2 * steepness) + 0.5, 0, 1)


def likely_gains(commands: int, inputs: int, rng: np.random.Generator) -> np.ndarray:
    """Gains to start from, as the command's range over the input's. Most often their signs agree."""
    gains = 10 ** (rng.uniform(-1.5, 1) + rng.normal(0, 0.5, (commands, inputs)))
    gains *= rng.choice([1, 1, -1], (commands, 1 if rng.random() < 0.7 else inputs))
    if commands > 1 and rng.random() < 0.7:
        gains *= np.arange(inputs) * commands // inputs == rng.permutation(commands)[:, None]
    return gains
