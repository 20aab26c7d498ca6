"""Which columns of a training table become variables."""

import logging

import polars as pl

from fuzzycore.errors import InputError
from fuzzycore.model.variable import Variable

log = logging.getLogger(__name__)

MAX_CATEGORIES = 2000


def choose_variables(frame: pl.DataFrame) -> list[Variable]:
    """Variables, without terms yet, for the columns that a rule can use. The others are logged."""
    variables = []
    for column in frame:
        if column.n_unique() < 2:
            log.warning("Setting aside %r: it has one value only.", column.name)
        elif column.dtype.is_numeric():
            variables.append(Variable(column.name, column.name))
        else:
            categories = column.cast(pl.String).drop_nulls().unique().sort()
            variables.append(Variable(column.name, column.name, "category", categories=tuple(categories)))
    if not variables:
        raise InputError("The table has no usable column besides the target.")
    return variables
