"""Write a .fis file that MATLAB, Octave and FuzzyLite read."""

import logging
from collections.abc import Iterable
from math import isnan

from fuzzycore.errors import Inexpressible
from fuzzycore.io.formats.fis.names import DEFUZZIFIERS, MATLAB_SHAPES, S_NORMS, T_NORMS
from fuzzycore.io.formats.flat_system import FlatSystem
from fuzzycore.io.formats.flattening import flatten
from fuzzycore.io.formats.shapes import (
    FAR,
    linear_numbers,
    straightened,
)
from fuzzycore.io.formats.syntax import (
    spelling,
)
from fuzzycore.model.logic import Clause
from fuzzycore.model.model import Model
from fuzzycore.model.output import Output
from fuzzycore.model.rule import Condition, Rule, number_text
from fuzzycore.model.term import Term
from fuzzycore.model.variable import Variable


def write(model: Model) -> str:
    flat = flatten(model, Term("anything", "trapezoid", (-2 * FAR, -FAR, FAR, 2 * FAR)))
    first, rules = flat.outputs[0], flat.rules
    _only("defuzzifier", (each.defuzzifier for each in flat.outputs), "")
    (defuzzifier,) = {flat.defuzzifier(each, DEFUZZIFIERS) for each in flat.outputs}
    is_or = [bool(rule.premise and rule.premise.word == "or") for rule in rules]
    joined = [(rule.logic, each) for rule, each in zip(rules, is_or, strict=True) if len(rule.conditions) > 1]
    conjunction = _only("conjunction", (logic.conjunction for logic, each in joined if not each), "minimum")
    disjunction = _only("disjunction", (logic.disjunction for logic, each in joined if each), "maximum")
    implication = _only(
        "implication", (rule.logic.implication for rule in rules if first.is_sampled), "product"
    )
    aggregation = _only("aggregation", (each.aggregation for each in flat.outputs), "")
    coded = [_rule_line(rule, flat) for rule in rules]
    if not first.is_sampled and aggregation != "sum":
        raise Inexpressible(f"it has no weighted average whose rules are aggregated by the {aggregation}.")
    lines = ["[System]", f"Name='{flat.name}'", f"Type='{'mamdani' if first.is_sampled else 'sugeno'}'"]
    lines += ["Version=2.0", f"NumInputs={len(flat.inputs)}", f"NumOutputs={len(flat.outputs)}"]
    lines += [
        f"NumRules={len(rules)}",
        f"AndMethod='{spelling('conjunction', conjunction, T_NORMS)}'",
        f"OrMethod='{spelling('disjunction', disjunction, S_NORMS)}'",
        f"ImpMethod='{spelling('implication', implication, T_NORMS)}'",
        f"AggMethod='{spelling('aggregation', aggregation, S_NORMS)}'",
        f"DefuzzMethod='{defuzzifier}'",
    ]
    for at, variable in enumerate(flat.inputs, 1):
        lines += ["", f"[Input{at}]", *_variable_lines(variable, flat)]
    for at, (output, default) in enumerate(zip(flat.outputs, flat.defaults, strict=True), 1):
        lines += ["", f"[Output{at}]", *_variable_lines(output.variable, flat)]
        _check_output(output, default, flat)
    return "\n".join([*flat.comments("%"), *lines, "", "[Rules]", *coded, ""])


def _only(what: str, used: Iterable[str], otherwise: str) -> str:
    """The one operator in `used`, or `otherwise` if there is none. A .fis file cannot have two."""
    found = sorted(set(used))
    if len(found) > 1:
        raise Inexpressible(f"it has one {what} for the whole system, not the {' and the '.join(found)}.")
    return found[0] if found else otherwise


def _check_output(output: Output, default: float, flat: FlatSystem) -> None:
    if output.holds:
        raise Inexpressible(f"it cannot hold {output.name!r} at its last value.")
    if output.kind(output.variable.terms) == "tsukamoto":
        raise Inexpressible(f"it has no Tsukamoto conclusions, as {output.name!r} has.")
    flat.record_resolution(output)
    always = (rule for rule in flat.rules if [each.terms[0].name for each in rule.conditions] == ["anything"])
    is_covered = any(each.target == output.name for rule in always for each in rule.conclusions)
    if not is_covered and (isnan(default) or default != sum(_span(output.variable)) / 2):
        note = f"Where no rule fires, other tools give {output.name!r} a value of their own, not {default:g}."
        flat.record_unsupported("default", output.name, default, note)


def _span(variable: Variable) -> tuple[float, float]:
    low, high = variable.span or variable.reach or (0.0, 0.0)
    return (low, high) if low < high and high - low < FAR else (-FAR, FAR)


def _variable_lines(variable: Variable, flat: FlatSystem) -> list[str]:
    if variable.clipped:
        raise Inexpressible(f"it cannot keep {variable.name!r} within its range.")
    lines = [f"Name='{variable.name}'", f"Range={_vector(_span(variable))}", f"NumMFs={len(variable.terms)}"]
    return lines + [
        f"MF{at}='{term.name}':{_term_text(term, flat)}" for at, term in enumerate(variable.terms, 1)
    ]


def _vector(values: Iterable[float]) -> str:
    return f"[{' '.join(map(number_text, values))}]"


def _term_text(term: Term, flat: FlatSystem) -> str:
    term = straightened(term)
    if term.height != 1:
        raise Inexpressible(f"it has no term with a height, as {term.name!r} is.")
    if term.shape == "linear":
        return f"'linear',{_vector(linear_numbers(term, flat.input_names))}"
    if term.shape in ("falling", "rising"):
        ends = (
            (-2 * FAR, -FAR, *term.parameters)
            if term.shape == "falling"
            else (*term.parameters, FAR, 2 * FAR)
        )
        return f"'trapmf',{_vector(ends)}"
    if term.shape == "points" and set(term.parameters[1::2]) == {1}:
        return f"'trapmf',{_vector((-2 * FAR, -FAR, FAR, 2 * FAR))}"
    for name, (shape, order) in MATLAB_SHAPES.items():
        if shape == term.shape:
            return f"'{name}',{_vector(term.parameters[order.index(at)] for at in range(len(order)))}"
    raise Inexpressible(f"it has no shape {term.shape!r}, which the term {term.name!r} has.")


def _rule_line(rule: Rule, flat: FlatSystem) -> str:
    words = rule.premise_text(lambda condition: condition.words)
    if any(isinstance(part, Clause) for part in rule.clause.parts):
        raise Inexpressible(f"it has no brackets, nor AND and OR in one rule, as in {words!r}.")
    if rule.weight > 1:
        raise Inexpressible(f"it has no weight above 1, as {words!r} has.")
    codes = dict.fromkeys(flat.input_names, "0")
    for condition in rule.conditions:
        if codes.get(condition.variable.name) != "0":
            raise Inexpressible(f"it tests only inputs, each once in a rule, unlike {words!r}.")
        codes[condition.variable.name] = (
            f"{'-' * condition.negated}{condition.members[0] + 1}{_hedge(condition)}"
        )
    said, variables = (
        {each.name: "0" for each in flat.outputs},
        {each.name: each.variable for each in flat.outputs},
    )
    for each in rule.conclusions:
        if each.hedges or said[each.target] != "0":
            raise Inexpressible(f"a rule concludes each output once and with no hedge, unlike {words!r}.")
        said[each.target] = str(variables[each.target].member(each.term.name) + 1)
    connective = 1 if rule.clause.word == "and" else 2
    return (
        f"{' '.join(codes.values())}, {' '.join(said.values())} ({number_text(rule.weight)}) : {connective}"
    )


def _hedge(condition: Condition) -> str:
    power = 1.0
    for hedge in condition.hedges:
        if hedge not in ("very", "somewhat") and isinstance(hedge, str):
            raise Inexpressible(f"it has no hedge {hedge!r} here: {condition.words!r}.")
        power *= 2.0 if hedge == "very" else 0.5 if isinstance(hedge, str) else hedge
    if not (0.1 <= power < 9.9 and round(power, 1) == power):
        raise Inexpressible(f"it has no hedge for the power {power:g}, as in {condition.words!r}.")
    if power not in (0.5, 1, 2, 4):
        logging.getLogger(__name__).warning(f"Only Octave reads the hedge in {condition.words!r}.")
    return "" if power == 1 else f".{round(power * 10):02}"
