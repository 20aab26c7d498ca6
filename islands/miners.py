"""Mining as scikit-learn transformers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import polars as pl
from sklearn.base import TransformerMixin
from sklearn.utils.validation import check_is_fitted

from fuzzycore.data.columns.interpretation import Table, interpret
from fuzzycore.data.frames import as_frame, as_series
from fuzzycore.decision.front import Front
from fuzzycore.errors import InputError
from fuzzycore.tasks.mining.baskets import from_lists
from fuzzycore.tasks.mining.finding import memberships
from fuzzycore.tasks.mining.patterns import Patterns
from fuzzycore.tasks.mining.records import Records, TableRecords
from fuzzycore.tasks.mining.subgroups import Subgroups
from islands.base_estimator import SearchEstimator, with_documented_parameters
from islands.service.job import Job
from islands.service.tasks.mining import associations_in, records_of

_TYPES = {"rule": pl.String, "conclusion": pl.String} | dict.fromkeys(
    ("length", "covers", "holds", "dominated"), pl.Int64
)


@dataclass(kw_only=True, repr=False, eq=False)
class _Miner(TransformerMixin, SearchEstimator):
    antecedents: Sequence[str] | None = None
    consequents: Sequence[str] | None = None
    granularity: int | None = None
    significance: float | None = None

    def transform(self, X: Any) -> np.ndarray:
        """The degree to which each rule's conditions hold for each row.

        Parameters
        ----------
        X : DataFrame, array-like or list of baskets
            Rows or baskets, in the form that `fit` was given.

        Returns
        -------
        ndarray of shape (n_samples, n_rules)
            Membership degrees from 0 to 1, with a column for each row of `rules_`.
        """
        check_is_fitted(self, "front_")
        return memberships(self.front_, self._records(X))

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """The names of the columns that `transform` returns.

        Parameters
        ----------
        input_features : array-like of str, default=None
            Ignored. It is there for scikit-learn's pipelines.

        Returns
        -------
        ndarray of shape (n_rules,)
            The text of each rule.
        """
        check_is_fitted(self, "front_")
        return np.array([str(finding) for finding in self.front_], object)

    def _records(self, X: Any) -> Records:
        return TableRecords(Table(as_frame(X, self._columns)))

    def _search(self, job: Job, task: Patterns, X: Any, columns: Sequence[str] | None) -> Self:
        with self._searched(job, task):
            self.rules_, self._columns = _table(self.front_, X), columns
        return self


def _table(front: Front, like: Any, picked: bool = False) -> Any:
    """The front's rows as a pandas frame if `like` is one, and otherwise as a polars frame."""
    types = _TYPES | {"terms": pl.String}
    table = pl.DataFrame(list(front.rows), {name: types.get(name, pl.Float64) for name in front.header})
    if picked:
        table = table.with_columns(pick=(pl.int_range(len(front)) == front.pick).cast(pl.Int64))
    return table.to_pandas() if hasattr(like, "iloc") else table


@with_documented_parameters
@dataclass(kw_only=True, repr=False, eq=False)
class FuzzyRuleMiner(_Miner):
    """Finds fuzzy association rules in a table or in baskets, and confirms them on held-out rows.

    The parameters are the options of an associations job (docs/reference.md).

    Attributes
    ----------
    rules_ : DataFrame
        A row for each confirmed rule, with its text and its measures.
        It is a pandas frame if `X` was one, and otherwise a polars frame.
    front_ : Front
        The same rules as objects, in the same order.
    n_epochs_ : int
        How many epochs the search ran.
    partitions_ : DataFrame or None
        The front of learned partitions, whose `pick` column marks the one in use. None for quantiles.
    """

    _task = "associations"

    partitions: str | int = "quantiles"
    baskets: bool = False
    basket: str | None = None
    item: str | None = None
    quantity: str | None = None

    def fit(self, X: Any, y: Any = None) -> Self:
        """Mine the rules.

        Parameters
        ----------
        X : DataFrame, array-like or list of baskets
            A table or, with `baskets`, a list of baskets. Each is a list of items, or a dict of their quantities.
        y : None
            Ignored. It is there for scikit-learn's pipelines.

        Returns
        -------
        self
            The fitted miner.
        """
        job = self._job()
        self._options, self._columns = job.task_options, None
        records = self._records(X, is_training=True)
        task, partitions = associations_in(records, self._options)
        self.partitions_ = partitions and _table(partitions, X, picked=True)
        columns = records.frame.columns if isinstance(records, TableRecords) else None
        return self._search(job, task, X, columns)

    def _records(self, X: Any, is_training: bool = False) -> Records:
        if self._options.baskets and not self._options.lists_purchases:
            if hasattr(X, "columns"):
                raise InputError("A table of purchases needs `basket` and `item`. `baskets` is for lists.")
            return from_lists(X)
        frame = as_frame(X, self._columns)
        if not is_training:
            return records_of(Table(frame), self._options)
        self._options = self._options.matched_to(frame.columns)
        return records_of(interpret(frame, self._options.read), self._options)


@with_documented_parameters
@dataclass(kw_only=True, repr=False, eq=False)
class FuzzySubgroupMiner(_Miner):
    """Finds subgroups in which a class, or a high or low number, is unusually common.

    The parameters are the options of a subgroups job (docs/reference.md).

    Attributes
    ----------
    rules_ : DataFrame
        A row for each confirmed subgroup, best first, with its text and its measures.
        It is a pandas frame if `X` was one, and otherwise a polars frame.
    front_ : Front
        The same rules as objects, in the same order.
    n_epochs_ : int
        How many epochs the search ran.
    """

    _task = "subgroups"

    target_kind: str | None = None

    def fit(self, X: Any, y: Any) -> Self:
        """Find the subgroups.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_samples, n_features)
            The table.
        y : array-like of shape (n_samples,) or str
            The target's values, or the name of its column in `X`.

        Returns
        -------
        self
            The fitted miner.
        """
        frame = as_frame(X)
        columns, name = frame.columns, y if isinstance(y, str) else getattr(y, "name", None)
        if not isinstance(y, str):
            name = name if isinstance(name, str) and name else "y"
            if name in columns:
                raise InputError(f"X holds the target {name!r} too. Drop that column, or give its name as y.")
            if len(column := as_series(y, name)) != frame.height:
                raise InputError(f"X has {frame.height} rows, but {name} has {len(column)}.")
            frame = frame.hstack([column])
        job = self._job(target=name)
        return self._search(job, Subgroups(interpret(frame, job.read, name), job.task_options), X, columns)
