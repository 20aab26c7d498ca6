"""Explanations where rules add to scores, or the strongest wins."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from typing import Any

import numpy as np
import polars as pl

from fuzzycore.errors import InputError
from fuzzycore.model.model import Model
from fuzzycore.model.rule import number_text, value_text
from fuzzycore.model.variable import Variable
from fuzzycore.quoting import printable

_ROWS_SHOWN = 20


@dataclass(frozen=True, repr=False, eq=False)
class Explanation:
    """Arrays with a line for each row. `default + contributions.sum(axis=1)` gives `scores`.

    A classifier's `scores` and `contributions` have a last axis for its classes. A regressor's
    `scores` are its predictions or, under a log link, their logs. Where rules do not add up,
    `amounts` are their strengths.
    """

    model: Model
    scores: np.ndarray
    firing: np.ndarray  # (rows, rules), from 0 to 1
    amounts: np.ndarray  # (rows, rules): what each rule adds to the score that it concludes on
    values: np.ndarray  # (rows, variables), as the model read them
    outside: np.ndarray  # (rows, variables): beyond the range of the training rows
    unseen: np.ndarray  # (rows, variables): a category or level that training did not see, or hardly ever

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
        return np.array(classes)[self.scores.argmax(axis=1)] if classes else self.model.responses(self.scores)

    @cached_property
    def uncovered(self) -> np.ndarray:
        """The rows on which no rule fires, so that the default alone answers."""
        return np.count_nonzero(self.firing, axis=1) == 0

    def flags(self, row: int) -> list[str]:
        """What a reader should know before trusting the answer for this row."""
        return list(self._flags.get(range(len(self))[row], ()))

    @cached_property
    def _flags(self) -> dict[int, list[str]]:
        found = defaultdict(list)
        for row, flag in chain(*map(self._oddities, range(len(self.model.variables))), self._fallbacks()):
            found[row].append(flag)
        return found

    def _oddities(self, at: int) -> Iterator[tuple[int, str]]:
        variable, values, unseen = self.model.variables[at], self.values[:, at], self.unseen[:, at]
        yield from flagged(unseen, f"{variable.name} has a category that the model does not know")
        yield from flagged(
            np.isnan(values) & ~unseen, f"{variable.name} is missing{self._gap_note(variable)}"
        )
        if variable.span and self.outside[:, at].any():
            whose = "the training range" if variable.fills_gaps else "its range"
            span = " to ".join(value_text(variable, end) for end in variable.span)
            for row in np.flatnonzero(self.outside[:, at]).tolist():
                yield (
                    row,
                    f"{variable.name} is {value_text(variable, values[row])}, outside {whose} of {span}",
                )

    def _gap_note(self, variable: Variable) -> str:
        if not variable.fills_gaps:
            return ", so no condition on it holds"
        is_read = variable.terms or (self.model.outputs and not variable.is_category)
        return f", and counts as {value_text(variable, variable.fill)}" if is_read else ""

    def _fallbacks(self) -> Iterator[tuple[int, str]]:
        return flagged(self.uncovered, "no rule fires, so the default answers")

    def records(self, first: int = 1) -> Iterator[dict[str, Any]]:
        """Plain values for each row, numbered from `first`. Its rules come in order of their effect."""
        model, labels = self.model, list(map(str, self.model.classes))
        abouts = [{"text": rule.words} | ({"class": rule.label} if labels else {}) for rule in model.rules]
        shares = model.probabilities(self.scores.T).T if labels else self.scores
        for row, order in enumerate(self._order):
            record = {"row": first + row, "prediction": self.predictions.item(row)}
            if labels:
                record["probabilities"] = dict(zip(labels, shares[row].tolist(), strict=True))
                record["scores"] = dict(zip(labels, self.scores[row].tolist(), strict=True))
            record["default"] = dict(zip(labels, model.default, strict=True)) if labels else self.default
            firing, amounts = self.firing[row].tolist(), self.amounts[row].tolist()
            record["rules"] = [
                {"rule": at + 1, "firing": firing[at], "contribution": amounts[at], **abouts[at]}
                for at in order.tolist()
                if firing[at]
            ]
            record["flags"] = list(self._flags.get(row, ()))
            yield record

    @cached_property
    def _order(self) -> np.ndarray:
        """Each row's rules, from the one with the greatest effect."""
        return np.argsort(-np.abs(self.amounts), axis=1, kind="stable")

    def to_frame(self, first: int = 1) -> pl.DataFrame:
        """A line for each default and each rule that fired. Summed by row and class, they give the scores."""
        model, shape = self.model, (len(self), len(self.model.default))
        # The defaults stand before the rules, as parts that have no firing.
        firing = np.hstack([np.full(shape, np.nan), self.firing])
        amounts = np.hstack([np.broadcast_to(model.default, shape), self.amounts])
        order = np.hstack([np.broadcast_to(np.arange(shape[1]), shape), self._order + shape[1]])
        rows, places = np.nonzero(np.take_along_axis(firing, order, axis=1))
        parts, flags = (
            order[rows, places],
            ["; ".join(self._flags.get(row, ())) or None for row in range(shape[0])],
        )
        labels = [str(label) for label in (*model.classes, *(rule.label for rule in model.rules))]
        columns = {
            "row": rows + first,
            "prediction": pl.Series(self.predictions).gather(rows),
            "rule": pl.Series([None] * shape[1] + list(range(1, model.n_rules + 1)), dtype=pl.Int64).gather(
                parts
            ),
            "firing": pl.Series(firing[rows, parts], nan_to_null=True),
            **({"class": pl.Series(labels).gather(parts)} if model.classes else {}),
            "contribution": amounts[rows, parts],
            "text": pl.Series(["default"] * shape[1] + [rule.words for rule in model.rules]).gather(parts),
            "flags": pl.Series(flags, dtype=pl.String).gather(rows),
        }
        return pl.DataFrame(columns)

    def paragraphs(self, first: int = 1) -> Iterator[str]:
        """Each row's explanation as text that is safe for a terminal."""
        for record in self.records(first):
            lines = [*self._lines(record), *(f"  ! {flag}" for flag in record["flags"])]
            yield "\n".join(line if line.isprintable() else printable(line) for line in lines)

    def _lines(self, record: dict[str, Any]) -> Iterator[str]:
        model = self.model

        def by_class(name: str) -> str:
            return ", ".join(f"{label} {short(value)}" for label, value in record[name].items())

        answer = record["prediction"]
        if model.classes:
            share = record["probabilities"][str(answer)]
            yield f"Row {record['row']}: {model.target} is {answer} (probability {share:.3f})"
            yield f"  scores {'are at least' if model.single_winner else 'start at'}: {by_class('default')}"
        else:
            yield f"Row {record['row']}: {model.target} is {short(answer)}"
            yield f"  starts at {short(float(model.responses(record['default'])))}"
        for rule in record["rules"]:
            added = short(rule["contribution"], not model.single_winner) + (
                f" for {rule['class']}" if model.classes else ""
            )
            if model.link == "log":
                added = f"\N{MULTIPLICATION SIGN} {short(float(model.responses(rule['contribution'])))}"
            yield f"  {added:<12} rule {rule['rule']} fires {rule['firing']:.3g}: {rule['text']}"
        if model.classes:
            ending = "each class takes its strongest" if model.single_winner else "scores end at"
            yield f"  {ending}: {by_class('scores')}"

    def __len__(self) -> int:
        return len(self.scores)

    def __str__(self) -> str:
        shown = list(islice(self.paragraphs(), _ROWS_SHOWN))
        rest = len(self) - len(shown)
        return "\n\n".join(shown + [f"... and {rest:,} more rows, which to_frame() has."] * bool(rest))

    __repr__ = __str__


def flagged(rows: np.ndarray, flag: str) -> Iterator[tuple[int, str]]:
    return ((row, flag) for row in np.flatnonzero(rows).tolist())


def short(value: float, sign: bool = False) -> str:
    """Six digits at most."""
    text = format(value + 0.0, "+.6g" if sign else ".6g")
    return number_text(float(text), sign) if "e" in text else text
