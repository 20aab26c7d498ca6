"""A model as text. The text is the whole model: it is enough to work out any prediction by hand."""

from math import isnan
from typing import TYPE_CHECKING

from fuzzycore.model.legend import legend
from fuzzycore.model.number_text import (
    degrees_text,
    factor_text,
    number_text,
    short_text,
    significant,
    value_text,
)
from fuzzycore.model.outcome_text import outcome_lines
from fuzzycore.model.rule import NO, YES
from fuzzycore.model.typical import typical_scores, typical_value

if TYPE_CHECKING:
    from fuzzycore.model.model import Model, Score
    from fuzzycore.model.output import Output
    from fuzzycore.model.variable import Variable


def score_text(score: "Score") -> str:
    training = f"{short_text(score.training, 4)} on the training rows"
    if score.expected is None:
        return f"{score.measure} {training}"
    return f"{score.measure} {short_text(score.expected, 4)} expected on new rows, {training}"


def default_text(model: "Model") -> str:
    """What the scores start at, or what each output is where no rule fires."""
    if model.outputs:
        return "\n".join(map(_output_default_text, model.outputs, model.default))
    if not model.classes:
        start = (factor_text if model.link == "log" else number_text)(model.default[0])
        return f"{model.outcome.subject(model.target)} starts at {start}"
    if model.signed and model.positive is not None:
        start = number_text(model.default[model.positive_at], sign=True)
        return f"The score is the log odds that {model.target} is {model.positive}. It starts at {start}"
    starts = (
        f"{label} ({number_text(start)})" for label, start in zip(model.classes, model.default, strict=True)
    )
    return f"Scores {'are at least' if model.single_winner else 'start at'}: {', '.join(starts)}"


def threshold_text(model: "Model") -> str:
    """The sentence that decides between two classes, or nothing if the likelier one wins."""
    if model.threshold is None:
        return ""
    least, other = number_text(model.threshold), model.classes[1 - model.positive_at]
    return (
        f"Threshold: {model.target} is {model.positive} from a probability of {least} on, and else {other}."
    )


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
    if variable.span and not peaks and not variable.notation:
        low, high = (value_text(variable, end) for end in variable.span)
        said.append(f"from {low} to {high}")
    said += ["a value outside its range counts as the nearer end"] * variable.clipped
    return _described(variable, [*said, missing_text(variable)])


def missing_text(variable: "Variable") -> str:
    if not variable.fills_gaps:
        return "no condition holds on a missing value"
    return f"a missing value counts as {value_text(variable, variable.fill)}"


def _described(variable: "Variable", said: list[str]) -> list[str]:
    lines = [f"    {variable.name}: {'; '.join(said)}"]
    if variable.reading == "ordered":
        lines.append(f"        its levels are 1 apart: {' < '.join(variable.categories)}")
    return lines


def cell_text(variable: "Variable", value: float) -> str:
    """A value that is coded as by `Model.values`, as a table would show it."""
    if isnan(value):
        return "missing"
    if variable.is_category:
        return variable.categories[int(value)] if value >= 0 else "another category"
    if value in (0, 1) and variable.terms and all(term in (NO, YES) for term in variable.terms):
        return (NO, YES)[int(value)].name
    return value_text(variable, value)


def short_cell_text(variable: "Variable", value: float) -> str:
    """The same for a computed value, with few digits."""
    return cell_text(variable, significant(value, 4) if variable.reading == "number" else round(value, 2))


def typical_text(model: "Model") -> str:
    """What the model says of the typical row."""
    scores = typical_scores(model)
    if not model.classes:
        answer = short_text(float(model.responses(scores[0])), 4)
        return f"For the typical row, {model.predicted[0]} is {answer}."
    chances = model.probabilities(scores[:, None])[:, 0]
    at = int(chances.argmax()) if model.positive is None else model.positive_at
    chance = short_text(chances[at], 2)
    return f"For the typical row, {model.target} is {model.classes[at]} with a probability of {chance}."


def ranking_lines(model: "Model") -> list[str]:
    """The variables by importance, each with its value in the typical row."""
    lines, variables = (
        ["Columns, by their share of the effect"],
        {each.name: each for each in model.variables},
    )
    for each in model.evidence:
        variable = variables[each.variable]
        said = [f"{each.importance:.0%}" if each.importance >= 0.01 else "under 1%"]
        said += [] if each.chosen is None else [f"chosen by {each.chosen:.0%} of the resamples"]
        said.append(f"typically {cell_text(variable, typical_value(variable))}")
        if model.adds_up and variable.terms:
            lines += _described(variable, [*said, missing_text(variable)])
        else:
            lines.append(f"    {variable.name}: {'; '.join(said)}")
    return [*lines, typical_text(model)]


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
    lines += filter(None, [threshold_text(model)])
    read = {name for rule in model.rules for each in rule.conclusions for name in each.term.reads}
    numbers = [variable for variable in model.variables if variable.terms or variable.name in read]
    if model.evidence:
        lines += ["", *ranking_lines(model)]
        numbers *= not model.adds_up
    # Learned rules that add up spell out all the terms that they use, and those are no partition.
    partitions = [
        each
        for each in numbers
        if each.is_partition and not (each.clipped or (model.adds_up and each.notation))
    ]
    for title, peaks in (("Terms peak at", True), ("Inputs", False)):
        if chosen := [each for each in numbers if (each in partitions) == peaks]:
            lines += ["", title, *(line for each in chosen for line in _variable_lines(each, peaks))]
    if notations := notation_lines(model):
        lines += ["", "Columns", *(f"    {line}" for line in notations)]
    if outcome := outcome_lines(model):
        lines += ["", *outcome]
    if model.rules:
        lines += ["", legend(model)]
    return "\n".join(lines)
