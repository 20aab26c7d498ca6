"""What a final model carries besides its rules: its outcome, and a survival baseline or prediction intervals."""

import numpy as np

from fuzzycore.model.model import Model
from fuzzycore.tasks.supervised.baseline import round_times, with_baseline
from fuzzycore.tasks.supervised.intervals import IntervalFitter
from fuzzycore.tasks.supervised.learner import Learner


def completed(learner: Learner, models: list[Model], held: list[np.ndarray], pick: int) -> list[Model]:
    """`held` has a regressor's answers for the validated rows, for each model."""
    examples = learner.examples
    if examples.target.classes:
        return models
    if examples.target.outcome.event:
        times = round_times(examples.truth)
        return [with_baseline(model, examples, times) for model in models]
    fitter = IntervalFitter(learner, models, held[pick])
    return [
        model.annotated(outcome=examples.target.outcome, intervals=fitter.intervals(answers))
        for model, answers in zip(models, held, strict=True)
    ]
