"""From the final models to the front that users see: their estimates, their training scores and the pick."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import moocore
import numpy as np

from fuzzycore.decision.columns import CONSENSUS, EXPECTED, HELD_OUT_ROWS, PENALISED_ERROR, STANDARD_ERROR
from fuzzycore.decision.front import Front
from fuzzycore.decision.pick import by_validation, penalised
from fuzzycore.decision.preferences import MAXIMISED, signs
from fuzzycore.hyperparameters import NEGLIGIBLE_ERROR
from fuzzycore.model.model import Model, Score
from fuzzycore.model.summary import Summary
from fuzzycore.tasks.supervised.all_rows import tally_models
from fuzzycore.tasks.supervised.completion import completed
from fuzzycore.tasks.supervised.departures.evidence import EvidenceBuilder
from fuzzycore.tasks.supervised.departures.outcomes import Outcomes
from fuzzycore.tasks.supervised.learner import Learner
from fuzzycore.tasks.supervised.options import SupervisedOptions
from fuzzycore.tasks.supervised.privacy import rare_categories, without_categories
from fuzzycore.tasks.supervised.summaries import class_errors, number_errors, with_summaries
from fuzzycore.tasks.supervised.thresholds import deciding_at, held_out_thresholds, usual_threshold
from fuzzycore.training.measures import MEASURES, Measure, shifted

log = logging.getLogger(__name__)

Figures = dict[str, float]

_THRESHOLD_ADVICE = (
    "Choose a cut-off that suits your purpose with --threshold, or let --cost choose it (in Python, threshold or "
    "costs). Either leaves the probabilities as they are."
)
_WEIGHT_ADVICE = (
    "A larger model may. So may one learned with class weights, but its probabilities lean with them."
)


class Estimate(NamedTuple):
    """What the validated rows showed about one model."""

    figures: Figures
    # A regressor's for those rows. A classifier's would take much memory, so it has its `errors` instead.
    answers: np.ndarray
    errors: Summary | None = None
    threshold: float | None = None


class FrontBuilder:
    def __init__(self, learner: Learner, measure: Measure, settings: SupervisedOptions) -> None:
        self.learner, self.measure, self.settings = learner, measure, settings
        examples, rows, loss = learner.examples, learner.validated, learner.loss.measure
        self.truth, weight, training_weight = (
            examples.truth[rows],
            examples.weight[rows],
            examples.training_weight[rows],
        )
        self.blocks = [
            np.flatnonzero(examples.block[rows] == each) for each in np.unique(examples.block[rows])
        ]
        # By name, each estimate's measure and row weights. The loss is weighted as in training, and comes last.
        self.measures = {measure.name: (measure.within(examples.fold[rows]), weight)}
        if settings.class_weight and not (settings.scoring or settings.costs):
            self.measures["weighted_accuracy"] = measure, training_weight
        if len(examples.target.classes) == 2:
            self.measures.setdefault("auc", (MEASURES["auc"], weight))
        self.measures[loss.name] = self.measures.pop(loss.name, (loss, training_weight))
        self.consensus_figures: Figures = {}
        self.threshold = usual_threshold(examples.target, settings)
        self.outcomes, self.chosen = Outcomes(learner), dict[str, float]()

    def note_consensus(self, held: np.ndarray, chosen: dict[str, float]) -> None:
        """Record the held-out scores of a consensus, and the share of its resamples that chose each variable."""
        self.chosen = chosen
        figures = self.estimate(held).figures
        self.consensus_figures = {CONSENSUS + name: figures[EXPECTED + name] for name in self.measures}

    def estimate(self, held: np.ndarray, is_threshold_settled: bool = False) -> Estimate:
        """From a model's scores for the validated rows, which took no part in choosing its rules."""
        examples, threshold, decided = self.learner.examples, self.threshold, held
        if threshold is not None:
            threshold, of_rows = (
                (threshold, threshold)
                if is_threshold_settled or self.settings.threshold
                else held_out_thresholds(examples, threshold, held)
            )
            decided = shifted(held, examples.target.positive_at, of_rows)
        found = {
            name: measure.with_standard_error(
                decided if measure.counts_decisions else held, self.truth, weight, self.blocks
            )
            for name, (measure, weight) in self.measures.items()
        }
        figures = {EXPECTED + name: value for name, (value, _) in found.items()}
        figures |= {STANDARD_ERROR + name: error for name, (_, error) in found.items()}
        # A sample that was drawn by surprise is worth more rows than it has.
        count = round(len(self.truth) * examples.worth)
        figures |= self.consensus_figures | {HELD_OUT_ROWS: count}
        if not examples.target.classes:
            return Estimate(figures, held)
        return Estimate(figures, np.empty(0), class_errors(examples, held, decided), threshold)

    def by_size(self, models: list[Model], estimates: list[Estimate]) -> Front:
        """The front of error against size. Refinement can drop a rule, so two models may have come to one size."""
        order = [at for _, at in sorted({model.n_conditions: at for at, model in enumerate(models)}.items())]
        return self._front([models[at] for at in order], [estimates[at] for at in order], [{}] * len(order))

    def traded(
        self, models: list[Model], held: list[np.ndarray], values: list[Figures], objectives: Sequence[str]
    ) -> Front:
        """The front of any objectives, whose final `values` may leave some models dominated."""
        best = moocore.is_nondominated(
            signs(objectives) * [[each[name] for name in objectives] for each in values]
        )
        order = sorted(np.flatnonzero(best), key=lambda at: (models[at].n_conditions, *values[at].values()))
        estimates = [self.estimate(held[at], is_threshold_settled=True) for at in order]
        return self._front([models[at] for at in order], estimates, [values[at] for at in order])

    def _front(self, models: list[Model], estimates: list[Estimate], values: list[Figures]) -> Front:
        name, results, rows = self.measure.name, [], []
        target = self.learner.examples.target
        models = [
            deciding_at(model, target, each.threshold) for model, each in zip(models, estimates, strict=True)
        ]
        tallies = tally_models(self.learner, self.settings, models, self.measure)
        for model, estimate, value, (tally, covers) in zip(models, estimates, values, tallies, strict=True):
            expected, training = estimate.figures[f"expected_{name}"], float(self.measure.value(tally))
            rules = tuple(
                replace(rule, covers=count) for rule, count in zip(model.rules, covers.tolist(), strict=True)
            )
            results.append(model.annotated(rules=rules, score=Score(name, expected, training)))
            sizes: Figures = {"rules": model.n_rules, "conditions": model.n_conditions}
            rows.append(
                sizes
                | {f"expected_{name}": expected, f"training_{name}": training}
                | value
                | estimate.figures
            )
        errors = penalised(self._errors(rows), rows)
        rows = [row | {PENALISED_ERROR: error} for row, error in zip(rows, errors.tolist(), strict=True)]
        pick = by_validation(rows)
        self._point_out_silent_classes(results[pick])
        results = EvidenceBuilder(self.outcomes, self.settings, self.chosen).with_evidence(results, pick)
        results = completed(self.learner, results, [each.answers for each in estimates], pick)
        examples = self.learner.examples
        held_out = [
            each.errors or number_errors(examples, model, each.answers)
            for model, each in zip(results, estimates, strict=True)
        ]
        results, rare = with_summaries(examples, results, held_out), rare_categories(examples)
        return Front(tuple(without_categories(model, rare) for model in results), tuple(rows), pick)

    def _errors(self, rows: list[Figures]) -> np.ndarray:
        """What the pick goes by: the loss, unless `scoring` or `costs` name another measure."""
        loss, is_named = self.learner.loss, self.settings.scoring or self.settings.costs
        name = self.measure.name if is_named else loss.measure.name
        values = np.array([row[EXPECTED + name] for row in rows])
        # A share of the worst model's figure is the same in any unit of the target or of the costs.
        shares = values / (values.max() or 1)
        if not self.learner.examples.target.classes:
            return np.array([loss.mean_loss(share) for share in shares])
        # Once every row is right, a model that is only surer of it is no better.
        if not is_named and (
            perfect := [row[EXPECTED + name] for row in rows if row[EXPECTED + "accuracy"] == 1]
        ):
            values = np.maximum(values, perfect[0])
        return NEGLIGIBLE_ERROR + (
            1 - values if name in MAXIMISED else shares if self.settings.costs else values
        )

    def _point_out_silent_classes(self, model: Model) -> None:
        if model.classes:
            scores = MEASURES["accuracy"].scores_for(model, self.learner.examples.infer(model).scores)
            predicted = np.bincount(scores.argmax(axis=0), minlength=len(model.classes))
            if silent := [
                repr(label) for label, count in zip(model.classes, predicted, strict=True) if not count
            ]:
                advice = _THRESHOLD_ADVICE if len(model.classes) == 2 else _WEIGHT_ADVICE
                log.warning("The pick predicts %s for no training row. %s", ", ".join(silent), advice)
