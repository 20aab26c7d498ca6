"""A model as text. The text is the whole model: it is enough to work out any prediction by hand."""

from math import isnan
from typing import TYPE_CHECKING

from fuzzycore.model.legend import legend
from fuzzycore.model.number_text import degrees_text, factor_text, number_text, value_text
from fuzzycore.model.outcome_text import outcome_lines

if TYPE_CHECKING:
    from fuzzycore.model.model import Model, Score
    from fuzzycore.model.output import Output
    from fuzzycore.model.variable import Variable


def score_text(score: "Score") -> str:
    training = f"{score.training:.4g} on the training rows"
    if score.expected is None:
        return f"{score.measure} {training}"
    return f"{score.measure} {score.expected:.4g} expected on new rows, {training}"


def default_text(model: "Model") -> str:
    """What the scores start at, or what each output is where no rule fires."""
    if model.outputs:
        return "\n".join(map(_output_default_text, model.outputs, model.default))
    if not model.classes:
        start = (factor_text if model.link == "log" else number_text)(model.default[0])
        return f"{model.outcome.subject(model.target)} starts at {start}"
    starts = (
        f"{label} ({number_text(start)})" for label, start in zip(model.classes, model.default, strict=True)
    )
    return f"Scores {'are at least' if model.single_winner else 'start at'}: {', '.join(starts)}"


def _output_default_text(output: "Output", default: float) -> str:
    value = "missing" if isnan(default) else number_text(default)
    if output.default_strength:
        term = output.default_term
        value = f"{term.name} ({degrees_text([term])})" if term else value
        return f"By default {output.name} is {value}, with strength {number_text(output.default_strength)}"
    before = "as in the row before, or else " * output.holds
    return f"Where no rule fires, {output.name} is {before}{value}"


def _variable_lines(variable: "Variable", peaks: bool) -> list[str]:
    said = (
        [", ".join(f"{term.name} {value_text(variable, term.peak)}" for term in variable.terms)]
        if peaks
        else []
    )
    if variable.span and not peaks:
        low, high = (value_text(variable, end) for end in variable.span)
        said.append(f"from {low} to {high}")
    said += ["a value outside its range counts as the nearer end"] * variable.clipped
    missing = f"a missing value counts as {value_text(variable, variable.fill)}"
    said.append(missing if variable.fills_gaps else "no condition holds on a missing value")
    lines = [f"    {variable.name}: {'; '.join(said)}"]
    if variable.reading == "ordered":
        lines.append(f"        its levels are 1 apart: {' < '.join(variable.categories)}")
    return lines


def notation_lines(model: "Model") -> list[str]:
    """The unit and the codes for a missing value of each column that has any."""
    phrases = {each.column: each.notation.phrases for each in model.variables if each.notation}
    return [f"{column}: {'; '.join(said)}" for column, said in phrases.items() if said]


def size_text(model: "Model") -> str:
    rules, conditions = model.n_rules, model.n_conditions
    return f"{rules} rule{'s' * (rules != 1)}, {conditions} condition{'s' * (conditions != 1)}"


def model_text(model: "Model") -> str:
    score = f"; {score_text(model.score)}" if model.score else ""
    lines = [f"Model of {', '.join(model.targets)}: {size_text(model)}{score}", "", default_text(model)]
    lines += [f"{number:2}. {rule}" for number, rule in enumerate(model.rules, 1)]
    read = {name for rule in model.rules for each in rule.conclusions for name in each.term.reads}
    numbers = [variable for variable in model.variables if variable.terms or variable.name in read]
    for title, peaks in (("Terms peak at", True), ("Inputs", False)):
        if chosen := [each for each in numbers if (each.is_partition and not each.clipped) == peaks]:
            lines += ["", title, *(line for each in chosen for line in _variable_lines(each, peaks))]
    if notations := notation_lines(model):
        lines += ["", "Columns", *(f"    {line}" for line in notations)]
    if outcome := outcome_lines(model):
        lines += ["", *outcome]
    if model.rules:
        lines += ["", legend(model)]
    return "\n".join(lines)
