"""Tune a given model on a table: trade its error against its rules and its distance from the original."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import moocore
import numpy as np
import polars as pl

from fuzzycore.audit.readability import uncovered
from fuzzycore.data.columns.conversion import in_own_units
from fuzzycore.data.columns.interpretation import Table
from fuzzycore.data.columns.names import own_name
from fuzzycore.data.columns.values import variable_matrix
from fuzzycore.data.folds import stratified_folds
from fuzzycore.decision.front import Front
from fuzzycore.decision.pick import by_validation
from fuzzycore.decision.preferences import excess, signs
from fuzzycore.errors import InputError, unknown
from fuzzycore.model.model import Model, Score
from fuzzycore.statistics.drift import distributions
from fuzzycore.tasks.real_coded import vary_reals
from fuzzycore.tasks.supervised.examples import Reader
from fuzzycore.tasks.supervised.target import Target, check_magnitude
from fuzzycore.tasks.task import Members, Parents, Stage, Task, breached
from fuzzycore.tasks.tuning.fitting import Fitting, Loss, Sample, make_tuner
from fuzzycore.tasks.tuning.options import TuningOptions
from fuzzycore.tasks.tuning.proposals import with_proposals
from fuzzycore.training.measures import MEASURES, as_measured

log = logging.getLogger(__name__)

_FEWEST_ROWS, _ROWS_TO_SEARCH = 10, 4000
_MOST_PARAMETERS = _MOST_RULES = 1000
_SHORT_FRONT = 6  # the models that are offered for a learned one, besides itself and the pick
_PRICE_OF_DISTANCE = 0.05  # the share of its error that a model with a GM3M of 0 must save to be picked


class Tune(Task):
    """Rule selection with tuning of terms and conclusions. The genome is that of `TermTuner`."""

    objectives = ("error", "rules", "gm3m")
    line_up = ("spea2-acc", "nsga2", "spea2")
    front_size = 40
    generations = 8
    least_gain = 0.01

    def __init__(self, model: Model, table: Table, settings: TuningOptions) -> None:
        _check(model, settings, (*self.objectives, "uncovered"))
        self.limits, self.given_rules = settings.limits, model.n_rules
        rows = _sample(model, in_own_units(table, model.variables), settings.matched_to(table.frame.columns))
        rows = rows.take(np.random.default_rng(settings.seed).permutation(len(rows.weight)))
        held = stratified_folds(rows.truth[0], bool(model.classes), 1) == 0
        self.rows, self.training, self.held_out = rows, rows.take(~held), rows.take(held)
        searched = self.training.take(slice(_ROWS_TO_SEARCH))
        model = with_proposals(model, searched, settings.new_rules) if settings.new_rules else model
        self.tuner, self.rules = make_tuner(model, searched, settings.tuning, settings.freeze), model.n_rules
        if (count := len(self.tuner.lower)) > _MOST_PARAMETERS:
            raise InputError(
                f"The model has {count} parameters to tune, and the limit is {_MOST_PARAMETERS}. Freeze a part."
            )
        if settings.tuning == "free" and np.array_equal(
            self.tuner.units, make_tuner(model, searched, "lateral", settings.freeze).units
        ):
            raise InputError(
                "Free tuning has no term to reshape: each is frozen, of type 2, or joined with its neighbours "
                "in a rule. Leave the option tuning unset."
            )
        self.fitting = Fitting(self.tuner, searched)
        if not count and not self.tuner.optional.any() and self.rules == self.given_rules:
            raise InputError("Every part of the model is frozen, so there is nothing to tune.")
        self.fitting.freeze_untested(rules="rules" not in self.limits)
        self.tuner.optional[self.given_rules :] = True
        self.original = np.append(np.arange(self.rules) < self.given_rules, np.zeros(count))

    def bounds(self) -> tuple[np.ndarray, np.ndarray]:
        return self.tuner.genome_bounds()

    def start(self, count: int, stage: Stage, rng: np.random.Generator) -> Members:
        """The model as given, and the steps of backward elimination, with the terms as given and with tuned ones."""
        fitting, origin, every = self.fitting, np.zeros(len(self.tuner.lower)), np.ones(self.rules, bool)
        genomes = [self.original]
        for freedom in (0.0, rng.uniform(0.1, 1)):
            point = fitting.refined(origin, every, 6, freedom)
            selections = fitting.pruned(point, every, 6)
            chosen = np.unique(np.linspace(0, len(selections) - 1, count // 2).round().astype(int))
            genomes += [np.append(selections[at], point) for at in chosen]
        return self.score(np.array(genomes), stage)

    def vary(self, parents: Parents, rivals: np.ndarray, stage: Stage, rng: np.random.Generator) -> Members:
        """A gradient costs one inference for each gene, so the more genes there are, the fewer children are refined."""
        tuner, children = self.tuner, parents.genomes.copy()
        crossed = vary_reals(parents, *self.bounds(), rng)
        for child, other, strength in zip(children, crossed, parents.strengths, strict=True):
            kept, point, draw = child[: self.rules], child[self.rules :], rng.random()
            terms = tuner.moves_term
            if strength >= 1:
                point[terms] = (rng.random() * rng.uniform(tuner.lower, tuner.upper))[terms]
            elif draw < 0.5 and tuner.optional.any():
                flipped = rng.choice(np.flatnonzero(tuner.optional), rng.integers(1, 3))
                kept[flipped] = 1 - kept[flipped]
            elif draw < 0.65:
                point[terms] *= rng.uniform(0.3, 1.3)
            else:
                child[:] = other
            if rng.random() < 1.5 / (len(point) + 5):
                freedom = np.abs(point[terms]).max(initial=0) * rng.uniform(0.7, 1.5) + 0.05 * (draw > 0.25)
                point[:] = self.fitting.refined(*self._split(child), 3, min(freedom, 1.0))
        return self.score(children, stage)

    def score(self, genomes: np.ndarray, stage: Stage) -> Members:
        genomes, values, violations = genomes.clip(*self.bounds()), [], []
        for genome in genomes:
            point, kept = self._split(genome)
            genome[: self.rules] = kept
            values.append((self.fitting.error(point, kept), kept.sum(), self.tuner.gm3m(point)))
            named = dict(zip(self.objectives, values[-1], strict=True))
            if "uncovered" in self.limits:
                named["uncovered"] = uncovered(
                    self.fitting.infer(point, kept, True).firing[kept], self.fitting.sample.weight
                )
            violations.append(excess(named, self.limits))
        return Members(genomes, breached(signs(self.objectives) * values, np.array(violations)))

    def conclude(self, archives: Sequence[Members], sample: int) -> Front:
        """The model as given is always among the results, if it keeps the limits, so that gains can be read off."""
        results = [self._result(genome) for genome in (self.original, *archives[0].genomes)]
        allowed = [at for at, (_, row) in enumerate(results) if not excess(row, self.limits)]
        if not allowed:
            raise InputError("No tuned model keeps the job's limits. Loosen them, or search longer.")
        best = moocore.is_nondominated(
            signs(self.objectives) * [[results[at][1][name] for name in self.objectives] for at in allowed]
        )
        chosen = [results[at] for at, is_best in zip(allowed, best, strict=True) if is_best or not at]
        chosen.sort(key=lambda each: (each[1]["rules"], -each[1]["gm3m"]))
        given = self.tuner.original
        # A learned model has probably seen the held-out rows, which would favour it over any refit.
        is_learned = given.adds_up and any(variable.notation for variable in given.variables)
        eligible = [at for at, each in enumerate(chosen) if not (is_learned and each is results[0])] or [0]
        pick = eligible[by_validation([_with_distance_penalty(chosen[at][1]) for at in eligible])]
        kept = list(range(len(chosen)))
        if is_learned:
            spaced = np.linspace(0, len(chosen) - 1, _SHORT_FRONT).round().astype(int).tolist()
            kept = [at for at in kept if at in (*spaced, pick) or chosen[at] is results[0]]
        models, rows = zip(*(chosen[at] for at in kept), strict=True)
        return Front(models, rows, kept.index(pick))

    def prepare(self) -> None:
        self.fitting.refined(np.zeros(len(self.tuner.lower)), np.ones(self.rules, bool), 1)

    def resolved(self) -> dict[str, Any]:
        return {"task": "tuning"}

    def spread(self, objectives: np.ndarray) -> np.ndarray:
        return np.column_stack(
            [np.log(objectives[:, :2] + np.array([self.fitting.loss.negligible, 1])), objectives[:, 2]]
        )

    def _split(self, genome: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The point and the kept rules. Frozen rules are always kept, and so is at least one rule."""
        point, kept = self.tuner.split(genome)
        kept |= ~self.tuner.optional
        kept[0] |= not kept.any()
        return point, kept

    def _result(self, genome: np.ndarray) -> tuple[Model, dict[str, Any]]:
        (point, kept), names = self._split(genome), [each.name for each in self.tuner.original.variables]
        model = self.tuner.model(point, kept)
        positions = np.array([names.index(each.name) for each in model.variables], np.int64)
        name, losses, scores = "accuracy" if model.classes else "rmse", [], []
        for rows in (self.held_out, self.training, self.rows):
            found, loss = model.infer_values(rows.values, positions, firing=True), Loss(model, rows)
            losses.append(loss.of(loss.row_values(found.scores)))
            decided = MEASURES[name].scores_for(model, as_measured(model, found.scores))
            scores.append(
                MEASURES[name](decided, rows.truth[0], rows.weight) if model.classes else losses[-1]
            )
        rules = tuple(
            replace(rule, covers=count)
            for rule, count in zip(model.rules, found.covers.tolist(), strict=True)
        )
        row = {"rules": model.n_rules, "conditions": model.n_conditions, "gm3m": self.tuner.gm3m(point)}
        row |= {f"expected_{name}": scores[0], f"training_{name}": scores[2], "error": losses[1]}
        row |= {"expected_log_loss": losses[0]} if model.classes else {}
        row |= {
            "uncovered": uncovered(found.firing, self.rows.weight),
            "held_out_rows": len(self.held_out.weight),
        }
        summary = distributions(model, self.rows.values[:, positions], found.scores)
        return replace(model, rules=rules, score=Score(name, scores[0], scores[2]), summary=summary), row


def _with_distance_penalty(row: dict[str, Any]) -> dict[str, Any]:
    """The row with its loss raised for a low GM3M, so that the pick prefers the model nearer the original."""
    loss = "expected_rmse" if "expected_rmse" in row else "expected_log_loss"
    return row | {loss: row[loss] * (1 + _PRICE_OF_DISTANCE * (1 - row["gm3m"]))}


def _check(model: Model, settings: TuningOptions, objectives: Sequence[str]) -> None:
    for name in settings.limits:
        if name not in objectives:
            raise unknown("objective of tuning named", name, objectives)
    if not 0 < model.n_rules <= _MOST_RULES:
        raise InputError(
            f"Tuning takes a model of 1 to {_MOST_RULES} rules, and this one has {model.n_rules}."
        )
    if any(output.holds for output in model.outputs):
        raise InputError(
            "An output that holds its previous value depends on the order of rows, and cannot be tuned."
        )
    if model.link != "identity":
        raise InputError("A model whose rules multiply cannot be tuned. Fit again with --start-from.")
    if (loss := model.outcome.loss) != "squared":
        raise InputError(f"Tuning minimises squared error, and not {loss} loss. Fit again with --start-from.")
    if settings.target and len(model.targets) > 1:
        raise InputError("A model with several outputs takes a column for each by its name, and no target.")


def _sample(model: Model, table: pl.DataFrame, settings: TuningOptions) -> Sample:
    names = (
        [settings.target] if settings.target else [own_name(name, table.columns) for name in model.targets]
    )
    for name in filter(None, (*names, settings.weights)):
        if name not in table.columns:
            raise unknown("column", name, table.columns)
    readers = [Reader(Target(name, model.classes), settings.weights, None) for name in names]
    height = table.height
    if model.classes:
        labels = table[names[0]].drop_nulls().unique().sort()
        for label in (
            labels if labels.dtype.is_numeric() or labels.dtype == pl.Boolean else labels.cast(pl.String)
        ):
            if label not in model.classes and label == label:
                raise unknown("class of the model named", str(label), map(str, model.classes))
    for reader in readers:
        table, _, weight, _ = reader.read(table)
    if table.height < height:
        log.warning("Leaving out %d rows with no target or no weight.", height - table.height)
    if table.height < _FEWEST_ROWS:
        raise InputError(
            f"Tuning needs {_FEWEST_ROWS} rows with a target or more, and the table has {table.height}."
        )
    truth = np.array([reader.target.truth(table) for reader in readers])
    if not np.isfinite(truth).all():
        raise InputError(f"The target {', '.join(map(repr, names))} holds an infinite value.")
    check_magnitude(truth, "Tuning")
    return Sample(variable_matrix(model.variables, table), truth, weight)
