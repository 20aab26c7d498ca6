"""The classical controllers that a front is compared with. Their genes run from 0 to 1, like ours."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fuzzycore.control.loop import Law, Part, Wiring
from fuzzycore.model.program import Builder


class Rival(NamedTuple):
    """A baseline that is ready to run. Its kind is the text up to any colon."""

    text: str
    law: Law
    wiring: Wiring
    decide: Part | None = None


class Baseline(ABC):
    genes: int
    fixed: Sequence[Rival] = ()  # those with nothing to tune

    @abstractmethod
    def rival(self, genes: np.ndarray) -> Rival: ...

    def start(self, rng: np.random.Generator) -> np.ndarray:
        return rng.random(self.genes)


def linear_law(reads: np.ndarray, gains: np.ndarray, constant: float = 0.0) -> Law:
    """`gains` is (commands, inputs)."""
    build = Builder(len(reads), [], {})
    writes = [build.add(constant, zip(row, range(len(reads)), strict=True)) for row in gains.tolist()]
    return Law(build.program(0), reads, np.array(writes, np.int64))


def constant_law(commands: int, value: float) -> Law:
    return linear_law(np.arange(0), np.empty((commands, 0)), value)


def part_law(numbers: np.ndarray) -> Law:
    """The law of a baseline that is a compiled part with these numbers."""
    return constant_law(0, 0.0)._replace(numbers=np.ascontiguousarray(numbers, float))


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


class Pid(Baseline):
    """A gain from each of the controller's inputs, with their guard against windup and a tuned filter."""

    _STEEPNESS, _MOST = 11.0, 300.0

    def __init__(self, names: Sequence[str], reads: np.ndarray, units: np.ndarray, wiring: Wiring) -> None:
        self.names, self.reads, self.units, self.wiring = names, reads, units, wiring
        self.genes = units.size + 1

    def start(self, rng: np.random.Generator) -> np.ndarray:
        gains = likely_gains(len(self.units), len(self.names), rng)
        return np.append(gene_of(gains / self._MOST, self._STEEPNESS), rng.random())

    def rival(self, genes: np.ndarray) -> Rival:
        gains = self._MOST * self.units * signed(genes[:-1], self._STEEPNESS).reshape(self.units.shape)
        smoothing = float(self.wiring.sample_time * (100 ** genes[-1] - 1))
        sums = (
            " ".join(f"{gain:+.4g} {name}" for gain, name in zip(row, self.names, strict=True))
            for row in gains.tolist()
        )
        text = f"PID: {'; '.join(sums)}; filter {smoothing:.3g} s"
        return Rival(text, linear_law(self.reads, gains), self.wiring._replace(filter=smoothing))
