"""Which model of a front to recommend."""

import numpy as np


def pick(sizes: np.ndarray, losses: np.ndarray, rows: int) -> int:
    """The model with the least held-out loss, once each doubling of size has been paid for."""
    return int(np.argmin(np.log(losses + 1e-12) + 0.05 * np.log1p(sizes)))
