"""What a final model carries besides its rules: its outcome, and a survival baseline or prediction intervals."""

from dataclasses import replace

from fuzzycore.model.model import Model
from fuzzycore.tasks.supervised.baseline import round_times, with_baseline
from fuzzycore.tasks.supervised.learner import Learner


def completed(learner: Learner, models: list[Model]) -> list[Model]:
    examples = learner.examples
    if examples.target.classes:
        return models
    if examples.target.outcome.event:
        times = round_times(examples.truth, examples.weight)
        return [with_baseline(model, examples, times) for model in models]
    return [replace(model, outcome=examples.target.outcome) for model in models]
