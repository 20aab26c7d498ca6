"""Variation of rules that do not add up. The mutations are the usual ones, and least squares follows each."""

from collections.abc import Callable

import numpy as np

from fuzzycore.encoding.forms.least_squares import CANDIDATES, SAMPLE
from fuzzycore.encoding.forms.refinement import refine_kind, residual_or_conclusions
from fuzzycore.encoding.forms.scatter import merge
from fuzzycore.encoding.forms.tail import SCATTER, Tail
from fuzzycore.encoding.layout import Space, split
from fuzzycore.encoding.mutation import Mutation
from fuzzycore.encoding.residual import Residual
from fuzzycore.encoding.variation import Variation
from fuzzycore.training.blocks import BLOCK, Rows, empty_blocks

_NO_SLOPES = np.empty((0, 2), np.int64)


class AggregatingVariation(Variation):
    def __init__(self, space: Space, rows: Rows, tail: Tail) -> None:
        super().__init__(space, rows)
        self.tail = tail
        columns, blocks = 5 + space.max_rules * (1 + tail.slopes) + CANDIDATES, min(len(rows.values), SAMPLE)
        self.table = empty_blocks(columns * blocks).reshape(columns, blocks * BLOCK)
        self.table[:] = 0
        self.price = 0.0  # the nats that a slope must gain in the child that is being made

    def _take_residual(self, genome: np.ndarray, rows: Rows, residual: Residual) -> float:
        choice = None if self.space.outputs > 1 else (_NO_SLOPES, 0, 0.0, 0.0, self.table)
        return residual_or_conclusions(
            self.space, self.tail, genome, rows, residual, self.workspace, choice, False
        )

    def _mutate(
        self, genome: np.ndarray, mate: np.ndarray, mutation: Mutation, proposals: int, seed: int
    ) -> int:
        if mutation == Mutation.NONE:
            # Repair finds the end of a rule's conditions by the 0 that begins its tail.
            split(self.space, genome)[1][:, -self.space.tail] = 0
        size = super()._mutate(genome, mate, mutation, proposals, seed)
        if mutation == Mutation.NONE or self.space.outputs > 1:
            return size
        residual = self.score_test.residual
        variance = float(residual.dispersion[0])
        choice = (
            self._offered(genome, seed),
            self.space.max_conditions - size,
            float(self.price),
            variance,
            self.table,
        )
        return int(
            residual_or_conclusions(
                self.space, self.tail, genome, self.rows, residual, self.workspace, choice, True
            )
        )

    def _offered(self, genome: np.ndarray, seed: int) -> np.ndarray:
        """The slopes that least squares may add, as (rule, feature). Only linear rules have any."""
        return _NO_SLOPES

    def _descent(
        self, genome: np.ndarray, passes: int, curvature: float, cost_to_beat: float
    ) -> tuple[Callable, tuple]:
        effort = passes, curvature, float(cost_to_beat)
        return refine_kind, (self.space, self.tail, genome, self.rows, self.workspace, effort)

    def _descend(
        self, genome: np.ndarray, passes: int, curvature: float, cost_to_beat: float
    ) -> tuple[float, int, bool]:
        space, tail = self.space, self.tail
        cost, size, changed = super()._descend(genome, passes, curvature, cost_to_beat)
        return cost, size, changed or (tail.sets == SCATTER and merge(space, tail, genome, self.workspace))
