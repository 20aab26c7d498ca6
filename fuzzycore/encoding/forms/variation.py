"""Breeding for the other kinds. The moves are the default's, and least squares follows each."""

from collections.abc import Callable, Sequence

import numpy as np

from fuzzycore.encoding.forms.linear import CANDIDATES, SAMPLE
from fuzzycore.encoding.forms.refinement import refine_kind, survey
from fuzzycore.encoding.forms.scatter import merge
from fuzzycore.encoding.forms.tail import SCATTER, Form
from fuzzycore.encoding.layout import CATEGORIES, CONDITIONS, Space, split
from fuzzycore.encoding.mutation import Move, make_move
from fuzzycore.encoding.residual import Residual
from fuzzycore.encoding.variation import Breeder, Child
from fuzzycore.training.blocks import BLOCK, Rows, empty_blocks

_NO_SLOPES = np.empty((0, 2), np.int64)
# On the ladder, a slope must gain this many nats for each row, over the number of conditions so far.
_LADDER_PRICE = 0.15
_RUNG_TRIES = 4
_WON = 1.0  # a rule has won a row once it lifts its class's score by this much


class KindBreeder(Breeder):
    def __init__(self, space: Space, rows: Rows, form: Form) -> None:
        super().__init__(space, rows)
        self.form, self.numbers = form, np.flatnonzero(space.features[:, CATEGORIES] == 0)
        columns, blocks = 5 + space.max_rules * (1 + form.slopes) + CANDIDATES, min(len(rows.values), SAMPLE)
        self.table = empty_blocks(columns * blocks).reshape(columns, blocks * BLOCK)
        self.table[:] = 0
        self.price = 0.0  # the nats that a slope must gain in the child in hand
        self.slope_genes = CONDITIONS + 2 * space.longest_rule + 2 + 2 * np.arange(form.slopes)

    def _begin(self, parent: np.ndarray, bars: Sequence[float], rng: np.random.Generator) -> None:
        """A slope has to gain about what a condition gains on the parent's stretch of the front."""
        if not self.form.slopes:
            return
        rules = split(self.space, parent)[1]
        conditions = rules[:, CONDITIONS : CONDITIONS + 2 * self.space.longest_rule : 2]
        size = int(np.count_nonzero(conditions) + np.count_nonzero(rules[:, self.slope_genes]))
        low, high = size * 3 // 5, min(size * 3 // 2 + 1, len(bars) - 1)
        gain = (bars[low] - bars[high]) / (high - low) if bars else 0.0
        price = gain or _LADDER_PRICE * self.rows.total / (1 + size)
        self.price = price * rng.lognormal(0, 0.8 if bars else 0.5)

    def _take_residual(self, genome: np.ndarray, rows: Rows, residual: Residual) -> float:
        choice = None if self.space.classify else (_NO_SLOPES, 0, 0.0, 0.0, self.table)
        return survey(self.space, self.form, genome, rows, residual, self.room, choice, False)

    def _move(self, genome: np.ndarray, mate: np.ndarray, move: Move, proposals: int, seed: int) -> int:
        if move == Move.NONE:
            # Repair finds the end of a rule's conditions by the 0 that begins its tail.
            split(self.space, genome)[1][:, -self.space.tail] = 0
        size = super()._move(genome, mate, move, proposals, seed)
        if move == Move.NONE or self.space.classify:
            return size
        residual = self.scan.residual
        variance = float(self.rows.weight[0, 0] / residual.curvatures[0, 0])
        choice = (
            self._offered(genome, seed),
            self.space.max_conditions - size,
            float(self.price),
            variance,
            self.table,
        )
        return int(survey(self.space, self.form, genome, self.rows, residual, self.room, choice, True))

    def _offered(self, genome: np.ndarray, seed: int) -> np.ndarray:
        """Slopes to try, as (rule, feature) in random order. Features that the model uses tend to come first."""
        if not self.form.slopes:
            return _NO_SLOPES
        _, rules, partitions = split(self.space, genome)
        favour = self.scan.chances * (1 + 2 * (partitions[:, 0] > 0))
        sloped = rules[:, self.slope_genes].astype(np.int64)
        favour[sloped[sloped > 0] - 1] = 3
        count = np.count_nonzero(rules[:, CONDITIONS])
        draws = (
            np.random.default_rng(seed).exponential(size=(count, len(self.numbers))) / favour[self.numbers]
        )
        rule, number = np.divmod(draws.ravel().argsort()[: len(self.table)], len(self.numbers))
        return np.column_stack([rule, self.numbers[number]])

    def _descent(
        self, genome: np.ndarray, passes: int, curvature: float, bar: float
    ) -> tuple[Callable, tuple]:
        effort = passes, curvature, float(bar)
        return refine_kind, (self.space, self.form, genome, self.rows, self.room, effort)

    def _descend(
        self, genome: np.ndarray, passes: int, curvature: float, bar: float
    ) -> tuple[float, int, bool]:
        space, form = self.space, self.form
        cost, size, changed = super()._descend(genome, passes, curvature, bar)
        if form.slopes:
            # The same conditions with more or fewer slopes are another model.
            genome[0] = (np.floor(genome[0] * 2**30) + size / 1024) / 2**30
        return cost, size, changed or (form.sets == SCATTER and merge(space, form, genome, self.room))


class WinnerBreeder(KindBreeder):
    """The scan takes rules to add up, and so would favour new rules for rows that a stronger one already wins."""

    def grown(self, parent: Child, rng: np.random.Generator) -> Child:
        """The scan is still only a rough guide, so a rung is the best of a few."""
        grow = super().grown
        return min((grow(parent, rng) for _ in range(_RUNG_TRIES)), key=lambda child: child.cost)

    def _move(self, genome: np.ndarray, mate: np.ndarray, move: Move, proposals: int, seed: int) -> int:
        space, scan = self.space, self.scan
        biases, rules, _ = split(space, genome)
        count = int(np.count_nonzero(rules[:, CONDITIONS]))
        if move != Move.EXTEND or not count:
            return super()._move(genome, mate, move, proposals, seed)
        genes = np.arange(len(genome))
        if seed % 2:
            # With no free slot, the only way to grow is to lengthen a rule.
            genes = np.delete(genes, split(space, genes)[1][count:].ravel())
            space = space._replace(max_rules=count)
        else:
            residual = scan.residual
            unwon = residual.scores < biases.repeat(len(self.rows.values))[:, None] + _WON
            scan = scan._replace(
                residual=residual._replace(
                    slopes=residual.slopes * unwon, curvatures=residual.curvatures * unwon
                )
            )
        part = genome[genes]
        size = make_move(space, part, part, self.rows, scan, self.room, move.value, proposals, seed)
        genome[genes] = part
        return size
