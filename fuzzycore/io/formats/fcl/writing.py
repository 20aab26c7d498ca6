"""Write one .fcl file that both jFuzzyLogic and FuzzyLite load.

The two refuse each other's names for curves, and each other's place for ACCU. But FuzzyLite reads only the
first word of a line that opens a rule block or ends any block, and it does not know (* comments *). So text
for FuzzyLite alone goes into such a comment, and text for the other tools goes at the end of such a line.
"""

import logging
from collections.abc import Container, Mapping
from dataclasses import replace
from itertools import count, groupby
from math import isnan

from fuzzycore.errors import Inexpressible
from fuzzycore.io.formats.fcl.dialects import FUZZYLITE, JFUZZYLOGIC, NAMES, PAIRS
from fuzzycore.io.formats.fcl.sums import ANYTHING, SCALE, as_averages
from fuzzycore.io.formats.fcl.terms import term_text
from fuzzycore.io.formats.flat_system import FlatSystem
from fuzzycore.io.formats.flattening import flatten
from fuzzycore.io.formats.metadata import metadata_comment
from fuzzycore.io.formats.syntax import spelling
from fuzzycore.model.logic import Clause
from fuzzycore.model.model import Model
from fuzzycore.model.output import Output
from fuzzycore.model.rule import Rule, number_text
from fuzzycore.model.variable import Variable

Lines = list[str]

# jFuzzyLogic's keywords, in any letter case, beyond those of every format.
_RESERVED = frozenset((
    *(word.lower() for meanings in NAMES[JFUZZYLOGIC].values() for word in meanings),
    "trian", "trape", "gauss", "gauss2", "gbell", "sigm", "dsigm", "cosine", "singletons", "function", "ln",
    "function_block", "var_input", "var_output",
    "end_function_block", "end_var", "end_fuzzify", "end_defuzzify", "end_ruleblock",
))  # fmt: skip
_SUM_NOTE = (
    f"// The rule with the weight {number_text(SCALE)} turns the weighted average into a weighted sum. "
    "The singletons are scaled to match."
)


def write(model: Model) -> str:
    flat = flatten(model, ANYTHING, _RESERVED)
    flat.scale_weights_for_gaussians()
    for variable in (*flat.inputs, *(output.variable for output in flat.outputs)):
        if variable.clipped:
            raise Inexpressible(f"it cannot keep {variable.name!r} within its range.")
    for at, output in enumerate(flat.outputs):
        name = flat.defuzzifier(output, NAMES[FUZZYLITE]["METHOD"])
        flat.outputs[at] = replace(output, defuzzifier=NAMES[FUZZYLITE]["METHOD"][name])
        flat.record_resolution(output)
    try:
        notes, body = _for_both(flat, model.single_winner)
    except Inexpressible as error:
        notes, body = ["// Written for FuzzyLite."], _for_fuzzylite(flat)
        logging.getLogger(__name__).warning(f"FuzzyLite loads this file, but jFuzzyLogic does not: {error}")
    return "\n".join([*flat.comments("//"), *notes, *body, "", "END_FUNCTION_BLOCK", ""])


def _for_fuzzylite(flat: FlatSystem) -> Lines:
    blocks = [_fuzzify(each, flat, FUZZYLITE, _range(each)) for each in flat.inputs]
    blocks += [_defuzzify(*each, flat, FUZZYLITE) for each in zip(flat.outputs, flat.defaults, strict=True)]
    labels = count(1)
    for at, (logic, rules) in enumerate(flat.blocks(), 1):
        norms = {"AND": logic.conjunction, "OR": logic.disjunction, "ACT": logic.implication}
        blocks.append(
            _rule_block(f"rules{at}", norms, [(next(labels), each) for each in rules], flat, FUZZYLITE)
        )
    return [*_declarations(flat), *(line for block in blocks for line in ("", *block))]


def _for_both(flat: FlatSystem, single_winner: bool) -> tuple[Lines, Lines]:
    """The comments and the body of a file for both tools. Raises Inexpressible if jFuzzyLogic lacks something."""
    for output in flat.outputs:
        _check_singletons(output)
    fuzzylites = as_averages(flat)
    common = as_averages(_by_accumulation(flat)) if single_winner else fuzzylites
    lines = _declarations(flat)
    for variable in flat.inputs:
        _add(lines, *(_fuzzify(variable, flat, tool, []) for tool in (JFUZZYLOGIC, FUZZYLITE)))
    for at, default in enumerate(flat.defaults):
        block = _defuzzify(common.outputs[at], default, flat, JFUZZYLOGIC)
        _add(lines, block, _defuzzify(fuzzylites.outputs[at], default, flat, FUZZYLITE))
    # The tools differ on how several conclusions are joined, so each has a rule of its own.
    rules = [replace(rule, conclusions=(each,)) for rule in common.rules for each in rule.conclusions]
    outputs = {output.name: output for output in common.outputs}
    runs = groupby(
        enumerate(rules, 1), lambda each: (each[1].logic, *_implication_and_aggregation(each[1], outputs))
    )
    for at, ((_, implication, aggregation), run) in enumerate(runs, 1):
        numbered = list(run)
        norms = _paired_norms([rule for _, rule in numbered], outputs) | {"ACT": implication}
        both = [_rule_block(f"rules{at}", norms, numbered, flat, tool) for tool in (JFUZZYLOGIC, FUZZYLITE)]
        for block in both:
            block[0] += f" ACCU : {spelling('aggregation', aggregation, NAMES[JFUZZYLOGIC]['ACCU'])};"
        _add(lines, *both)
    if single_winner:
        last = (rule for rule in flat.rules if _tests_an_output(rule, outputs))
        numbered = list(enumerate(last, len(rules) + 1))
        _add(lines, [], _rule_block("strongest", {"ACT": "product"}, numbered, flat, FUZZYLITE))
    notes = [
        metadata_comment("range", each.name, each.span) for each in flat.inputs if each.span and _range(each)
    ]
    for output, default in zip(flat.outputs, flat.defaults, strict=True):
        if isnan(default) or output.holds:
            note = f"jFuzzyLogic has no default of {default:g} for {output.name!r}, and keeps its last value."
            flat.record_unsupported("default", output.name, default, note)
    return [f"// {each}" for each in notes] + [_SUM_NOTE] * (fuzzylites.outputs != flat.outputs), lines


def _add(lines: Lines, common: Lines, fuzzylite: Lines) -> None:
    """Add a block after the last one: `fuzzylite` for FuzzyLite, and `common` for every other tool."""
    shared = set(common)
    if shared and shared <= set(fuzzylite):
        extra = [line for line in fuzzylite if line not in shared]
        lines += ["", *common]
        if not extra:
            return
        common, fuzzylite = [], [fuzzylite[0], *extra, fuzzylite[-1]]
    lines[-1] += " (* Only FuzzyLite reads this comment."
    lines[-1] += " Other tools read the block after it." if common else ""
    lines += [*fuzzylite[:-1], " ".join([fuzzylite[-1], "*)", *map(str.strip, common)])]


def _check_singletons(output: Output) -> None:
    values = {replace(term, name="") for term in output.variable.terms}
    if not output.is_sampled and output.aggregation != "sum" and len(values) < len(output.variable.terms):
        raise Inexpressible(f"it cannot keep two equal terms of {output.name!r} apart.")


def _tests_an_output(rule: Rule, outputs: Container[str]) -> bool:
    return any(each.variable.name in outputs for each in rule.conditions)


def _by_accumulation(flat: FlatSystem) -> FlatSystem:
    """A single-winner classifier with its scores taken by ACCU : MAX, for all tools but FuzzyLite 6, which
    ignores it.
    """
    outputs = {}
    for output in flat.outputs:
        strongest = replace(output.variable.terms[0], parameters=(1.0,))
        outputs[output.name] = replace(output, variable=replace(output.variable, terms=(strongest,)))
    rules = [rule for rule in flat.rules if not _tests_an_output(rule, outputs)]
    return replace(flat, outputs=list(outputs.values()), rules=rules)


def _implication_and_aggregation(rule: Rule, outputs: dict[str, Output]) -> tuple[str, str]:
    """The rule's ACT and ACCU. A singleton takes the product, since the minimum would cut a weight down to 1."""
    output = outputs[rule.conclusions[0].target]
    return rule.logic.implication if output.is_sampled else "product", output.aggregation


def _paired_norms(rules: list[Rule], outputs: dict[str, Output]) -> dict[str, str]:
    """The one of jFuzzyLogic's pairs of AND and OR that serves these rules, which share their logic."""
    logic, used = rules[0].logic, {word for rule in rules for word in _joins(rule.clause)}
    for rule in rules:
        if hedges := [
            *(hedge for each in rule.conditions for hedge in each.hedges),
            *rule.conclusions[0].hedges,
        ]:
            raise Inexpressible(f"it has no hedge {hedges[0]!r} where this model has one.")
        if _tests_an_output(rule, outputs):
            raise Inexpressible("it cannot test how strongly earlier rules conclude a term.")
    fitting: list[dict[str, str]] = [
        {"AND": conjunction, "OR": disjunction}
        for conjunction, disjunction in sorted(PAIRS.items(), key=lambda pair: pair[0] != logic.conjunction)
        if ("and" not in used or conjunction == logic.conjunction)
        and ("or" not in used or disjunction == logic.disjunction)
    ]
    if not fitting:
        raise Inexpressible(f"it has no {logic.conjunction} for AND beside the {logic.disjunction} for OR.")
    return fitting[0]


def _joins(clause: Clause) -> set[str]:
    if not clause.parts:
        raise Inexpressible("it has no condition that always holds among others.")
    inner = (_joins(part) for part in clause.parts if isinstance(part, Clause))
    return set[str]([clause.word] * (len(clause.parts) > 1)).union(*inner)


def _declarations(flat: FlatSystem) -> Lines:
    lines = [f"FUNCTION_BLOCK {flat.name}"]
    for kind, names in (("INPUT", flat.input_names), ("OUTPUT", [each.name for each in flat.outputs])):
        lines += ["", f"VAR_{kind}", *(f"  {name} : REAL;" for name in names), "END_VAR"]
    return lines


def _range(variable: Variable) -> Lines:
    low, high = variable.span or (0.0, 0.0)
    return [f"  RANGE := ({number_text(low)} .. {number_text(high)});"] * (low < high)


def _terms(variable: Variable, flat: FlatSystem, tool: str, are_sets: bool) -> Lines:
    inputs = flat.input_names
    return [f"  TERM {term.name} := {term_text(term, tool, inputs, are_sets)};" for term in variable.terms]


def _fuzzify(variable: Variable, flat: FlatSystem, tool: str, more: Lines) -> Lines:
    return [f"FUZZIFY {variable.name}", *_terms(variable, flat, tool, True), *more, "END_FUZZIFY"]


def _defuzzify(output: Output, default: float, flat: FlatSystem, tool: str) -> Lines:
    lines = [f"DEFUZZIFY {output.name}", *_terms(output.variable, flat, tool, output.is_sampled)]
    lines += _range(output.variable)
    lines.append(f"  METHOD : {spelling('defuzzifier', output.defuzzifier, NAMES[tool]['METHOD'])};")
    if tool == FUZZYLITE:
        if output.is_sampled or output.aggregation != "sum":
            lines.append(f"  ACCU : {spelling('aggregation', output.aggregation, NAMES[tool]['ACCU'])};")
        lines.append(f"  DEFAULT := {number_text(default)}{' | NC' * output.holds};")
    elif output.holds or not isnan(default):
        lines.append(f"  DEFAULT := {'NC' if output.holds else number_text(default)};")
    return [*lines, "END_DEFUZZIFY"]


def _rule_block(
    name: str, norms: Mapping[str, str], rules: list[tuple[int, Rule]], flat: FlatSystem, tool: str
) -> Lines:
    lines = [
        f"  {word} : {spelling(f'{word} by the', norm, NAMES[tool][word])};" for word, norm in norms.items()
    ]
    lines += [f"  RULE {label} : {flat.sentence(rule)};" for label, rule in rules]
    return [f"RULEBLOCK {name}", *lines, "END_RULEBLOCK"]
