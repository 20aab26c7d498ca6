"""Run every check of the audit, and put the findings into words."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import isnan
from typing import Any, NamedTuple

from fuzzycore.audit.additive import AdditiveRules
from fuzzycore.audit.consistency import contradictions
from fuzzycore.audit.coverage import LEVEL, coverage, term_gaps
from fuzzycore.audit.redundancy import Redundant, redundant_among, redundant_rules
from fuzzycore.audit.similarity import BOUNDS, neighbours
from fuzzycore.errors import InputError
from fuzzycore.model.model import Model
from fuzzycore.model.text import short_cell_text, size_text
from fuzzycore.model.uncompiled import numpy_first
from fuzzycore.quoting import printable

PROPERTIES = ("complete", "distinguishable", "consistent", "compact")
_SHOWN = 20
_REASONS = {"never fires": "never fires within the inputs' ranges", "changes nothing": "changes no answer"}


class Finding(NamedTuple):
    """One result of an audit.

    Attributes
    ----------
    property : {"complete", "distinguishable", "consistent", "compact"}
        The property that it concerns.
    text : str
        The finding in words.
    rules : tuple of int
        The rules that it concerns, numbered from 1.
    variable : str or None
        The variable that it concerns.
    """

    property: str
    text: str
    rules: tuple[int, ...] = ()
    variable: str | None = None


@dataclass(frozen=True)
class Audit:
    """The result of `audit`. Print it for a report.

    Attributes
    ----------
    model : Model
        The model that was checked.
    findings : tuple of Finding
        What keeps the model from being complete, distinguishable, consistent or compact.
    notes : tuple of Finding
        Facts that are worth knowing and are not faults.
    """

    model: Model
    findings: tuple[Finding, ...]
    notes: tuple[Finding, ...]

    def record(self) -> dict[str, Any]:
        """The audit as plain Python values, for JSON.

        Returns
        -------
        dict
            Whether the model has each property, and then the "findings" and the "notes".
        """
        verdicts = {name: not self.about(name) for name in PROPERTIES}
        lists = {"findings": self.findings, "notes": self.notes}
        return verdicts | {name: [each._asdict() for each in found] for name, found in lists.items()}

    def about(self, property: str) -> list[Finding]:
        """The findings on one property.

        Parameters
        ----------
        property : {"complete", "distinguishable", "consistent", "compact"}
            The property.

        Returns
        -------
        list of Finding
        """
        return [each for each in self.findings if each.property == property]

    def __str__(self) -> str:
        lines = [f"Model of {', '.join(self.model.targets)}: {size_text(self.model)}"]
        for name in PROPERTIES:
            found = self.about(name)
            lines += ["", f"{name.capitalize()}: {'no' if found else 'yes'}"]
            for each in found[:_SHOWN]:
                lines.append(f"  - {each.text}")
                lines += [f"      {at}. {self.model.rules[at - 1].words}" for at in each.rules]
            lines += [f"  ... and {len(found) - _SHOWN:,} more, which the JSON has."] * (len(found) > _SHOWN)
            lines += [f"  {each.text}" for each in self.notes if each.property == name]
        return "\n".join(map(printable, lines))


@numpy_first()
def audit(
    model: Model,
    X: Any = None,
    prior: Model | None = None,
    similarity: tuple[float, float] = BOUNDS,
    level: float = LEVEL,
) -> Audit:
    """Check that a model's rule base is complete, distinguishable, consistent and compact.

    Parameters
    ----------
    model : Model
        The model to check, with at most 3,000 rules.
    X : array or frame, optional
        Rows on which some rule should fire, and on which rules that add up are judged.
        By default, rows that are spread over the inputs' ranges.
    prior : Model, optional
        Rules that the model should not contradict, as from `prior_rules` or `load_prior`.
    similarity : (float, float), default=(0.005, 0.5)
        The least and the greatest similarity that neighbouring terms may have.
    level : float, default=0.1
        The membership degree or firing strength above which a value or a row counts as covered.

    Returns
    -------
    Audit
    """
    if not 0 <= similarity[0] < similarity[1] <= 1:
        raise InputError(f"The bounds on similarity are two rising numbers from 0 to 1, not {similarity}.")
    if not 0 <= level < 1:
        raise InputError(f"The level of coverage is at least 0 and below 1, not {level:g}.")
    findings, notes = list(_partition_gaps(model, level)), list[Finding]()
    for finding, is_fault in _coverage(model, X, level):
        (findings if is_fault else notes).append(finding)
    # However steep they are, the terms of a partition add up to 1, and rules that add up lose nothing between them.
    is_bounded_below = not model.adds_up or similarity[0] != BOUNDS[0]
    partitions = {each.name for each in model.variables if each.is_partition}
    pairs = neighbours(model)
    for variable, first, second, alike in pairs:
        if alike > similarity[1] or (
            alike < similarity[0] and (is_bounded_below or variable not in partitions)
        ):
            fault = f"above {similarity[1]:g}" if alike > similarity[1] else f"below {similarity[0]:g}"
            text = f"The terms {first} and {second} of {variable} have a similarity of {alike:.3g}, {fault}."
            findings.append(Finding("distinguishable", text, variable=variable))
    if found := [pair.similarity for pair in pairs]:
        text = f"Similarities of neighbouring terms run from {min(found):.3g} to {max(found):.3g}."
        notes.append(Finding("distinguishable", text))
    if model.adds_up:
        rules = AdditiveRules(model, None if X is None else model.values(X))
        findings += [*_cancellations(rules), *_redundancies(redundant_among(rules)), *_handfuls(rules)]
        notes += _differences(rules)
    else:
        findings += [*_contradictions(model), *_redundancies(redundant_rules(model))]
    findings += _against_prior(model, prior) if prior else ()
    return Audit(
        model, tuple(sorted(findings, key=lambda each: PROPERTIES.index(each.property))), tuple(notes)
    )


def _partition_gaps(model: Model, level: float) -> Iterator[Finding]:
    variables = {each.name: each for each in model.inputs + model.variables}
    for name, *ends in term_gaps(model, level):
        start, end = (short_cell_text(variables[name], each) for each in ends)
        where = f"at {start}" if start == end else f"from {start} to {end}"
        yield Finding(
            "complete", f"There is a gap in {name} {where}: no term holds above {level:g}.", variable=name
        )


def _coverage(model: Model, X: Any, level: float) -> Iterator[tuple[Finding, bool]]:
    """The findings on uncovered rows, each with whether it is a fault. It is not if the default always takes part."""
    for at, (target, share, row) in enumerate(coverage(model, X, level)):
        if not share:
            continue
        output = model.outputs[at] if model.outputs else None
        is_fault = not output.default_strength if output else model.single_winner
        text = f"No rule for {target} fires above {level:g} on {100 * share:.3g}% of the "
        text += "inputs' ranges" if X is None else "rows"
        if not is_fault:
            text += ". The default, which is part of every answer, covers that."
        else:
            values = [
                f"{each.name} is {short_cell_text(each, value)}"
                for each, value in zip(model.variables, row, strict=True)
            ]
            text += f", as where {', '.join(values)}." if values else "."
            text += " Where none fires at all, the answer is missing." * isnan(model.default[at])
        yield Finding("complete", text, variable=target), is_fault


def _contradictions(model: Model) -> Iterator[Finding]:
    for first, second, target, premises, conclusions in contradictions(model):
        text = (
            f"Rules {first + 1} and {second + 1} contradict each other on {target}: "
            f"their premises have a similarity of {premises:.2f}, their conclusions of {conclusions:.2f}."
        )
        yield Finding("consistent", text, (first + 1, second + 1), target)


def _cancellations(rules: AdditiveRules) -> Iterator[Finding]:
    for first, second, _, apart in rules.cancelling():
        text = f"Rules {first + 1} and {second + 1} cancel each other: they pull opposite ways on nearly the same rows"
        text += f", and so single out {_rows_text(apart)}." if apart else "."
        yield Finding("consistent", text, (first + 1, second + 1), rules.model.target)


def _differences(rules: AdditiveRules) -> Iterator[Finding]:
    for first, second, *_ in rules.differences():
        text = f"Read rules {first + 1} and {second + 1} together: they weigh two similar columns against each other."
        yield Finding("consistent", text, (first + 1, second + 1))
    if not rules.has_rows and rules.model.rules:
        yield Finding("consistent", "No table was given, so only what shows without rows is found.")


def _handfuls(rules: AdditiveRules) -> Iterator[Finding]:
    for at, count, is_complement in rules.handfuls():
        holds = "all but" if is_complement else "only"
        yield Finding(
            "compact",
            f"Rule {at + 1} rests on a handful: it holds for {holds} {_rows_text(count)}.",
            (at + 1,),
        )


def _rows_text(count: int) -> str:
    return f"{count} row{'s' * (count != 1)}"


def _against_prior(model: Model, prior: Model) -> Iterator[Finding]:
    for first, second, target, _, _ in contradictions(model, prior):
        text = f"Rule {first + 1} contradicts prior rule {second + 1}: {prior.rules[second].words}"
        yield Finding("consistent", text, (first + 1,), target)


def _redundancies(found: list[Redundant]) -> Iterator[Finding]:
    for rule, reason, other in found:
        why = _REASONS[reason] if other is None else f"repeats rule {other + 1}"
        rules = (rule + 1,) if other is None else (other + 1, rule + 1)
        yield Finding("compact", f"Rule {rule + 1} is redundant: it {why}.", rules)
