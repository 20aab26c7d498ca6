"""The checks that every model must pass, however it was made.

Compiled inference relies on them and checks nothing.
"""

from collections import Counter
from collections.abc import Collection, Iterable
from math import isfinite, isinf
from typing import TYPE_CHECKING

from fuzzycore.errors import InputError, unknown
from fuzzycore.model.logic import Hedge, HedgeWord, check_choice
from fuzzycore.model.output import Output
from fuzzycore.model.rule import Rule
from fuzzycore.model.term import CRISP, Term
from fuzzycore.model.variable import Variable

if TYPE_CHECKING:
    from fuzzycore.model.model import Model

MOST_SAMPLES = 20_000_000


def check_model(model: "Model") -> None:
    """Raise `InputError` if the model's rules, variables, outputs and defaults do not fit together."""
    scores = len(model.classes) or len(model.outputs) or 1
    if len(model.default) != scores:
        raise InputError(f"The model has {len(model.default)} defaults for {scores} classes or outputs.")
    if any(isinf(value) if model.outputs else not isfinite(value) for value in model.default):
        raise InputError("A default must be a finite number.")
    if model.classes and model.outputs:
        raise InputError("A model has classes or outputs, and not both.")
    if model.link != "identity" and (model.classes or model.outputs):
        raise InputError("Only a model whose rules add up to one number can have a link.")
    if any(rule.link != model.link for rule in model.rules):
        raise InputError(f"Each rule needs the model's own link, which is {model.link!r}.")
    if (
        model.link == "log"
        and max(abs(each) for each in (*model.default, *(rule.weight for rule in model.rules))) > 700
    ):
        raise InputError("Under a log link, the default and the weights must lie between -700 and 700.")
    _check_outcome(model)
    _check_signs(model)
    _check_threshold(model)
    _check_summary(model)
    if unused := {each.variable for each in model.evidence} - {each.name for each in model.variables}:
        raise InputError(f"The model has evidence about {min(unused)!r}, which no rule uses.")
    if model.single_winner and not (model.classes and min(model.default) >= 0 and max(model.default) > 0):
        raise InputError("A single winner needs classes, with no default below 0 and one above.")
    _check_distinct("class", map(str, model.classes))
    _check_distinct(
        "variable", (each.name for each in model.inputs + tuple(o.variable for o in model.outputs))
    )
    for variable in {id(each): each for each in model.variables + model.inputs}.values():
        if variable.column not in model.columns:
            raise unknown("column", variable.column, model.columns)
        check_variable(variable)
    outputs = {output.name for output in model.outputs}
    for rule in model.rules:
        if rule.label not in (model.classes or (None,)):
            raise InputError(f"A rule concludes {rule.label!r}, which is not one of the model's classes.")
        check_rule(rule, outputs, is_signed=not (outputs or model.single_winner))
    if model.outputs:
        _check_outputs(model)


def check_classes_for_threshold(target: str, classes: int) -> None:
    if classes != 2:
        has = f"has {classes}" if classes else "is a number"
        raise InputError(f"A threshold decides between two classes, but {target!r} {has}.")


def _check_threshold(model: "Model") -> None:
    if model.threshold is None:
        return
    check_classes_for_threshold(model.target, len(model.classes))
    if not (isinstance(model.threshold, float) and 0 < model.threshold < 1):
        raise InputError(
            f"A threshold is a probability between 0 and 1, such as 0.2, not {model.threshold!r}."
        )


def _check_summary(model: "Model") -> None:
    for true, predicted, _ in model.summary.confusion if model.summary else ():
        if not (0 <= true < len(model.classes) and 0 <= predicted < len(model.classes)):
            raise InputError("The summary counts errors on a class that the model does not have.")


def _check_signs(model: "Model") -> None:
    if model.positive is not None and (len(model.classes) != 2 or model.positive not in model.classes):
        raise InputError(f"The positive class must be one of two classes, and {model.positive!r} is not.")
    if any(rule.signed != model.signed for rule in model.rules):
        raise InputError("Each rule must be signed if the model is, and only then.")
    if model.signed and not (model.classes and model.adds_up):
        raise InputError("Only a classifier whose rules add up can be signed.")
    if model.signed and model.positive is not None:
        other = 1 - model.positive_at
        if model.default[other] or any(rule.label != model.positive for rule in model.rules):
            raise InputError(
                f"The default and all rules must be about the positive class, {model.positive!r}."
            )


def _check_outcome(model: "Model") -> None:
    loss = model.outcome.loss
    if loss != "squared" and (model.classes or model.outputs):
        raise InputError(f"Only a model whose rules add up to one number can have the loss {loss}.")
    if (model.outcome.event is None) != (model.baseline is None):
        raise InputError("A survival model needs both a column of events and a baseline.")
    if (model.baseline or (model.intervals and model.intervals.power)) and model.link != "log":
        raise InputError("A baseline, and intervals that grow by a power, need the log link.")
    if model.intervals and (model.classes or model.baseline or len(model.default) > 1):
        raise InputError("Only a model that predicts one number can have prediction intervals.")


def _check_distinct(what: str, names: Iterable[str]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f"The {what} {name!r} is defined {count} times.")


def check_variable(variable: Variable) -> None:
    _check_distinct(f"term of {variable.name!r} named", (term.name for term in variable.terms))
    _check_distinct(f"category of {variable.name!r} named", variable.categories)
    if variable.span and not (variable.span[0] <= variable.span[1] and all(map(isfinite, variable.span))):
        raise InputError(f"The range of {variable.name!r} needs two finite numbers, the lower one first.")


def _check_hedges(hedges: Iterable[Hedge]) -> None:
    for hedge in hedges:
        if isinstance(hedge, str):
            check_choice("hedge", hedge, HedgeWord)
        elif not 0 < hedge < 1e3:
            raise InputError(f"A hedge's power is above 0 and below 1000, not {hedge:g}.")


def check_rule(rule: Rule, outputs: Collection[str], is_signed: bool) -> None:
    """Check a rule against the names of the model's outputs. With `is_signed`, its weight may be negative."""
    if bool(rule.conclusions) != bool(outputs):
        raise InputError("Rules have conclusions if the model has outputs, and only then.")
    if not isfinite(rule.weight) or (rule.weight < 0 and not is_signed):
        raise InputError(f"A rule cannot have the weight {rule.weight:g}.")
    if rule.premise and set(rule.premise.positions) != set(range(len(rule.conditions))):
        raise InputError("A rule's premise must arrange all of its conditions, and no others.")
    for condition in rule.conditions:
        _check_hedges(condition.hedges)
        for term in condition.terms:
            is_set = term.shape not in CRISP or (
                term.formula and set(term.reads) <= {"x", condition.variable.name}
            )
            if not is_set and condition.variable.name not in outputs:
                raise InputError(
                    f"A condition needs a fuzzy set over its own variable, not {term.name!r} ({term.shape})."
                )
    for conclusion in rule.conclusions:
        _check_hedges(conclusion.hedges)
        if conclusion.target not in outputs:
            raise unknown("output", conclusion.target, outputs)


def _check_outputs(model: "Model") -> None:
    known = [variable.name for variable in model.variables + model.inputs if not variable.is_category]
    sampled = [output for output in model.outputs if output.is_sampled]
    finest = max((output.resolution for output in sampled), default=0)
    if finest * sum(len(output.variable.terms) + 1 for output in sampled) > MOST_SAMPLES:
        raise InputError(f"The outputs' terms times their resolution pass the limit of {MOST_SAMPLES:,}.")
    is_type2 = model.is_type2
    for output, default in zip(model.outputs, model.default, strict=True):
        check_variable(output.variable)
        if output.default_strength and not isfinite(default):
            raise InputError(f"The default of {output.name!r} has a strength, so it must be a number.")
        if output.default_term and output.default_term.reads and not output.is_sampled:
            raise InputError(f"The default of {output.name!r} cannot depend on other variables.")
        extra = output.variable.terms if output.is_sampled else ()
        for term in filter(None, (*model.concluded(output), output.default_term, *extra)):
            output.check(term)
            _check_inputs_of(output, term, known)
            if is_type2 and (term.shape not in CRISP or output.defuzzifier != "weighted average"):
                raise InputError("Type-2 terms need a weighted average of constant or linear conclusions.")
        known.append(output.name)


def _check_inputs_of(output: Output, term: Term, known: list[str]) -> None:
    for name in () if output.is_sampled else term.reads:
        if name not in known:
            raise InputError(
                f"The term {term.name!r} of {output.name!r} uses {name!r}, "
                "which is neither a numeric input nor an earlier output."
            )
