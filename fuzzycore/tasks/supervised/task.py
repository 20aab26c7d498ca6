"""Classification and regression: trade the cost of a model's errors against its number of conditions."""

from collections.abc import Iterable, Sequence
from copy import copy
from typing import Any

import moocore
import numpy as np

from fuzzycore.decision.front import Front
from fuzzycore.encoding.layout import bounds
from fuzzycore.encoding.variation import Child, Variation
from fuzzycore.hyperparameters import (
    CHILDREN_PER_MEMBER,
    CONSENSUS_LEAST_ROWS,
    CONSENSUS_MOST_SCARCITY,
    CONSENSUS_MOST_SCORES,
    FINAL_PASSES,
    GENERATIONS,
    HOLD_OUT_GENERATIONS,
    LARGE_TABLE_PASSES,
    LARGE_TABLE_SIZE_STEP,
    PRUNING_FAILURES,
    PRUNING_SLACK,
    RESELECTION_CHANCE,
    ROWS_AT_FULL_EFFORT,
    SIZE_STEP,
    TRIES,
)
from fuzzycore.tasks.supervised.all_rows import refined_on_chunks
from fuzzycore.tasks.supervised.calibration import Calibration
from fuzzycore.tasks.supervised.consensus import Consensus
from fuzzycore.tasks.supervised.departures.restatement import Restatement
from fuzzycore.tasks.supervised.learner import Learner
from fuzzycore.tasks.supervised.migration import from_version_1
from fuzzycore.tasks.supervised.options import SupervisedOptions
from fuzzycore.tasks.supervised.resamples import search_resample
from fuzzycore.tasks.supervised.results import FrontBuilder
from fuzzycore.tasks.supervised.scoring import choose_measure
from fuzzycore.tasks.supervised.thresholds import usual_threshold
from fuzzycore.tasks.supervised.validation import held_out_scores
from fuzzycore.tasks.task import Members, Parents, Stage, Task

# From this many rows on an epoch is spent mostly in compiled code, which threads can run side by side.
_ROWS_FOR_THREADS = 3000


class Supervised(Task):
    """The search's `error` is `Learner.errors`, which is smooth, unlike the share of wrong rows."""

    objectives: tuple[str, ...] = ("error", "conditions")
    front_size = 512
    generations = GENERATIONS
    consensus: Consensus | None = None

    def __init__(self, learner: Learner, settings: SupervisedOptions) -> None:
        self.learner, self.settings = learner, settings
        self.measure = choose_measure(learner.examples.target, settings, learner.loss)
        self.threshold = usual_threshold(learner.examples.target, settings)
        self.searches, self.samples = learner.searches, learner.samples
        self.threaded = len(learner.examples.truth) >= _ROWS_FOR_THREADS
        rows = len(learner.examples.truth)
        self.has_consensus = (
            learner.form.adds_up
            and learner.samples == 1
            and learner.scarcity < CONSENSUS_MOST_SCARCITY
            # A model to start from may know what no resample would find, and a consensus would erase that.
            and learner.seed is None
            and CONSENSUS_LEAST_ROWS <= rows <= CONSENSUS_MOST_SCORES / learner.loss.outputs
        )
        self._with_consensus: dict[int, Supervised] = {}
        if learner.searches == learner.samples == 1:
            # What cross-validation would have cost goes into the search.
            self.generations = HOLD_OUT_GENERATIONS

    def bounds(self) -> tuple[np.ndarray, np.ndarray]:
        return bounds(self.learner.space)

    def start(self, count: int, stage: Stage, rng: np.random.Generator) -> Members:
        return self._members(self.learner.first_steps(self.learner.variation(stage), stage, rng), stage)

    def vary(self, parents: Parents, rivals: np.ndarray, stage: Stage, rng: np.random.Generator) -> Members:
        variation, costs_to_beat = self.learner.variation(stage), self._costs_to_beat(rivals, stage)
        effort = min(1.0, ROWS_AT_FULL_EFFORT / variation.rows.weight.size)
        tries = max(1, round(TRIES * effort))
        count = max(1, round(len(parents.genomes) * TRIES * effort / tries))
        children = [
            variation.child(*parent, tries, costs_to_beat, rng)
            for parent in list(zip(*parents, strict=True))[:count]
        ]
        if stage.sample and rng.random() < RESELECTION_CHANCE:
            children += self._regrown(variation, min(children, key=lambda child: child.cost), rng)
        return self._members(children, stage)

    def score(self, genomes: np.ndarray, stage: Stage) -> Members:
        variation, passes = (
            self.learner.variation(stage),
            LARGE_TABLE_PASSES if stage.sample else FINAL_PASSES,
        )
        return self._members([variation.refined(genome, passes) for genome in genomes], stage)

    def search_resample(self, number: int) -> Members:
        return search_resample(self.learner, number)

    def with_consensus(self, count: int, resamples: Iterable[np.ndarray]) -> "Supervised":
        if (task := self._with_consensus.get(count)) is None:
            task = copy(self)
            task.consensus = Consensus(self.learner, resamples)
            task.learner = self.learner.fitted_to(task.consensus.targets)
            # Islands of two epochs may run at once.
            self._with_consensus = dict(list(self._with_consensus.items())[-1:]) | {count: task}
        return task

    def conclude(self, archives: Sequence[Members], sample: int) -> Front:
        learner, chunks = self.learner, self.learner.examples.chunks
        front = _thinned(archives[0], LARGE_TABLE_SIZE_STEP if chunks else SIZE_STEP)
        builder, calibration = FrontBuilder(learner, self.measure, self.settings), Calibration(learner)
        if self.consensus:
            builder.note_consensus(self.consensus.held_out_scores(), self.consensus.chosen)
        shares, estimates = [], []
        for held in held_out_scores(learner, front, archives):
            shares.append(calibration.share(held))
            estimates.append(builder.estimate(calibration.shrunk_scores(held, shares[-1])))
        genomes = [
            learner.variation(None).refined(each, LARGE_TABLE_PASSES if chunks else FINAL_PASSES).genome
            for each in front.genomes
        ]
        if chunks and learner.form.adds_up:
            genomes = refined_on_chunks(learner, self.settings, genomes)
        if self.consensus:
            genomes = list(map(calibration.levelled, genomes))
        errors = front.objectives[:, 0]
        models = list(map(learner.form.model, map(calibration.shrunk, genomes, shares), errors))
        if learner.form.adds_up:
            restated = Restatement(builder.outcomes, self.settings).front(models, errors.tolist())
            models, estimates = [model for model, _ in restated], [estimates[at] for _, at in restated]
        return builder.by_size(models, estimates)

    def prepare(self) -> None:
        self.learner.variation(Stage()).prepare()

    def migrated(self, genomes: np.ndarray, stage: Stage) -> np.ndarray | None:
        # Version 1 drew such folds at random, so its members have seen the rows that are held out now.
        if self.learner.examples.is_dependent or super().migrated(genomes, stage) is None:
            return None
        return from_version_1(self.learner, genomes)

    def resolved(self) -> dict[str, Any]:
        task = "classification" if self.learner.examples.target.classes else "regression"
        return {"task": task, "folds": self.learner.folds}

    def brood(self, population: int) -> int:
        """A child takes long to refine, so small generations that build on each other get further."""
        return int(population * CHILDREN_PER_MEMBER)

    def identify(self, genomes: np.ndarray) -> np.ndarray:
        """Models with the same rules are duplicates, whatever their weights and peaks."""
        return genomes[:, 0]

    def spread(self, objectives: np.ndarray) -> np.ndarray:
        """A tenth less error or size matters as much on a large model as on a small one."""
        return np.log(objectives + np.array([1e-9, 1]))

    def least_ranges(self) -> np.ndarray:
        """Where rules explain little, a small share of that little is not worth another epoch."""
        return np.array([1.0, 0.0])

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_with_consensus": {}}

    def _regrown(self, variation: Variation, best: Child, rng: np.random.Generator) -> list[Child]:
        """Repeat forward selection and pruning: more rows show new patterns, and which rules were noise."""
        children = self.learner.forward_selection(variation, best.genome, rng)
        if self.learner.examples.target.classes and self.learner.form.adds_up:
            children.append(variation.with_exception(children[-1], self.learner.loss.expected, rng))
        best = min(children, key=lambda child: child.cost)
        failures = 0
        while best.size and failures < PRUNING_FAILURES:
            smaller = variation.pruned(best, rng)
            if smaller.size < best.size and smaller.cost < best.cost + PRUNING_SLACK:
                children.append(best := smaller)
            else:
                failures += 1
        return children[1:]

    def _members(self, children: list[Child], stage: Stage) -> Members:
        genomes, sizes, costs = map(np.array, zip(*children, strict=True))
        return Members(
            genomes, np.column_stack([self.learner.errors(self.learner.variation(stage), costs), sizes])
        )

    def _costs_to_beat(self, rivals: np.ndarray, stage: Stage) -> list[float]:
        """The cost that would put a child of each size on the rivals' front."""
        space, total = self.learner.space, self.learner.variation(stage).rows.total
        errors, sizes = rivals[moocore.is_nondominated(rivals)].T
        costs, order = total * self.learner.loss.cost(errors), sizes.argsort()
        return np.interp(np.arange(space.max_conditions + 1), sizes[order], costs[order]).tolist()


def _thinned(archive: Members, step: float) -> Members:
    """Smallest first, and each at least `step` times the size of the one before."""
    order, kept = archive.objectives[:, 1].argsort(), list[int]()
    for member in order[::-1]:
        size = archive.objectives[member, 1]
        if not kept or size * step <= archive.objectives[kept[-1], 1]:
            kept.append(member)
    return archive.take(np.array(kept[::-1]))
