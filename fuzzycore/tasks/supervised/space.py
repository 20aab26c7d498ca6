"""The user's limits and constraints become the space of models that the genome can encode."""

import numpy as np

from fuzzycore.data.wording import NAMES_OF_ZERO
from fuzzycore.encoding.features import Features
from fuzzycore.encoding.forms.form import Form
from fuzzycore.encoding.layout import DIRECTION, GRANULARITIES, REQUIRED, SPACING, Prior, Space
from fuzzycore.errors import InputError, unknown
from fuzzycore.hyperparameters import (
    CATEGORIES_PENALTY,
    CONDITION_PENALTY,
    CONJUNCTION_PENALTY,
    FULL_SCARCITY,
    LEAST_SUPPORT,
    PEAK_STIFFNESS,
    RIDGE_FOR_FEW_ROWS,
    SHORTLIST,
    TERM_PENALTY,
    TWO_SIDES_PENALTY,
)
from fuzzycore.tasks.supervised.options import SupervisedOptions
from fuzzycore.tasks.supervised.target import Target
from fuzzycore.training.losses.loss import Loss


def make_space(
    features: Features,
    target: Target,
    loss: Loss,
    form: type[Form],
    settings: SupervisedOptions,
    scarcity: float,
) -> Space:
    """`scarcity` is the share of the effective number of rows that class weights take away."""
    if not features.each:
        raise InputError("The table has no usable column besides the target.")
    outputs = loss.outputs
    table, peak_bounds = features.table.copy(), features.peak_bounds.copy()
    numbers = {feature.variable.name: at for at, feature in enumerate(features.each) if not feature.members}
    if settings.monotone and outputs > 1:
        raise InputError(
            f"Monotone constraints need a number or two classes, and {target.name!r} has {outputs}."
        )
    for column, direction in settings.monotone.items():
        found = [at for at in numbers.values() if features.each[at].variable.column == column]
        if len(found) != 1:
            raise InputError(
                f"A monotone column must be a usable number or ordered category, and {column!r} is not."
            )
        # The kernel's score is the log odds of the second class.
        is_reversed = target.classes[:1] == (target.positive,)
        table[found, DIRECTION] = 1 if (direction == "increasing") != is_reversed else -1
    for name, words in settings.terms.items():
        if name not in numbers:
            raise unknown("numeric variable", name, numbers)
        if len(set(words)) < len(words):
            raise InputError(f"The terms of {name!r} need names that differ, not {list(words)}.")
        table[numbers[name], GRANULARITIES] &= 1 << len(words)
        if not table[numbers[name], GRANULARITIES]:
            raise InputError(f"The column {name!r} has too few different values for {len(words)} terms.")
        if (
            words[0].casefold() in NAMES_OF_ZERO
            and (features.each[numbers[name]].variable.span or (1,))[0] == 0
        ):
            peak_bounds[numbers[name], len(words), 0, :SPACING] = 0
    columns = [feature.variable.column for feature in features.each]
    for column in settings.require:
        if column not in columns:
            raise InputError(f"The column {column!r} is required, but it is excluded or cannot be used.")
        table[columns.index(column), REQUIRED] = 1
    usual = form.most_rules and max(form.most_rules, 2 * len(target.classes), len(settings.require))
    max_rules = min(settings.max_rules or usual or settings.max_conditions, settings.max_conditions)
    slopes = min(form.most_slopes, len(numbers))
    max_conditions = min(settings.max_conditions, max_rules * (settings.longest_rule + slopes))
    if (required := table[:, REQUIRED].sum()) > max_rules:
        raise InputError(
            f"The limits allow {max_rules} rules, which is too few for {required} required columns."
        )
    limits = max_rules, max_conditions, settings.longest_rule
    return Space(
        outputs,
        *limits,
        table,
        peak_bounds,
        features.knots,
        _prior(len(table), target, loss, scarcity),
    )


def _prior(features: int, target: Target, loss: Loss, scarcity: float) -> Prior:
    """Among thousands of columns some fit noise by chance, so there each one that is used is penalised.

    Where class weights make a few rows decide, sharp terms and conjunctions would fit those rows alone.
    So with `scarcity` the prior moves towards many plain, weak rules.
    """

    def between(plenty: float, few: float) -> float:
        return plenty + min(1.0, max(scarcity, 0.0) / FULL_SCARCITY) * (few - plenty)

    return Prior(
        ridge=between(loss.ridge, RIDGE_FOR_FEW_ROWS),
        stiffness=between(*PEAK_STIFFNESS),
        condition=between(*CONDITION_PENALTY),
        two_sides=between(*TWO_SIDES_PENALTY),
        term=between(*TERM_PENALTY),
        categories=CATEGORIES_PENALTY,
        conjunction=between(*CONJUNCTION_PENALTY),
        variable=max(0.0, 2 * float(np.log(features / SHORTLIST))),
        support=0.0 if target.classes else LEAST_SUPPORT,
    )
