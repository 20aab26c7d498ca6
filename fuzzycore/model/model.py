"""The model that users hold: it predicts, prints and saves, and knows nothing of training."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from fuzzycore.errors import InputError
from fuzzycore.model.arrays import plain_values
from fuzzycore.model.checks import check_model
from fuzzycore.model.combination import make_plan
from fuzzycore.model.evidence import Evidence
from fuzzycore.model.inference import softmax
from fuzzycore.model.intervals import DEFAULT_COVERAGE, Intervals, intervals_of
from fuzzycore.model.labels import plainly_positive
from fuzzycore.model.outcome import Baseline, Outcome, baseline_of
from fuzzycore.model.output import Output
from fuzzycore.model.plan import Inference, Plan
from fuzzycore.model.rule import Label, Link, Rule
from fuzzycore.model.summary import Summary
from fuzzycore.model.term import Term
from fuzzycore.model.text import model_text
from fuzzycore.model.uncompiled import numpy_first
from fuzzycore.model.unusual import ROWS_TO_JUDGE, UnusualValues
from fuzzycore.model.variable import Variable

if TYPE_CHECKING:
    from fuzzycore.evaluation.evaluator import Evaluation
    from fuzzycore.explain.effects import Effect
    from fuzzycore.explain.scores import Explanation

BATCH_ROWS = 1 << 16


@dataclass(frozen=True)
class Score:
    """How well a model does by one measure.

    Parameters
    ----------
    measure : str
        The measure's name, such as "accuracy".
    expected : float or None
        Its estimate for new rows, from validation. None if there was no validation.
    training : float
        Its value on the rows that the model learned from.
    """

    measure: str
    expected: float | None
    training: float


@dataclass(frozen=True, repr=False)
class Model:
    """A fuzzy rule model: rules and a default. It is immutable.

    Get one from an estimator's `model_`, from `fuzzycore.load` or `fuzzycore.parse`, or from a `System`.
    `str(model)` prints all of it.

    Inference gives one *score* for each class or output, or else one for the target. Each rule adds its
    weight times its firing strength to the default, unless the model has `outputs` or a `single_winner`.

    Parameters
    ----------
    target : str
        The name of what is predicted. With several outputs, the first one's.
    classes : tuple of str, bool, int or float
        A classifier's labels. It is empty for a regressor.
    default : tuple of float
        A number for each score: what the rules add to, or the answer where no rule fires.
    rules : tuple of Rule
        The rule base.
    columns : tuple of str
        The input columns of the training table, in order. An array to predict must have these columns.
    score : Score, optional
        How well a learned model does.
    outputs : tuple of Output, default=()
        The outputs of a Mamdani, Takagi-Sugeno or Tsukamoto model, each with its aggregation and
        defuzzification.
    inputs : tuple of Variable, default=()
        Input variables besides those that conditions test: those that only linear terms use, and unused ones.
    single_winner : bool, default=False
        Whether a class's score is that of its strongest rule, or its default if that is more.
    link : {"identity", "log"}, default="identity"
        With "log", an additive regressor's score is the logarithm of its prediction, so each rule multiplies
        the prediction by a factor.
    outcome : Outcome, optional
        The loss that a regressor was fitted under, with its quantile, or its column of exposures or of events.
    baseline : Baseline, optional
        A survival model's cumulative hazard over time, at a risk of 1.
    intervals : Intervals, optional
        What held-out rows showed about a learned regressor's errors.
    positive : str, bool, int or float, optional
        Which of two classes the signed score and a cut-off refer to. Unset, it is true, yes, 1, high or the greater
        number, or else the second class.
    signed : bool, default=False
        Whether a classifier's rules speak against their class as well as for it. With two classes, all rules and
        the default then belong to the positive one, whose score is its log odds.
    evidence : tuple of Evidence, default=()
        What the training rows said about each variable, the most important first.
    threshold : float, optional
        With two classes, a row is `positive` if that class's probability is at least this. It changes no
        probability. Unset, the likelier class wins.
    summary : Summary, optional
        The binned distributions of the training rows, and the calibration on held-out rows.
    """

    target: str
    classes: tuple[Label, ...]
    default: tuple[float, ...]
    rules: tuple[Rule, ...]
    columns: tuple[str, ...]
    score: Score | None = None
    outputs: tuple[Output, ...] = ()
    inputs: tuple[Variable, ...] = ()
    single_winner: bool = False
    link: Link = "identity"
    outcome: Outcome = field(default_factory=Outcome)
    baseline: Baseline | None = None
    intervals: Intervals | None = None
    positive: Label | None = None
    signed: bool = False
    evidence: tuple[Evidence, ...] = ()
    threshold: float | None = None
    summary: Summary | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        if self.positive is None and len(self.classes) == 2:
            said = plainly_positive(self.classes)
            object.__setattr__(self, "positive", self.classes[1] if said is None else said)
        check_model(self)

    @property
    def kind(self) -> str:
        """How the rules combine: additive, vote, winner, singleton, tsk, mamdani, tsukamoto, or hybrid for a mix."""
        if not self.outputs:
            return "winner" if self.single_winner else "vote" if self.classes else "additive"
        kinds = {output.kind(self.concluded(output)) for output in self.outputs}
        return kinds.pop() if len(kinds) == 1 else "hybrid"

    @property
    def adds_up(self) -> bool:
        """Whether each rule adds an amount to a score, as those of the kinds additive and vote do."""
        return not (self.outputs or self.single_winner)

    @property
    def importances(self) -> dict[str, float]:
        """Each used column's share of the effect on the training rows, largest first. Empty without `evidence`."""
        columns, shares = {each.name: each.column for each in self.variables}, dict[str, float]()
        for each in self.evidence:
            shares[columns[each.variable]] = shares.get(columns[each.variable], 0.0) + each.importance
        return dict(sorted(shares.items(), key=lambda item: -item[1]))

    def annotated(self, **changes: Any) -> "Model":
        """A copy with changes that leave all scores as they are, so that it can share this model's `plan`.

        Parameters
        ----------
        **changes : dict
            New values of fields, such as `score` or `evidence`.

        Returns
        -------
        Model
        """
        copy = replace(self, **changes)
        vars(copy).update({name: value for name, value in vars(self).items() if name == "plan"})
        return copy

    def without_evidence(self) -> "Model":
        """The same rules, without anything that was measured on rows and that a change would make untrue."""
        rules = tuple(replace(rule, covers=0, interval=None, adjusts=None) for rule in self.rules)
        return replace(self, rules=rules, score=None, intervals=None, evidence=(), summary=None)

    @property
    def positive_at(self) -> int:
        """The position of `positive` among two `classes`."""
        return int(self.classes[1] == self.positive)

    def with_threshold(self, threshold: float | None) -> "Model":
        """The same probabilities, with another cut-off between the two classes.

        Parameters
        ----------
        threshold : float or None
            The least probability at which a row is `positive`. With None, the likelier class wins.

        Returns
        -------
        Model
            It has no `score` if that counted the earlier decisions.
        """
        if threshold == self.threshold:
            return self
        score = self.score if self.score and self.score.measure in ("auc", "log_loss") else None
        summary = self.summary and replace(self.summary, confusion=())
        return replace(self, threshold=threshold, score=score, summary=summary)

    @property
    def is_type2(self) -> bool:
        """Whether any condition has an interval type-2 term."""
        return any(term.lower for rule in self.rules for each in rule.conditions for term in each.terms)

    @property
    def targets(self) -> tuple[str, ...]:
        """The names of the outputs, or else the target alone."""
        return tuple(output.name for output in self.outputs) or (self.target,)

    @property
    def predicted(self) -> tuple[str, ...]:
        """The predictions' names: `targets`, but such as "claims per years" for a rate, and "risk" for survival."""
        return tuple(map(self.outcome.predicted, self.targets))

    def concluded(self, output: Output) -> list[Term]:
        """The distinct terms in the rules' consequents for one output.

        Parameters
        ----------
        output : Output
            One of `outputs`.

        Returns
        -------
        list of Term
        """
        said = (each.term for rule in self.rules for each in rule.conclusions if each.target == output.name)
        return list(dict.fromkeys(said))

    @property
    def n_rules(self) -> int:
        """The number of rules."""
        return len(self.rules)

    @property
    def n_conditions(self) -> int:
        """The model's size: the sum of its rules' `n_conditions`."""
        return sum(rule.n_conditions for rule in self.rules)

    @cached_property
    def variables(self) -> tuple[Variable, ...]:
        """The inputs that the rules use, in order of first use."""
        used = {each.variable.name: each.variable for rule in self.rules for each in rule.conditions}
        read = {name for rule in self.rules for each in rule.conclusions for name in each.term.reads}
        used |= {each.name: each for each in self.inputs if each.name in read and each.name not in used}
        outputs = {output.name for output in self.outputs}
        return tuple(variable for name, variable in used.items() if name not in outputs)

    def predict(self, X: Any, exposure: Any = None) -> np.ndarray:
        """Predict a class or a number for each row. A survival model predicts the risk.

        Parameters
        ----------
        X : array or frame of shape (n_rows, n_columns)
            The columns of a pandas or polars frame, or of a dict, are found by name. An array or a list of
            rows must have all of `columns`, in that order. Values may be missing.
        exposure : array-like of shape (n_rows,), float or str, optional
            For a model that was fitted with exposures: each row's, or their column in `X`. The prediction is
            then the count. Without it, it is the count for one unit of exposure.

        Returns
        -------
        ndarray of shape (n_rows,), or (n_rows, n_outputs) with several outputs

        Warns
        -----
        UnusualValuesWarning
            If any values are unseen, unreadable or far outside the training range. It counts them by column.
        """
        predictions = self._answers(X, self._predictions)
        if exposure is None:
            return predictions
        from fuzzycore.data.prediction import exposures

        return predictions * exposures(self, X, exposure, len(predictions))

    def predict_survival(self, X: Any, times: Any) -> np.ndarray:
        """Predict the probability that a row has had no event by each of some times.

        Parameters
        ----------
        X : array or frame of shape (n_rows, n_columns)
            The rows, as for `predict`.
        times : float or array-like of shape (n_times,)
            Times within follow-up, in the unit of the target.

        Returns
        -------
        ndarray of shape (n_rows, n_times), or (n_rows,) for one time
        """
        hazards = baseline_of(self).at(times)
        return np.exp(-np.multiply.outer(self.predict(X), hazards))

    def predict_proba(self, X: Any) -> np.ndarray:
        """Predict the probability of each class.

        Parameters
        ----------
        X : array or frame of shape (n_rows, n_columns)
            The rows, as for `predict`.

        Returns
        -------
        ndarray of shape (n_rows, n_classes)
            The classes are in the order of `classes`.
        """
        if not self.classes:
            raise InputError(f"This model predicts the number {self.target!r}, so it has no probabilities.")
        return self._answers(X, lambda scores: self.probabilities(scores).T)

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        """Convert a classifier's scores to probabilities: by softmax, or for a single winner as shares of their sum.

        Parameters
        ----------
        scores : ndarray of shape (n_classes, n_rows)
            The scores, as from `infer`.

        Returns
        -------
        ndarray of shape (n_classes, n_rows)
        """
        return scores / scores.sum(axis=0) if self.single_winner else softmax(scores)

    def decisions(self, scores: np.ndarray) -> np.ndarray:
        """Convert a classifier's scores to classes: the highest score's, or by the `threshold`.

        Parameters
        ----------
        scores : ndarray of shape (n_classes, n_rows)
            The scores, as from `infer`.

        Returns
        -------
        ndarray of shape (n_rows,)
            Positions in `classes`.
        """
        if self.threshold is None:
            return scores.argmax(axis=0)
        at = self.positive_at
        return np.where(self.probabilities(scores)[at] >= self.threshold, at, 1 - at)

    def responses(self, scores: np.ndarray) -> np.ndarray:
        """Convert a regressor's scores to predictions, by the inverse of its `link`.

        Parameters
        ----------
        scores : ndarray
            The scores, as from `infer`.

        Returns
        -------
        ndarray
            The scores themselves, or their exponentials under a log link.
        """
        return np.exp(scores) if self.link == "log" else scores

    def predict_interval(self, X: Any, coverage: float | None = None, exposure: Any = None) -> np.ndarray:
        """Predict an interval that holds the outcome of a given share of rows, from the errors on held-out rows.

        Parameters
        ----------
        X : array or frame of shape (n_rows, n_columns)
            The rows, as for `predict`. The width may depend on a few columns that no rule tests.
        coverage : float, optional
            That share, by default 0.9. Without it, a type-2 regressor gives its own interval instead: the least
            and the greatest value that its terms allow.
        exposure : array-like of shape (n_rows,), float or str, optional
            As for `predict`. The interval is that of the count, by default over one unit of exposure.

        Returns
        -------
        ndarray of shape (n_rows, 2), or (n_rows, n_outputs, 2) with several outputs
        """
        if coverage is None and exposure is None and self.is_type2 and not self.classes:
            return self._type2_interval(X)
        intervals = intervals_of(self)
        predictions = self.predict(X, exposure)
        spread = intervals.spread.predict(X) if intervals.spread else 1.0
        return intervals.ends(predictions, spread, DEFAULT_COVERAGE if coverage is None else coverage)

    def _type2_interval(self, X: Any) -> np.ndarray:
        unusual = UnusualValues(self)
        with _numpy_first_unless_array(X), unusual.counting():
            values, positions = self._values(X)
            ends = self.infer_bounds(values, positions)[: len(self.default)].transpose(2, 0, 1)
        unusual.add(values, positions, has_far_values=True)
        unusual.warn()
        return ends[:, 0] if len(self.default) == 1 else ends

    def infer(self, X: Any, firing: bool = False) -> Inference:
        """Work out the scores behind the predictions.

        Parameters
        ----------
        X : array or frame of shape (n_rows, n_columns)
            The rows, as for `predict`.
        firing : bool, default=False
            Whether to keep each rule's firing strength on each row.

        Returns
        -------
        Inference
            With `scores`, `firing` and `covers`.
        """
        with _numpy_first_unless_array(X):
            return self.plan.infer(*self._values(X), firing)

    def values(self, X: Any) -> np.ndarray:
        """Read the value of each of `variables` from a table.

        Parameters
        ----------
        X : array or frame of shape (n_rows, n_columns)
            The rows, as for `predict`.

        Returns
        -------
        ndarray of shape (n_rows, n_variables)
            A missing value is NaN. A category is its position in the variable's categories, or -1 if it is
            unseen.
        """
        from fuzzycore.data.prediction import frame_values

        values = plain_values(self.variables, self.columns, X)
        return frame_values(self, X) if values is None else values

    def infer_counting(self, X: Any, unusual: UnusualValues) -> Inference:
        """Work out the scores of one batch of a table as `infer` does, and count its unusual values.

        Parameters
        ----------
        X : array or frame of shape (n_rows, n_columns)
            The rows, as for `predict`.
        unusual : UnusualValues
            The counts so far, which these rows are added to.

        Returns
        -------
        Inference
        """
        with _numpy_first_unless_array(X), unusual.counting():
            values, positions = self._values(X)
            found = self.plan.infer(values, positions)
        unusual.add(values, positions, found.has_far_values)
        return found

    def infer_values(self, values: np.ndarray, positions: np.ndarray, firing: bool = False) -> Inference:
        """Work out the scores from values that are already numbers.

        Parameters
        ----------
        values : ndarray of shape (n_rows, n_columns)
            Float64 values, coded as the method `values` gives them.
        positions : ndarray of shape (n_variables,)
            The column of `values` that holds each of `variables`.
        firing : bool, default=False
            Whether to keep each rule's firing strength on each row.

        Returns
        -------
        Inference
        """
        return self.plan.infer(values, positions, firing)

    def infer_bounds(self, values: np.ndarray, positions: np.ndarray) -> np.ndarray:
        """Work out the lower and upper bounds of the scores and firing strengths. They differ only with type-2 terms.

        Parameters
        ----------
        values : ndarray of shape (n_rows, n_columns)
            Float64 values, coded as the method `values` gives them.
        positions : ndarray of shape (n_variables,)
            The column of `values` that holds each of `variables`.

        Returns
        -------
        ndarray of shape (n_scores + n_rules, 2, n_rows)
        """
        plan = replace(self.plan, outputs=self.plan.bounds, rules=())
        return plan.infer(values, positions).scores.reshape(len(plan.bounds) // 2, 2, len(values))

    def continued(self, scores: np.ndarray) -> "Model":
        """The model for the next batch of rows, in which an output that `holds` starts from its last value.

        Parameters
        ----------
        scores : ndarray of shape (n_scores, n_rows)
            The scores of the batch before.

        Returns
        -------
        Model
        """
        if not (scores.size and any(output.holds for output in self.outputs)):
            return self
        last = zip(self.outputs, scores[:, -1].tolist(), self.default, strict=True)
        return replace(self, default=tuple(now if each.holds else start for each, now, start in last))

    def explain(self, X: Any) -> "Explanation":
        """Explain each prediction: the columns that moved it, the rules that fired, and anything unusual about the row.

        Parameters
        ----------
        X : array or frame of shape (n_rows, n_columns)
            The rows, as for `predict`.

        Returns
        -------
        Explanation
            Print it, or read its arrays.
        """
        from fuzzycore.explain.tables import explain

        return explain(self, X)

    def effects(self) -> list["Effect"]:
        """How each variable moves the typical row's score, and then each pair that share a rule, with 95% bands.

        Returns
        -------
        list of Effect
        """
        from fuzzycore.explain.effects import effect_curves, pair_maps

        return effect_curves(self) + pair_maps(self)

    def plot_effects(self, figure: Any = None) -> Any:
        """Draw the `effects` with matplotlib.

        Parameters
        ----------
        figure : matplotlib.figure.Figure, optional
            The figure to draw on. By default a new one.

        Returns
        -------
        matplotlib.figure.Figure
        """
        from fuzzycore.plots.effects import plot_effects

        return plot_effects(self, figure)

    def evaluate(
        self,
        X: Any,
        y: Any = None,
        *,
        by: Any = None,
        sample_weight: Any = None,
        costs: Mapping[Any, Any] | None = None,
        reference: Any = None,
    ) -> "Evaluation":
        """Measure the errors with 95% intervals, the calibration, the thresholds and the drift on a table.

        Parameters
        ----------
        X : array or frame of shape (n_rows, n_columns)
            The rows, as for `predict`. A frame may also hold the outcome, under the names that it had in training.
        y : array-like of shape (n_rows,) or (n_rows, n_outcomes), optional
            The true outcomes. Survival takes the events and then the times, and exposures may follow their counts.
            Without any outcome, only the drift and the rates of the decisions are measured.
        by : str or array-like of shape (n_rows,), optional
            A column of `X`, or each row's group. Each group then gets all figures of its own.
        sample_weight : str or array-like of shape (n_rows,), optional
            A column of `X`, or each row's weight.
        costs : dict, optional
            For each true class, the cost of an error on it, or a dict with the cost of each predicted class.
            Unnamed errors cost 1.
        reference : array or frame, optional
            The rows to measure drift against, in place of the model's summary of its training rows.

        Returns
        -------
        Evaluation
            A dict with the keys of the JSON that `islands evaluate` prints. Print it for tables.
        """
        from fuzzycore.evaluation.frames import evaluate_frame

        return evaluate_frame(self, X, y, by, sample_weight, costs, reference)

    def export(self, format: str, **options: Any) -> Any:
        """Write the model as code, as a document, or in another tool's format.

        Parameters
        ----------
        format : {"sql", "python", "c", "onnx", "scorecard", "markdown", "fll", "fcl", "fis"} or str
            The format, or `module:function` for a function of your own from a model to text.
        **options : dict
            For "sql", `table` names the table to read (default "data"), `keep` lists columns to pass on, and
            `dialect` is "sqlite" (the default), "duckdb", "postgresql" or "mysql". For "c", `name` is the prefix
            of each symbol (default "model"). For "scorecard", `base_score` (600) stands for odds of `base_odds`
            (50) to 1 against the positive class, and `points_to_double` (20) more double those odds.
            "sql", "python", "c" and "onnx" also take `interval`, a coverage such as 0.9, or for a survival model
            `times`, and then give the prediction interval, or survival at those times, too.

        Returns
        -------
        str, or bytes for "onnx"

        Raises
        ------
        InputError
            If the format cannot express this model. The message says what it lacks.
        """
        from fuzzycore.io.exports import export

        return export(self, format, **options)

    def plot(self, X: Any = None, figure: Any = None) -> Any:
        """Draw the rules and each variable's membership functions with matplotlib.

        Parameters
        ----------
        X : array or frame of shape (n_rows, n_columns), optional
            Rows whose histograms are drawn behind the membership functions.
        figure : matplotlib.figure.Figure, optional
            The figure to draw on. By default a new one.

        Returns
        -------
        matplotlib.figure.Figure
        """
        from fuzzycore.plots.figures import plot_model

        return plot_model(self, X, figure)

    def _repr_html_(self) -> str:
        from fuzzycore.plots.notebook import model_html

        return model_html(self)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model as JSON, which `fuzzycore.load` reads.

        Parameters
        ----------
        path : str or path-like
            The file to write. An existing one is replaced.
        """
        from fuzzycore.model.storage import to_json

        Path(path).write_text(to_json(self), encoding="utf-8")

    def __str__(self) -> str:
        return model_text(self)

    def __repr__(self) -> str:
        return f"<Model of {self.target!r}: {self.n_rules} rules, {self.n_conditions} conditions>"

    @cached_property
    def plan(self) -> Plan:
        """The model as steps over arrays, which is what inference runs."""
        return make_plan(self)

    def _values(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        return self._plain_values(X) or (self.values(X), np.arange(len(self.variables)))

    def _plain_values(self, X: Any) -> tuple[np.ndarray, np.ndarray] | None:
        """The values and the variables' positions among them, if an array can be read without a frame."""
        if type(X) is not np.ndarray:
            return None
        if self._positions is not None and X.dtype == np.float64 and X.shape[1:] == (len(self.columns),):
            return X, self._positions
        values = plain_values(self.variables, self.columns, X)
        return None if values is None else (values, np.arange(len(self.variables)))

    def _answers(self, X: Any, answer: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        """Apply `answer` to the scores of `X`. A long table goes in batches, so that it needs little memory."""
        if (plain := self._plain_values(X)) and len(X) <= BATCH_ROWS:
            found = self.plan.infer(*plain)
            if found.has_far_values or (len(X) >= ROWS_TO_JUDGE and np.isnan(X[0]).any()):
                (unusual := UnusualValues(self)).add(*plain, found.has_far_values)
                unusual.warn()
            return answer(found.scores)
        from fuzzycore.data.prediction import in_batches

        answers = in_batches(self, X, answer, BATCH_ROWS, unusual := UnusualValues(self))
        unusual.warn()
        return answers

    def _predictions(self, scores: np.ndarray) -> np.ndarray:
        if self.classes:
            return self._labels[self.decisions(scores)]
        return self.responses(scores[0]) if len(scores) == 1 else scores.T

    @cached_property
    def _labels(self) -> np.ndarray:
        return np.array(self.classes)

    @cached_property
    def _positions(self) -> np.ndarray | None:
        """The variables' columns in a numeric array, or None if any variable needs more than the number as it is."""
        if any(variable.reading != "number" or variable.missing_codes for variable in self.variables):
            return None
        return np.array([self.columns.index(variable.column) for variable in self.variables], np.int64)


def _numpy_first_unless_array(X: Any) -> AbstractContextManager[None]:
    """A service predicts on arrays again and again, so arrays take the compiled loop from the first call."""
    return nullcontext() if isinstance(X, np.ndarray) else numpy_first()
