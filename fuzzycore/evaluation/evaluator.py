"""One pass over a table's batches, which gathers all that an evaluation says."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, field, is_dataclass, replace
from math import isfinite
from typing import Any

import numpy as np
import polars as pl

from fuzzycore.data.columns.names import as_typed, own_name
from fuzzycore.data.options import ReadOptions
from fuzzycore.errors import InputError
from fuzzycore.evaluation.classes import ClassTally
from fuzzycore.evaluation.groups import Grouping
from fuzzycore.evaluation.numbers import NumberTally, SurvivalTally
from fuzzycore.evaluation.outcomes import TrainingCheck, outcome_variables, read_truth, read_weights
from fuzzycore.evaluation.text import evaluation_text
from fuzzycore.model.model import Model
from fuzzycore.model.notes import row_offset
from fuzzycore.model.summary import Bins, Summary
from fuzzycore.model.unusual import UnusualValues
from fuzzycore.model.variable import Variable
from fuzzycore.statistics import drift
from fuzzycore.statistics.costs import cost_matrix
from fuzzycore.statistics.intervals import Estimate, Means, proportion, symmetric
from fuzzycore.statistics.ranking import calibration_words

Batches = Iterable[tuple[int, pl.DataFrame]]  # each with the number of rows before it

# How many distinct predictions are kept apart, for the whole table and for each group.
_MOST_DISTINCT, _MOST_DISTINCT_IN_A_GROUP = 100_000, 5000


class Evaluation(dict[str, Any]):
    """A model's figures on a table, with the keys of the command's JSON. `print` shows them as the command does."""

    def __str__(self) -> str:
        return evaluation_text(self)


@dataclass(frozen=True)
class Request:
    """The columns of a table that have a role, and what errors cost."""

    target: str | None = None  # if it has another name than the model's
    by: str | None = None
    weights: str | None = None
    costs: Mapping[Any, Any] | None = None
    reading: ReadOptions = field(default_factory=ReadOptions)
    # The columns that had these roles in training. They have them again if the table has them.
    usual_target: str | None = None
    usual_weights: str | None = None

    def targets(self, model: Model) -> tuple[str, ...]:
        return (self.target or self.usual_target or model.target, *model.targets[1:])

    def variables(self, model: Model) -> list[Variable]:
        """What a reader has to give. Of two variables for one column, the later one decides how it is read."""
        weights = [Variable(name, name) for name in filter(None, [self.weights or self.usual_weights])]
        outcomes = outcome_variables(model, self.targets(model))
        return [*as_typed(filter(None, [self.by])), *weights, *outcomes, *model.variables]


@dataclass(frozen=True)
class _Rows:
    scores: np.ndarray  # (scores, rows)
    weight: np.ndarray
    truths: dict[int, tuple[np.ndarray, np.ndarray]]  # by output: which rows count, and the truth of those
    places: list[np.ndarray]  # each row's bin, for each distribution that is compared

    def split(self, groups: Iterable[np.ndarray]) -> Iterator["_Rows"]:
        """The part for each group's positions."""
        among_counted = {at: counts.cumsum() - 1 for at, (counts, _) in self.truths.items()}
        for rows in groups:
            truths = {
                at: (counts[rows], truth[among_counted[at][rows[counts[rows]]]])
                for at, (counts, truth) in self.truths.items()
            }
            yield _Rows(self.scores[:, rows], self.weight[rows], truths, [each[rows] for each in self.places])


def tally_for(model: Model, costs: np.ndarray, most: int) -> ClassTally | NumberTally | SurvivalTally:
    """What adds up the errors of one output. It keeps `most` distinct predictions apart."""
    if model.classes:
        return ClassTally(model, costs, most)
    return SurvivalTally(model, most) if model.baseline else NumberTally(model, most)


class _Tally:
    """The sums for all rows, or for one group of them."""

    def __init__(self, model: Model, costs: np.ndarray, bins: list[Bins], most: int) -> None:
        self.model, self.costs, self.bins, self.most = model, costs, bins, most
        self.rows = self.known = self.unanswered = 0
        self.counts = [np.zeros(len(each.counts) + 1, np.int64) for each in bins]
        self.outputs: dict[int, ClassTally | NumberTally | SurvivalTally] = {}
        # The weights of each decision, and the sum of all squared weights.
        self.decisions, self.squares, self.predictions = np.zeros(len(model.classes)), 0.0, Means()

    def add(self, rows: _Rows) -> None:
        model, weight = self.model, rows.weight
        self.rows += len(weight)
        for counts, places in zip(self.counts, rows.places, strict=True):
            counts += np.bincount(places, minlength=len(counts))
        answers = rows.scores if model.classes else model.responses(rows.scores)
        if model.classes:
            self.decisions += np.bincount(model.decisions(answers), weight, len(model.classes))
            self.squares += weight @ weight
        elif (usable := np.isfinite(answers[0]) & (weight > 0)).any():
            self.predictions.add({"prediction": answers[0, usable]}, weight[usable])
        self.known += max((len(truth) for _, truth in rows.truths.values()), default=0)
        for at, (counts, truth) in rows.truths.items():
            own = answers[:, counts] if model.classes else answers[at, counts]
            # An imported system may give a missing value where no rule fires.
            answered = np.isfinite(np.atleast_2d(own)[0])
            self.unanswered += len(truth) - int(answered.sum())
            if answered.any():
                if at not in self.outputs:
                    self.outputs[at] = tally_for(model, self.costs, self.most)
                self.outputs[at].add(own[..., answered], truth[answered], weight[counts][answered])

    def figures(self) -> dict[str, Any]:
        model, found = self.model, dict[str, Any](rows=self.rows, rows_with_outcome=self.known)
        outputs = {model.targets[at]: self.outputs[at].figures() for at in sorted(self.outputs)}
        if len(model.targets) == 1:
            found |= outputs.get(model.target, {})
        elif outputs:
            found["measures"] = {
                f"{name}({target})": each
                for target, own in outputs.items()
                for name, each in own["measures"].items()
            }
        rates = [proportion(part, self.decisions.sum(), self.squares) for part in self.decisions]
        if len(rates) == 2:
            found["positive_rate"] = rates[model.positive_at]
        elif rates:
            found["decision_rates"] = dict(zip(map(str, model.classes), rates, strict=True))
        elif self.predictions.rows:
            found["mean_prediction"] = self.predictions.estimate("prediction", symmetric)
        return found | (self._drift() if self.bins else {})

    def _drift(self) -> dict[str, Any]:
        """A column of dates can give several variables, and has the greatest of their indices."""
        pairs, by_column = list(zip(self.bins, self.counts, strict=True)), dict[str, list]()
        for variable, pair in zip(self.model.variables, pairs, strict=False):
            by_column.setdefault(variable.column, []).append(pair)
        scores = pairs[len(self.model.variables) :]
        indices = {name: max(drift.stability_index(*pair) for pair in own) for name, own in by_column.items()}
        order = sorted(indices, key=lambda name: -indices[name])
        return {
            "drift": {name: indices[name] for name in order},
            "shifts": {name: drift.shift_word(by_column[name]) for name in order},
            "score_drift": max(drift.stability_index(*pair) for pair in scores),
            "score_shift": drift.shift_word(scores),
        }


class Evaluator:
    """Drift is measured against `reference`. With `makes_bins`, the first batch gives the bins of a new summary."""

    def __init__(
        self, model: Model, request: Request, reference: Summary | None, makes_bins: bool = False
    ) -> None:
        if request.costs and not model.classes:
            raise InputError(f"Costs need classes, but {model.target!r} is predicted as a number.")
        self.model, self.request, self.makes_bins = model, request, makes_bins
        self.unusual, self.check = UnusualValues(model), TrainingCheck(model)
        self.costs, self.bins = cost_matrix(model.classes, request.costs), _bins_for(model, reference)
        self.whole, self.groups = _Tally(model, self.costs, self.bins, _MOST_DISTINCT), dict[str, _Tally]()
        self.grouping: Grouping | None = None

    def read(self, batches: Batches) -> "Evaluator":
        model = self.model
        with self.unusual.counting():
            for done, frame in batches:
                if frame.height:
                    with row_offset(done):
                        model = model.continued(self._add(model, frame))
        if not self.whole.rows:
            raise InputError("The table has no rows.")
        return self

    def _add(self, model: Model, frame: pl.DataFrame) -> np.ndarray:
        request, values, positions = self.request, model.values(frame), np.arange(len(model.variables))
        if not request.weights and own_name(request.usual_weights or "", frame.columns) in frame.columns:
            self.request = request = replace(request, weights=request.usual_weights)
        found, weight = model.infer_values(values, positions), read_weights(request.weights, frame)
        self.unusual.add(values, positions, found.has_far_values)
        truths = {
            at: read_truth(model, name, frame, weight)
            for at, name in enumerate(request.targets(model))
            if request.target or own_name(name, frame.columns) in frame.columns
        }
        counts, truth = truths.get(0, (weight > 0, None))
        self.check.add(
            found if counts.all() else model.infer_values(values[counts], positions), truth, weight[counts]
        )
        of_scores, scores = drift.score_columns(model, found.scores)
        columns = list(zip([*model.variables, *of_scores], [*values.T, *scores], strict=True))
        if self.makes_bins and not self.bins:
            self.bins = _bins_for(model, drift.distributions(model, values, found.scores))
            self.whole = _Tally(self.model, self.costs, self.bins, _MOST_DISTINCT)
        places = [drift.places_in(bins, *column) for bins, column in zip(self.bins, columns, strict=False)]
        self.whole.add(rows := _Rows(found.scores, weight, truths, places))
        if request.by is not None:
            self.grouping = self.grouping or Grouping(request.by, frame, request.reading)
            groups = self.grouping.split(frame)
            for label, own in zip(groups, rows.split(groups.values()), strict=True):
                if label not in self.groups:
                    self.groups[label] = _Tally(self.model, self.costs, self.bins, _MOST_DISTINCT_IN_A_GROUP)
                self.groups[label].add(own)
        return found.scores

    def summary(self) -> Summary:
        """The distributions in the rows that were read."""
        bins, count = list(map(drift.with_counts, self.bins, self.whole.counts)), len(self.model.variables)
        return Summary(self.whole.rows, tuple(bins[:count]), tuple(bins[count:]))

    def evaluation(self, reference: str, notes: Iterable[str] = ()) -> Evaluation:
        """`reference` names the rows that drift was measured against."""
        model, found = self.model, self.whole.figures()
        found |= {"is_training_table": self.check.are_training_rows, "notes": [*self._notes(), *notes]}
        if len(model.classes) == 2:
            found |= {"positive": model.positive, "threshold": model.threshold or 0.5}
        found |= {"calibrated": calibration_words(model)} if "calibration" in found else {}
        found |= {"reference": reference} if self.bins else {}
        if self.grouping:
            labels = self.grouping.ordered(list(self.groups))
            found |= {
                "by": self.grouping.name,
                "groups": {label: self.groups[label].figures() for label in labels},
            }
        return Evaluation(_plain(found))

    def _notes(self) -> Iterable[str]:
        whole = self.whole
        if self.check.are_training_rows:
            yield (
                "This is the table that the model learned from, so its figures flatter it. "
                "Those that are expected on new rows stand with the model."
            )
        if not whole.known:
            yield f"The table has no values of {self.request.targets(self.model)[0]!r}, so errors are not measured."
        if self.request.weights:
            yield f"Rows are weighted by {self.request.weights!r}, except in the drift."
        if whole.unanswered:
            yield f"The measures leave out {whole.unanswered:,} missing predictions."


def _bins_for(model: Model, reference: Summary | None) -> list[Bins]:
    """The reference's bins for each of the model's variables, and then for its scores."""
    if reference is None:
        return []
    bins = {each.name: each for each in reference.variables}
    of_scores = drift.score_columns(model, np.ones((len(model.default), 1)))[0]
    if any(each.name not in bins for each in model.variables) or len(reference.scores) != len(of_scores):
        raise InputError("The model's summary of its training rows does not fit its rules.")
    return [*(bins[each.name] for each in model.variables), *reference.scores]


def _plain(value: Any) -> Any:
    """The value in JSON's own types, with None for what is not finite."""
    if isinstance(value, Estimate):
        value = value._asdict()
    elif is_dataclass(value) and not isinstance(value, type):
        value = asdict(value)
    if isinstance(value, dict):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(_plain, value))
    value = value.item() if isinstance(value, np.generic) else value
    return None if isinstance(value, float) and not isfinite(value) else value
