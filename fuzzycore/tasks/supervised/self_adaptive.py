"""Classification and regression under any objectives and limits, by self-adaptation.

Refinement alone would pull every child to the least loss, and undo what selection had kept for another
objective. So each genome carries a few strategy genes that steer its own mutation and refinement. They mutate,
are inherited, and survive where they serve the objectives.
"""

from collections.abc import Iterator, Sequence
from copy import copy

import numpy as np

from fuzzycore.decision.front import Front
from fuzzycore.decision.preferences import MAX_OBJECTIVES, excess, signs
from fuzzycore.encoding.layout import CONDITIONS, INITIAL, MAX_WEIGHT, genome_length, split
from fuzzycore.encoding.variation import Variation
from fuzzycore.errors import InputError, unknown
from fuzzycore.model.model import Model
from fuzzycore.tasks.supervised.departures.restatement import Restatement
from fuzzycore.tasks.supervised.learner import Learner
from fuzzycore.tasks.supervised.objectives import (
    CLASS_ERROR,
    Subject,
    class_named,
    expanded,
    objective_named,
    read_prior,
)
from fuzzycore.tasks.supervised.options import SupervisedOptions
from fuzzycore.tasks.supervised.results import FrontBuilder
from fuzzycore.tasks.supervised.target import check_magnitude
from fuzzycore.tasks.supervised.task import Supervised
from fuzzycore.tasks.supervised.thresholds import deciding_at
from fuzzycore.tasks.task import Members, Parents, Stage, breached
from fuzzycore.training.blocks import blocked
from fuzzycore.training.measures import MEASURES

# The strategy genes, each from 0 to 1. At 0 they change nothing.
_STIFFNESS = 0  # how hard peaks are pulled towards their initial positions
_FROZEN = 1  # above one half, refinement leaves the peaks to mutation
_VARIABLE_PENALTY = 2  # what a new variable must gain
_CLASS_WEIGHTS = 3  # from here on, the extra weight of each class

# More than rounding takes off a bias.
_BEYOND_A_TIE = 0.02
# Numbers are rounded as finely as for a model with this error.
_ERROR = 0.02

_COUNTS = {"rules", "conditions", "variables", "longest_rule"}
_OF_COLUMNS = {"variables", "cost"}
_OF_CLASSES = {"balanced_accuracy", "g_mean", "f1"}
_NOT_OF_PEAKS = {"error", "nauck", *_COUNTS, *_OF_COLUMNS, *MEASURES}


class SelfAdaptive(Supervised):
    front_size = 100
    generations = 3
    least_gain = 0.01

    def __init__(self, learner: Learner, settings: SupervisedOptions) -> None:
        super().__init__(learner, settings)
        # Objectives are worked out in Python, and a user's own need not be safe in threads.
        self.threaded = False
        # Objectives and limits are measured on the outcomes themselves.
        self.has_consensus = False
        target = learner.examples.target
        check_magnitude(learner.examples.truth, "A search with objectives or limits")
        self.objectives = expanded(settings.objectives or self.objectives, target)
        if not 2 <= len(self.objectives) <= MAX_OBJECTIVES:
            raise InputError(f"A search takes 2 to {MAX_OBJECTIVES} objectives, not {len(self.objectives)}.")
        self.limits = {
            each: limit for name, limit in settings.limits.items() for each in expanded([name], target)
        }
        self.names = tuple(dict.fromkeys([*self.objectives, *self.limits]))
        self._measures = {name: objective_named(name, target) for name in self.names}
        self.prices = self._prices()
        of_classes = {name for name in self.names if name.startswith(CLASS_ERROR)}
        shaped = set(self.names) - _NOT_OF_PEAKS - of_classes
        # A threshold is there to keep the probabilities true, so then only an objective may bend them.
        traded = self.names if self.threshold is None else self.objectives
        weighs_classes = bool((of_classes | _OF_CLASSES).intersection(traded))
        counts_columns = bool(_OF_COLUMNS.intersection(self.names))
        self.in_use = np.array(
            ["gm3m" in shaped, bool(shaped), counts_columns, *[True] * (weighs_classes * len(target.classes))]
        )
        self.length = genome_length(learner.space)
        self.prior = read_prior(settings.prior_rules, learner) if settings.prior_rules else None

    def bounds(self) -> tuple[np.ndarray, np.ndarray]:
        lower, upper = super().bounds()
        return np.append(lower, np.zeros(len(self.in_use))), np.append(upper, np.ones(len(self.in_use)))

    def start(self, count: int, stage: Stage, rng: np.random.Generator) -> Members:
        """Some steps of a plain forward selection, and of one with random strategy genes."""
        genomes = []
        for strategy in (np.zeros(len(self.in_use)), rng.random(len(self.in_use)) * self.in_use):
            steps = self.learner.first_steps(self._variation(stage, strategy), stage, rng)
            chosen = np.unique(np.geomspace(1, len(steps), count).round().astype(int) - 1)
            genomes += [np.append(steps[at].genome, strategy) for at in chosen]
        return self._scored(self._with_class_limits_met(np.array(genomes), stage), stage)

    def vary(self, parents: Parents, rivals: np.ndarray, stage: Stage, rng: np.random.Generator) -> Members:
        children, any_cost = [], [1e30] * (self.learner.space.max_conditions + 1)
        for parent, mate, strength in zip(*parents, strict=True):
            genome, strategy = parent[: self.length].copy(), parent[self.length :].copy()
            redrawn = self.in_use & (rng.random(len(strategy)) < 0.2)
            strategy[redrawn] = np.maximum(rng.uniform(-0.4, 1, redrawn.sum()), 0)
            variation = self._variation(stage, strategy)
            if self._perturb(genome, strategy, rng) or (redrawn.any() and rng.random() < 0.5):
                child = variation.refined(genome, 10)
            else:
                child = variation.child(genome, mate[: self.length], strength, 1, any_cost, rng)
            children.append(np.append(child.genome, strategy))
        return self._scored(self._with_class_limits_met(np.array(children), stage), stage)

    def score(self, genomes: np.ndarray, stage: Stage) -> Members:
        return self._scored(self._refined(genomes, stage), stage)

    def conclude(self, archives: Sequence[Members], sample: int) -> Front:
        """Where the refinement on all rows breaks a limit, the model stays as the search left it."""
        found, builder = archives[0].genomes, FrontBuilder(self.learner, self.measure, self.settings)
        models, values, restatement = [], [], Restatement(builder.outcomes, self.settings)
        for before, after in zip(found, self._refined(found, None), strict=True):
            for model in self._candidates(restatement, after, before):
                if not excess(value := self._values(model, None), self.limits):
                    break
            models.append(model)
            values.append(value)
        allowed = np.flatnonzero([not excess(value, self.limits) for value in values])
        if not len(allowed):
            raise InputError("No model keeps the job's limits on all rows. Loosen them, or search longer.")
        held = self.learner.scores(found[allowed, : self.length], self.learner.validated)
        return builder.traded(
            [models[at] for at in allowed], held, [values[at] for at in allowed], self.objectives
        )

    def _candidates(self, restatement: Restatement, *genomes: np.ndarray) -> Iterator[Model]:
        """The genomes' models, restated. Objectives that measure terms or rules keep those as they are."""
        if self.learner.form.adds_up and not self.in_use[_FROZEN]:
            yield from (
                restatement.restated(self._model(genome), _ERROR).with_threshold(self.threshold)
                for genome in genomes
            )
        yield from map(self._model, genomes)

    def identify(self, genomes: np.ndarray) -> np.ndarray:
        if not self.in_use[_FROZEN]:
            return genomes[:, 0] + genomes[:, self.length :].sum(axis=1)
        peaks = split(self.learner.space, genomes[:, : self.length])[2].sum(axis=(1, 2))
        return (
            genomes[:, 0]
            + genomes[:, self.length :].sum(axis=1)
            + peaks * (genomes[:, self.length + _FROZEN] > 0.5)
        )

    def spread(self, objectives: np.ndarray) -> np.ndarray:
        counts = [name in _COUNTS for name in self.objectives]
        return np.where(counts, np.log1p(np.abs(objectives)), objectives)

    def least_ranges(self) -> np.ndarray:
        return np.zeros(len(self.objectives))

    def indispensable(self, objectives: np.ndarray) -> np.ndarray:
        """The best in each objective, among them the most accurate model and the one with no rules."""
        return objectives.argmin(axis=0)

    def _prices(self) -> np.ndarray:
        """What each feature adds to the objectives about columns, where the mean adds 1."""
        costs, features = self.settings.column_costs, self.learner.features.each
        if bool(costs) != ("cost" in self.names):
            raise InputError("The objective or limit `cost` and the option column_costs need each other.")
        for name in costs:
            if name not in self.learner.examples.columns:
                raise unknown("column", name, self.learner.examples.columns)
        prices = np.array([costs.get(feature.variable.column, 0.0) for feature in features])
        return prices / (prices.mean() + 1e-300) + ("variables" in self.names)

    def _variation(self, stage: Stage | None, strategy: np.ndarray) -> Variation:
        variation, strategy = copy(self.learner.variation(stage)), strategy * self.in_use
        space, rows = variation.space, variation.rows
        stiffness = space.prior.stiffness * (10 * rows.total) ** strategy[_STIFFNESS]
        prior = space.prior._replace(stiffness=float(stiffness), frozen=bool(strategy[_FROZEN] > 0.5))
        variation.space = space._replace(prior=prior)
        entry_penalty = (0.1 * rows.total + 1) ** strategy[_VARIABLE_PENALTY] - 1
        variation.score_test = variation.score_test._replace(
            entry_penalties=variation.score_test.entry_penalties + entry_penalty * self.prices
        )
        if strategy[_CLASS_WEIGHTS:].any():
            classes = self.learner.seen(stage).truth
            weight = rows.weight * blocked([30 ** strategy[_CLASS_WEIGHTS:][classes]], 1, len(classes))[:, 0]
            variation.rows = rows._replace(weight=(weight * rows.total / weight.sum()).astype(np.float32))
        return variation

    def _perturb(self, genome: np.ndarray, strategy: np.ndarray, rng: np.random.Generator) -> bool:
        """Now and then, make a change that costs accuracy and may serve another objective."""
        space, draw = self.learner.space, rng.random()
        _, rules, partitions = split(space, genome)
        if not len(used := np.flatnonzero(partitions[:, 0])):
            return False
        feature, tested = rng.choice(used), rules[:, CONDITIONS : CONDITIONS + 2 * space.longest_rule : 2]
        if draw < 0.15 and self.in_use[_VARIABLE_PENALTY]:
            tested[tested == feature + 1] = 0
        elif 0.15 < draw < 0.2 and "longest_rule" in self.names:
            lengths = (tested > 0).sum(axis=1)
            tested[lengths == lengths.max(), rng.integers(lengths.max())] = 0
        elif draw > 0.6 and strategy[_FROZEN] > 0.5 and (terms := int(partitions[feature, 0])) > 1:
            peaks, initial = (
                partitions[feature, 1 : 1 + terms],
                space.peak_bounds[feature, terms, :terms, INITIAL],
            )
            peaks += initial - peaks if draw > 0.9 else rng.normal(0, 0.3, terms) * np.gradient(initial)
        else:
            return False
        return True

    def _refined(self, genomes: np.ndarray, stage: Stage | None) -> np.ndarray:
        refined = genomes.copy()
        for genome in refined:
            variation = self._variation(stage, genome[self.length :])
            genome[: self.length] = variation.refined(genome[: self.length], 10).genome
        return self._with_class_limits_met(refined, stage)

    def _with_class_limits_met(self, genomes: np.ndarray, stage: Stage | None) -> np.ndarray:
        """Under a limit on a class's error, that class's bias rises just until the limit holds (Neyman and Pearson)."""
        space, examples = self.learner.space, self.learner.seen(stage)
        for name, limit in self.limits.items():
            if space.tail or not name.startswith(CLASS_ERROR) or not 0 <= limit < 1:
                continue
            label = class_named(name, examples.target)
            own = examples.take(np.flatnonzero(examples.truth == label))
            for genome in genomes if len(own.truth) else ():
                model = self._model(genome)
                scores = MEASURES["accuracy"].scores_for(model, own.infer(model).scores)
                behind = np.delete(scores, label, axis=0).max(axis=0) - scores[label]
                needed = (
                    np.quantile(behind, 1 - limit, weights=own.weight, method="inverted_cdf") + _BEYOND_A_TIE
                )
                output, sign = (label, 1) if space.outputs > 1 else (0, 2 * label - 1)
                biases = split(space, genome[: self.length])[0]
                biases[output] = np.clip(biases[output] + sign * max(needed, 0), -MAX_WEIGHT, MAX_WEIGHT)
        return genomes

    def _model(self, genome: np.ndarray) -> Model:
        model = self.learner.form.model(genome[: self.length], _ERROR)
        return deciding_at(model, self.learner.examples.target, self.threshold)

    def _values(self, model: Model, stage: Stage | None) -> dict[str, float]:
        subject = Subject(model, self.learner.seen(stage), self.learner, self.settings, self.prior)
        return {name: measure(subject) for name, measure in self._measures.items()}

    def _scored(self, genomes: np.ndarray, stage: Stage) -> Members:
        models = [self._model(genome) for genome in genomes]
        values = [self._values(model, stage) for model in models]
        objectives = signs(self.objectives) * [[value[name] for name in self.objectives] for value in values]
        if not {"rules", "conditions"}.intersection(self.objectives):
            # With nothing against size, models would grow to fit noise. So a condition has to mend a row.
            sizes = np.array([[model.n_conditions] for model in models]) / len(self.learner.seen(stage).truth)
            errors = [
                name == "error" or name in MEASURES or name.startswith(CLASS_ERROR)
                for name in self.objectives
            ]
            objectives += errors * sizes * (1 if self.learner.examples.target.classes else 2 * objectives)
        over = np.array([excess(value, self.limits) for value in values])
        lacking = [self.learner.variation(stage).lacks_required(genome[: self.length]) for genome in genomes]
        return Members(genomes, breached(objectives, over + lacking))
