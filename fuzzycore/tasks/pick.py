"""Which result of a front to recommend."""

from collections.abc import Mapping, Sequence

import numpy as np

Row = Mapping[str, float]


def shortfalls(rows: Sequence[Row], measure: str | None = None) -> np.ndarray:
    """The log of how far each model falls short on held-out rows: by its loss, or by a measure."""
    losses = np.log([row.get("expected_log_loss", row.get("expected_rmse", 0.0)) + 1e-12 for row in rows])
    if measure in (None, "log_loss", "rmse"):
        return losses
    values = np.array([row[f"expected_{measure}"] for row in rows])
    # A measure that counts rows moves in jumps, so the loss settles near ties.
    return (
        0.8 * np.log((values if measure == "cost" else 1 - values) + 1e-3 * np.ptp(values) + 1e-12)
        + 0.2 * losses
    )


def by_validation(rows: Sequence[Row], shortfall: np.ndarray, evidence: float = 1000) -> int:
    """The model that falls least short, once each doubling of size has been paid for."""
    sizes = np.array([row["conditions"] for row in rows])
    return int(np.argmin(shortfall + 0.05 * np.log1p(sizes)))


def knee(objectives: np.ndarray) -> int:
    """The result that lies furthest towards the ideal point once each objective runs from 0 to 1.

    Of equals, such as the two ends of a straight front, it is the one that is best in the first objective.
    """
    scaled = (objectives - objectives.min(axis=0)) / (np.ptp(objectives, axis=0) + 1e-300)
    return int(np.argmin(scaled.sum(axis=1) + 1e-9 * scaled[:, 0]))
