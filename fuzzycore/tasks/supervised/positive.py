"""Decide which of two classes is the positive one."""

from dataclasses import replace

import polars as pl

from fuzzycore.errors import InputError
from fuzzycore.model.labels import plainly_positive
from fuzzycore.tasks.supervised.options import LAST_CLASS, SupervisedOptions
from fuzzycore.tasks.supervised.target import Target


def with_positive(
    target: Target, column: pl.Series, shares: list[float], settings: SupervisedOptions
) -> Target:
    """It is the class that the user names, or that the labels say, or else the rarer one by these `shares`."""
    named, classes = settings.positive, target.classes
    if len(classes) != 2:
        if named not in (None, LAST_CLASS):
            holds = f"has {len(classes)}" if classes else "is predicted as a number"
            raise InputError(f"A positive class needs two classes, and {target.name!r} {holds}.")
        return target
    if named == LAST_CLASS:
        return replace(target, positive=classes[1])
    if named is not None:
        return replace(target, positive=classes[target.by_class({named: True}, False).index(True)])
    if isinstance(column.dtype, pl.Enum):
        return replace(target, positive=max(classes, key=column.dtype.categories.to_list().index))
    if (positive := plainly_positive(classes)) is not None:
        return replace(target, positive=positive)
    positive = classes[shares[1] <= shares[0]]
    if settings.monotone:
        raise InputError(
            f"A monotone constraint must say whose probability rises or falls: that of {classes[0]!r} or of "
            f"{classes[1]!r}. Name that class with --positive (in Python, positive=)."
        )
    return replace(target, positive=positive)
