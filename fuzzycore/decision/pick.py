"""Which result of a front to recommend."""

from collections.abc import Mapping, Sequence

import numpy as np

from fuzzycore.decision.columns import HELD_OUT_ROWS, PENALISED_ERROR, loss_column
from fuzzycore.hyperparameters import FIRST_RULE_NATS, MANY_HELD_OUT_ROWS, SIZE_POWER, SIZE_UNIT

Row = Mapping[str, float]


def is_validated(row: Row) -> bool:
    return HELD_OUT_ROWS in row and loss_column(row) is not None


def penalised(errors: np.ndarray, rows: Sequence[Row]) -> np.ndarray:
    """The models' held-out errors, each times a factor that rises with its size.

    So no smaller model than the pick has less error. Having any rule at all costs a little more, which keeps a chance
    gain on a small table from counting. With many held-out rows a small gain is certain, and the factor is smaller.
    """
    sizes, count = np.array([row["conditions"] for row in rows]), rows[0][HELD_OUT_ROWS]
    power = SIZE_POWER * min(1, np.sqrt(MANY_HELD_OUT_ROWS / count))
    return errors * (1 + sizes / SIZE_UNIT) ** power * np.exp(FIRST_RULE_NATS / count * (sizes > 0))


def by_validation(rows: Sequence[Row]) -> int:
    """The model with the least penalised error. A front that has no such column goes by its expected loss."""
    if PENALISED_ERROR in rows[0]:
        return int(np.argmin([row[PENALISED_ERROR] for row in rows]))
    name = loss_column(rows[0])
    assert name
    return int(np.argmin(penalised(np.array([row[name] for row in rows]), rows)))


def knee(objectives: np.ndarray) -> int:
    """The result that lies furthest towards the ideal point once each objective runs from 0 to 1.

    Of equals, such as the two ends of a straight front, it is the one that is best in the first objective.
    """
    scaled = (objectives - objectives.min(axis=0)) / (np.ptp(objectives, axis=0) + 1e-300)
    return int(np.argmin(scaled.sum(axis=1) + 1e-9 * scaled[:, 0]))
