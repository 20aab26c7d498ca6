"""A model as text. The text is the whole model: it is enough to work out any prediction by hand."""

from typing import TYPE_CHECKING

from fuzzycore.model.rule import number_text, value_text

if TYPE_CHECKING:
    from fuzzycore.model.model import Model, Score

_FIRING = (
    "A condition holds to a degree from 0 to 1, linear between the values shown. A rule adds its amount\n"
)
_CLASSES = (
    "times the product of its degrees. The class with the highest score wins; softmax gives probabilities."
)
_NUMBER = "times the product of its degrees."


def score_text(score: "Score") -> str:
    training = f"{score.training:.4g} on the training rows"
    if score.expected is None:
        return f"{score.measure} {training}"
    return f"{score.measure} {score.expected:.4g} expected on new rows, {training}"


def default_text(model: "Model") -> str:
    if not model.classes:
        return f"{model.target} starts at {number_text(model.default[0])}"
    starts = (
        f"{label} {number_text(start)}" for label, start in zip(model.classes, model.default, strict=True)
    )
    return f"Scores start at: {', '.join(starts)}"


def size_text(model: "Model") -> str:
    rules, conditions = model.n_rules, model.n_conditions
    return f"{rules} rule{'s' * (rules != 1)}, {conditions} condition{'s' * (conditions != 1)}"


def model_text(model: "Model") -> str:
    score = f"; {score_text(model.score)}" if model.score else ""
    lines = [f"Model of {model.target}: {size_text(model)}{score}", "", default_text(model)]
    lines += [f"{number:2}. {rule}" for number, rule in enumerate(model.rules, 1)]
    if numbers := [variable for variable in model.variables if variable.terms]:
        lines += ["", "Terms peak at"]
        for variable in numbers:
            peaks = ", ".join(f"{term.name} {value_text(variable, term.peak)}" for term in variable.terms)
            lines.append(
                f"    {variable.name}: {peaks}; a gap counts as {value_text(variable, variable.fill)}"
            )
            if variable.reading == "ordered":
                lines.append(f"        its levels are 1 apart: {' < '.join(variable.categories)}")
    if model.rules:
        lines += ["", _FIRING + (_CLASSES if model.classes else _NUMBER)]
    return "\n".join(lines)
