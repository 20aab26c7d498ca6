"""On a wide table, each score test tries the most promising features and a random few of the others."""

import numpy as np

from fuzzycore.encoding.layout import KNOTS, Space
from fuzzycore.hyperparameters import SHORTLIST
from fuzzycore.training.blocks import Rows

# Features are screened on the first so many blocks of rows, and against the first so many classes.
_BLOCKS, _CLASSES = 32, 20


def trial_chances(space: Space, rows: Rows) -> np.ndarray:
    """The chance that each feature is tried. A promising one has an end that correlates with the target."""
    count = rows.values.shape[1]
    if count <= 2 * SHORTLIST:
        return np.ones(count)
    values, weight = rows.values[:_BLOCKS], rows.weight[:_BLOCKS]
    signals = rows.targets[:_BLOCKS, :_CLASSES].transpose(1, 0, 2)
    signals = weight * (signals - (signals * weight).sum(axis=(1, 2), keepdims=True) / weight.sum())
    signals = (signals / (np.sqrt(np.square(signals).sum(axis=(1, 2), keepdims=True)) + 1e-12)).astype(
        np.float32
    )
    promise = np.zeros(count)
    for ranks in ((0.05, 0.5), (0.5, 0.95), (0.5, 1.0)):
        low, high = (space.knots[:, [round(rank * (KNOTS - 1))]].astype(np.float32) for rank in ranks)
        ramps = (np.clip(values, low, high) - low) / np.maximum(high - low, 1e-30)
        ramps -= ramps.mean(axis=(0, 2), keepdims=True)
        spread = np.einsum("bfr,bfr->f", ramps, ramps) + 1e-12
        promise += np.square(np.einsum("bfr,sbr->sf", ramps, signals)).sum(axis=0) / spread
    chances = np.full(count, SHORTLIST / count)
    chances[np.argsort(-promise, kind="stable")[:SHORTLIST]] = 1
    return chances
