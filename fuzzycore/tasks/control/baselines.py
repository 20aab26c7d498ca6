"""The classical control laws that a front is compared with."""

from collections.abc import Sequence

import numpy as np

from fuzzycore.model.program import Builder
from fuzzycore.tasks.control.genes import from_signed_log, likely_gains, to_signed_log, with_filter
from fuzzycore.tasks.control.loop import ControlLaw, LoopSettings
from fuzzycore.tasks.control.search import Controller, ControllerSearch, Evaluator
from fuzzycore.tasks.task import Members, Stage


def linear_law(reads: np.ndarray, gains: np.ndarray, constant: float = 0.0) -> ControlLaw:
    """Each command is `constant` plus a weighted sum of the signals `reads`. `gains` is (commands, inputs)."""
    build = Builder(len(reads), [], {})
    writes = [build.add(constant, zip(row, range(len(reads)), strict=True)) for row in gains.tolist()]
    return ControlLaw(build.program(0), reads, np.array(writes, np.int64))


def constant_law(commands: int, value: float) -> ControlLaw:
    return linear_law(np.arange(0), np.empty((commands, 0)), value)


def callback_law(numbers: np.ndarray) -> ControlLaw:
    """The law of a baseline that is a callback, which gets these parameters."""
    return constant_law(0, 0.0)._replace(numbers=np.ascontiguousarray(numbers, float))


class Pid(ControllerSearch):
    """A gain from each of the fuzzy controllers' inputs, with the same anti-windup and a tuned filter.

    `units` is (commands, inputs), and has the gains that would map each input's range to each command's.
    """

    _STEEPNESS, _MOST = 11.0, 300.0

    def __init__(
        self,
        evaluator: Evaluator,
        names: Sequence[str],
        reads: np.ndarray,
        units: np.ndarray,
        loop: LoopSettings,
    ) -> None:
        self.names, self.reads, self.units, self.loop = names, reads, units, loop
        super().__init__(evaluator, np.zeros(units.size + 1), np.ones(units.size + 1))

    def start(self, count: int, stage: Stage, rng: np.random.Generator) -> Members:
        return self.score(np.array([self._first_genome(rng) for _ in range(count)]), stage)

    def _first_genome(self, rng: np.random.Generator) -> np.ndarray:
        gains = likely_gains(len(self.units), len(self.names), rng)
        return np.append(to_signed_log(gains / self._MOST, self._STEEPNESS), rng.random())

    def controller(self, genome: np.ndarray) -> Controller:
        gains = (
            self._MOST * self.units * from_signed_log(genome[:-1], self._STEEPNESS).reshape(self.units.shape)
        )
        loop = with_filter(self.loop, genome[-1])
        sums = (
            " ".join(f"{gain:+.4g} {name}" for gain, name in zip(row, self.names, strict=True))
            for row in gains.tolist()
        )
        text = f"PID: {'; '.join(sums)}; filter {loop.filter:g} s"
        return Controller(linear_law(self.reads, gains), loop, text)
