"""What every stage of a search shares: the encoded rows, the loss, the form of rule and forward selection."""

from collections.abc import Callable
from copy import copy
from functools import cached_property
from threading import get_ident
from typing import Any, NamedTuple

import numpy as np

from fuzzycore.encoding.features import make_features
from fuzzycore.encoding.forms.form import Problem
from fuzzycore.encoding.layout import genome_length
from fuzzycore.encoding.variation import Child, Variation
from fuzzycore.hyperparameters import (
    CONDITIONS_PER_FAILURE,
    FIRST_PASSES,
    LEAST_PRIOR_FACTOR,
    LEAST_ROWS_TO_SAMPLE,
    LEAST_STEP_GAIN,
    SAMPLE_GROWTH,
    SAMPLE_ROWS_OF_A_CLASS,
    SELECTION_FAILURES,
)
from fuzzycore.tasks.supervised.examples import Examples
from fuzzycore.tasks.supervised.kinds import choose_kind
from fuzzycore.tasks.supervised.options import SupervisedOptions
from fuzzycore.tasks.supervised.scoring import choose_loss
from fuzzycore.tasks.supervised.space import make_space
from fuzzycore.tasks.task import Stage
from fuzzycore.training.blocks import Rows, make_rows
from fuzzycore.training.losses.calling import compile_loss


class SoftTargets(NamedTuple):
    """Targets that are partly the predictions of a consensus."""

    targets: np.ndarray  # for all rows, as `Loss.targets` gives them
    share: float  # of the consensus in them
    dispersion: float  # of the outcomes round a good model


class Learner:
    seed: np.ndarray | None = None  # the genome of a model to start from
    soft_targets: Callable[[int], SoftTargets] | None = None  # by search

    def __init__(self, examples: Examples, settings: SupervisedOptions) -> None:
        self.examples, target, kind = examples, examples.target, choose_kind(examples.target, settings)
        self.random_seed = settings.seed
        self.features = make_features(examples.variables, examples.values, examples.weight)
        self.loss = choose_loss(target, examples.truth, examples.weight, kind.form.adds_up)
        plain, stressed = (
            each.sum() ** 2 / (each * each).sum() for each in (examples.weight, examples.training_weight)
        )
        self.scarcity = float(
            1 - stressed / plain
        )  # the share of the effective rows that class weights take away
        space = make_space(self.features, target, self.loss, kind.form, settings, self.scarcity)
        about = target.name, target.classes, examples.columns, self.features.each
        self.form = kind.form(space, Problem(*about, self.loss, settings.terms, examples.truth), kind.sets)
        self.space = self.form.space
        self.folds, self.validated = int(examples.fold.max()) + 1, np.flatnonzero(examples.fold >= 0)
        # With one fold, the search that gives the results leaves it out and so validates itself.
        self.searches = 1 + self.folds * (self.folds > 1)
        self.samples, rows = 1, np.count_nonzero(~self.held_out(0))
        while rows > LEAST_ROWS_TO_SAMPLE:
            self.samples, rows = self.samples + 1, rows // SAMPLE_GROWTH
        self._seen: dict[Stage | None, Examples] = {}
        self._stage_rows: dict[Stage | None, tuple[Rows, float]] = {}
        self._variations: dict[tuple[Stage | None, int], Variation] = {}

    def fitted_to(self, soft_targets: Callable[[int], SoftTargets]) -> "Learner":
        """A copy whose searches take these in place of the outcomes."""
        learner = copy(self)  # By `__getstate__`, it shares none of the rows that were made so far.
        learner.soft_targets = soft_targets
        return learner

    @cached_property
    def without_rules(self) -> np.ndarray:
        """The kernel's scores under the model that has no rules, as (outputs, 1)."""
        variation = self.variation(None)
        genome = variation.refined(np.zeros(genome_length(self.space)), FIRST_PASSES).genome
        return variation.scores(genome, variation.rows)[:, :1].astype(float)

    def held_out(self, search: int) -> np.ndarray:
        """Which rows a search never sees."""
        if search == 0 and self.folds > 1:
            return np.zeros(len(self.examples.fold), bool)
        return self.examples.fold == max(search - 1, 0)

    def seen(self, stage: Stage | None) -> Examples:
        """The rows of a stage, or with None all rows."""
        if stage is None:
            return self.examples
        if stage not in self._seen:
            self._seen[stage] = self._sample(stage)
        return self._seen[stage]

    def variation(self, stage: Stage | None) -> Variation:
        """Threads share a stage's rows, and each has its own memory to work in."""
        if stage not in self._stage_rows:
            self._stage_rows[stage] = self._rows_and_prior_factor(stage)
        if (key := (stage, get_ident())) not in self._variations:
            rows, factor = self._stage_rows[stage]
            variation = self.form.variation(rows)
            variation.space = variation.space._replace(prior=variation.space.prior.weakened(factor))
            self._variations[key] = variation
        return self._variations[key]

    def errors(self, variation: Variation, costs: np.ndarray) -> np.ndarray:
        """The search's first objective for these costs: a penalised loss for each row."""
        return self.loss.error(costs / variation.rows.total)

    def forward_selection(
        self, variation: Variation, first: np.ndarray | None, rng: np.random.Generator
    ) -> list[Child]:
        """Models that grow greedily from `first`, or from no rules, for as long as the cost falls enough."""
        first = np.zeros(genome_length(self.space)) if first is None else first
        steps, failures = [variation.refined(first, FIRST_PASSES)], 0
        # A large model has more ways to grow, so it takes more failures to show that none pays.
        while failures < SELECTION_FAILURES + steps[-1].size // CONDITIONS_PER_FAILURE:
            last, child = steps[-1], variation.grown(steps[-1], rng)
            if child.cost < last.cost or (not last.size and child.cost < np.inf):
                steps.append(child)
            before, after = self.errors(variation, np.array([last.cost, child.cost]))
            pays = after < before * (1 - LEAST_STEP_GAIN * max(child.size - last.size, 1))
            has_grown = pays and last.size < self.space.max_conditions
            failures = 0 if has_grown else failures + variation.extensions(last.size)
        return steps

    def first_steps(self, variation: Variation, stage: Stage, rng: np.random.Generator) -> list[Child]:
        """An island's first models, smallest first.

        A model to start from may have learned from any row, so the searches that validate do without it.
        """
        steps = self.forward_selection(variation, None, rng)
        if self.seed is None or stage.search:
            return steps
        seeded = self.forward_selection(variation, self.seed, rng)
        while seeded[0].size and (smaller := variation.pruned(seeded[0], rng)).size < seeded[0].size:
            seeded.insert(0, smaller)
        return sorted(steps + seeded, key=lambda step: step.size)

    def scores(self, genomes: np.ndarray, chosen: np.ndarray) -> list[np.ndarray]:
        """What each genome gives the chosen rows, as `Loss.answers` has it."""
        rows, variation = self.rows(self.examples.take(chosen)), self.variation(None)
        return [
            self.loss.answers(variation.scores(genome, rows)[:, : len(chosen)].astype(float))
            for genome in genomes
        ]

    def _sample(self, stage: Stage) -> Examples:
        """The first rows of each class. A rare class gets more than its share, and less weight to match."""
        examples, rows = self.examples, np.flatnonzero(~self.held_out(stage.search))
        if stage.sample == self.samples - 1:
            return examples.take(rows)
        classes = examples.truth[rows] if examples.target.classes else np.zeros(len(rows), np.int64)
        counts = np.bincount(classes)
        kept = np.maximum(
            counts // SAMPLE_GROWTH ** (self.samples - 1 - stage.sample), SAMPLE_ROWS_OF_A_CLASS
        ).clip(0, counts)
        chosen = np.sort(
            np.concatenate([np.flatnonzero(classes == at)[:count] for at, count in enumerate(kept)])
        )
        return examples.take(rows[chosen], counts[classes[chosen]] / kept[classes[chosen]])

    def _rows_and_prior_factor(self, stage: Stage | None) -> tuple[Rows, float]:
        examples = self._sample(stage) if stage else self.examples
        if self.soft_targets is None:
            return self.rows(examples), 1.0
        targets, share, dispersion = self.soft_targets(stage.search if stage else 0)
        rows = self.rows(examples, targets[:, ~self.held_out(stage.search)] if stage else targets)
        # The noise that the consensus took out of the targets still limits what the rows can tell.
        least = max(rows.loss.least_dispersion, dispersion * (1 - (1 - share) ** 2))
        loss = rows.loss._replace(least_dispersion=least)
        return rows._replace(loss=loss), max(LEAST_PRIOR_FACTOR, 1 - share)

    def rows(self, examples: Examples, targets: np.ndarray | None = None) -> Rows:
        """Weights are scaled so that their unit does not matter, and a nat of noise stays a nat.

        That is Kish's effective number of rows, where a row counts by how much it can surprise the model.
        """
        weight = examples.training_weight / examples.training_weight.max(initial=1e-300) + 1e-12
        noise = weight * examples.surprise**2
        weight *= noise.sum() / (noise * weight).sum()
        return make_rows(
            self.features.encode(examples.values),
            len(self.features.each),
            self.loss.targets(examples.truth) if targets is None else targets,
            weight,
            compile_loss(self.loss),
            self.loss.exposures(examples.truth),
        )

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_variations": {}, "_stage_rows": {}, "_seen": {}}
