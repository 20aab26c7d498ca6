"""The user's limits and constraints become the space of models that the genome can encode."""

import os

import numpy as np

from fuzzycore.errors import InputError, unknown
from fuzzycore.genome.features import Features
from fuzzycore.genome.layout import DIRECTION, GRANULARITIES, REQUIRED, Space
from fuzzycore.tasks.settings import Settings
from fuzzycore.tasks.target import Target

TUNING = {
    0: 0.5,
    1: 0.3,
    2: 2.5,
    3: 0.15,
    4: 0.3,
    5: 8,
    6: 0.5,
    7: 0.1,
    8: 0.5,
    9: 1,
    10: 0,
    11: 0.3,
    12: 1.3,
    13: 0.45,
    14: 0.35,
    15: 0.7,
    16: 0.35,
    17: 1,
    18: 4,
    19: 2,
    20: 0.25,
    21: 0.12,
    22: 0.25,
    23: 0.22,
    24: 0.08,
    26: 4,
    27: 2,
    28: 0.5,
    29: 3,
    32: 8,
    33: 8,
    34: 0.001, 35: 5e-3, 36: 8, 37: 4, 38: 1,
}


def make_space(features: Features, target: Target, settings: Settings) -> Space:
    if not features.each:
        raise InputError("The table has no usable column besides the target.")
    outputs = len(target.classes) if len(target.classes) > 2 else 1
    table = features.table.copy()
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
        table[found, DIRECTION] = 1 if direction == "increasing" else -1
    for name, words in settings.terms.items():
        if name not in numbers:
            raise unknown("numeric variable", name, numbers)
        if len(set(words)) < len(words):
            raise InputError(f"The terms of {name!r} need names that differ, not {list(words)}.")
        table[numbers[name], GRANULARITIES] &= 1 << len(words)
        if not table[numbers[name], GRANULARITIES]:
            raise InputError(f"The column {name!r} has too few different values for {len(words)} terms.")
    columns = [feature.variable.column for feature in features.each]
    for column in settings.require:
        if column not in columns:
            raise InputError(f"The column {column!r} is required, but it is excluded or cannot be used.")
        table[columns.index(column), REQUIRED] = 1
    max_rules = min(settings.max_rules or settings.max_conditions, settings.max_conditions)
    max_conditions = min(settings.max_conditions, max_rules * settings.longest_rule)
    if (required := table[:, REQUIRED].sum()) > max_rules:
        raise InputError(
            f"The limits allow {max_rules} rules, which is too few for {required} required columns."
        )
    tuning = np.zeros(48)
    for at, value in (TUNING | eval(os.environ.get("TUNE", "{}"))).items():
        tuning[at] = value
    return Space(
        bool(target.classes),
        outputs,
        max_rules,
        max_conditions,
        settings.longest_rule,
        table,
        features.boxes,
        tuning,
    )
