"""Aggregates of the rows. A page is passed around, so no bar or mean on it describes only a few of them."""

from math import ceil, floor, log10
from typing import Any

import numpy as np

from fuzzycore.errors import InputError
from fuzzycore.model.model import Model
from fuzzycore.model.variable import Variable
from fuzzycore.training.measures import MEASURES, confusion
from islands.report.dataset import Dataset

LEAST_ROWS = 5
_BARS = 24
_CALIBRATION_BINS = 12


def central_range(values: np.ndarray) -> tuple[float, float] | None:
    """The range of the middle 99% of the values that are not missing."""
    known = values[~np.isnan(values)]
    return tuple(np.quantile(known, [0.005, 0.995]).tolist()) if len(known) else None


def histogram(values: np.ndarray, low: float, high: float, groups: np.ndarray) -> dict[str, list]:
    """Round edges, and each group's count between them. The outer bars take in the values beyond them."""
    known = ~np.isnan(values)
    values, groups, count = values[known], groups[known], int(groups.max()) + 1
    rough = (high - low) / _BARS or 1
    step = next(size for each in (1, 2, 5, 10) if (size := each * 10.0 ** floor(log10(rough))) >= rough)
    shift = 0.0
    if len(values) and (values % 1 == 0).all():
        step, shift = max(step, 1), 0.5
    first = floor((low + shift) / step)
    edges = np.arange(first, max(ceil((high + shift) / step), first + 1) + 1) * step - shift
    bars = np.searchsorted(edges[1:-1], values, "right")
    counts = np.bincount(bars * count + groups, minlength=(len(edges) - 1) * count).reshape(-1, count)
    if len(values) < LEAST_ROWS:
        return {"edges": [edges[0].item(), edges[-1].item()], "counts": [[0] * count]}
    starts = _merged(counts.sum(axis=1))
    return {"edges": edges[[*starts, -1]].tolist(), "counts": np.add.reduceat(counts, starts).tolist()}


def _merged(sizes: np.ndarray) -> list[int]:
    """The first bin of each group of neighbouring bins, grouped so that each is empty or has LEAST_ROWS rows."""
    starts, held, left = list[int](), 0, int(sizes.sum())
    for at, size in enumerate(sizes.tolist()):
        if not starts or (held == 0 and left >= LEAST_ROWS) or (held >= LEAST_ROWS and left >= LEAST_ROWS):
            starts.append(at)
            held = 0
        held, left = held + size, left - size
    return starts


def by_category(variable: Variable, dataset: Dataset) -> list[tuple[str, list[int]]]:
    """Each group's count in the categories that have enough rows, commonest first."""
    codes, groups = dataset.values[variable.name], dataset.groups
    categories = dataset.categories[variable.name]
    seen, count = codes >= 0, max(dataset.n_classes, 1)
    cells = codes[seen].astype(np.int64) * count + groups[seen]
    counts = np.bincount(cells, minlength=len(categories) * count).reshape(-1, count)
    common = [at for at in np.argsort(-counts.sum(axis=1), kind="stable") if counts[at].sum() >= LEAST_ROWS]
    return [(categories[at], counts[at].tolist()) for at in common[:_BARS]]


def performance(model: Model, dataset: Dataset) -> dict[str, Any]:
    """What each rule covers of the rows, and the model's confusion matrix or residuals on them."""
    scores, firing, *_ = dataset.infer(model, firing=True)
    truth, weight = dataset.truth, dataset.weight
    found: dict[str, Any] = {"rows": len(truth), "coverage": []}
    for covered in firing >= 0.5:
        inside = truth[covered]
        if len(inside) < LEAST_ROWS:
            composition = None
        elif model.classes:
            composition = np.bincount(inside, minlength=len(model.classes)).tolist()
        else:
            composition = _rounded(inside.mean())
        found["coverage"].append((len(inside), composition))
    found["uncovered"] = int(np.count_nonzero(~firing.any(axis=0)))
    if model.classes:
        counts = confusion(scores, truth, weight)
        # Most cells are empty when there are many classes.
        cells = [(int(row), int(at), round(counts[row, at].item(), 2)) for row, at in np.argwhere(counts)]
        return found | {"confusion": cells, "measured": MEASURES["accuracy"](scores, truth, weight)}
    # An imported system may give a missing value where no rule fires.
    answered = np.isfinite(scores[0])
    if not answered.any():
        raise InputError(f"The model gives no number on any of {dataset.source}.")
    scores, truth, weight = scores[:, answered], truth[answered], weight[answered]
    residuals = truth - scores[0]
    reach = np.quantile(np.abs(residuals), 0.99).item() or 1.0
    return found | {
        "unanswered": int(np.count_nonzero(~answered)),
        "residuals": histogram(residuals, -reach, reach, dataset.groups[answered]),
        "bands": _calibration_bins(scores[0], truth, weight),
        "measured": MEASURES["rmse"](scores, truth, weight),
    }


def _calibration_bins(predicted: np.ndarray, truth: np.ndarray, weight: np.ndarray) -> list[list[float]]:
    """For each bin of predictions: the mean prediction, the mean target and the residuals' standard deviation."""
    if len(truth) < LEAST_ROWS:
        return []
    cuts = np.unique(np.quantile(predicted, np.linspace(0, 1, _CALIBRATION_BINS + 1)[1:-1], method="lower"))
    band = np.searchsorted(cuts, predicted)
    band = np.searchsorted(_merged(np.bincount(band)), band, "right") - 1
    total, unit = np.bincount(band, weight), np.abs(truth - predicted).max() or 1.0
    x, y, square = (
        np.bincount(band, weight * each)[total > 0] / total[total > 0]
        for each in (predicted, truth, ((truth - predicted) / unit) ** 2)
    )
    spread = unit * np.sqrt(np.maximum(square - ((y - x) / unit) ** 2, 0))
    return [list(map(_rounded, line)) for line in zip(x, y, spread, strict=True)]


def _rounded(value: float) -> float:
    return float(f"{value:.7g}")
