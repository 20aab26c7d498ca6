"""Which result of a front to recommend."""

from collections.abc import Mapping, Sequence

import numpy as np


def validated_pick(rows: Sequence[Mapping[str, float]]) -> int:
    """The model with the least held-out loss, once each doubling of size has been paid for."""
    sizes = np.array([row["conditions"] for row in rows])
    losses = np.array([row.get("expected_log_loss", row.get("expected_rmse")) for row in rows])
    return int(np.argmin(np.log(losses + 1e-12) + 0.05 * np.log1p(sizes)))


def knee(objectives: np.ndarray) -> int:
    """The result that lies furthest towards the ideal point once each objective runs from 0 to 1.

    Of equals, such as the two ends of a straight front, it is the one that is best in the first objective.
    """
    scaled = (objectives - objectives.min(axis=0)) / (np.ptp(objectives, axis=0) + 1e-300)
    return int(np.argmin(scaled.sum(axis=1) + 1e-9 * scaled[:, 0]))
