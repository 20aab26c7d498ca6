"""The search as scikit-learn estimators."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import polars as pl
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.metrics import r2_score
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from fuzzycore.data.columns.interpretation import Table, interpret
from fuzzycore.data.frames import as_frame, as_series
from fuzzycore.data.options import ReadOptions
from fuzzycore.errors import InputError
from fuzzycore.model.model import Model
from islands.base_estimator import SearchEstimator, with_documented_parameters
from islands.service.tasks.supervised import learning_task

# What NumPy and pandas make of a missing value when they turn labels into text.
_MISSING_AS_TEXT = ("", "nan", "NaN", "<NA>", "NaT")


def _one_column(y: Any) -> Any:
    """A target of shape (n, 1) as its one column, with scikit-learn's usual warning."""
    if isinstance(y, list) and y and isinstance(y[0], list | tuple | np.ndarray):
        y = np.array(y, object)
    if len(shape := getattr(y, "shape", ())) < 2:
        return y
    column_or_1d(np.empty((0, *shape[1:])), warn=True)
    return (
        y.iloc[:, 0]
        if hasattr(y, "iloc")
        else y[:, 0]
        if isinstance(y, np.ma.MaskedArray | pl.DataFrame)
        else np.asarray(y)[:, 0]
    )


def _under_a_new_name(column: pl.Series, name: str, frame: pl.DataFrame) -> pl.Series:
    """The column under this name, with primes added if the frame has a column of that name."""
    while name in frame.columns:
        name += "'"
    if len(column) != frame.height:
        raise InputError(f"X has {frame.height} rows, but {name} has {len(column)}.")
    return column.alias(name)


@dataclass(kw_only=True, repr=False, eq=False)
class SupervisedEstimator(SearchEstimator):
    start_from: Model | str | None = None
    objectives: Sequence[str | Callable] | None = None
    column_costs: Mapping[str, float] | None = None
    prior_rules: Sequence[str] | None = None
    max_conditions: int | None = None
    monotone: Mapping[str, str] | None = None
    require: Sequence[str] | None = None
    folds: int | None = None
    ordered_by: str | None = None

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Search for a front of models, and pick one.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_samples, n_features)
            The training rows. Columns may hold numbers, categories, dates and missing values.
        y : array-like of shape (n_samples,)
            The target.
        sample_weight : array-like of shape (n_samples,), default=None
            The weight of each row. None weighs all rows equally.
        groups : array-like of shape (n_samples,), default=None
            The group of each row. Validation keeps the rows of a group together.

        Returns
        -------
        self
            The fitted estimator.
        """
        return self._fit(X, y, sample_weight, groups)

    def _fit(self, X: Any, y: Any, sample_weight: Any, groups: Any, **more: Any) -> Self:
        """`more` has the exposures or the events, as values or as the name of a column of X."""
        if y is None:
            raise InputError(f"{type(self).__name__} requires y to be passed, but the target y is None.")
        frame = as_frame(X)
        are_named = frame.columns != [f"x{at}" for at in range(frame.width)] or isinstance(X, pl.DataFrame)
        validate_data(
            self,
            X if hasattr(X, "iloc") else frame if are_named else np.empty((0, frame.width)),
            skip_check_array=True,
        )
        y = _one_column(y)
        name, inputs = getattr(y, "name", None), frame.columns
        target = _under_a_new_name(self._target(y), name if isinstance(name, str) and name else "y", frame)
        roles = {"target": target}
        for role, name, values in (("weights", "row weight", sample_weight), ("groups", "row group", groups)):
            if values is not None:
                roles[role] = _under_a_new_name(as_series(values, name), name, frame)
        named = {role: name for role, name in more.items() if isinstance(name, str)}
        for role, values in more.items():
            if values is not None and role not in named:
                name = getattr(values, "name", None)
                name = name if isinstance(name, str) and name not in ("", target.name, *inputs) else role
                roles[role] = _under_a_new_name(as_series(values, name), name, frame.hstack([target]))
        job = self._job(**named, **{role: column.name for role, column in roles.items()})
        table = self._interpreted(frame, roles, job.read)
        with self._searched(job, learning_task(table, job.task_options, job.search_options, inputs)):
            self.model_ = self.front_[self.front_.pick]
            self.expected_score_ = self.model_.score.expected
        return self

    def predict(self, X: Any) -> np.ndarray:
        """Predict with the picked model.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_samples, n_features)
            The rows. A frame's columns are matched by name, and an array's by position.

        Returns
        -------
        ndarray of shape (n_samples,)
            The prediction for each row.
        """
        table = self._table(X)
        return self.model_.predict(table)

    @property
    def feature_importances_(self) -> np.ndarray:
        check_is_fitted(self)
        importances = self.model_.importances
        shares = np.array([importances.get(column, 0.0) for column in self.model_.columns])
        return shares / (shares.sum() or 1)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _target(self, y: Any) -> pl.Series:
        return as_series(y, "y")

    def _interpreted(self, frame: pl.DataFrame, roles: dict[str, pl.Series], options: ReadOptions) -> Table:
        """The table to learn from. A numeric target is parsed like the inputs; weights and groups are not."""
        table = interpret(frame.hstack([roles.pop("target")]), options)
        return Table(table.frame.hstack(list(roles.values())), table.notations)

    def _table(self, X: Any) -> Any:
        if "model_" not in vars(self):
            check_is_fitted(self)
        if isinstance(X, np.ndarray) and X.ndim == 2 and X.shape[1] != self.n_features_in_:
            expected = f"{type(self).__name__} is expecting {self.n_features_in_} features as input"
            raise InputError(f"X has {X.shape[1]} features, but {expected}.")
        return X


@dataclass(kw_only=True, repr=False, eq=False)
class _FuzzyEstimator(SupervisedEstimator):
    kind: str | None = None
    method: str | None = None
    method_options: Mapping[str, float] | None = None
    scoring: str | None = None


@with_documented_parameters
@dataclass(kw_only=True, repr=False, eq=False)
class FuzzyClassifier(ClassifierMixin, _FuzzyEstimator):
    """A classifier of fuzzy rules, which by default vote for classes.

    `fit` searches for a Pareto front of models, from tiny to accurate, and picks one. The parameters are the
    options of a classification job (docs/reference.md). Where one takes `module:name`, it also takes the object.

    Attributes
    ----------
    front_ : Front
        The models that were found, from smallest to largest. `print(front_)` shows their scores.
    model_ : Model
        The pick, `front_[front_.pick]`, which makes the predictions. `print(model_)` shows its rules.
    expected_score_ : float
        The pick's estimated accuracy on new rows, or its estimate by `scoring`.
    feature_importances_ : ndarray of shape (n_features_in_,)
        Each column's share of what moves the training rows' scores away from the typical row's. They add up to 1,
        unless the pick has no rules.
    n_epochs_ : int
        How many epochs the search ran.
    n_features_in_ : int
        The number of columns seen during `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        The names of those columns. Defined only when `X` has names that are all strings.
    classes_ : ndarray of shape (n_classes,)
        The class labels, in the order of the columns of `predict_proba`.
    """

    _task = "classification"

    positive: Any = None
    class_weight: str | Mapping[Any, float] | None = None
    threshold: float | None = None
    costs: Mapping[Any, float | Mapping[Any, float]] | None = None

    @property
    def classes_(self) -> np.ndarray:
        classes = self.model_.classes
        return (
            np.array([self._labels[label] for label in classes], object)
            if self._labels
            else np.array(classes)
        )

    def predict(self, X: Any) -> np.ndarray:
        """Predict classes with the picked model.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_samples, n_features)
            The rows. A frame's columns are matched by name, and an array's by position.

        Returns
        -------
        ndarray of shape (n_samples,)
            One of `classes_` for each row.
        """
        predicted = super().predict(X)
        return self.classes_[np.searchsorted(self.model_.classes, predicted)] if self._labels else predicted

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The accuracy of the picked model.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_samples, n_features)
            The rows. A frame's columns are matched by name, and an array's by position.
        y : array-like of shape (n_samples,)
            The true classes.
        sample_weight : array-like of shape (n_samples,), default=None
            The weight of each row.

        Returns
        -------
        float
            The weighted share of rows whose class is predicted correctly.
        """
        if not self._labels:
            return super().score(X, y, sample_weight)
        return float(np.average(self.predict(X) == np.asarray(y, object), weights=sample_weight))

    def predict_proba(self, X: Any) -> np.ndarray:
        """Predict class probabilities with the picked model.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_samples, n_features)
            The rows. A frame's columns are matched by name, and an array's by position.

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            The probability of each of `classes_`, for each row.
        """
        table = self._table(X)
        return self.model_.predict_proba(table)

    def _target(self, y: Any) -> pl.Series:
        """The labels as a model can store them: text, numbers or booleans.

        Any other label, such as an interval, becomes its text, and `_labels` maps that back to the original.
        """
        y = list(y) if isinstance(y, Iterator) else y
        labels, self._labels = as_series(y, "y"), None
        if labels.dtype.is_float():
            check_classification_targets(labels.drop_nulls().to_numpy())
        if labels.dtype == pl.String:
            labels = labels.set(labels.is_in(_MISSING_AS_TEXT), None)
        if labels.dtype == pl.String or (labels.dtype.is_temporal() and labels.dtype != pl.Duration):
            labels, rows = labels.cast(pl.String), labels.arg_unique().to_list()
            given = {
                labels[row]: y.iloc[row] if hasattr(y, "iloc") else y[row]
                for row in rows
                if labels[row] is not None
            }
            self._labels = None if all(isinstance(label, str) for label in given.values()) else given
        return labels

    def _interpreted(self, frame: pl.DataFrame, roles: dict[str, pl.Series], options: ReadOptions) -> Table:
        """Missing-value codes apply to the labels only if they name the target: with gaps=0, a class may be 0."""
        target = roles["target"]
        if isinstance(options.gaps, dict) and target.name in options.gaps:
            return super()._interpreted(frame, roles, options)
        table = interpret(frame, options)
        return Table(table.frame.hstack(list(roles.values())), table.notations)


@with_documented_parameters
@dataclass(kw_only=True, repr=False, eq=False)
class FuzzyRegressor(RegressorMixin, _FuzzyEstimator):
    """A regressor of fuzzy rules, which by default add amounts to a starting value.

    `fit` searches for a Pareto front of models, from tiny to accurate, and picks one. The parameters are the
    options of a regression job (docs/reference.md). Where one takes `module:name`, it also takes the object.

    Attributes
    ----------
    front_ : Front
        The models that were found, from smallest to largest. `print(front_)` shows their scores.
    model_ : Model
        The pick, `front_[front_.pick]`, which makes the predictions. `print(model_)` shows its rules.
    expected_score_ : float
        The pick's estimated RMSE on new rows or, with another `loss`, that loss's own measure.
    feature_importances_ : ndarray of shape (n_features_in_,)
        Each column's share of what moves the training rows' scores away from the typical row's. They add up to 1,
        unless the pick has no rules.
    n_epochs_ : int
        How many epochs the search ran.
    n_features_in_ : int
        The number of columns seen during `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        The names of those columns. Defined only when `X` has names that are all strings.
    """

    _task = "regression"

    loss: str | None = None
    quantile: float | None = None
    keep_extremes: bool | None = None

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None, exposure: Any = None
    ) -> Self:
        """Search for a front of models, and pick one.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_samples, n_features)
            The training rows. Columns may hold numbers, categories, dates and missing values.
        y : array-like of shape (n_samples,)
            The target.
        sample_weight : array-like of shape (n_samples,), default=None
            The weight of each row. None weighs all rows equally.
        groups : array-like of shape (n_samples,), default=None
            The group of each row. Validation keeps the rows of a group together.
        exposure : array-like of shape (n_samples,) or str, default=None
            The time or size that each count was taken over, or their column in `X`. It implies Poisson loss.

        Returns
        -------
        self
            The fitted estimator.
        """
        return self._fit(X, y, sample_weight, groups, exposure=exposure)

    def predict(self, X: Any, exposure: Any = None) -> np.ndarray:
        """Predict with the picked model.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_samples, n_features)
            The rows. A frame's columns are matched by name, and an array's by position.
        exposure : array-like of shape (n_samples,), float or str, default=None
            After a fit with exposures: each row's, or their column in `X`. None means one unit, which gives the rate.

        Returns
        -------
        ndarray of shape (n_samples,)
            The prediction for each row.
        """
        table = self._table(X)
        return self.model_.predict(table, exposure)

    def predict_interval(self, X: Any, coverage: float | None = None, exposure: Any = None) -> np.ndarray:
        """Predict an interval for each row, from the errors that models of the pick's size made on held-out rows.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_samples, n_features)
            The rows, as for `predict`.
        coverage : float, default=None
            The share of new rows whose outcome should lie within their interval. None means 0.9, but for a
            type-2 model the interval that its terms allow.
        exposure : array-like of shape (n_samples,), float or str, default=None
            As for `predict`.

        Returns
        -------
        ndarray of shape (n_samples, 2)
            The lower and the upper end.
        """
        table = self._table(X)
        return self.model_.predict_interval(table, coverage, exposure)

    def score(self, X: Any, y: Any, sample_weight: Any = None, exposure: Any = None) -> float:
        """The coefficient of determination of the picked model.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_samples, n_features)
            The rows, as for `predict`.
        y : array-like of shape (n_samples,)
            The true values.
        sample_weight : array-like of shape (n_samples,), default=None
            The weight of each row.
        exposure : array-like of shape (n_samples,), float or str, default=None
            As for `predict`. After a fit with exposures it is needed, unless they were a column of `X`.

        Returns
        -------
        float
            1 less the squared error over that of the mean of `y`.
        """
        check_is_fitted(self)
        if exposure is None and (exposure := self.model_.outcome.exposure) not in (
            None,
            *self.model_.columns,
        ):
            raise InputError("This model was fitted with exposures, so scoring counts needs them too.")
        return r2_score(y, self.predict(X, exposure), sample_weight=sample_weight)
