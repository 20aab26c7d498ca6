"""Aggregates of the rows. A page is passed around, so no bar or mean on it describes only a few of them."""

from dataclasses import astuple
from math import ceil, floor, log10
from typing import Any

import numpy as np

from fuzzycore.errors import InputError
from fuzzycore.evaluation.evaluator import tally_for
from fuzzycore.model.model import Model
from fuzzycore.model.number_text import significant
from fuzzycore.model.summary import LEAST_ROWS
from fuzzycore.model.variable import Variable
from fuzzycore.plots.front_axes import measure_words
from fuzzycore.statistics.costs import cost_matrix
from islands.report.dataset import Dataset

_BARS = 24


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
    """What each rule covers of the rows, and a regressor's residuals on them."""
    scores, firing, *_ = dataset.infer(model, firing=True)
    truth = dataset.truth
    found: dict[str, Any] = {"rows": len(truth), "coverage": []}
    for covered in firing >= 0.5:
        inside = truth[covered]
        if len(inside) < LEAST_ROWS:
            composition = None
        elif model.classes:
            composition = np.bincount(inside, minlength=len(model.classes)).tolist()
        else:
            composition = _rounded(_mean_outcome(model, inside))
        found["coverage"].append((len(inside), composition))
    found["uncovered"] = int(np.count_nonzero(~firing.any(axis=0)))
    if model.classes or model.baseline:
        return found
    predicted = model.responses(scores[0])
    residuals = truth - predicted if truth.ndim == 1 else truth[:, 0] - predicted * truth[:, 1]
    # An imported system may give a missing value where no rule fires.
    answered = np.isfinite(residuals)
    if not answered.any():
        raise InputError(f"The model gives no number on any of {dataset.source}.")
    reach = np.quantile(np.abs(residuals[answered]), 0.99).item() or 1.0
    return found | {
        "unanswered": int(np.count_nonzero(~answered)),
        "residuals": histogram(residuals[answered], -reach, reach, dataset.groups[answered]),
    }


def _mean_outcome(model: Model, truth: np.ndarray) -> float:
    """The mean, or the count for a unit of exposure, or the share of rows with an event."""
    if truth.ndim == 1:
        return truth.mean()
    return truth[:, 0].mean() if model.baseline else truth[:, 0].sum() / truth[:, 1].sum()


def errors(model: Model, dataset: Dataset, costs: Any) -> dict[str, Any]:
    """The calibration and the confusion matrix. Rows that the model has not seen also give measures and thresholds."""
    scores, most = dataset.infer(model).scores, len(dataset.truth)
    tally = tally_for(model, cost_matrix(model.classes, costs), most)
    answers = scores if model.classes else model.responses(scores[0])
    answered = np.isfinite(scores[0])
    tally.add(answers[..., answered], dataset.truth[answered], dataset.weight[answered])
    figures = tally.figures()
    counts = np.array(figures.get("confusion", [[0]]))
    # Most cells are empty when there are many classes.
    cells = [(int(row), int(at), round(counts[row, at].item(), 2)) for row, at in np.argwhere(counts)]
    bins = [list(map(_rounded, astuple(each))) for each in figures["calibration"]]
    found = {"errors": {"source": dataset.source, "calibration": bins, "confusion": cells}}
    if dataset.is_training or most < LEAST_ROWS:
        return found
    tested = [(measure_words(name), tuple(map(float, each))) for name, each in figures["measures"].items()]
    return found | {"tested": tested, "thresholds": figures.get("thresholds")}


def _rounded(value: float) -> float:
    return significant(value, 7)
