"""The classical control laws that a front is compared with."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from fuzzycore.model.program import Builder
from fuzzycore.tasks.control.genes import from_signed_log, likely_gains, to_signed_log, with_filter
from fuzzycore.tasks.control.loop import ControlLaw, LoopSettings
from fuzzycore.tasks.control.search import Controller, ControllerSearch, Evaluator
from fuzzycore.tasks.task import Members, Stage


def linear_law(reads: np.ndarray, gains: np.ndarray, biases: ArrayLike = 0.0) -> ControlLaw:
    """Each command is its bias plus a weighted sum of the signals `reads`. `gains` is (commands, inputs)."""
    build = Builder(len(reads), [], {})
    rows = zip(np.broadcast_to(biases, len(gains)).tolist(), gains.tolist(), strict=True)
    writes = [build.add(float(bias), zip(row, range(len(reads)), strict=True)) for bias, row in rows]
    return ControlLaw(build.program(0), reads, np.array(writes, np.int64))


def constant_law(commands: ArrayLike) -> ControlLaw:
    return linear_law(np.arange(0), np.empty((np.size(commands), 0)), commands)


def callback_law(numbers: np.ndarray) -> ControlLaw:
    """The law of a baseline that is a callback, which gets these parameters."""
    return constant_law([])._replace(numbers=np.ascontiguousarray(numbers, float))


class Pid(ControllerSearch):
    """A bias, and a gain from each of the fuzzy controllers' inputs, with the same anti-windup and a tuned filter.

    `reaches` are the inputs' greatest sizes. The genes are the gains, the filter, and the biases.
    """

    _STEEPNESS, _MOST = 11.0, 300.0
    _BIAS_STEEPNESS = 3.0

    def __init__(
        self,
        evaluator: Evaluator,
        names: Sequence[str],
        reads: np.ndarray,
        reaches: np.ndarray,
        loop: LoopSettings,
        kind: str = "PID",
    ) -> None:
        self.names, self.reads, self.loop, self.kind = names, reads, loop, kind
        self.widths = np.ptp(loop.saturation, axis=1)
        # The gains that would map each input's range to each command's.
        self.units = self.widths[:, None] / reaches
        genes = self.units.size + 1 + len(self.widths)
        super().__init__(evaluator, np.zeros(genes), np.ones(genes))

    def start(self, count: int, stage: Stage, rng: np.random.Generator) -> Members:
        return self.score(np.array([self._first_genome(rng) for _ in range(count)]), stage)

    def _first_genome(self, rng: np.random.Generator) -> np.ndarray:
        gains = to_signed_log(
            likely_gains(len(self.units), len(self.names), rng) / self._MOST, self._STEEPNESS
        )
        return np.r_[gains.ravel(), rng.random(), rng.normal(0.5, 0.05, len(self.widths)).clip(0, 1)]

    def controller(self, genome: np.ndarray) -> Controller:
        """A bias lies within a whole range of the initial command, to either side."""
        gain_genes, (filter_gene,), bias_genes = np.split(genome, [self.units.size, self.units.size + 1])
        gains = (
            self._MOST * self.units * from_signed_log(gain_genes, self._STEEPNESS).reshape(self.units.shape)
        )
        biases = self.widths * from_signed_log(bias_genes, self._BIAS_STEEPNESS)
        biases += 0 if self.loop.incremental else self.loop.rest
        sums = "; ".join(
            " ".join(
                [f"{bias:.6g}", *(f"{gain:+.4g} {name}" for gain, name in zip(row, self.names, strict=True))]
            )
            for bias, row in zip(biases.tolist(), gains.tolist(), strict=True)
        )
        law = linear_law(self.reads, gains, biases)
        if self.kind != "PID":
            return Controller(law, self.loop, f"{self.kind}: {sums}")
        loop = with_filter(self.loop, filter_gene)
        return Controller(law, loop, f"PID: {sums}; filter {loop.filter:g} s")

    def migrated(self, genomes: np.ndarray, stage: Stage) -> np.ndarray:
        """A stored PID had no bias."""
        return np.hstack([genomes[:, : self.units.size + 1], np.full((len(genomes), len(self.widths)), 0.5)])
