"""Why a model answers as it does: the rules that fired, what each added, and what is odd about the row."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from fuzzycore.errors import InputError
from fuzzycore.model.rule import number_text, value_text
from fuzzycore.model.variable import Variable
from fuzzycore.quoting import printable
from fuzzycore.tables.cells import tidy, unread
from fuzzycore.tables.frames import as_frame
from fuzzycore.tables.values import UNSEEN, variable_matrix

if TYPE_CHECKING:
    from fuzzycore.model.model import Model

_ROWS_SHOWN = 20


@dataclass(frozen=True, repr=False, eq=False)
class Explanation:
    """Arrays with a line for each row. `default + contributions.sum(axis=1)` gives `scores`.

    A classifier's `scores` and `contributions` have a last axis for its classes. A regressor's
    `scores` are its predictions. Where rules do not add up, `amounts` are their strengths.
    """

    model: "Model"
    scores: np.ndarray
    firing: np.ndarray  # (rows, rules), from 0 to 1
    amounts: np.ndarray  # (rows, rules): what each rule adds to the score that it concludes on
    values: np.ndarray  # (rows, variables), as the model read them
    outside: np.ndarray  # (rows, variables): beyond the range of the training rows
    unseen: np.ndarray  # (rows, variables): a category or level that no training row had

    @property
    def default(self) -> np.ndarray | float:
        return np.array(self.model.default) if self.model.classes else self.model.default[0]

    @cached_property
    def contributions(self) -> np.ndarray:
        if self.model.single_winner or self.model.outputs:
            raise InputError(
                f"The rules of a {self.model.kind} model do not add up. Use amounts or records()."
            )
        if not self.model.classes:
            return self.amounts
        concludes = [[rule.label == label for label in self.model.classes] for rule in self.model.rules]
        return self.amounts[:, :, None] * np.reshape(concludes, (-1, len(self.model.classes)))

    @cached_property
    def predictions(self) -> np.ndarray:
        classes = self.model.classes
        return np.array(classes)[self.scores.argmax(axis=1)] if classes else self.scores

    @cached_property
    def uncovered(self) -> np.ndarray:
        """The rows on which no rule fires, so that the default alone answers."""
        return np.count_nonzero(self.firing, axis=1) == 0

    def flags(self, row: int) -> list[str]:
        """What a reader should know before trusting the answer for this row."""
        found = []
        for at, variable in enumerate(self.model.variables):
            value = self.values[row, at]
            if self.unseen[row, at]:
                found.append(f"{variable.name} has a category that training did not see")
            elif self.outside[row, at] and variable.span:
                shown, low, high = (value_text(variable, each) for each in (value, *variable.span))
                whose = "the training range" if variable.fills_gaps else "its range"
                found.append(f"{variable.name} is {shown}, outside {whose} of {low} to {high}")
            elif np.isnan(value):
                is_read = variable.terms or (self.model.outputs and not variable.is_category)
                fill = f", and counts as {value_text(variable, variable.fill)}" if is_read else ""
                fill = fill if variable.fills_gaps else ", so no condition on it holds"
                found.append(f"{variable.name} is missing{fill}")
        return found + self._fallbacks(row)

    def _fallbacks(self, row: int) -> list[str]:
        return ["no rule fires, so the default answers"] * bool(self.uncovered[row])

    def records(self, first: int = 1) -> Iterator[dict[str, Any]]:
        """Plain values for each row, numbered from `first`. Its rules come in order of their effect."""
        model, texts = self.model, [rule.words for rule in self.model.rules]
        shares = model.probabilities(self.scores.T).T if model.classes else None
        for row in range(len(self)):
            record = {"row": first + row, "prediction": self.predictions[row].item()}
            if shares is None:
                record["default"] = self.default
            else:
                lines = {"probabilities": shares[row], "scores": self.scores[row], "default": model.default}
                for name, line in lines.items():
                    record[name] = dict(zip(map(str, model.classes), map(float, line), strict=True))
            firing, amounts = self.firing[row].tolist(), self.amounts[row].tolist()
            fired = sorted(np.flatnonzero(firing).tolist(), key=lambda at: -abs(amounts[at]))
            record["rules"] = [
                {"rule": at + 1, "firing": firing[at], "contribution": amounts[at], "text": texts[at]}
                | ({"class": model.rules[at].label} if model.classes else {})
                for at in fired
            ]
            yield record | {"flags": self.flags(row)}

    def to_frame(self, first: int = 1) -> pl.DataFrame:
        """A line for each default and each rule that fired. Summed by row and class, they give the scores."""
        lines = []
        for record in self.records(first):
            starts = record["default"].items() if self.model.classes else [(None, record["default"])]
            parts = [{"class": label, "contribution": start, "text": "default"} for label, start in starts]
            about = {name: record[name] for name in ("row", "prediction")}
            about["flags"] = "; ".join(record["flags"]) or None
            lines += [about | part for part in parts + record["rules"]]
        label = pl.Series(self.predictions[:1]).dtype
        schema: dict[str, Any] = {
            "row": pl.Int64,
            "prediction": label,
            "rule": pl.Int64,
            "firing": pl.Float64,
        }
        if self.model.classes:
            schema["class"] = pl.String
            lines = [line | {"class": str(line["class"])} for line in lines]
        schema |= {"contribution": pl.Float64, "text": pl.String, "flags": pl.String}
        return pl.DataFrame(lines, schema)

    def paragraphs(self, first: int = 1) -> Iterator[str]:
        """Each row's explanation as text that is safe for a terminal."""
        for record in self.records(first):
            yield "\n".join(map(printable, self._lines(record)))

    def _lines(self, record: dict[str, Any]) -> Iterator[str]:
        return _lines(self.model, record)

    def __len__(self) -> int:
        return len(self.scores)

    def __str__(self) -> str:
        shown = [text for _, text in zip(range(_ROWS_SHOWN), self.paragraphs(), strict=False)]
        rest = len(self) - len(shown)
        return "\n\n".join(shown + [f"... and {rest:,} more rows, which to_frame() has."] * bool(rest))

    __repr__ = __str__


def explain(model: "Model", X: Any, kind: type[Explanation] = Explanation) -> Explanation:
    frame, variables = as_frame(X, model.columns), model.variables
    values = variable_matrix(variables, frame)
    inference = model.infer_values(values, np.arange(len(variables)), firing=True)
    firing = inference.firing.T
    outside, unseen = np.zeros((2, *values.shape), bool)
    for at, variable in enumerate(variables):
        if variable.span and not variable.categories:
            outside[:, at] = (values[:, at] < variable.span[0]) | (values[:, at] > variable.span[1])
        unseen[:, at] = _unseen(variable, values[:, at], frame)
    scores = inference.scores.T if model.classes or len(model.targets) > 1 else inference.scores[0]
    amounts = firing * [rule.weight for rule in model.rules]
    return kind(model, scores, firing, amounts, values, outside, unseen)


def _unseen(variable: Variable, values: np.ndarray, frame: pl.DataFrame) -> np.ndarray:
    found = (values == UNSEEN) & variable.is_category
    if variable.reading == "ordered":
        # An unknown level has no place in the order, so it was read as a gap.
        found[unread(tidy(frame[variable.column]), pl.Series(values, nan_to_null=True)).to_numpy()] = True
    return found


def short(value: float, sign: bool = False) -> str:
    return number_text(float(f"{value:.6g}"), sign)


def _lines(model: "Model", record: dict[str, Any]) -> Iterator[str]:
    def by_class(name: str) -> str:
        return ", ".join(f"{label} {short(value)}" for label, value in record[name].items())

    answer = record["prediction"]
    if model.classes:
        share = record["probabilities"][str(answer)]
        yield f"Row {record['row']}: {model.target} is {answer} (probability {share:.3f})"
        yield f"  scores {'are at least' if model.single_winner else 'start at'}: {by_class('default')}"
    else:
        yield f"Row {record['row']}: {model.target} is {short(answer)}"
        yield f"  starts at {short(record['default'])}"
    for rule in record["rules"]:
        added = short(rule["contribution"], not model.single_winner) + (
            f" for {rule['class']}" if model.classes else ""
        )
        yield f"  {added:<12} rule {rule['rule']} fires {rule['firing']:.3g}: {rule['text']}"
    if model.classes:
        ending = "each class takes its strongest" if model.single_winner else "scores end at"
        yield f"  {ending}: {by_class('scores')}"
    yield from (f"  ! {flag}" for flag in record["flags"])
