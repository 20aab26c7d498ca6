"""From the archives to the front that users see: validate, refine on all rows, round, score and pick."""

import logging
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fuzzycore.errors import InputError
from fuzzycore.model.model import Model, Score
from fuzzycore.tasks.front import Front
from fuzzycore.tasks.learner import Learner
from fuzzycore.tasks.measures import MEASURES, Measure, cost_measure
from fuzzycore.tasks.pick import validated_pick
from fuzzycore.tasks.settings import Settings
from fuzzycore.tasks.target import Target, cost_matrix
from fuzzycore.tasks.task import Members
from fuzzycore.tasks.validation import held_out_scores

log = logging.getLogger(__name__)

# Beyond twenty conditions or so, nobody needs a model of every size.
_SIZE_STEP = 1.05


def choose_measure(target: Target, settings: Settings) -> Measure:
    if settings.costs:
        if settings.scoring:
            raise InputError("Give either costs or a scoring measure to pick by, not both.")
        return cost_measure(cost_matrix(target, settings))
    name = settings.scoring or ("accuracy" if target.classes else "rmse")
    if (name == "rmse") == bool(target.classes):
        raise InputError(
            f"{name} cannot score {target.name!r}, which holds {'classes' if target.classes else 'numbers'}."
        )
    return MEASURES[name]


def conclude(
    learner: Learner, archives: Sequence[Members], measure: Measure, picks_by_measure: bool
) -> Front:
    examples, front = learner.examples, _thinned(archives[0])
    loss = MEASURES["log_loss" if examples.target.classes else "rmse"]
    validated = examples.fold >= 0
    truth, weight, emphasis = (
        examples.truth[validated],
        examples.weight[validated],
        examples.emphasis[validated],
    )
    held = list(held_out_scores(learner, front, archives))
    expected = [measure(scores, truth, weight) for scores in held]
    losses = np.array([loss(scores, truth, emphasis) for scores in held])
    models = [
        _final_model(learner, genome, error, measure, estimate)
        for genome, error, estimate in zip(front.genomes, front.objectives[:, 0], expected, strict=True)
    ]
    rows = [
        {
            "rules": model.n_rules,
            "conditions": model.n_conditions,
            f"expected_{measure.name}": model.score.expected,
            f"training_{measure.name}": model.score.training,
            f"expected_{loss.name}": float(held_loss),
        }
        for model, held_loss in zip(models, losses, strict=True)
    ]
    return Front(tuple(models), tuple(rows), validated_pick(rows))


def _thinned(archive: Members) -> Members:
    """Smallest first."""
    order, kept = archive.objectives[:, 1].argsort(), list[int]()
    for member in order[::-1]:
        size = archive.objectives[member, 1]
        if not kept or size * _SIZE_STEP <= archive.objectives[kept[-1], 1] or size % 10 == 0:
            kept.append(member)
    return archive.take(np.array(kept[::-1]))


def _final_model(
    learner: Learner, genome: np.ndarray, error: float, measure: Measure, expected: float
) -> Model:
    examples = learner.examples
    model = learner.decoder.model(learner.breeder(None).refined(genome, 12).genome, error)
    position = {variable.name: at for at, variable in enumerate(examples.variables)}
    positions = np.array([position[variable.name] for variable in model.variables], np.int64)
    scores, _, covers = model.infer_values(examples.values, positions)
    rules = tuple(
        replace(rule, covers=count) for rule, count in zip(model.rules, covers.tolist(), strict=True)
    )
    return replace(
        model,
        rules=rules,
        score=Score(measure.name, expected, measure(scores, examples.truth, examples.weight)),
    )
