"""A linear model of all columns, validated on the same folds as the rules, for a report to compare them with."""

import warnings
from collections.abc import Callable

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import GammaRegressor, HuberRegressor, LogisticRegression, PoissonRegressor, Ridge

from fuzzycore.model.summary import LEAST_ROWS
from fuzzycore.tasks.supervised.examples import Examples
from fuzzycore.tasks.supervised.learner import Learner
from fuzzycore.tasks.supervised.options import SupervisedOptions
from fuzzycore.tasks.supervised.results import FrontBuilder
from fuzzycore.tasks.supervised.scoring import choose_measure
from fuzzycore.training.losses.poisson import counts_and_exposures
from fuzzycore.training.survival import breslow

# From the rows to learn from, their columns and a ridge penalty, to a function that answers for other rows.
Fit = Callable[[Examples, np.ndarray, float], Callable[[np.ndarray], np.ndarray]]

_PENALTIES = (1.0, 30.0)
_MOST_CATEGORIES = 100  # of one column
# A fold learns from so many rows that rows times columns times classes is this, and from no fewer than _LEAST_ROWS.
_MOST_WORK, _LEAST_ROWS = 2_000_000, 5000


def baseline_name(examples: Examples) -> str:
    return _METHODS["classes" if examples.target.classes else examples.target.outcome.loss][0]


def linear_estimates(examples: Examples, settings: SupervisedOptions) -> dict[str, float]:
    """The figures that a model has in its row of the front. The penalty is the best on these very rows."""
    learner = Learner(examples, settings)
    builder = FrontBuilder(learner, choose_measure(examples.target, settings, learner.loss), settings)
    loss, weight = builder.measures[learner.loss.measure.name]
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        answers = held_out_answers(examples)
    return builder.estimate(min(answers, key=lambda each: loss(each, builder.truth, weight))).figures


def held_out_answers(examples: Examples) -> np.ndarray:
    """As (penalties, scores, validated rows)."""
    target, folds = examples.target, examples.fold[examples.fold >= 0]
    fit, scores = _METHODS["classes" if target.classes else target.outcome.loss][1], len(target.classes) or 1
    columns, answers = _Columns(examples), np.empty((len(_PENALTIES), scores, len(folds)))
    most = max(_MOST_WORK // (columns.of(examples.values[:1]).shape[1] * max(scores - 1, 1)), _LEAST_ROWS)
    for fold in np.unique(folds):
        seen = examples.take(np.flatnonzero(examples.fold != fold)[:most])
        known, unseen = columns.of(seen.values), columns.of(examples.values[examples.fold == fold])
        for at, penalty in enumerate(_PENALTIES):
            answers[at][:, folds == fold] = fit(seen, known, penalty)(unseen)
    return answers


class _Columns:
    """Numbers are standardised, with the median and a flag for a missing one. Each common category is a flag."""

    def __init__(self, examples: Examples) -> None:
        self.readers: list[tuple[np.ndarray | None, float, float, bool]] = []
        for variable, values in zip(examples.variables, examples.values.T, strict=True):
            common, spread = None, 1.0
            if variable.is_category:
                counts = np.bincount(values[values >= 0].astype(int))
                common = np.argsort(-counts, kind="stable")[
                    : min(_MOST_CATEGORIES, (counts >= LEAST_ROWS).sum())
                ]
            else:
                size = np.nanmax(np.abs(values)) or 1.0
                spread = size * np.nanstd(values / size) or 1.0
            self.readers.append((common, variable.fill, spread, bool(np.isnan(values).any())))

    def of(self, rows: np.ndarray) -> np.ndarray:
        parts = [np.zeros(len(rows))]
        for (common, middle, spread, has_missing), values in zip(self.readers, rows.T, strict=True):
            parts.append(
                np.nan_to_num((values - middle) / spread) if common is None else values[:, None] == common
            )
            parts += [np.isnan(values)] * has_missing
        return np.column_stack(parts)


def _weights(rows: Examples) -> np.ndarray:
    return rows.training_weight / rows.training_weight.mean()


def _logistic(rows: Examples, columns: np.ndarray, penalty: float) -> Callable[[np.ndarray], np.ndarray]:
    # One faint typical row of each class keeps a class that these rows lack.
    count = len(rows.target.classes)
    columns, truth = (
        np.vstack([columns, np.zeros((count, columns.shape[1]))]),
        np.append(rows.truth, range(count)),
    )
    model = LogisticRegression(C=1 / penalty, max_iter=200).fit(
        columns, truth, np.append(_weights(rows), [0.1] * count)
    )
    return lambda new: np.log(model.predict_proba(new).T + 1e-15)


def _unbounded(rows: Examples, columns: np.ndarray, penalty: float) -> Callable[[np.ndarray], np.ndarray]:
    """Squared, Huber or pinball loss, the last by iteratively reweighted least squares."""
    outcome, middle = rows.target.outcome, np.median(rows.truth)
    size = np.abs(rows.truth - middle).mean() or 1.0
    truth, weight = (rows.truth - middle) / size, _weights(rows)
    model = (HuberRegressor(alpha=penalty) if outcome.loss == "huber" else Ridge(penalty)).fit(
        columns, truth, weight
    )
    for _ in range(30) if (quantile := outcome.quantile) else ():
        misses = truth - model.predict(columns)
        model.fit(columns, truth, weight * np.abs(quantile - (misses < 0)) / np.maximum(np.abs(misses), 1e-3))
    return lambda new: middle + size * model.predict(new)


def _log_linear(
    regressor: type, columns: np.ndarray, truth: np.ndarray, weight: np.ndarray, penalty: float
) -> Callable[[np.ndarray], np.ndarray]:
    mean = np.average(truth, weights=weight) or 1e-300
    model = regressor(alpha=penalty / len(truth), solver="newton-cholesky").fit(
        columns, truth / mean + 1e-12, weight
    )
    return lambda new: mean * model.predict(new)


def _poisson(rows: Examples, columns: np.ndarray, penalty: float) -> Callable[[np.ndarray], np.ndarray]:
    counts, exposures = counts_and_exposures(rows.truth)
    return _log_linear(PoissonRegressor, columns, counts / exposures, _weights(rows) * exposures, penalty)


def _gamma(rows: Examples, columns: np.ndarray, penalty: float) -> Callable[[np.ndarray], np.ndarray]:
    return _log_linear(GammaRegressor, columns, rows.truth, _weights(rows), penalty)


def _cox(rows: Examples, columns: np.ndarray, penalty: float) -> Callable[[np.ndarray], np.ndarray]:
    """Breslow's baseline and a Poisson regression in turn, which converge to Cox's estimate."""
    risks, weight = np.ones(len(columns)), _weights(rows)
    for _ in range(4):
        exposures = np.interp(rows.truth[:, 1], *breslow(risks, rows.truth, weight)).clip(1e-12)
        answer = _log_linear(
            PoissonRegressor, columns, rows.truth[:, 0] / exposures, weight * exposures, penalty
        )
        risks = answer(columns)
    return answer


_METHODS: dict[str, tuple[str, Fit]] = {
    "classes": ("logistic regression", _logistic),
    "squared": ("ridge regression", _unbounded),
    "huber": ("Huber regression", _unbounded),
    "quantile": ("quantile regression", _unbounded),
    "poisson": ("Poisson regression", _poisson),
    "gamma": ("gamma regression", _gamma),
    "cox": ("Cox regression", _cox),
}
