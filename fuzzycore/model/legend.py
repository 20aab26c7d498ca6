"""The legend at the end of a printed model, which says how to work out a prediction from the lines above it."""

from collections.abc import Iterator
from textwrap import fill
from typing import TYPE_CHECKING

from fuzzycore.model.logic import Logic
from fuzzycore.model.number_text import number_text
from fuzzycore.model.output import Output
from fuzzycore.model.rule import NO, YES

if TYPE_CHECKING:
    from fuzzycore.model.model import Model

_ADDING = (
    "A condition holds to a degree from 0 to 1, linear between the values shown. A rule adds its amount\n"
)
_MULTIPLYING = (
    "A condition holds to a degree from 0 to 1, linear between the values shown. A rule multiplies by its\n"
    "factor, raised to the power of the product of its degrees."
)
_VOTE = " The class with the highest score wins; softmax gives probabilities."
_LOG_ODDS = " The probability is 1 / (1 + exp(-score))."
_YES_AND_NO = "\nYes stands for 1 in the table, and no for 0."
_WINNER = (
    "A class scores as its strongest rule: the firing strength times the certainty in brackets. "
    "{} of the scores' sum give probabilities."
)

# For a value x, a degree d, or two degrees a and b.
MEANINGS = {
    "gaussian": "exp(-((x - centre) / width)^2 / 2)",
    "two gaussians": "the left Gaussian below its centre, times the right one above its centre",
    "bell": "1 / (1 + |(x - centre) / width|^(2 slope))",
    "sigmoid": "1 / (1 + exp(-slope (x - centre)))",
    "sigmoid difference": "the distance between two curves 1 / (1 + exp(-slope (x - centre)))",
    "sigmoid excess": "the left curve 1 / (1 + exp(-slope (x - centre))) less the right one, and at least 0",
    "sigmoid product": "the product of two curves 1 / (1 + exp(-slope (x - centre)))",
    "s": "2 t^2 up to t = 1/2, then 1 - 2 (1 - t)^2, as t goes from 0 at the start to 1 at full",
    "z": "2 t^2 up to t = 1/2, then 1 - 2 (1 - t)^2, as t goes from 0 at the end to 1 at full",
    "pi": "on each side 2 t^2 up to t = 1/2, then 1 - 2 (1 - t)^2, as t goes from 0 outside to 1 inside",
    "cosine": "(1 + cos(2 pi (x - centre) / width)) / 2 within half a width of the centre",
    "concave": "(full - half) / (2 full - half - x), and 1 beyond full",
    "spike": "exp(-10 |x - centre| / width)",
    "not": "1 - d",
    "very": "d^2",
    "somewhat": "sqrt(d)",
    "extremely": "2 d^2 up to d = 1/2, then 1 - 2 (1 - d)^2",
    "seldom": "sqrt(d / 2) up to d = 1/2, then 1 - sqrt((1 - d) / 2)",
    "probabilistic sum": "a + b - a b",
    "bounded difference": "max(0, a + b - 1)",
    "bounded sum": "min(1, a + b)",
    "einstein product": "a b / (2 - a - b + a b)",
    "einstein sum": "(a + b) / (1 + a b)",
    "hamacher product": "a b / (a + b - a b)",
    "hamacher sum": "(a + b - 2 a b) / (1 - a b)",
    "drastic product": "min(a, b) if one of them is 1, or else 0",
    "drastic sum": "max(a, b) if one of them is 0, or else 1",
    "nilpotent minimum": "min(a, b) if a + b > 1, or else 0",
    "nilpotent maximum": "max(a, b) if a + b < 1, or else 1",
}


def legend(model: "Model") -> str:
    used = dict.fromkeys(_words(model))
    meanings = [f"    {word}: {MEANINGS[word]}" for word in used if word in MEANINGS]
    is_plain = all(rule.is_product for rule in model.rules)
    has_flags = any(term in (NO, YES) for each in model.variables if each.notation for term in each.terms)
    if model.link == "log":
        return _MULTIPLYING + _YES_AND_NO * has_flags
    if is_plain and not (meanings or model.outputs or model.single_winner or model.is_type2):
        return f"{_ADDING}times the product of its degrees.{_decision(model)}{_YES_AND_NO * has_flags}"
    text = fill(
        " ".join(filter(None, _sentences(model))), 104, break_on_hyphens=False, break_long_words=False
    )
    return "\n".join(
        [text, *["For a value x, a degree d, or two degrees a and b:"] * bool(meanings), *meanings]
    )


def _decision(model: "Model") -> str:
    if model.threshold is not None and not model.signed:
        return " Softmax gives probabilities."
    return _LOG_ODDS if model.signed and model.positive is not None else _VOTE * bool(model.classes)


def _words(model: "Model") -> Iterator[object]:
    """All shapes, hedges and norms that the model uses, among other values that the caller ignores."""
    sampled = {output.name for output in model.outputs if output.is_sampled}
    for rule in model.rules:
        for condition in rule.conditions:
            yield from (*condition.hedges, *(term.shape for term in condition.terms))
        for each in rule.conclusions:
            yield from (*each.hedges, each.term.shape, each.target in sampled and rule.logic.implication)
        yield from (rule.logic.conjunction, rule.premise and rule.logic.disjunction)
    yield from (output.aggregation for output in model.outputs)


def _sentences(model: "Model") -> Iterator[str]:
    yield "A condition holds to a degree from 0 to 1, linear between the values shown or on the curve named."
    logics: dict[Logic, list[int]] = {}
    for number, rule in enumerate(model.rules, 1):
        logics.setdefault(rule.logic, []).append(number)
    for logic, numbers in logics.items():
        rules = [model.rules[number - 1] for number in numbers]
        where = (
            "In every rule" if len(logics) == 1 else f"In rule{'s' * (len(numbers) > 1)} {str(numbers)[1:-1]}"
        )
        said = f"{where}, AND is the {logic.conjunction}"
        said += f", OR is the {logic.disjunction}" * any(rule.premise for rule in rules)
        sampled = {output.name for output in model.outputs if output.is_sampled}
        if any(each.target in sampled for rule in rules for each in rule.conclusions):
            said += (
                f", and the concluded set becomes the {logic.implication} of itself and the rule's strength"
            )
        yield (
            said
            + f"; a strength below {number_text(logic.threshold)} counts as 0" * bool(logic.threshold)
            + "."
        )
    if not model.outputs:
        yield "That gives a rule's firing strength."
        yield "Upper and lower degrees give two firing strengths, whose mean is used." * model.is_type2
        yield (
            _WINNER.format("The highest score wins; shares" if model.threshold is None else "Shares")
            if model.single_winner
            else f"A rule adds its amount times its firing strength.{_decision(model)}"
        )
        return
    yield "A rule's strength is the degree of its IF part, times any weight after WITH."
    if any(each.hedges for rule in model.rules for each in rule.conclusions):
        yield "A hedge after THEN acts on that strength."
    if any(each.variable.name in model.targets for rule in model.rules for each in rule.conditions):
        yield "A condition on an output holds as strongly as the earlier rules together conclude its term."
    for output in model.outputs:
        yield from _output_sentences(model, output)


def _output_sentences(model: "Model", output: Output) -> Iterator[str]:
    name, span = output.name, " to ".join(map(number_text, output.variable.span or ()))
    if output.is_sampled:
        yield (
            f"{name} is the {output.defuzzifier} of the {output.aggregation} of its concluded sets, "
            f"taken at the middles of {output.resolution} equal parts of {span}."
        )
    else:
        yield f"{name} is the {output.defuzzifier} of the conclusions, with their strengths as weights."
        if output.aggregation != "sum":
            yield f"Rules that conclude alike count once, with the {output.aggregation} of their strengths."
        if output.kind(model.concluded(output)) == "tsukamoto":
            yield "A fuzzy conclusion stands for the value at which its degree equals its strength."
    if model.is_type2:
        yield (
            "Upper and lower degrees bound each strength. The least and greatest averages within them "
            "are the interval, and its middle is the prediction."
        )
    if output.variable.clipped and span:
        yield f"{name} is kept within {span}."
