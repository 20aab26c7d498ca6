"""From a table and settings to the task that learns from it."""

from collections.abc import Sequence

from fuzzycore.data.columns.interpretation import Table
from fuzzycore.data.readers.chunks import LARGE, Chunks, FrameChunks
from fuzzycore.errors import InputError
from fuzzycore.model.storage import from_json
from fuzzycore.tasks.supervised.adaptation import adapt_loss
from fuzzycore.tasks.supervised.examples import Examples, check_outcomes, make_examples, with_series
from fuzzycore.tasks.supervised.learner import Learner
from fuzzycore.tasks.supervised.options import SupervisedOptions
from fuzzycore.tasks.supervised.series import validated_as_series
from fuzzycore.tasks.supervised.start_model import seed_genome
from fuzzycore.tasks.supervised.task import Supervised
from fuzzycore.tasks.task import Task

# Limits that the genome keeps by construction, and the settings that do the same.
_BUILT_IN = {"conditions": "max_conditions", "rules": "max_rules", "longest_rule": "longest_rule"}


def search_task(
    table: Table | Chunks, settings: SupervisedOptions, inputs: Sequence[str] | None = None
) -> Task:
    """`inputs` are the columns that an array to predict from will have, if not all but target and weights."""
    settings = _with_limits_built_in(settings)
    plain = settings.objectives in (None, Supervised.objectives) and not settings.has_preference
    if not (plain := plain and not (settings.limits or settings.column_costs or settings.prior_rules)):
        if (settings.folds or 1) > 1:
            raise InputError(
                "With objectives, limits or preferences, validation holds rows out. Leave folds unset."
            )
        settings = settings.model_copy(update={"folds": 1})
    learner = Learner(read_examples(table, settings, inputs), settings)
    if learner.loss.adapts:
        adapt_loss(learner)
    if settings.start_from:
        learner.seed = seed_genome(learner, from_json(settings.start_from, "The model to start from"))
    if plain:
        return Supervised(learner, settings)
    from fuzzycore.tasks.supervised.self_adaptive import SelfAdaptive

    return SelfAdaptive(learner, settings)


def read_examples(
    table: Table | Chunks, settings: SupervisedOptions, inputs: Sequence[str] | None
) -> Examples:
    if isinstance(table, Table):
        check_outcomes(table.frame, settings)
        table = with_series(table, settings)
        if table.frame.height <= LARGE or settings.lags:
            return validated_as_series(make_examples(table, settings, inputs), settings)
        table = FrameChunks(table)
    from fuzzycore.tasks.supervised.sampling import sampled_examples

    return validated_as_series(sampled_examples(table, settings, inputs), settings)


def _with_limits_built_in(settings: SupervisedOptions) -> SupervisedOptions:
    limits, update = dict(settings.limits), dict[str, object]()
    for name in _BUILT_IN.keys() & limits.keys():
        if (limit := limits.pop(name)) < 1:
            raise InputError(f"The limit of {limit:g} on {name} is impossible: it leaves no room for a rule.")
        update[_BUILT_IN[name]] = min(int(limit), getattr(settings, _BUILT_IN[name]) or int(limit))
    if settings.prior_rules:
        limits.setdefault("contradictions", 0)
    return settings.model_copy(update=update | {"limits": limits})
