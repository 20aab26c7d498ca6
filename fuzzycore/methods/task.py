"""A named method as a task. Search 0 fits all rows, and each other search repeats it without one fold."""

import logging
from collections.abc import Sequence
from typing import Any

import numpy as np

from fuzzycore.decision.front import Front
from fuzzycore.errors import InputError
from fuzzycore.methods.catalogue import CLASSIFIERS, REGRESSORS, Method
from fuzzycore.methods.recipe import Recipe
from fuzzycore.methods.rows import Rows
from fuzzycore.model.model import Model
from fuzzycore.tasks.supervised.examples import Examples
from fuzzycore.tasks.supervised.learner import Learner
from fuzzycore.tasks.supervised.options import SupervisedOptions
from fuzzycore.tasks.supervised.results import FrontBuilder
from fuzzycore.tasks.supervised.scoring import choose_measure
from fuzzycore.tasks.supervised.target import check_magnitude
from fuzzycore.tasks.task import Members, Parents, Stage, Task

log = logging.getLogger(__name__)


class _Finished(Recipe):
    """A model that needed no search, as the one member that the islands can find."""

    population, generations = 8, 1

    def __init__(self, rows: Rows, model: Model) -> None:
        scores = rows.examples.infer(model).scores
        self._model, self._size = model, model.n_conditions
        self._error = float(rows.errors(scores.argmax(axis=0) if rows.classes else scores[0]))
        self.lower, self.upper = np.zeros(1), np.ones(1)

    def first(self, count: int, rng: np.random.Generator) -> np.ndarray:
        return np.zeros((1, 1))

    def child(
        self, genome: np.ndarray, mate: np.ndarray, strength: float, rng: np.random.Generator
    ) -> np.ndarray:
        return genome

    def fitness(self, genome: np.ndarray) -> tuple[float, int]:
        return self._error, self._size

    def model(self, genome: np.ndarray) -> Model:
        return self._model


class MethodTask(Task):
    """A method with one objective has it twice, since the algorithms need two. Genomes are padded to one length."""

    front_size = 40
    least_gain = 0.02

    def __init__(self, method: Method, examples: Examples, settings: SupervisedOptions) -> None:
        _check_target(method, examples)
        check_magnitude(examples.truth, f"The method {method.name}")
        most_rows = (method.recipe or Recipe).most_rows
        if len(examples.truth) > most_rows:
            log.warning("%s learns from a sample of %d rows, and is scored on all.", method.name, most_rows)
        self.learner, self.settings = Learner(examples, settings), settings
        self.recipes = []
        for seen in (examples.fold > -np.inf, *(examples.fold != fold for fold in range(self.learner.folds))):
            rows = Rows(examples.take(np.flatnonzero(seen)[:most_rows]))
            made = method.maker(rows, **method.options)
            self.recipes.append(made if isinstance(made, Recipe) else _Finished(rows, made))
        main, self.searches = self.recipes[0], len(self.recipes)
        self.objectives = ("error", "conditions" if main.trades else "error")
        self.line_up, self.population, self.generations = (main.algorithm,), main.population, main.generations
        self.length = max(len(recipe.lower) for recipe in self.recipes)

    def bounds(self) -> tuple[np.ndarray, np.ndarray]:
        ends = np.vstack([self._padded(np.array([each.lower, each.upper])) for each in self.recipes])
        return ends.min(axis=0), ends.max(axis=0)

    def start(self, count: int, stage: Stage, rng: np.random.Generator) -> Members:
        return self.score(self.recipes[stage.search].first(count, rng), stage)

    def vary(self, parents: Parents, rivals: np.ndarray, stage: Stage, rng: np.random.Generator) -> Members:
        recipe = self.recipes[stage.search]
        genomes, mates = (each[:, : len(recipe.lower)] for each in parents[:2])
        children = [recipe.child(*each, rng) for each in zip(genomes, mates, parents.strengths, strict=True)]
        return self.score(np.array(children), stage)

    def score(self, genomes: np.ndarray, stage: Stage) -> Members:
        recipe = self.recipes[stage.search]
        genomes = genomes[:, : len(recipe.lower)].clip(recipe.lower, recipe.upper)
        values = np.array([recipe.fitness(genome) for genome in genomes])
        return Members(self._padded(genomes), values[:, [0, int(recipe.trades)]])

    def conclude(self, archives: Sequence[Members], sample: int) -> Front:
        """Each fold is scored by the model of the same size, or the nearest smaller, from the search without it."""
        examples, fronts = self.learner.examples, list(map(self._models, self.recipes, archives))
        folds = examples.fold[self.learner.validated]
        held = np.empty((len(fronts[0]), len(examples.target.classes) or 1, len(folds)))
        for fold, front in enumerate(fronts[1:]):
            rows = examples.take(np.flatnonzero(examples.fold == fold))
            sizes = [each.n_conditions for each in front]
            for scores, model in zip(held, fronts[0], strict=True):
                twin = front[max(int(np.searchsorted(sizes, model.n_conditions, "right")) - 1, 0)]
                scores[:, folds == fold] = rows.infer(twin).scores
        conclusion = FrontBuilder(
            self.learner, choose_measure(examples.target, self.settings, self.learner.loss), self.settings
        )
        return conclusion.by_size(fronts[0], list(map(conclusion.estimate, held)))

    def migrated(self, genomes: np.ndarray) -> None:
        """Genes stand for the variables in their order, which is no longer the table's."""

    def resolved(self) -> dict[str, Any]:
        task = "classification" if self.learner.examples.target.classes else "regression"
        return {"task": task, "folds": self.learner.folds}

    def spread(self, objectives: np.ndarray) -> np.ndarray:
        return np.log(objectives + np.array([0.01, 1 if self.recipes[0].trades else 0.01]))

    def least_ranges(self) -> np.ndarray:
        return np.ones(2)

    def _models(self, recipe: Recipe, archive: Members) -> list[Model]:
        best = archive.genomes[
            archive.objectives[:, 0].argsort(kind="stable")[: None if recipe.trades else 1]
        ]
        models = (recipe.model(genome[: len(recipe.lower)]) for genome in best)
        return sorted(models, key=lambda model: model.n_conditions)

    def _padded(self, genomes: np.ndarray) -> np.ndarray:
        return np.hstack([genomes, np.zeros((len(genomes), self.length - genomes.shape[1]))])


def _check_target(method: Method, examples: Examples) -> None:
    target = examples.target
    if method.name not in (suited := CLASSIFIERS if target.classes else REGRESSORS):
        raise InputError(
            f"The method {method.name} cannot predict {target.name!r}, which is taken as "
            f"{'classes' if target.classes else 'numbers'}. Choose from {', '.join(suited)}, or set the task."
        )
