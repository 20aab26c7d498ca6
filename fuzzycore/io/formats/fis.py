"""MATLAB's .fis files, with what Octave's toolkit and FuzzyLite add to them."""

import logging
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from math import isnan
from typing import Any

from fuzzycore.errors import Inexpressible, InputError
from fuzzycore.io.formats.lowering import Plain, lowered
from fuzzycore.io.formats.shapes import (
    FAR,
    linear_numbers,
    linear_term,
    make_term,
    straightened,
    unsigned_widths,
)
from fuzzycore.io.formats.syntax import (
    at_line,
    choice,
    expected,
    number,
    numbered_lines,
    numbers,
    spelling,
    whole_number,
)
from fuzzycore.io.formats.system import System
from fuzzycore.model.logic import Clause, Hedge, Logic
from fuzzycore.model.model import Model
from fuzzycore.model.output import Conclusion, Output
from fuzzycore.model.rule import Condition, Rule, number_text
from fuzzycore.model.term import CRISP, Term
from fuzzycore.model.variable import Variable

_T_NORMS: dict[str, Any] = {
    "min": "minimum", "prod": "product", "algebraic_product": "product",
    "bounded_difference": "bounded difference", "drastic_product": "drastic product",
    "einstein_product": "einstein product", "hamacher_product": "hamacher product",
    "nilpotent_minimum": "nilpotent minimum",
}  # fmt: skip
_S_NORMS: dict[str, Any] = {
    "max": "maximum", "sum": "sum", "probor": "probabilistic sum", "algebraic_sum": "probabilistic sum",
    "bounded_sum": "bounded sum", "drastic_sum": "drastic sum", "einstein_sum": "einstein sum",
    "hamacher_sum": "hamacher sum", "nilpotent_maximum": "nilpotent maximum",
    "normalized_sum": "bounded sum", "UnboundedSum": "sum",
}  # fmt: skip
_DEFUZZIFIERS: dict[str, Any] = {
    "centroid": "centroid", "bisector": "bisector", "wtaver": "weighted average", "wtsum": "weighted sum",
    "som": "smallest of maximum", "mom": "mean of maximum", "lom": "largest of maximum",
    "centroid_integral": "centroid",
}  # fmt: skip
# Each shape, and where each of our parameters stands among the file's.
_MATLAB: dict[str, tuple[str, tuple[int, ...]]] = {
    "trimf": ("triangle", (0, 1, 2)), "trapmf": ("trapezoid", (0, 1, 2, 3)), "gaussmf": ("gaussian", (1, 0)),
    "gauss2mf": ("two gaussians", (1, 0, 3, 2)), "gbellmf": ("bell", (2, 0, 1)), "sigmf": ("sigmoid", (1, 0)),
    "dsigmf": ("sigmoid difference", (1, 0, 3, 2)), "psigmf": ("sigmoid product", (1, 0, 3, 2)),
    "smf": ("s", (0, 1)), "zmf": ("z", (0, 1)), "pimf": ("pi", (0, 1, 2, 3)), "constant": ("constant", (0,)),
}  # fmt: skip
_SHAPES = _MATLAB | {
    "linsmf": ("rising", (0, 1)), "linzmf": ("falling", (0, 1)), "rampmf": ("ramp", (0, 1)),
    "rectmf": ("rectangle", (0, 1)), "binarymf": ("step", (0, 1)), "concavemf": ("concave", (0, 1)),
    "cosinemf": ("cosine", (0, 1)), "spikemf": ("spike", (0, 1)), "discretemf": ("points", ()),
    "linear": ("linear", ()), "function": ("formula", ()),
}  # fmt: skip
# A hedge is the hundredths of a term's number: for Octave a power in tenths, for FuzzyLite one of these.
_HEDGES: dict[int, tuple[Hedge, ...]] = {0: (), 5: ("somewhat",), 20: ("very",), 40: ("very", "very")}
_FUZZYLITE_HEDGES: dict[int, tuple[Hedge, ...]] = {1: ("seldom",), 30: ("extremely",)}
# MATLAB writes Version=2.0, Octave 1.0 for a system that was made there, and FuzzyLite its own version.
_OCTAVE_VERSION, _FUZZYLITE_VERSION = 1, 6
# The terms and the defuzzifier say how an output is worked out. FuzzyLite adds the last four types.
_TYPES = dict.fromkeys(("mamdani", "sugeno", "tsukamoto", "inverse tsukamoto", "hybrid", "unknown"))
_TERM = re.compile(r"'([^']*)' *: *'([^',]*)'? *, *\[(.*)\]")
_RULE = re.compile(r"([^,()]*),([^,()]*)\(([^()]*)\) *: *(\S+)")


@dataclass
class _Section:
    line: int
    name: str
    values: dict[str, tuple[int, str]] = field(default_factory=dict)
    rules: list[tuple[int, str]] = field(default_factory=list)

    def get(self, key: str, convert: Any = str) -> Any:
        at, text = self.values.get(key.lower(), (self.line, None))
        with at_line(at):
            if text is None:
                raise expected(f"{key} in [{self.name}]", "")
            return convert(text[1:-1] if len(text) > 1 and text[0] == text[-1] == "'" else text)

    def pick(self, key: str, meanings: dict[str, Any]) -> Any:
        return self.get(key, lambda text: choice(key, text, meanings))

    def optional(self, key: str, convert: Any) -> Any:
        return self.get(key, convert) if key.lower() in self.values else None

    def operator(self, key: str, meanings: dict[str, Any], is_needed: bool) -> Any:
        """FuzzyLite leaves an operator empty where no rule needs it."""
        if self.get(key):
            return self.pick(key, meanings)
        if is_needed:
            with at_line(self.values[key.lower()][0]):
                raise expected(f"a name for {key}, which this system needs", "")
        return next(iter(meanings.values()))


def read(text: str, system: System) -> None:
    sections = _sections(text)

    def section(name: str) -> _Section:
        if name.lower() not in sections:
            with at_line(text.rstrip().count("\n") + 1):
                raise expected(f"a section [{name}]", "")
        return sections.pop(name.lower())

    head = section("System")
    head.pick("Type", _TYPES)
    version = head.optional("Version", lambda text: number(text.split(".")[0])) or 2
    for role in ("Input", "Output"):
        for at in range(1, head.get(f"Num{role}s", whole_number) + 1):
            part = section(f"{role}{at}")
            with at_line(part.line):
                _read_variable(part, role, head, system, version == _OCTAVE_VERSION)
    count = head.get("NumRules", whole_number)
    rules = section("Rules") if count or "rules" in sections else _Section(0, "Rules")
    _read_rules(rules, head, system, version >= _FUZZYLITE_VERSION)
    system.join_equal_singletons()
    with at_line(rules.line):
        if len(rules.rules) != count:
            raise InputError(f"Expected {count} rules, as NumRules says, but found {len(rules.rules)}.")
    for left in sections.values():
        with at_line(left.line):
            raise expected("only the sections that NumInputs and NumOutputs count", f"[{left.name}]")


def _sections(text: str) -> dict[str, _Section]:
    sections: dict[str, _Section] = {}
    section = None
    for at, line in numbered_lines(text):
        if line.startswith(("%", "#", "//")):
            continue
        with at_line(at):
            key, mark, value = (part.strip() for part in line.partition("="))
            if re.fullmatch(r"\[\w+\]", line) and line[1:-1].lower() not in sections:
                section = sections[line[1:-1].lower()] = _Section(at, line[1:-1])
            elif section and section.name.lower() == "rules":
                section.rules.append((at, " ".join(line.split())))
            elif section and mark and key.lower() not in section.values:
                section.values[key.lower()] = at, value.replace("\t", " ")
            else:
                raise expected("a new KEY=VALUE or a new [Section]" if section else "[System]", line)
    return sections


def _read_variable(part: _Section, role: str, head: _Section, system: System, is_octaves: bool) -> None:
    low, high = part.get("Range", lambda text: numbers(text.strip("[]").replace(",", " "), 2))
    # ANFIS gives a column that never varies a range without width.
    span = (low, high) if max(abs(low), abs(high)) < FAR and low != high else None
    count = part.get("NumMFs", whole_number)
    read_term = partial(_read_term, inputs=system.inputs.keys(), is_octaves=is_octaves)
    name, terms = part.get("Name"), [part.get(f"MF{at}", read_term) for at in range(1, count + 1)]
    if f"mf{count + 1}" in part.values:
        raise expected(f"{count} terms, as NumMFs says", f"MF{count + 1}")
    # Enabled, Default and the locks are FuzzyLite's.
    if part.optional("Enabled", number) == 0:
        raise InputError(f"A disabled variable is not supported. Enable {name!r}, or take it out.")
    if role == "Input":
        system.input(name, span, terms)
        return
    defuzzifier = head.pick("DefuzzMethod", _DEFUZZIFIERS)
    if (
        head.get("Type").lower() == "hybrid"
        and not defuzzifier.startswith("weighted")
        and all(term.shape in CRISP for term in terms)
    ):
        defuzzifier = "weighted average"  # the file has room for the defuzzifier of its first output only
    # MATLAB sums the rules of a Sugeno system, whatever AggMethod says.
    is_aggregated = is_octaves or not defuzzifier.startswith("weighted")
    system.output(
        name,
        span,
        terms,
        defuzzifier=defuzzifier,
        aggregation=head.operator("AggMethod", _S_NORMS, True) if is_aggregated else "sum",
        default=part.optional("Default", number),
        holds=bool(part.optional("LockPrevious", number)),
        clipped=bool(part.optional("LockRange", number)),
    )


def _read_rules(part: _Section, head: _Section, system: System, is_fuzzylite: bool) -> None:
    rules = []
    for at, line in part.rules:
        with at_line(at):
            rules.append((at, _read_rule(line, system, is_fuzzylite)))
    joins = {rule.clause.word for _, rule in rules if len(rule.conditions) > 1}
    is_sampled = any(output.is_sampled for output in system.outputs.values())
    logic = Logic(
        head.operator("AndMethod", _T_NORMS, "and" in joins),
        head.operator("OrMethod", _S_NORMS, "or" in joins),
        head.operator("ImpMethod", _T_NORMS, True) if is_sampled else "product",
    )
    for at, rule in rules:
        with at_line(at):
            system.add(replace(rule, logic=logic))


def _read_term(text: str, inputs: Collection[str], is_octaves: bool) -> Term:
    found = _TERM.fullmatch(text)
    if not found:
        raise expected("a term such as 'low':'trimf',[0 1 2]", text)
    name, (shape, order) = found[1], choice("shape", found[2], _SHAPES)
    if shape == "formula":
        return Term(name, "formula", formula=found[3] or " ")
    given = numbers(found[3].replace(",", " "))
    if shape == "linear":
        return linear_term(name, given, inputs)
    # Old versions of MATLAB pad the parameters to four with zeros.
    if order and (len(given) < len(order) or any(given[len(order) :])):
        raise expected(f"{len(order)} numbers for {found[2]}", found[3])
    if shape == "sigmoid difference" and is_octaves:
        shape = "sigmoid excess"  # where MATLAB takes the absolute value
    return make_term(name, shape, unsigned_widths(shape, [given[at] for at in order] if order else given))


def _read_rule(line: str, system: System, is_fuzzylite: bool) -> Rule:
    found = _RULE.fullmatch(line)
    if not found:
        raise expected("a rule such as 1 2, 1 (1) : 1", line)
    inputs, outputs = list(system.inputs.values()), [each.variable for each in system.outputs.values()]
    conditions = [
        Condition(variable, (at,), False, negated, hedges)
        for variable, at, negated, hedges in _read_codes(found[1], inputs, is_fuzzylite)
    ]
    conclusions = []
    for variable, at, negated, hedges in _read_codes(found[2], outputs, is_fuzzylite):
        if (negated or hedges) and not is_fuzzylite:
            # MATLAB and Octave shade the concluded set itself, where we shade the rule's strength.
            raise InputError(f"NOT or a hedge on a conclusion, as on {variable.name!r}, is not supported.")
        conclusions.append(
            Conclusion(variable.name, variable.terms[at], ("not", *hedges) if negated else hedges)
        )
    if not conclusions:
        raise expected("a conclusion", found[2].strip())
    is_or = choice("connective", found[4], {"1": False, "2": True}) and len(conditions) > 1
    premise = Clause("or", tuple(range(len(conditions)))) if is_or else None
    return Rule.concluding(conditions, *conclusions, weight=number(found[3]), premise=premise)


def _read_codes(
    text: str, variables: list[Variable], is_fuzzylite: bool
) -> list[tuple[Variable, int, bool, tuple[Hedge, ...]]]:
    found = []
    for variable, code in zip(variables, numbers(text, len(variables)), strict=True):
        if not abs(code) < len(variable.terms) + 0.995:
            raise expected(f"a term of {variable.name!r} from 1 to {len(variable.terms)}, or 0", f"{code:g}")
        term, hundredths = divmod(round(abs(code) * 100), 100)
        known = _HEDGES | _FUZZYLITE_HEDGES if is_fuzzylite else _HEDGES
        if term:
            found.append((variable, term - 1, code < 0, known.get(hundredths, (hundredths / 10,))))
    return found


def write(model: Model) -> str:
    plain = lowered(model, Term("anything", "trapezoid", (-2 * FAR, -FAR, FAR, 2 * FAR)))
    first, rules = plain.outputs[0], plain.rules
    _only("defuzzifier", (each.defuzzifier for each in plain.outputs), "")
    (defuzzifier,) = {plain.defuzzifier(each, _DEFUZZIFIERS) for each in plain.outputs}
    is_or = [bool(rule.premise and rule.premise.word == "or") for rule in rules]
    joined = [(rule.logic, each) for rule, each in zip(rules, is_or, strict=True) if len(rule.conditions) > 1]
    conjunction = _only("conjunction", (logic.conjunction for logic, each in joined if not each), "minimum")
    disjunction = _only("disjunction", (logic.disjunction for logic, each in joined if each), "maximum")
    implication = _only(
        "implication", (rule.logic.implication for rule in rules if first.is_sampled), "product"
    )
    aggregation = _only("aggregation", (each.aggregation for each in plain.outputs), "")
    coded = [_rule_line(rule, plain) for rule in rules]
    if not first.is_sampled and aggregation != "sum":
        raise Inexpressible(f"it has no weighted average whose rules are aggregated by the {aggregation}.")
    lines = ["[System]", f"Name='{plain.name}'", f"Type='{'mamdani' if first.is_sampled else 'sugeno'}'"]
    lines += ["Version=2.0", f"NumInputs={len(plain.inputs)}", f"NumOutputs={len(plain.outputs)}"]
    lines += [
        f"NumRules={len(rules)}",
        f"AndMethod='{spelling('conjunction', conjunction, _T_NORMS)}'",
        f"OrMethod='{spelling('disjunction', disjunction, _S_NORMS)}'",
        f"ImpMethod='{spelling('implication', implication, _T_NORMS)}'",
        f"AggMethod='{spelling('aggregation', aggregation, _S_NORMS)}'",
        f"DefuzzMethod='{defuzzifier}'",
    ]
    for at, variable in enumerate(plain.inputs, 1):
        lines += ["", f"[Input{at}]", *_variable_lines(variable, plain)]
    for at, (output, default) in enumerate(zip(plain.outputs, plain.defaults, strict=True), 1):
        lines += ["", f"[Output{at}]", *_variable_lines(output.variable, plain)]
        _check_output(output, default, plain)
    return "\n".join([*plain.comments("%"), *lines, "", "[Rules]", *coded, ""])


def _only(what: str, used: Iterable[str], otherwise: str) -> str:
    found = sorted(set(used))
    if len(found) > 1:
        raise Inexpressible(f"it has one {what} for the whole system, not the {' and the '.join(found)}.")
    return found[0] if found else otherwise


def _check_output(output: Output, default: float, plain: Plain) -> None:
    if output.holds:
        raise Inexpressible(f"it cannot hold {output.name!r} at its last value.")
    if output.kind(output.variable.terms) == "tsukamoto":
        raise Inexpressible(f"it has no Tsukamoto conclusions, as {output.name!r} has.")
    plain.lacks_resolution(output)
    always = (
        rule for rule in plain.rules if [each.terms[0].name for each in rule.conditions] == ["anything"]
    )
    is_covered = any(each.target == output.name for rule in always for each in rule.conclusions)
    if not is_covered and (isnan(default) or default != sum(_span(output.variable)) / 2):
        note = f"Where no rule fires, other tools give {output.name!r} a value of their own, not {default:g}."
        plain.lacks("default", output.name, default, note)


def _span(variable: Variable) -> tuple[float, float]:
    low, high = variable.span or variable.reach or (0.0, 0.0)
    return (low, high) if low < high and high - low < FAR else (-FAR, FAR)


def _variable_lines(variable: Variable, plain: Plain) -> list[str]:
    if variable.clipped:
        raise Inexpressible(f"it cannot keep {variable.name!r} within its range.")
    lines = [f"Name='{variable.name}'", f"Range={_vector(_span(variable))}", f"NumMFs={len(variable.terms)}"]
    return lines + [
        f"MF{at}='{term.name}':{_term_text(term, plain)}" for at, term in enumerate(variable.terms, 1)
    ]


def _vector(values: Iterable[float]) -> str:
    return f"[{' '.join(map(number_text, values))}]"


def _term_text(term: Term, plain: Plain) -> str:
    term = straightened(term)
    if term.height != 1:
        raise Inexpressible(f"it has no term with a height, as {term.name!r} is.")
    if term.shape == "linear":
        return f"'linear',{_vector(linear_numbers(term, plain.input_names))}"
    if term.shape in ("falling", "rising"):
        ends = (
            (-2 * FAR, -FAR, *term.parameters)
            if term.shape == "falling"
            else (*term.parameters, FAR, 2 * FAR)
        )
        return f"'trapmf',{_vector(ends)}"
    if term.shape == "points" and set(term.parameters[1::2]) == {1}:
        return f"'trapmf',{_vector((-2 * FAR, -FAR, FAR, 2 * FAR))}"
    for name, (shape, order) in _MATLAB.items():
        if shape == term.shape:
            return f"'{name}',{_vector(term.parameters[order.index(at)] for at in range(len(order)))}"
    raise Inexpressible(f"it has no shape {term.shape!r}, which the term {term.name!r} has.")


def _rule_line(rule: Rule, plain: Plain) -> str:
    words = rule.premise_text(lambda condition: condition.words)
    if any(isinstance(part, Clause) for part in rule.clause.parts):
        raise Inexpressible(f"it has no brackets, nor AND and OR in one rule, as in {words!r}.")
    if rule.weight > 1:
        raise Inexpressible(f"it has no weight above 1, as {words!r} has.")
    codes = dict.fromkeys(plain.input_names, "0")
    for condition in rule.conditions:
        if codes.get(condition.variable.name) != "0":
            raise Inexpressible(f"it tests only inputs, each once in a rule, unlike {words!r}.")
        codes[condition.variable.name] = (
            f"{'-' * condition.negated}{condition.members[0] + 1}{_hedge(condition)}"
        )
    said, variables = (
        {each.name: "0" for each in plain.outputs},
        {each.name: each.variable for each in plain.outputs},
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
