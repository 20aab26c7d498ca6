"""Read a .fis file in the way that the tool it was written by does: MATLAB, Octave or FuzzyLite."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from fuzzycore.errors import InputError
from fuzzycore.io.formats.fis.names import DEFUZZIFIERS, S_NORMS, SHAPES, T_NORMS
from fuzzycore.io.formats.shapes import (
    FAR,
    linear_term,
    make_term,
    unsigned_widths,
)
from fuzzycore.io.formats.syntax import (
    at_line,
    choice,
    expected,
    number,
    numbered_lines,
    numbers,
    whole_number,
)
from fuzzycore.io.formats.system import System
from fuzzycore.model.logic import Clause, Hedge, Logic
from fuzzycore.model.output import Conclusion
from fuzzycore.model.rule import Condition, Rule
from fuzzycore.model.term import CRISP, Term
from fuzzycore.model.variable import Variable

# In a rule, the two decimals of a term's number give its hedge. Octave takes them for a power in tenths, and
# FuzzyLite for one of these.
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
        """The norm that `key` names. FuzzyLite leaves it empty if no rule needs it, and any norm then serves."""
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
    defuzzifier = head.pick("DefuzzMethod", DEFUZZIFIERS)
    if (
        head.get("Type").lower() == "hybrid"
        and not defuzzifier.startswith("weighted")
        and all(term.shape in CRISP for term in terms)
    ):
        defuzzifier = "weighted average"  # the file names only its first output's defuzzifier
    # MATLAB sums the rules of a Sugeno system, whatever AggMethod says.
    is_aggregated = is_octaves or not defuzzifier.startswith("weighted")
    system.output(
        name,
        span,
        terms,
        defuzzifier=defuzzifier,
        aggregation=head.operator("AggMethod", S_NORMS, True) if is_aggregated else "sum",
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
        head.operator("AndMethod", T_NORMS, "and" in joins),
        head.operator("OrMethod", S_NORMS, "or" in joins),
        head.operator("ImpMethod", T_NORMS, True) if is_sampled else "product",
    )
    for at, rule in rules:
        with at_line(at):
            system.add(replace(rule, logic=logic))


def _read_term(text: str, inputs: Collection[str], is_octaves: bool) -> Term:
    found = _TERM.fullmatch(text)
    if not found:
        raise expected("a term such as 'low':'trimf',[0 1 2]", text)
    name, (shape, order) = found[1], choice("shape", found[2], SHAPES)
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
            # MATLAB and Octave apply these to the consequent's fuzzy set, and we to the rule's strength.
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
    """For each variable that a rule's numbers name: the variable, its term's position, NOT, and the hedges."""
    found = []
    for variable, code in zip(variables, numbers(text, len(variables)), strict=True):
        if not abs(code) < len(variable.terms) + 0.995:
            raise expected(f"a term of {variable.name!r} from 1 to {len(variable.terms)}, or 0", f"{code:g}")
        term, hundredths = divmod(round(abs(code) * 100), 100)
        known = _HEDGES | _FUZZYLITE_HEDGES if is_fuzzylite else _HEDGES
        if term:
            found.append((variable, term - 1, code < 0, known.get(hundredths, (hundredths / 10,))))
    return found
