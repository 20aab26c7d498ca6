"""From the final models to the front that users see: their estimates, their training scores and the pick."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import moocore
import numpy as np

from fuzzycore.model.model import Model, Score
from fuzzycore.tasks.front import Front
from fuzzycore.tasks.learner import Learner
from fuzzycore.tasks.measures import MEASURES, Measure
from fuzzycore.tasks.pick import by_validation, shortfalls
from fuzzycore.tasks.preference import signs
from fuzzycore.tasks.settings import Settings
from fuzzycore.tasks.whole import tally_models

log = logging.getLogger(__name__)


class Estimate(NamedTuple):
    """On rows that took no part in choosing the rules."""

    score: float
    loss: float  # log loss or RMSE, weighted as in training


class Conclusion:
    def __init__(self, learner: Learner, measure: Measure, settings: Settings) -> None:
        self.learner, self.measure, self.settings = learner, measure, settings
        self.loss = MEASURES["log_loss" if learner.space.classify else "rmse"]

    def estimates(self, held: Iterable[np.ndarray]) -> list[Estimate]:
        """From each model's scores for the validated rows."""
        examples, rows = self.learner.examples, self.learner.validated
        truth, weight, emphasis = examples.truth[rows], examples.weight[rows], examples.emphasis[rows]
        return [
            Estimate(self.measure(each, truth, weight), self.loss(each, truth, emphasis)) for each in held
        ]

    def supported(self, sizes: np.ndarray, estimates: list[Estimate]) -> int:
        """How many of the models, smallest first, the data supports."""
        return len(sizes)

    def ladder(self, models: list[Model], estimates: list[Estimate]) -> Front:
        """The front of error against size. Refinement can drop a rule, so two models may have come to one size."""
        kept = list({model.n_conditions: at for at, model in enumerate(models)}.items())
        order = [at for _, at in sorted(kept)]
        return self._front([models[at] for at in order], [estimates[at] for at in order], [{}] * len(order))

    def traded(
        self,
        models: list[Model],
        held: list[np.ndarray],
        values: list[dict[str, float]],
        objectives: Sequence[str],
    ) -> Front:
        """The front of any objectives, whose final `values` may leave some models dominated."""
        best = moocore.is_nondominated(
            signs(objectives) * [[each[name] for name in objectives] for each in values]
        )
        order = sorted(np.flatnonzero(best), key=lambda at: (models[at].n_conditions, *values[at].values()))
        estimates = self.estimates(held[at] for at in order)
        return self._front([models[at] for at in order], estimates, [values[at] for at in order])

    def _front(self, models: list[Model], estimates: list[Estimate], values: list[dict[str, float]]) -> Front:
        name, results, rows = self.measure.name, [], []
        tallies = tally_models(self.learner, self.settings, models, self.measure)
        for model, estimate, value, (tally, covers) in zip(models, estimates, values, tallies, strict=True):
            training = float(self.measure.value(tally))
            rules = tuple(
                replace(rule, covers=count) for rule, count in zip(model.rules, covers.tolist(), strict=True)
            )
            results.append(replace(model, rules=rules, score=Score(name, estimate.score, training)))
            scores = {f"expected_{name}": estimate.score, f"training_{name}": training}
            scores.setdefault(f"expected_{self.loss.name}", estimate.loss)
            rows.append({"rules": model.n_rules, "conditions": model.n_conditions} | scores | value)
        by_measure = name if self.settings.scoring or self.settings.costs else None
        pick = by_validation(rows, shortfalls(rows, by_measure), self._evidence())
        self._point_out_silent_classes(results[pick])
        return Front(tuple(results), tuple(rows), pick)

    def _evidence(self) -> float:
        """How many rows the estimates are worth."""
        return (
            self.learner.breeder(None).rows.total
            * len(self.learner.validated)
            / len(self.learner.examples.fold)
        )

    def _point_out_silent_classes(self, model: Model) -> None:
        if model.classes:
            predicted = set(self.learner.examples.infer(model).scores.argmax(axis=0).tolist())
            if silent := [repr(label) for at, label in enumerate(model.classes) if at not in predicted]:
                advice = "A larger model, or class_weight, may."
                log.warning("The pick predicts %s for no training row. %s", ", ".join(silent), advice)
