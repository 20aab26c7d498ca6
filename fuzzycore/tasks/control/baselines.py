"""The classical laws that a front is compared with."""

from collections.abc import Sequence

import numpy as np

from fuzzycore.model.program import Builder
from fuzzycore.tasks.control.design import Controller, Design, filtered, gene_of, likely_gains, signed
from fuzzycore.tasks.control.loop import Law, Wiring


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


class Pid(Design):
    """A gain from each of the controller's inputs, with their guard against windup and a tuned filter."""

    _STEEPNESS, _MOST = 11.0, 300.0

    def __init__(self, names: Sequence[str], reads: np.ndarray, units: np.ndarray, wiring: Wiring) -> None:
        self.names, self.reads, self.units, self.wiring = names, reads, units, wiring
        self.genes = units.size + 1

    def start(self, rng: np.random.Generator) -> np.ndarray:
        gains = likely_gains(len(self.units), len(self.names), rng)
        return np.append(gene_of(gains / self._MOST, self._STEEPNESS), rng.random())

    def controller(self, genes: np.ndarray) -> Controller:
        gains = self._MOST * self.units * signed(genes[:-1], self._STEEPNESS).reshape(self.units.shape)
        wiring = filtered(self.wiring, genes[-1])
        sums = (
            " ".join(f"{gain:+.4g} {name}" for gain, name in zip(row, self.names, strict=True))
            for row in gains.tolist()
        )
        text = f"PID: {'; '.join(sums)}; filter {wiring.filter:g} s"
        return Controller(linear_law(self.reads, gains), wiring, text)
