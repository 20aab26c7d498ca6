"""The search for times to an event, as an estimator that follows scikit-survival's conventions."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import polars as pl
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from fuzzycore.data.frames import as_frame
from fuzzycore.errors import InputError
from fuzzycore.model.outcome import Baseline, Outcome
from fuzzycore.tasks.supervised.outcomes import read_outcomes
from fuzzycore.training.survival import CONCORDANCE
from islands.base_estimator import with_documented_parameters
from islands.estimators import SupervisedEstimator


def _events_and_times(y: Any) -> tuple[pl.Series, pl.Series]:
    """The event comes first, as in scikit-survival, unless the fields' names or values say otherwise."""
    if fields := getattr(getattr(y, "dtype", None), "names", None):
        y = {name: y[name] for name in fields}
    if not (isinstance(y, dict) or hasattr(y, "columns")) or (frame := as_frame(y)).width != 2:
        raise InputError(
            "y needs two named fields, the event and the time: a structured array such as scikit-survival's "
            'Surv.from_arrays gives, a frame, or a dict such as {"event": [True, False], "time": [4.5, 7]}.'
        )
    first, second = frame.get_columns()
    is_named = second.name.lower() == "event" or first.name.lower() == "time"
    if (
        is_named
        or second.dtype == pl.Boolean
        or second.drop_nulls().n_unique() <= 2 < first.drop_nulls().n_unique()
    ):
        return second, first
    return first, second


@dataclass(frozen=True)
class Curve:
    """One row's survival or cumulative hazard over time. Call it with any times within `domain`."""

    baseline: Baseline
    risk: float
    is_survival: bool

    def __call__(self, times: Any) -> Any:
        hazards = self.risk * self.baseline.at(times)
        return np.exp(-hazards) if self.is_survival else hazards

    @property
    def x(self) -> np.ndarray:
        return np.array(self.baseline.times)

    @property
    def y(self) -> np.ndarray:
        return self(self.x)

    @property
    def domain(self) -> tuple[float, float]:
        return 0.0, self.baseline.times[-1]


@with_documented_parameters
@dataclass(kw_only=True, repr=False, eq=False)
class FuzzySurvival(SupervisedEstimator):
    """Proportional hazards for right-censored times, with fuzzy rules that each multiply the hazard by a ratio.

    `fit` searches for a Pareto front of models, from tiny to accurate, and picks one. The parameters are options
    of a regression job (docs/reference.md). Where one takes `module:name`, it also takes the object.

    Attributes
    ----------
    front_ : Front
        The models that were found, from smallest to largest. `print(front_)` shows their scores.
    model_ : Model
        The pick, `front_[front_.pick]`, which makes the predictions. `print(model_)` shows its rules.
    expected_score_ : float
        The pick's estimated concordance on new rows.
    unique_times_ : ndarray of shape (n_times,)
        The round times at which the baseline is stored. They are not the training rows' own.
    n_epochs_ : int
        How many epochs the search ran.
    n_features_in_ : int
        The number of columns seen during `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        The names of those columns. Defined only when `X` has names that are all strings.
    """

    _task = "regression"

    @property
    def unique_times_(self) -> np.ndarray:
        return np.array(self._baseline.times)

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Search for a front of models, and pick one.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_samples, n_features)
            The training rows. Columns may hold numbers, categories, dates and missing values.
        y : structured array, DataFrame or dict of shape (n_samples,)
            Two fields: whether the event happened, and the time of the event or of censoring.
        sample_weight : array-like of shape (n_samples,), default=None
            The weight of each row. None weighs all rows equally.
        groups : array-like of shape (n_samples,), default=None
            The group of each row. Validation keeps the rows of a group together.

        Returns
        -------
        self
            The fitted estimator.
        """
        events, times = _events_and_times(y)
        return self._fit(X, times, sample_weight, groups, event=events)

    def predict(self, X: Any) -> np.ndarray:
        """Predict each row's risk. The higher it is, the earlier the event is expected.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_samples, n_features)
            The rows. A frame's columns are matched by name, and an array's by position.

        Returns
        -------
        ndarray of shape (n_samples,)
            The hazard, as a multiple of that of a row on which no rule fires.
        """
        return super().predict(X)

    def predict_survival(self, X: Any, times: Any) -> np.ndarray:
        """Predict the probability that a row has had no event by each of some times.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_samples, n_features)
            The rows, as for `predict`.
        times : float or array-like of shape (n_times,)
            Times from 0 to the end of follow-up.

        Returns
        -------
        ndarray of shape (n_samples, n_times), or (n_samples,) for one time
            The probabilities.
        """
        table = self._table(X)
        return self.model_.predict_survival(table, times)

    def predict_survival_function(self, X: Any, return_array: bool = False) -> np.ndarray:
        """Predict each row's survival curve.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_samples, n_features)
            The rows, as for `predict`.
        return_array : bool, default=False
            Whether to give the curves' values at `unique_times_`, and not functions of time.

        Returns
        -------
        ndarray of shape (n_samples,), or (n_samples, n_times)
            Functions that also have their times as `x` and their values as `y`, or else those values.
        """
        return self.predict_survival(X, self.unique_times_) if return_array else self._curves(X, True)

    def predict_cumulative_hazard_function(self, X: Any, return_array: bool = False) -> np.ndarray:
        """Predict each row's cumulative hazard over time.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_samples, n_features)
            The rows, as for `predict`.
        return_array : bool, default=False
            Whether to give the curves' values at `unique_times_`, and not functions of time.

        Returns
        -------
        ndarray of shape (n_samples,), or (n_samples, n_times)
            As for `predict_survival_function`.
        """
        return np.outer(self.predict(X), self._baseline.hazards) if return_array else self._curves(X, False)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Harrell's concordance of the picked model.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_samples, n_features)
            The rows, as for `predict`.
        y : structured array, DataFrame or dict of shape (n_samples,)
            Their events and times, as for `fit`.
        sample_weight : array-like of shape (n_samples,), default=None
            The weight of each row. A pair weighs the product of its rows'.

        Returns
        -------
        float
            The share of comparable pairs in which the earlier event has the higher risk.
        """
        risks, (events, times) = self.predict(X), _events_and_times(y)
        weight = np.ones(len(risks)) if sample_weight is None else np.asarray(sample_weight, float)
        if not len(risks) == len(times) == len(weight):
            raise InputError(
                f"X has {len(risks)} rows, but y has {len(times)} and the weights {len(weight)}."
            )
        outcome = Outcome("cox", event=events.name)
        truth = read_outcomes(times.name, outcome, pl.DataFrame([events, times]), np.arange(len(times)))
        known = ~np.isnan(truth[:, 1])
        return CONCORDANCE(risks[None, known], truth[known], weight[known])

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags

    @property
    def _baseline(self) -> Baseline:
        check_is_fitted(self)
        assert self.model_.baseline
        return self.model_.baseline

    def _curves(self, X: Any, is_survival: bool) -> np.ndarray:
        baseline = self._baseline
        return np.array([Curve(baseline, risk, is_survival) for risk in self.predict(X).tolist()], object)
