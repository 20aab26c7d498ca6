"""Variation: mutate a parent, and refine the child's weights and peaks before it is judged."""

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
from fuzzycore.hyperparameters import (
    CONDITIONS_PER_EXTENSION,
    FRONT_SLACK,
    FURTHER_MUTATION_CHANCE,
    LONG_RULE_PROPOSALS,
    MUTATION_CHANCES,
    PASSES,
    PASSES_BETWEEN_MUTATIONS,
    PROPOSALS,
    SELECTION_PROPOSALS,
    SURE_VARIANCE,
)
from fuzzycore.training.blocks import Rows

_SEQUENCES = [tuple(Mutation[name] for name in names) for names in MUTATION_CHANCES]
_CUMULATIVE = list(accumulate(MUTATION_CHANCES.values()))[:-1]


class Child(NamedTuple):
    genome: np.ndarray
    size: int  # its number of conditions
    cost: float  # infinite if it lacks a required feature


class Variation:
    """Varies and refines genomes on one set of rows. It holds the memory for that, and no other state."""

    # The effort of a step of forward selection.
    selection_proposals, selection_passes = SELECTION_PROPOSALS, PASSES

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
        """The parent with the new condition or rule that the score test ranks first, or with a few such."""
        self._begin(parent.genome, (), rng)
        genome, extensions = parent.genome.copy(), self.extensions(parent.size)
        proposals = max(self.selection_proposals // extensions, min(self.selection_proposals, PROPOSALS))
        for _ in range(extensions):
            curvature = self._residual(genome)
            self._mutate(genome, genome, Mutation.EXTEND, proposals, _seed(rng))
        return self._refine(genome, self.selection_passes, curvature, parent.cost)

    def extensions(self, size: int) -> int:
        """Refining a large model takes long and changes little, so one whose rules add up grows in larger steps."""
        return 1 if self.space.tail else 1 + size // CONDITIONS_PER_EXTENSION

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
        focus = SURE_VARIANCE / (SURE_VARIANCE + chances * (1 - chances))
        residual.slopes[:] *= focus
        residual.curvatures[:] *= focus**2
        self._mutate(genome, genome, Mutation.LONG_RULE, LONG_RULE_PROPOSALS, _seed(rng))
        return self._refine(genome, 3 * PASSES, curvature, np.inf)

    def pruned(self, parent: Child, rng: np.random.Generator) -> Child:
        """The parent without its least important rule, or a condition of that."""
        self._begin(parent.genome, (), rng)
        genome, curvature = parent.genome.copy(), self._residual(parent.genome)
        self._mutate(genome, genome, Mutation.SHRINK, 8 * parent.size, _seed(rng))
        return self._refine(genome, PASSES, curvature, np.inf)

    def child(
        self,
        parent: np.ndarray,
        mate: np.ndarray,
        strength: float,
        tries: int,
        costs_to_beat: Sequence[float],
        rng: np.random.Generator,
    ) -> Child:
        """The best of a few tries. A try that gets onto the front becomes the parent of the next.

        `costs_to_beat` has the front's cost at each size. The greater the `strength`, the more mutations a try makes.
        """
        self._begin(parent, costs_to_beat, rng)
        best, curvature = None, None
        for _ in range(tries):
            genome, mutations = parent.copy(), _SEQUENCES[bisect(_CUMULATIVE, rng.random())]
            while rng.random() < FURTHER_MUTATION_CHANCE * strength:
                mutations += _SEQUENCES[bisect(_CUMULATIVE, rng.random())]
            curvature = self._residual(genome) if curvature is None else curvature
            for number, mutation in enumerate(mutations):
                if number:
                    self._refine(genome, PASSES_BETWEEN_MUTATIONS, curvature, np.inf)
                    curvature = self._residual(genome)
                size = self._mutate(genome, mate, mutation, PROPOSALS, _seed(rng))
            child = self._refine(genome, PASSES, curvature, costs_to_beat[size] + FRONT_SLACK)
            if best is None or child.cost - costs_to_beat[child.size] < best.cost - costs_to_beat[best.size]:
                best = child
            if best is child and child.cost < costs_to_beat[child.size]:
                parent, curvature = genome, None
            elif len(mutations) > 1:
                curvature = None
        assert best is not None
        return best

    def curvature(self, genome: np.ndarray) -> float:
        """The loss's second derivative by the scores, summed over the rows."""
        return self._residual(genome)

    def lacks_required(self, genome: np.ndarray) -> bool:
        """Whether the model has rules, but does not use every required feature."""
        if not len(self.required):
            return False
        used = split(self.space, genome)[2][:, 0]
        return bool(used.any() and not used[self.required].all())

    def scores(self, genome: np.ndarray, rows: Rows) -> np.ndarray:
        """The kernel's scores as (outputs, rows), with the padding."""
        return self.residual(genome, rows).scores.reshape(self.space.outputs, -1)

    def residual(self, genome: np.ndarray, rows: Rows) -> Residual:
        residual = make_residual(self.space, rows)
        self._take_residual(genome, rows, residual)
        return residual

    def _begin(self, parent: np.ndarray, costs_to_beat: Sequence[float], rng: np.random.Generator) -> None:
        """Called once before each child, for subclasses. In forward selection there are no `costs_to_beat`."""

    def _residual(self, genome: np.ndarray) -> float:
        return self._take_residual(genome, self.rows, self.score_test.residual)

    def _take_residual(self, genome: np.ndarray, rows: Rows, residual: Residual) -> float:
        return take_residual(self.space, genome, rows, residual, self.workspace)

    def _descend(
        self, genome: np.ndarray, passes: int, curvature: float, cost_to_beat: float
    ) -> tuple[float, int, bool]:
        entry, arguments = self._descent(genome, passes, curvature, cost_to_beat)
        return entry(*arguments)

    def _descent(
        self, genome: np.ndarray, passes: int, curvature: float, cost_to_beat: float
    ) -> tuple[Callable, tuple]:
        return refine, (self.space, genome, self.rows, self.workspace, passes, curvature, cost_to_beat)

    def _mutate(
        self, genome: np.ndarray, mate: np.ndarray, mutation: Mutation, proposals: int, seed: int
    ) -> int:
        return mutate(
            self.space,
            genome,
            mate,
            self.rows,
            self.score_test,
            self.workspace,
            mutation.value,
            proposals,
            seed,
        )

    def _refine(self, genome: np.ndarray, passes: int, curvature: float, cost_to_beat: float) -> Child:
        """Rules that end with no weight are dropped, and the rest refined again."""
        while True:
            cost, size, idle = self._descend(genome, passes, curvature, cost_to_beat)
            if not idle:
                break
            self._mutate(genome, genome, Mutation.NONE, 0, 0)
        return Child(genome, size, np.inf if self.lacks_required(genome) else cost)


def _seed(rng: np.random.Generator) -> int:
    return int(rng.random() * 2**31)
