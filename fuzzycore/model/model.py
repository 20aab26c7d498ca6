"""The model that users hold: it predicts, prints and saves, and knows nothing of training."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from fuzzycore.errors import InputError
from fuzzycore.model.arrays import plain_values
from fuzzycore.model.checks import check_model
from fuzzycore.model.combination import make_plan
from fuzzycore.model.inference import softmax
from fuzzycore.model.output import Output
from fuzzycore.model.plan import Inference, Plan
from fuzzycore.model.rule import Label, Link, Rule
from fuzzycore.model.term import Term
from fuzzycore.model.text import model_text
from fuzzycore.model.uncompiled import numpy_first
from fuzzycore.model.unusual import ROWS_TO_JUDGE, UnusualValues
from fuzzycore.model.variable import Variable

if TYPE_CHECKING:
    from fuzzycore.explain.scores import Explanation

BATCH_ROWS = 1 << 16


@dataclass(frozen=True)
class Score:
    """How well a model does by one measure: estimated for new rows, and on the rows that it learned from."""

    measure: str
    expected: float | None
    training: float


@dataclass(frozen=True, repr=False)
class Model:
    """Rules and a default. There is one score for each of `classes` or `outputs`, or else for the target.

    Rules add to the default, unless the model has `outputs`, which say how their conclusions combine, or
    a `single_winner`: then a class scores as its strongest rule, or its default if that is more.
    `columns` are the training table's inputs in order, which is how an array's columns are named.
    `inputs` are variables beyond those that conditions test: those of linear terms, or unused ones.
    With a log `link`, the score is the log of the prediction, so each rule multiplies that by a factor.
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

    def __post_init__(self) -> None:
        check_model(self)

    @property
    def kind(self) -> str:
        """additive, vote, winner, singleton, tsk, mamdani or tsukamoto; hybrid if the outputs differ."""
        if not self.outputs:
            return "winner" if self.single_winner else "vote" if self.classes else "additive"
        kinds = {output.kind(self.concluded(output)) for output in self.outputs}
        return kinds.pop() if len(kinds) == 1 else "hybrid"

    @property
    def is_type2(self) -> bool:
        return any(term.lower for rule in self.rules for each in rule.conditions for term in each.terms)

    @property
    def targets(self) -> tuple[str, ...]:
        return tuple(output.name for output in self.outputs) or (self.target,)

    def concluded(self, output: Output) -> list[Term]:
        """The terms that the rules conclude about an output, each once."""
        said = (each.term for rule in self.rules for each in rule.conclusions if each.target == output.name)
        return list(dict.fromkeys(said))

    @property
    def n_rules(self) -> int:
        return len(self.rules)

    @property
    def n_conditions(self) -> int:
        return sum(rule.n_conditions for rule in self.rules)

    @cached_property
    def variables(self) -> tuple[Variable, ...]:
        """The inputs that the rules use, in order of first use."""
        used = {each.variable.name: each.variable for rule in self.rules for each in rule.conditions}
        read = {name for rule in self.rules for each in rule.conclusions for name in each.term.reads}
        used |= {each.name: each for each in self.inputs if each.name in read and each.name not in used}
        outputs = {output.name for output in self.outputs}
        return tuple(variable for name, variable in used.items() if name not in outputs)

    def predict(self, X: Any) -> np.ndarray:
        """A label or a number for each row of an array, or of a pandas or polars frame.

        Several outputs come as (rows, outputs). One `UnusualValuesWarning` counts, for each column, the values
        that are unseen, unreadable or far outside the training range.
        """
        return self._answers(X, self._predictions)

    def predict_proba(self, X: Any) -> np.ndarray:
        """The probability of each of `classes`, for each row."""
        if not self.classes:
            raise InputError(f"This model predicts the number {self.target!r}, so it has no probabilities.")
        return self._answers(X, lambda scores: self.probabilities(scores).T)

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        """Probabilities from scores, both as (classes, rows)."""
        return scores / scores.sum(axis=0) if self.single_winner else softmax(scores)

    def responses(self, scores: np.ndarray) -> np.ndarray:
        """The numbers that scores stand for: themselves, or their exponentials under a log link."""
        return np.exp(scores) if self.link == "log" else scores

    def predict_interval(self, X: Any) -> np.ndarray:
        """A type-2 regressor's least and greatest prediction, as (rows, 2) or (rows, outputs, 2)."""
        if self.classes or not self.is_type2:
            raise InputError("Only a regressor with type-2 terms predicts an interval.")
        unusual = UnusualValues(self)
        with _pace(X), unusual.counting():
            values, positions = self._values(X)
            ends = self.infer_bounds(values, positions)[: len(self.default)].transpose(2, 0, 1)
        unusual.add(values, positions, has_far_values=True)
        unusual.warn()
        return ends[:, 0] if len(self.default) == 1 else ends

    def infer(self, X: Any, firing: bool = False) -> Inference:
        """The scores behind the predictions. A frame's columns go by name, an array's by position."""
        with _pace(X):
            return self.plan.infer(*self._values(X), firing)

    def values(self, X: Any) -> np.ndarray:
        """What each of `variables` is on each row, as (rows, variables)."""
        from fuzzycore.data.prediction import frame_values

        values = plain_values(self.variables, self.columns, X)
        return frame_values(self, X) if values is None else values

    def infer_counting(self, X: Any, unusual: UnusualValues) -> Inference:
        """`infer`, which also counts the values that the model does not know."""
        with _pace(X), unusual.counting():
            values, positions = self._values(X)
            found = self.plan.infer(values, positions)
        unusual.add(values, positions, found.has_far_values)
        return found

    def infer_values(self, values: np.ndarray, positions: np.ndarray, firing: bool = False) -> Inference:
        """The same from a float64 matrix in which each of `variables` is the column at its position."""
        return self.plan.infer(values, positions, firing)

    def infer_bounds(self, values: np.ndarray, positions: np.ndarray) -> np.ndarray:
        """The ends of each score's interval and then of each rule's firing, as (those, 2, rows)."""
        plan = replace(self.plan, outputs=self.plan.bounds, rules=())
        return plan.infer(values, positions).scores.reshape(len(plan.bounds) // 2, 2, len(values))

    def continued(self, scores: np.ndarray) -> "Model":
        """The model for the rows after those with these scores: an output that holds starts from its last."""
        if not (scores.size and any(output.holds for output in self.outputs)):
            return self
        last = zip(self.outputs, scores[:, -1].tolist(), self.default, strict=True)
        return replace(self, default=tuple(now if each.holds else start for each, now, start in last))

    def explain(self, X: Any) -> "Explanation":
        """For each row, the rules that fired, what each added, and anything odd about the row."""
        from fuzzycore.explain.tables import explain

        return explain(self, X)

    def export(self, format: str, **options: Any) -> str:
        """The model as "sql", "python", "c", "markdown", "fll", "fcl" or "fis"."""
        from fuzzycore.io.exports import export

        return export(self, format, **options)

    def plot(self, X: Any = None, figure: Any = None) -> Any:
        """A matplotlib figure of the rules and terms, over the rows of `X` if it is given."""
        from fuzzycore.plots.figures import plot_model

        return plot_model(self, X, figure)

    def _repr_html_(self) -> str:
        from fuzzycore.plots.notebook import model_html

        return model_html(self)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model as JSON, which `fuzzycore.load` reads."""
        from fuzzycore.model.storage import to_json

        Path(path).write_text(to_json(self), encoding="utf-8")

    def __str__(self) -> str:
        return model_text(self)

    def __repr__(self) -> str:
        return f"<Model of {self.target!r}: {self.n_rules} rules, {self.n_conditions} conditions>"

    @cached_property
    def plan(self) -> Plan:
        """The model as steps over arrays."""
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
        """What `answer` makes of the scores. Beyond that, a long table needs only the memory of one batch."""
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
            return self._labels[scores.argmax(axis=0)]
        return self.responses(scores[0]) if len(scores) == 1 else scores.T

    @cached_property
    def _labels(self) -> np.ndarray:
        return np.array(self.classes)

    @cached_property
    def _positions(self) -> np.ndarray | None:
        """Where the variables stand in a numeric array, if they can all be taken from it as they are."""
        if any(variable.reading != "number" or variable.missing_codes for variable in self.variables):
            return None
        return np.array([self.columns.index(variable.column) for variable in self.variables], np.int64)


def _pace(X: Any) -> AbstractContextManager[None]:
    """Arrays are how a service asks again and again, so they take the compiled loop from the first call."""
    return nullcontext() if isinstance(X, np.ndarray) else numpy_first()
