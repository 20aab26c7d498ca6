"""The typical row, which reasons and effects are measured from: each number's median and the commonest category."""

from typing import TYPE_CHECKING

import numpy as np

from fuzzycore.errors import InputError
from fuzzycore.model.variable import Variable

if TYPE_CHECKING:
    from fuzzycore.model.model import Model


def has_typical_row(model: "Model") -> bool:
    """A written system and a controller have seen no table, so they know of no typical row."""
    if not model.outputs:
        return True
    return model.score is not None and len(model.outputs) == 1 and not model.outputs[0].holds


def typical_value(variable: Variable) -> float:
    """Coded as by `Model.values`. Where the commonest category is not known, it is one that no rule names."""
    if variable.commonest == "":
        return np.nan
    return variable.positions.get(variable.commonest or "", -1) if variable.is_category else variable.fill


def typical_row(model: "Model") -> np.ndarray:
    """The typical value of each of the model's variables."""
    if not has_typical_row(model):
        raise InputError("Reasons and effects need a model of one target that was learned from a table.")
    return np.array(list(map(typical_value, model.variables)), float)


def typical_scores(model: "Model") -> np.ndarray:
    row = typical_row(model)
    return model.infer_values(row[None], np.arange(len(row))).scores[:, 0]
