"""How far the distributions in a table lie from those in the training rows."""

from collections.abc import Sequence
from dataclasses import replace
from math import floor, log10, sqrt

import numpy as np

from fuzzycore.model.model import Model
from fuzzycore.model.summary import LEAST_ROWS, Bins, Summary
from fuzzycore.model.variable import Variable

SMALL_SHIFT, LARGE_SHIFT = 0.1, 0.25  # the usual marks for the population stability index
_BINS, _MOST_CATEGORIES, _ROWS_FOR_EDGES = 10, 20, 20_000


def score_columns(model: Model, scores: np.ndarray) -> tuple[list[Variable], np.ndarray]:
    """What stands for the score, and its values as (columns, rows).

    That is the positive class's probability, or the predicted one of more classes, or each predicted number.
    """
    if len(model.classes) == 2:
        name = f"p({model.classes[model.positive_at]})"
        return [Variable(name, name)], model.probabilities(scores)[[model.positive_at]]
    if model.classes:
        labels = tuple(map(str, model.classes))
        return [Variable(model.target, model.target, "category", categories=labels)], model.decisions(scores)[
            None
        ]
    return [Variable(name, name) for name in model.targets], model.responses(scores)


def make_bins(variable: Variable, values: np.ndarray, weight: np.ndarray | None = None) -> Bins:
    """Bins for a variable's values, with their counts. `weight` is how many rows each stands for."""
    if variable.is_category:
        counts = np.bincount(values[values >= 0].astype(int), minlength=len(variable.categories))
        common = [
            at for at in np.argsort(-counts, kind="stable")[:_MOST_CATEGORIES] if counts[at] >= LEAST_ROWS
        ]
        names = tuple(variable.categories[at] for at in common)
        empty = Bins(variable.name, (0,) * (len(names) + 1), categories=names)
    else:
        some = values[:: 1 + len(values) // _ROWS_FOR_EDGES]
        edges = _edges(np.sort(some[np.isfinite(some)]))
        empty = Bins(variable.name, (0,) * (len(edges) + 1), edges)
    return with_counts(empty, counts_in(empty, variable, values, weight))


def distributions(model: Model, values: np.ndarray, scores: np.ndarray) -> Summary:
    """A summary of rows with these values of the model's variables, and these scores."""
    variables = tuple(map(make_bins, model.variables, values.T))
    return Summary(len(values), variables, tuple(map(make_bins, *score_columns(model, scores))))


def with_counts(bins: Bins, counts: np.ndarray) -> Bins:
    *known, missing = counts.round().astype(int).tolist()
    return replace(bins, counts=tuple(known), missing=missing)


def _edges(ordered: np.ndarray) -> tuple[float, ...]:
    """Round numbers near the deciles. They come from no single row, and each bin has LEAST_ROWS rows or more."""
    count, edges, done = len(ordered), list[float](), 0
    for decile in range(1, _BINS) if count else ():
        value = ordered[count * decile // _BINS]
        # Where many rows share the decile's value, the edge may be needed just below them.
        for side in ("right", "left"):
            above = int(ordered.searchsorted(value, side))
            if not (done + LEAST_ROWS <= above <= count - LEAST_ROWS):
                continue
            further = ordered[min(above + max(count // 50, 2), count - LEAST_ROWS)]
            edge = _roundest(float(ordered[above - 1]), float(ordered[above] if side == "left" else further))
            if edge is not None:
                edges.append(edge)
                done = int(ordered.searchsorted(edge, "right"))
                break
    return tuple(edges)


def _roundest(low: float, high: float) -> float | None:
    """The number with the fewest digits between these two, unless they differ by rounding errors alone."""
    size = max(abs(low), abs(high))
    if high - low <= 1e-12 * size or not 1e-280 < size < 1e300:
        return None
    for power in range(floor(log10(size)), floor(log10(high - low)) - 2, -1):
        if low < (number := float(f"{round((low + high) / 2 / 10.0**power)}e{power}")) < high:
            return number
    return None


def places_in(bins: Bins, variable: Variable, values: np.ndarray) -> np.ndarray:
    """Each row's bin. That of missing values comes last."""
    missing = np.isnan(values)
    if variable.is_category:
        position = {name: at for at, name in enumerate(bins.categories)}
        # An unseen category is -1, so it takes the last entry.
        lookup = np.array(
            [*(position.get(name, len(position)) for name in variable.categories), len(position)]
        )
        places = lookup[np.where(missing, 0, values).astype(int)]
    else:
        places = np.zeros(len(values), np.min_scalar_type(len(bins.counts)))
        for edge in bins.edges:
            places += values > edge
    places[missing] = len(bins.counts)
    return places


def counts_in(
    bins: Bins, variable: Variable, values: np.ndarray, weight: np.ndarray | None = None
) -> np.ndarray:
    return np.bincount(places_in(bins, variable, values), weight, len(bins.counts) + 1)


def _both(bins: Bins, counts: np.ndarray) -> np.ndarray:
    """The counts then and now, as (2, bins), of the bins that have a row in either."""
    both = np.array([[*bins.counts, bins.missing], counts], float)
    return both[:, both.any(axis=0)]


def stability_index(bins: Bins, counts: np.ndarray) -> float:
    """The population stability index. An empty bin counts as half a row, so that the index stays finite."""
    both = _both(bins, counts)
    totals = both.sum(axis=1, keepdims=True)
    shares = both / totals
    # In a few rows, half a row is a large share. An empty bin must not then look fuller than it was.
    then, now = np.where(both > 0, shares, np.minimum(0.5 / totals, shares[::-1]))
    return float(((now - then) * np.log(now / then)).sum())


def chance_level(bins: Bins, counts: np.ndarray) -> float:
    """The index that chance alone passes one time in a hundred, with so few rows (Yurdakul, 2018)."""
    both = _both(bins, counts)
    freedom = max(both.shape[1] - 1, 1)
    # Wilson and Hilferty's approximation of the chi-squared quantile.
    quantile = freedom * (1 - 2 / (9 * freedom) + 2.326 * sqrt(2 / (9 * freedom))) ** 3
    return float(quantile * (1 / both.sum(axis=1)).sum())


def shift_word(pairs: Sequence[tuple[Bins, np.ndarray]]) -> str:
    """The verdict on the bins that have shifted most: "stable", "small shift" or "large shift"."""
    found = [(stability_index(*pair), chance_level(*pair)) for pair in pairs]
    index = max((index for index, chance in found if index > chance), default=0.0)
    return "large shift" if index >= LARGE_SHIFT else "small shift" if index >= SMALL_SHIFT else "stable"
