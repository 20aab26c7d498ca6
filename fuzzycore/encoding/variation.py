"""From a parent to a refined child."""

from bisect import bisect
from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from fuzzycore.compilation.background import compiling_in_background
from fuzzycore.encoding.layout import REQUIRED, Space, genome_length, split
from fuzzycore.encoding.mutation import Mutation, mutate
from fuzzycore.encoding.refinement import refine
from fuzzycore.encoding.residual import Residual, make_residual, take_residual
from fuzzycore.encoding.score_test import make_score_test
from fuzzycore.encoding.to_network import workspace_for
from fuzzycore.training.blocks import Rows

_RECIPES = {
    (Mutation.EXTEND,): 0.25,
    (Mutation.SHRINK,): 0.15,
    (Mutation.SHRINK, Mutation.EXTEND): 0.32,
    (Mutation.REPLACE,): 0.16,
    (Mutation.REPARTITION,): 0.06,
    (Mutation.CROSS,): 0.06,
}
_MOVES, _CUMULATIVE = list(_RECIPES), list(accumulate(_RECIPES.values()))[:-1]
# A proposal costs a score_test, which is far less than a refinement. The ladder lives on them, so it has more.
_PROPOSALS, _SELECTION_PROPOSALS = 5, 14
_PASSES, _PASSES_BETWEEN_MOVES = 8, 2
_SLACK = 0.5  # nats
_SURE = 0.01  # a probability


class Child(NamedTuple):
    genome: np.ndarray
    size: int  # its number of conditions
    cost: float  # infinite if it lacks a required feature


class Variation:
    """Varies and refines genomes on one set of rows. It holds the memory for that, and no other state."""

    def __init__(self, space: Space, rows: Rows) -> None:
        self.space, self.rows, self.workspace = space, rows, workspace_for(space)
        self.score_test = make_score_test(space, rows, make_residual(space, rows))
        self.required = np.flatnonzero(space.features[:, REQUIRED])

    def prepare(self) -> None:
        """Compile or load the kernels."""
        genome = np.zeros(genome_length(self.space))
        with compiling_in_background(*self._descent(genome, 1, 0.0, np.inf)):
            self._mutate(genome, genome, Mutation.NONE, 0, 0)
            self._residual(genome)
        self.refined(genome, 1)

    def refined(self, genome: np.ndarray, passes: int) -> Child:
        """Any vector within the bounds, repaired and refined. One pass only scores it."""
        genome = genome.copy()
        self._mutate(genome, genome, Mutation.NONE, 0, 0)
        return self._refine(genome, passes, self._residual(genome), np.inf)

    def grown(self, parent: Child, rng: np.random.Generator) -> Child:
        """The parent with the conditions added that promise most."""
        self._begin(parent.genome, (), rng)
        genome, curvature = parent.genome.copy(), self._residual(parent.genome)
        self._mutate(genome, genome, Mutation.EXTEND, _SELECTION_PROPOSALS, _seed(rng))
        return self._refine(genome, _PASSES, curvature, parent.cost)

    def with_exception(
        self, parent: Child, probabilities: Callable[[np.ndarray], np.ndarray], rng: np.random.Generator
    ) -> Child:
        """The parent with a long rule for rows whose class it gets wrong, though it is sure of it.

        Each condition of a rare pattern is lost in the noise of the doubtful rows. So these count for less,
        as in the score test for an added probability. `probabilities` gives those of the kernel's scores.
        """
        genome, curvature = parent.genome.copy(), self._residual(parent.genome)
        residual, weight = self.score_test.residual, np.tile(self.rows.weight, (self.space.outputs, 1))
        chances = probabilities(residual.scores.reshape(self.space.outputs, -1)).reshape(weight.shape)
        residual.curvatures[:] = weight * chances * (1 - chances)
        focus = _SURE / (_SURE + chances * (1 - chances))
        residual.slopes[:] *= focus
        residual.curvatures[:] *= focus**2
        self._mutate(genome, genome, Mutation.LONG_RULE, 3, _seed(rng))
        return self._refine(genome, 3 * _PASSES, curvature, np.inf)

    def pruned(self, parent: Child, rng: np.random.Generator) -> Child:
        """The parent without its least important rule, or a condition of that."""
        self._begin(parent.genome, (), rng)
        genome, curvature = parent.genome.copy(), self._residual(parent.genome)
        self._mutate(genome, genome, Mutation.SHRINK, 8 * parent.size, _seed(rng))
        return self._refine(genome, _PASSES, curvature, np.inf)

    def child(
        self,
        parent: np.ndarray,
        mate: np.ndarray,
        strength: float,
        tries: int,
        bars: Sequence[float],
        rng: np.random.Generator,
    ) -> Child:
        """The best of a few tries, each from the best so far that beat `bars`, the cost to beat at each size.

        The greater the `strength`, the more moves are made before a try is judged.
        """
        self._begin(parent, bars, rng)
        best, curvature = None, None
        for _ in range(tries):
            genome, moves = parent.copy(), _MOVES[bisect(_CUMULATIVE, rng.random())]
            while rng.random() < 0.6 * strength:
                moves += _MOVES[bisect(_CUMULATIVE, rng.random())]
            curvature = self._residual(genome) if curvature is None else curvature
            for number, move in enumerate(moves):
                if number:
                    self._refine(genome, _PASSES_BETWEEN_MOVES, curvature, np.inf)
                    curvature = self._residual(genome)
                size = self._mutate(genome, mate, move, _PROPOSALS, _seed(rng))
            child = self._refine(genome, _PASSES, curvature, bars[size] + _SLACK)
            if best is None or child.cost - bars[child.size] < best.cost - bars[best.size]:
                best = child
            if best is child and child.cost < bars[child.size]:
                parent, curvature = genome, None
            elif len(moves) > 1:
                curvature = None
        assert best is not None
        return best

    def curvature(self, genome: np.ndarray) -> float:
        """The loss's second derivative by the scores, summed over the rows."""
        return self._residual(genome)

    def lacks_required(self, genome: np.ndarray) -> bool:
        """The model with no rules is excused."""
        if not len(self.required):
            return False
        used = split(self.space, genome)[2][:, 0]
        return bool(used.any() and not used[self.required].all())

    def scores(self, genome: np.ndarray, rows: Rows) -> np.ndarray:
        """The kernel's scores as (outputs, rows), with the padding."""
        residual = make_residual(self.space, rows)
        self._take_residual(genome, rows, residual)
        return residual.scores.reshape(self.space.outputs, -1)

    def _begin(self, parent: np.ndarray, bars: Sequence[float], rng: np.random.Generator) -> None:
        """Another kind of model settles here what holds for one child. A ladder has no `bars`."""

    def _residual(self, genome: np.ndarray) -> float:
        return self._take_residual(genome, self.rows, self.score_test.residual)

    def _take_residual(self, genome: np.ndarray, rows: Rows, residual: Residual) -> float:
        return take_residual(self.space, genome, rows, residual, self.workspace)

    def _descend(
        self, genome: np.ndarray, passes: int, curvature: float, bar: float
    ) -> tuple[float, int, bool]:
        entry, arguments = self._descent(genome, passes, curvature, bar)
        return entry(*arguments)

    def _descent(
        self, genome: np.ndarray, passes: int, curvature: float, bar: float
    ) -> tuple[Callable, tuple]:
        return refine, (self.space, genome, self.rows, self.workspace, passes, curvature, bar)

    def _mutate(self, genome: np.ndarray, mate: np.ndarray, move: Mutation, proposals: int, seed: int) -> int:
        return mutate(
            self.space, genome, mate, self.rows, self.score_test, self.workspace, move.value, proposals, seed
        )

    def _refine(self, genome: np.ndarray, passes: int, curvature: float, bar: float) -> Child:
        """Rules that end with no weight are dropped, and the rest refined again."""
        while True:
            cost, size, idle = self._descend(genome, passes, curvature, bar)
            if not idle:
                break
            self._mutate(genome, genome, Mutation.NONE, 0, 0)
        return Child(genome, size, np.inf if self.lacks_required(genome) else cost)


def _seed(rng: np.random.Generator) -> int:
    return int(rng.random() * 2**31)
