"""Explanations of models whose rules are averaged or defuzzified: what each rule concluded, and how strongly."""

from collections.abc import Iterator
from functools import cached_property
from math import isfinite
from typing import Any

import numpy as np
import polars as pl

from fuzzycore.explain.scores import Explanation, flagged
from fuzzycore.model.combination import conclusion_plan
from fuzzycore.model.number_text import short_text
from fuzzycore.model.output import Output
from fuzzycore.model.uncompiled import numpy_first

_COLUMNS: dict[str, Any] = {
    "row": pl.Int64,
    "output": pl.String,
    "prediction": pl.Float64,
    "rule": pl.Int64,
    **dict.fromkeys(("firing", "strength", "value", "contribution"), pl.Float64),
    "text": pl.String,
    "flags": pl.String,
}


class OutputExplanation(Explanation):
    """The `Explanation` of a model with outputs, such as a Mamdani or Takagi-Sugeno system.

    It has the same attributes but no `contributions`, since the rules do not add up. With several outputs,
    `scores` has a last axis for them.

    For each output, `records` and `to_frame` list the rules that conclude something about it. Each has its
    `strength`, and its `value` if the consequent is a number. In a plain weighted average or sum each also
    has a `contribution`, and these add up to the prediction.
    """

    @property
    def default(self) -> np.ndarray | float:
        """The model's default: a number, or an array with one for each output."""
        default = self.model.default
        return np.array(default) if len(default) > 1 else default[0]

    @cached_property
    def uncovered(self) -> np.ndarray:
        """For each row, whether there is an output for which no rule fires."""
        return np.any([~(parts[:, 1] > 0).any(axis=0) for _, parts in self._concluded], axis=0)

    def records(self, first: int = 1) -> Iterator[dict[str, Any]]:
        """The explanation of each row as plain Python values. Rules come in order of their strength.

        Parameters
        ----------
        first : int, default=1
            The number of the first row.

        Yields
        ------
        dict
            With the keys "row", "prediction", "outputs" and "flags".
        """
        texts = [rule.words for rule in self.model.rules]
        for row in range(len(self)):
            outputs = [self._output(row, at, texts) for at in range(len(self.model.outputs))]
            answers = {each["output"]: each["prediction"] for each in outputs}
            prediction = answers if len(outputs) > 1 else outputs[0]["prediction"]
            rest = {"outputs": outputs, "flags": self.flags(row)}
            yield {"row": first + row, "prediction": prediction} | self._reasons_of(row) | rest

    def to_frame(self, first: int = 1) -> pl.DataFrame:
        """The explanation as a table, with a line for each consequent that fired and each default that took part.

        Parameters
        ----------
        first : int, default=1
            The number of the first row.

        Returns
        -------
        polars.DataFrame
        """
        lines = [
            {"row": record["row"], "flags": "; ".join(record["flags"]) or None} | output | rule
            for record in self.records(first)
            for output in record["outputs"]
            for rule in output["rules"]
        ]
        return pl.DataFrame({name: [line.get(name) for line in lines] for name in _COLUMNS}, _COLUMNS)

    @cached_property
    @numpy_first()
    def _concluded(self) -> list[tuple[list[int], np.ndarray]]:
        """For each output: the rule of each consequent, and an array of shape (consequents, 3, rows).

        Its middle axis has the lower strength, the upper strength and the value.
        """
        model, found = self.model, []
        scores = conclusion_plan(model).infer(self.values, np.arange(len(model.variables))).scores
        rest = scores.reshape(len(scores) // 3, 3, len(self))
        for name in model.targets:
            rules = [
                at for at, rule in enumerate(model.rules) for each in rule.conclusions if each.target == name
            ]
            found.append((rules, rest[: len(rules)]))
            rest = rest[len(rules) :]
        return found

    @cached_property
    @numpy_first()
    def _intervals(self) -> np.ndarray | None:
        positions = np.arange(len(self.model.variables))
        return self.model.infer_bounds(self.values, positions) if self.model.is_type2 else None

    def _fallbacks(self) -> Iterator[tuple[int, str]]:
        for output, (_, parts) in zip(self.model.outputs, self._concluded, strict=True):
            answer = "the row before or " * output.holds + "the default"
            yield from flagged(
                np.count_nonzero(parts[:, 1] > 0, axis=0) == 0,
                f"no rule for {output.name} fires, so {answer} answers",
            )

    def _output(self, row: int, at: int, texts: list[str]) -> dict[str, Any]:
        output, (numbers, parts) = self.model.outputs[at], self._concluded[at]
        answer = self.scores.reshape(len(self), -1)[row, at].item()
        rules: list[dict[str, Any]] = [
            {"rule": number + 1, "firing": self.firing[row, number].item(), "strength": (lower + upper) / 2}
            | ({"strength_bounds": [lower, upper]} if self._intervals is not None else {})
            | {"value": _number(value), "text": texts[number]}
            for number, (lower, upper, value) in zip(numbers, parts[:, :, row].tolist(), strict=True)
            if upper > 0
        ]
        rules.sort(key=lambda rule: -rule["strength"])
        if output.default_strength or not rules:
            term = output.default_term
            value = None if term else _number(self.model.default[at] if rules else answer)
            text = f"default: {term.name}" if term else "default"
            rules.append({"strength": output.default_strength or None, "value": value, "text": text})
        found = {"output": output.name, "prediction": _number(answer), "rules": rules}
        if self._intervals is not None:
            return found | {"interval": list(map(_number, self._intervals[at, :, row].tolist()))}
        if output.aggregation == "sum" and all(rule["value"] is not None for rule in rules):
            is_average = output.defuzzifier == "weighted average"
            total = sum(rule["strength"] or 1 for rule in rules) if is_average else 1
            for rule in rules:
                rule["contribution"] = (rule["strength"] or 1) * rule["value"] / total
        return found

    def _lines(self, record: dict[str, Any]) -> Iterator[str]:
        for output, found in zip(self.model.outputs, record["outputs"], strict=True):
            answer = _words(found["prediction"]) + _method(output, found)
            yield f"Row {record['row']}: {output.name} is {answer}"
            for rule in found["rules"]:
                if rule["strength"] is not None:
                    strength = " to ".join(map(short_text, rule.get("strength_bounds", [rule["strength"]])))
                    value = "" if rule["value"] is None else f", value {short_text(rule['value'])}"
                    source = f"rule {rule['rule']}: " if "rule" in rule else ""
                    yield f"  strength {strength}{value}: {source}{rule['text']}"


def _number(value: float) -> float | None:
    """The value, or None for NaN and infinity, which JSON does not have."""
    return value if isfinite(value) else None


def _words(value: float | None) -> str:
    return "missing" if value is None else short_text(value)


def _method(output: Output, found: dict[str, Any]) -> str:
    if found["rules"][0]["strength"] is None:
        return ""
    if "interval" in found:
        ends = " to ".join(map(_words, found["interval"]))
        return f", the middle of the weighted averages from {ends} that these allow"
    joined = f"the {output.aggregation} of " * (output.is_sampled or output.aggregation != "sum")
    return (
        f", the {output.defuzzifier} of {joined}these" + ", kept within its range" * output.variable.clipped
    )
