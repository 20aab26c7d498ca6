"""Explanations of models whose rules add up to the scores, or in which the strongest rule wins."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from typing import Any

import numpy as np
import polars as pl

from fuzzycore.errors import InputError
from fuzzycore.explain.row_reasons import Reasons, reason_lines
from fuzzycore.model.model import Model
from fuzzycore.model.number_text import short_text, value_text
from fuzzycore.model.typical import has_typical_row
from fuzzycore.model.variable import Variable
from fuzzycore.quoting import printable

_ROWS_SHOWN = 20


@dataclass(frozen=True, repr=False, eq=False)
class Explanation:
    """Why a model predicts what it does for some rows. `Model.explain` gives one, and it prints as text.

    Where the rules add up, `default + contributions.sum(axis=1)` equals `scores`.

    Attributes
    ----------
    model : Model
        The model that is explained.
    scores : ndarray of shape (n_rows,), or (n_rows, n_classes) for a classifier
        The scores behind the predictions. A regressor's are its predictions, or under a log link their logs.
    firing : ndarray of shape (n_rows, n_rules)
        Each rule's firing strength, from 0 to 1.
    amounts : ndarray of shape (n_rows, n_rules)
        Each rule's firing strength times its weight: what it adds to its score, or else its strength.
    values : ndarray of shape (n_rows, n_variables)
        The values of `model.variables`, as the model read them.
    outside : ndarray of bool, of shape (n_rows, n_variables)
        Whether a value lies outside the range of the training rows.
    unseen : ndarray of bool, of shape (n_rows, n_variables)
        Whether a value is a category or a level that the model does not know.
    """

    model: Model
    scores: np.ndarray
    firing: np.ndarray
    amounts: np.ndarray
    values: np.ndarray
    outside: np.ndarray
    unseen: np.ndarray

    @property
    def default(self) -> np.ndarray | float:
        """The score that the rules add to: a number, or for a classifier an array with one for each class."""
        return np.array(self.model.default) if self.model.classes else self.model.default[0]

    @cached_property
    def contributions(self) -> np.ndarray:
        """What each rule added, as (rows, rules), or (rows, rules, classes) for a classifier.

        It raises `InputError` for a model whose rules do not add up.
        """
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
        """What `Model.predict` gives for these rows."""
        classes = self.model.classes
        return (
            np.array(classes)[self.model.decisions(self.scores.T)]
            if classes
            else self.model.responses(self.scores)
        )

    @cached_property
    def uncovered(self) -> np.ndarray:
        """For each row, whether no rule fires, so that the default alone answers."""
        return np.count_nonzero(self.firing, axis=1) == 0

    @cached_property
    def reasons(self) -> Reasons:
        """The columns that moved each row's score away from the typical row's.

        It raises `InputError` for a written system or a controller, which knows of no typical row.
        """
        return Reasons(self.model, self.values)

    def _reasons_of(self, row: int) -> dict[str, Any]:
        return self.reasons.record(row) if has_typical_row(self.model) else {}

    def flags(self, row: int) -> list[str]:
        """What to know before trusting one row's answer: missing, unseen or out-of-range values, or no rule firing.

        Parameters
        ----------
        row : int
            The row's position, from 0.

        Returns
        -------
        list of str
        """
        return list(self._flags.get(range(len(self))[row], ()))

    @cached_property
    def _flags(self) -> dict[int, list[str]]:
        found = defaultdict(list)
        for row, flag in chain(
            *map(self._flags_on_variable, range(len(self.model.variables))), self._fallbacks()
        ):
            found[row].append(flag)
        return found

    def _flags_on_variable(self, at: int) -> Iterator[tuple[int, str]]:
        variable, values, unseen = self.model.variables[at], self.values[:, at], self.unseen[:, at]
        yield from flagged(unseen, f"{variable.name} has a category that the model does not know")
        yield from flagged(
            np.isnan(values) & ~unseen, f"{variable.name} is missing{self._missing_note(variable)}"
        )
        if variable.span and self.outside[:, at].any():
            whose = "the training range" if variable.fills_gaps else "its range"
            span = " to ".join(value_text(variable, end) for end in variable.span)
            for row in np.flatnonzero(self.outside[:, at]).tolist():
                yield (
                    row,
                    f"{variable.name} is {value_text(variable, values[row])}, outside {whose} of {span}",
                )

    def _missing_note(self, variable: Variable) -> str:
        if not variable.fills_gaps:
            return ", so no condition on it holds"
        is_read = variable.terms or (self.model.outputs and not variable.is_category)
        return f", and counts as {value_text(variable, variable.fill)}" if is_read else ""

    def _fallbacks(self) -> Iterator[tuple[int, str]]:
        return flagged(self.uncovered, "no rule fires, so the default answers")

    def records(self, first: int = 1) -> Iterator[dict[str, Any]]:
        """The explanation of each row as plain Python values. Rules come in order of their effect.

        Parameters
        ----------
        first : int, default=1
            The number of the first row.

        Yields
        ------
        dict
            With the keys "row", "prediction", "default", "rules" and "flags". A classifier's also has
            "probabilities" and "scores". A learned model's has those of `Reasons.record`.
        """
        model, labels = self.model, list(map(str, self.model.classes))
        abouts = [{"text": rule.words} | ({"class": rule.label} if labels else {}) for rule in model.rules]
        shares = model.probabilities(self.scores.T).T if labels else self.scores
        for row, order in enumerate(self._order):
            record = {"row": first + row, "prediction": self.predictions.item(row)} | self._reasons_of(row)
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
        """The explanation as a table, with a line for each default and each rule that fired.

        Summed by row and class, the contributions give the scores.

        Parameters
        ----------
        first : int, default=1
            The number of the first row.

        Returns
        -------
        polars.DataFrame
        """
        model, shape = self.model, (len(self), len(self.model.default))
        # The defaults come first, treated as rules whose firing strength is NaN.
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
        """The explanation of each row as text that is safe to print on a terminal.

        Parameters
        ----------
        first : int, default=1
            The number of the first row.

        Yields
        ------
        str
        """
        for record in self.records(first):
            answer, *rules = self._lines(record)
            reasons = [*reason_lines(self.model, record), "  By the rules:"] if "reasons" in record else []
            lines = [answer, *reasons, *rules, *(f"  ! {flag}" for flag in record["flags"])]
            yield "\n".join(line if line.isprintable() else printable(line) for line in lines)

    def _lines(self, record: dict[str, Any]) -> Iterator[str]:
        model = self.model

        def by_class(name: str) -> str:
            return ", ".join(f"{label} {short_text(value)}" for label, value in record[name].items())

        answer, is_signed = record["prediction"], model.signed and model.positive is not None
        if model.classes:
            share = record["probabilities"][str(answer)]
            cut_off = f"; {model.positive} from {model.threshold} on" * (model.threshold is not None)
            yield f"Row {record['row']}: {model.target} is {answer} (probability {share:.3f}{cut_off})"
            if is_signed:
                yield f"  the score starts at {short_text(record['default'][str(model.positive)], sign=True)}"
            else:
                yield f"  scores {'are at least' if model.single_winner else 'start at'}: {by_class('default')}"
        else:
            yield f"Row {record['row']}: {model.predicted[0]} is {short_text(answer)}"
            yield f"  starts at {short_text(float(model.responses(record['default'])))}"
        for rule in record["rules"]:
            added = short_text(rule["contribution"], sign=not model.single_winner) + (
                f" for {rule['class']}" if model.classes and not is_signed else ""
            )
            if model.link == "log":
                added = f"\N{MULTIPLICATION SIGN} {short_text(float(model.responses(rule['contribution'])))}"
            yield f"  {added:<12} rule {rule['rule']} fires {rule['firing']:.3g}: {rule['text']}"
        if model.classes and not is_signed:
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
