"""Where each term's peak may stand, so that a word keeps its meaning whatever the search does."""

import numpy as np

from fuzzycore.genome.layout import HIGH, HOME, LOW, MAX_TERMS, SPACING

# Peaks start evenly spaced between these shares of the rows, and stay within REACH of their share.
OUTER_SHARES = (0.05, 0.95)
REACH = 0.25
# Neighbouring peaks stay at least this part of their first distance apart.
LEAST_DISTANCE = 0.25

_HOMES = np.array(
    [
        np.pad(np.linspace(*OUTER_SHARES, max(terms, 2)), (0, MAX_TERMS - max(terms, 2)), "edge")
        for terms in range(MAX_TERMS + 1)
    ]
)
_SHARES = np.clip(_HOMES[..., None] + [0, -REACH, REACH], 0, 1)


def quantiles(values: np.ndarray, weight: np.ndarray) -> tuple[np.ndarray, int]:
    """The values at the shares that `make_boxes` needs, and how many distinct values there are.

    A value that fills much of a column, such as 0 in a count, would take every term for itself. So no
    value counts for more than a third of all others.
    """
    distinct, position = np.unique(values, return_inverse=True)
    mass = np.bincount(position, weight)
    mass = np.minimum(mass, (mass.sum() - mass.max()) / 3)
    return np.interp(_SHARES, (np.cumsum(mass) - mass / 2) / mass.sum(), distinct), len(distinct)


def make_boxes(found: np.ndarray, distinct: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`Space.boxes` from each feature's `quantiles`, and the granularities that each allows, as bits."""
    boxes = np.zeros((*found.shape[:3], 4))
    boxes[..., :SPACING] = found
    distance = np.diff(boxes[..., HOME], axis=2)
    spacing = boxes[..., SPACING]
    spacing[..., 1:] = np.cumsum(LEAST_DISTANCE * distance, axis=2)
    # Narrow the boxes until every peak has room beside its neighbours wherever they stand.
    boxes[..., LOW] = np.maximum.accumulate(boxes[..., LOW] - spacing, axis=2) + spacing
    boxes[..., HIGH] = (
        np.minimum.accumulate((boxes[..., HIGH] - spacing)[..., ::-1], axis=2)[..., ::-1] + spacing
    )
    terms = np.arange(MAX_TERMS + 1)
    # float32 could not tell closer peaks apart.
    allowed = ((distance > 1e-4).sum(axis=2) == terms - 1) & (terms <= distinct[:, None])
    return boxes, allowed @ (1 << terms)
