"""What each kind of error costs, and the threshold that makes two classes' decisions cheapest."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from fuzzycore.data.columns.spellings import category_key
from fuzzycore.errors import InputError, unknown
from fuzzycore.model.number_text import significant
from fuzzycore.model.rule import Label

# How many standard errors cheaper another threshold must be, to be preferred to the break-even one.
_EVIDENCE = 2.0


def class_position(classes: Sequence[Label], label: Label) -> int:
    """Labels are also matched by their text in any spelling, since flags and a job file's keys are all text."""
    names = [str(each) for each in classes]
    if label in classes or str(label) in names:
        return classes.index(label) if label in classes else names.index(str(label))
    if (keys := list(map(category_key, names))).count(key := category_key(str(label))) != 1:
        raise unknown("class", str(label), names)
    return keys.index(key)


def cost_matrix(classes: Sequence[Label], costs: Mapping[Any, Any] | None) -> np.ndarray:
    """The cost of each true class (rows) and predicted class (columns). Unnamed errors cost 1.

    `costs` maps a true class to the cost of any error on it, or to a cost for each predicted class. The key
    "TRUE:PREDICTED" stands for one cell.
    """
    matrix, names = 1 - np.eye(len(classes)), [str(each) for each in classes]
    for label, given in (costs or {}).items():
        if isinstance(label, str) and label not in names:
            for name in (name for name in names if label.startswith(f"{name}:")):
                label, given = name, {label.removeprefix(f"{name}:"): given}
                break
        true = class_position(classes, label)
        cells = (
            given
            if isinstance(given, Mapping)
            else {each: given for each in classes if each != classes[true]}
        )
        for predicted, cost in cells.items():
            matrix[true, class_position(classes, predicted)] = _amount(cost)
    return matrix


def _amount(cost: Any) -> float:
    try:
        if 0 <= float(cost) < np.inf:
            return float(cost)
    except (TypeError, ValueError):
        pass
    raise InputError(f"A cost is a number of 0 or more, not {cost!r}.")


def break_even(costs: np.ndarray, positive: int) -> float:
    """The probability at which both decisions are expected to cost the same (Elkan, 2001)."""
    extra = costs.sum(axis=1) - 2 * costs.diagonal()
    if extra.min() <= 0:
        raise InputError(
            "The costs leave nothing to gain from a right prediction. Make each error cost more."
        )
    return float(extra[1 - positive] / extra.sum())


def rounded_threshold(chance: float, digits: int = 3) -> float:
    """The probability with few digits in its distance from 0 or 1, whichever is nearer."""
    nearer = significant(max(min(chance, 1 - chance), 1e-12), digits)
    return nearer if chance <= 0.5 else round(1 - nearer, 15)


def cheapest_thresholds(
    chances: np.ndarray, is_positive: np.ndarray, weight: np.ndarray, block: np.ndarray, usual: float
) -> tuple[float, np.ndarray]:
    """The threshold that these rows choose, and for each row the one that the other blocks of rows choose.

    The break-even threshold, `usual`, is the cheapest if the probabilities are true, and the cheapest on a sample
    is mostly noise. So another is taken only if it is clearly cheaper.
    """
    odds = usual / (1 - usual) * np.exp(np.arange(-40, 41) / 10)
    grid = np.unique([usual, *(rounded_threshold(each, 2) for each in odds / (1 + odds))])
    # What it costs to call a row negative, beyond calling it positive.
    extra = weight * np.where(is_positive, 1 - usual, -usual)
    blocks, steps = int(block.max()) + 1, len(grid) + 1
    cells = block * steps + np.searchsorted(grid, chances, "right")
    sums = np.array([np.bincount(cells, each, blocks * steps) for each in (extra, extra * extra)])
    sums = sums.reshape(2, blocks, steps).cumsum(axis=2)[:, :, :-1]
    total = sums.sum(axis=1, keepdims=True)
    costs, squares = np.concatenate([total - sums, total], axis=1)
    best, own, each = costs.argmin(axis=1), int(np.searchsorted(grid, usual)), np.arange(blocks + 1)
    error = np.sqrt(np.abs(squares[each, best] - squares[:, own]))
    chosen = np.where(costs[:, own] - costs[each, best] > _EVIDENCE * error + 1e-9, grid[best], usual)
    return float(chosen[-1]), chosen[block]
