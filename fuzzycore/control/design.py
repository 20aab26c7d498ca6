"""What the two ways to make a controller, learning and tuning, have in common."""

from abc import ABC, abstractmethod

import numpy as np

from fuzzycore.control.loop import Law
from fuzzycore.control.plant import Plant
from fuzzycore.model.model import Model


class Design(ABC):
    """Genes run from 0 to 1."""

    genes: int
    inputs: tuple[str, ...]

    @abstractmethod
    def start(self, rng: np.random.Generator) -> np.ndarray: ...

    @abstractmethod
    def vary(self, genes: np.ndarray, mate: np.ndarray, rng: np.random.Generator) -> np.ndarray: ...

    @abstractmethod
    def model(self, genes: np.ndarray) -> Model: ...

    @abstractmethod
    def law(self, genes: np.ndarray) -> tuple[Law, int, int] | None:
        """The controller with its counts of rules and conditions, or None if the genes make none."""


def law_of(model: Model, plant: Plant) -> Law:
    plan = model.plan
    return Law(plan.program, plant.lines(plan.columns), np.array(plan.outputs, np.int64))


def nudged(genes: np.ndarray, mate: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A step along the line to the mate, or a step of any size in a few genes."""
    kind, share, size = rng.random(3)
    if kind < 0.3:
        return np.clip(genes + (1.4 * share - 0.6) * (mate - genes) + rng.normal(0, 0.003, len(genes)), 0, 1)
    chosen = rng.random(len(genes)) < share**2
    chosen[rng.integers(len(genes))] = True
    return np.clip(genes + chosen * rng.normal(0, 0.2 * 0.02**size, len(genes)), 0, 1)
