"""Mining as scikit-learn transformers."""

from collections.abc import Callable, Mapping, Sequence
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
import polars as pl
from joblib import effective_n_jobs
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from fuzzycore.errors import InputError
from fuzzycore.mining.baskets import from_lists
from fuzzycore.mining.finding import memberships
from fuzzycore.mining.patterns import Patterns
from fuzzycore.mining.records import Records, TableRecords
from fuzzycore.mining.subgroups import Subgroups
from fuzzycore.naming import name_of
from fuzzycore.tables.frames import as_frame, as_series
from fuzzycore.tasks.front import Front
from islands.job import Job, make_job
from islands.mining.tasks import association_task, lists_purchases, records_of
from islands.search.coordinator import Coordinator
from islands.search.driver import search

_TYPES = {"rule": pl.String, "conclusion": pl.String} | dict.fromkeys(
    ("length", "covers", "dominated"), pl.Int64
)


class _Miner(TransformerMixin, BaseEstimator):
    _task: ClassVar[str]

    def transform(self, X: Any) -> np.ndarray:
        """Each row's degree of membership in each rule, as (rows, rules): how far its conditions hold."""
        check_is_fitted(self, "front_")
        return memberships(self.front_, self._records(X))

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        check_is_fitted(self, "front_")
        return np.array([str(finding) for finding in self.front_], object)

    def _records(self, X: Any) -> Records:
        return TableRecords(as_frame(X, self._columns))

    def _job(self, **more: Any) -> Job:
        options = self.get_params(deep=False)
        seed, jobs, algorithms = options.pop("random_state"), options.pop("n_jobs"), options["algorithms"]
        settled = {
            "task": self._task,
            "seed": int(seed) if isinstance(seed, Integral) else check_random_state(seed).randint(2**31 - 1),
            "workers": effective_n_jobs(jobs) if jobs else None if options["address"] else 1,
            "algorithms": algorithms and [name_of(algorithm) for algorithm in algorithms],
        }
        return make_job(options | settled | more)

    def _search(self, job: Job, task: Patterns, X: Any, columns: Sequence[str] | None) -> Self:
        coordinator = Coordinator(job, task)
        complete = search(coordinator)
        self.front_, self.n_epochs_, self._columns = coordinator.front(), coordinator.epoch, columns
        self.rules_ = _table(self.front_, X)
        if not complete:
            raise KeyboardInterrupt
        return self


def _table(front: Front, like: Any, picked: bool = False) -> Any:
    """A pandas frame for those who gave one, and otherwise a polars frame."""
    types = _TYPES | {"terms": pl.String}
    table = pl.DataFrame(list(front.rows), {name: types.get(name, pl.Float64) for name in front.header})
    if picked:
        table = table.with_columns(pick=(pl.int_range(len(front)) == front.pick).cast(pl.Int64))
    return table.to_pandas() if hasattr(like, "iloc") else table


class FuzzyRuleMiner(_Miner):
    """Fuzzy association rules. Its parameters are the job's options of the same names.

    After `fit`, `rules_` is a DataFrame with a row for each confirmed rule, and `front_` holds the rules
    themselves. With learned partitions, `partitions_` is a DataFrame of their front.
    """

    _task = "associations"

    def __init__(
        self,
        *,
        antecedents: Sequence[str] | None = None,
        consequents: Sequence[str] | None = None,
        exclude: Sequence[str] | None = None,
        longest_rule: int = 3,
        max_rules: int | None = None,
        limits: Mapping[str, float] | None = None,
        granularity: int | None = None,
        terms: Mapping[str, Sequence[str]] | None = None,
        partitions: str | int = "quantiles",
        significance: float | None = None,
        baskets: bool = False,
        basket: str | None = None,
        item: str | None = None,
        quantity: str | None = None,
        epochs: int | None = None,
        time: float | str | None = None,
        algorithms: Sequence[str | Callable] | None = None,
        n_jobs: int | None = None,
        address: str | None = None,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.__dict__.update((name, value) for name, value in locals().items() if name != "self")

    def fit(self, X: Any, y: Any = None) -> Self:
        """`X` is a table or, with `baskets`, a list of baskets: lists of items, or dicts of their quantities."""
        self._fitted_job, self._columns = self._job(), None
        records = self._records(X)
        task, partitions = association_task(records, self._fitted_job)
        self.partitions_ = partitions and _table(partitions, X, picked=True)
        columns = records.frame.columns if isinstance(records, TableRecords) else None
        return self._search(self._fitted_job, task, X, columns)

    def _records(self, X: Any) -> Records:
        if self._fitted_job.baskets and not lists_purchases(self._fitted_job):
            if hasattr(X, "columns"):
                raise InputError("A table of purchases needs `basket` and `item`. `baskets` is for lists.")
            return from_lists(X)
        return records_of(as_frame(X, self._columns), self._fitted_job)


class FuzzySubgroupMiner(_Miner):
    """Subgroups in which a class, or a high or low number, is unusually common.

    Its parameters are the job's options of the same names. After `fit`, `rules_` is a DataFrame with a row for
    each confirmed subgroup, best first, and `front_` holds the rules themselves.
    """

    _task = "subgroups"

    def __init__(
        self,
        *,
        antecedents: Sequence[str] | None = None,
        consequents: Sequence[str] | None = None,
        exclude: Sequence[str] | None = None,
        longest_rule: int = 3,
        max_rules: int | None = None,
        limits: Mapping[str, float] | None = None,
        granularity: int | None = None,
        terms: Mapping[str, Sequence[str]] | None = None,
        target_kind: str | None = None,
        significance: float | None = None,
        epochs: int | None = None,
        time: float | str | None = None,
        algorithms: Sequence[str | Callable] | None = None,
        n_jobs: int | None = None,
        address: str | None = None,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.__dict__.update((name, value) for name, value in locals().items() if name != "self")

    def fit(self, X: Any, y: Any) -> Self:
        """`y` holds the target's values, or is the name of its column in `X`."""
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
        return self._search(job, Subgroups(frame, job), X, columns)
