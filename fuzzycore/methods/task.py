"""A published method with its cross-validation, as one task."""

import logging
from collections.abc import Sequence
from typing import Any

import numpy as np

from fuzzycore.decision.front import Front
from fuzzycore.errors import InputError
from fuzzycore.methods.catalogue import CLASSIFIERS, REGRESSORS, Method
from fuzzycore.methods.components.evolutionary import EvolutionaryMethod
from fuzzycore.methods.components.training_set import TrainingSet
from fuzzycore.model.model import Model
from fuzzycore.tasks.composite import CompositeTask
from fuzzycore.tasks.supervised.examples import Examples
from fuzzycore.tasks.supervised.learner import Learner
from fuzzycore.tasks.supervised.options import SupervisedOptions
from fuzzycore.tasks.supervised.results import FrontBuilder
from fuzzycore.tasks.supervised.scoring import choose_measure
from fuzzycore.tasks.supervised.target import check_magnitude
from fuzzycore.tasks.task import Members, Parents, Stage

log = logging.getLogger(__name__)


class _FinishedModel(EvolutionaryMethod):
    """A method that needs no search, as a search space of one point."""

    population, generations = 8, 1

    def __init__(self, rows: TrainingSet, model: Model) -> None:
        scores = rows.examples.infer(model).scores
        self._model, self._size = model, model.n_conditions
        self._error = float(rows.errors(scores.argmax(axis=0) if rows.classes else scores[0]))
        self.lower, self.upper = np.zeros(1), np.ones(1)

    def start(self, count: int, stage: Stage, rng: np.random.Generator) -> Members:
        return self.score(np.zeros((1, 1)), stage)

    def vary(self, parents: Parents, rivals: np.ndarray, stage: Stage, rng: np.random.Generator) -> Members:
        return self.score(parents.genomes, stage)

    def fitness(self, genome: np.ndarray) -> tuple[float, int]:
        return self._error, self._size

    def model(self, genome: np.ndarray) -> Model:
        return self._model


class MethodTask(CompositeTask):
    """Search 0 fits the method to all rows. Each other search repeats it without one fold, to validate it."""

    front_size = 40
    least_gain = 0.02

    def __init__(self, method: Method, examples: Examples, settings: SupervisedOptions) -> None:
        _check_target(method, examples)
        check_magnitude(examples.truth, f"The method {method.name}")
        most_rows = (method.search or EvolutionaryMethod).most_rows
        if len(examples.truth) > most_rows:
            log.warning("%s learns from a sample of %d rows, and is scored on all.", method.name, most_rows)
        self.learner, self.settings = Learner(examples, settings), settings
        fits = []
        for seen in (examples.fold > -np.inf, *(examples.fold != fold for fold in range(self.learner.folds))):
            rows = TrainingSet(examples.take(np.flatnonzero(seen)[:most_rows]))
            made = method.maker(rows, **method.options)
            fits.append(made if isinstance(made, EvolutionaryMethod) else _FinishedModel(rows, made))
        super().__init__(fits, overlapping=True)
        self.line_up, self.population, self.generations = (
            fits[0].line_up,
            fits[0].population,
            fits[0].generations,
        )

    def conclude(self, archives: Sequence[Members], sample: int) -> Front:
        """Each fold is scored by the model of the same size, or the nearest smaller, from the search without it."""
        examples = self.learner.examples
        fronts = [list(self.front_of(search, archive)) for search, archive in enumerate(archives)]
        folds = examples.fold[self.learner.validated]
        held_out = np.empty((len(fronts[0]), len(examples.target.classes) or 1, len(folds)))
        for fold, front in enumerate(fronts[1:]):
            rows = examples.take(np.flatnonzero(examples.fold == fold))
            sizes = [each.n_conditions for each in front]
            for scores, model in zip(held_out, fronts[0], strict=True):
                similar = front[max(int(np.searchsorted(sizes, model.n_conditions, "right")) - 1, 0)]
                scores[:, folds == fold] = rows.infer(similar).scores
        builder = FrontBuilder(
            self.learner, choose_measure(examples.target, self.settings, self.learner.loss), self.settings
        )
        return builder.by_size(fronts[0], list(map(builder.estimate, held_out)))

    def resolved(self) -> dict[str, Any]:
        task = "classification" if self.learner.examples.target.classes else "regression"
        return {"task": task, "folds": self.learner.folds}

    def spread(self, objectives: np.ndarray) -> np.ndarray:
        return np.log(objectives + np.array([0.01 if name == "error" else 1 for name in self.objectives]))

    def least_ranges(self) -> np.ndarray:
        return np.ones(2)


def _check_target(method: Method, examples: Examples) -> None:
    target = examples.target
    if method.name not in (suited := CLASSIFIERS if target.classes else REGRESSORS):
        raise InputError(
            f"The method {method.name} cannot predict {target.name!r}, which is taken as "
            f"{'classes' if target.classes else 'numbers'}. Choose from {', '.join(suited)}, or set the task."
        )
