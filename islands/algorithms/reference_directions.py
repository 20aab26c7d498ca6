"""Reference directions in objective space, and which one a point belongs to."""

from functools import cache
from itertools import combinations, count
from math import comb

import numpy as np

# Under a preference, directions keep this much of their spread around the preferred one.
_FOCUS = 0.3


@cache
def directions(objectives: int, wanted: int) -> np.ndarray:
    """Evenly spread vectors that each sum to 1, as (wanted, objectives).

    They are Das and Dennis's largest lattice that fits, with smaller lattices inside it for the rest, as
    in NSGA-III. Neighbours stand near each other, so a slice is a region.
    """
    layers, left, scale = [], wanted, 1.0
    while left:
        divisions = next(more for more in count(2) if comb(objectives + more - 1, more) > left) - 1
        layers.append(scale * _lattice(objectives, divisions)[:left] + (1 - scale) / objectives)
        left, scale = left - len(layers[-1]), scale / 2
    spread = np.concatenate(layers)
    if objectives == 2:
        return spread[spread[:, 0].argsort()]
    return spread[
        np.angle(spread @ np.exp(2j * np.pi * np.arange(objectives) / objectives)).argsort(kind="stable")
    ]


def _lattice(objectives: int, divisions: int) -> np.ndarray:
    cuts = np.array(list(combinations(range(divisions + objectives - 1), objectives - 1)))
    return (np.diff(cuts, prepend=-1, append=divisions + objectives - 1) - 1) / divisions


def focused(spread: np.ndarray, preferred: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The directions drawn together around a preferred one, and those of the old ones that now lie outside."""
    corner = (1 - _FOCUS) * preferred / preferred.sum()
    return corner + _FOCUS * spread, spread[(spread < corner).any(axis=1)]


def along(points: np.ndarray, spread: np.ndarray) -> np.ndarray:
    """How far each point lies along each direction. It is greatest for the nearest direction."""
    # einsum, unlike BLAS, gives the same bits whatever the number of threads.
    return np.einsum("pm,dm->pd", points, spread / np.sqrt(np.square(spread).sum(axis=1, keepdims=True)))
