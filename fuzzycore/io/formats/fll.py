"""Read and write the FuzzyLite Language (.fll)."""

import re
from dataclasses import replace
from functools import partial
from math import isfinite, nan
from typing import Any

from fuzzycore.errors import InputError
from fuzzycore.io.formats.flat_system import FlatSystem
from fuzzycore.io.formats.flattening import flatten
from fuzzycore.io.formats.fuzzylite_terms import read_fuzzylite, write_fuzzylite
from fuzzycore.io.formats.syntax import (
    Block,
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
from fuzzycore.model.logic import Logic
from fuzzycore.model.model import Model
from fuzzycore.model.rule import number_text
from fuzzycore.model.term import CRISP, Term
from fuzzycore.model.variable import Variable

T_NORMS = {
    "Minimum": "minimum", "AlgebraicProduct": "product", "BoundedDifference": "bounded difference",
    "DrasticProduct": "drastic product", "EinsteinProduct": "einstein product",
    "HamacherProduct": "hamacher product", "NilpotentMinimum": "nilpotent minimum",
}  # fmt: skip
S_NORMS = {
    "Maximum": "maximum", "AlgebraicSum": "probabilistic sum", "BoundedSum": "bounded sum",
    "DrasticSum": "drastic sum", "EinsteinSum": "einstein sum", "HamacherSum": "hamacher sum",
    "NilpotentMaximum": "nilpotent maximum", "UnboundedSum": "sum",
    "NormalizedSum": "bounded sum",  # FuzzyLite's (a + b) / max(1, a + b)
}  # fmt: skip
_DEFUZZIFIERS = {
    "Centroid": "centroid", "Bisector": "bisector", "SmallestOfMaximum": "smallest of maximum",
    "MeanOfMaximum": "middle of first maximum", "LargestOfMaximum": "largest of maximum",
    "WeightedAverage": "weighted average", "WeightedSum": "weighted sum",
}  # fmt: skip
_RESOLUTION = 100  # FuzzyLite's, where a file gives none
_THRESHOLD = 1e-6  # FuzzyLite takes a strength below this for 0


def _flag(text: str) -> bool:
    return choice("value", text, {"true": True, "false": False})


def _range(text: str) -> tuple[float, ...] | None:
    ends = numbers(text, 2)
    return ends if all(map(isfinite, ends)) else None


def _norm(norms: dict[str, str], text: str) -> str | None:
    return choice("operator", text or "none", {**norms, "none": None})


def _defuzzifier(text: str) -> tuple[str, Any]:
    name, detail = [*text.split(None, 1), "", ""][:2]
    defuzzifier = choice("defuzzifier", name, _DEFUZZIFIERS)
    if not defuzzifier.startswith("weighted"):
        return defuzzifier, whole_number(detail) if detail else _RESOLUTION
    kinds = {kind: kind for kind in ("Automatic", "TakagiSugeno", "Tsukamoto")}
    return defuzzifier, choice("kind of weighted defuzzifier", detail or "Automatic", kinds)


_INPUT: dict[str, Any] = {
    "description": str,
    "enabled": _flag,
    "range": _range,
    "lock-range": _flag,
    "term": str,
}
_KEYS: dict[str, dict[str, Any]] = {
    "engine": {"description": str},
    "inputvariable": _INPUT,
    "outputvariable": _INPUT
    | {
        "aggregation": partial(_norm, S_NORMS),
        "defuzzifier": _defuzzifier,
        "default": number,
        "lock-previous": _flag,
    },
    "ruleblock": {
        "description": str,
        "enabled": _flag,
        "rule": str,
        "conjunction": partial(_norm, T_NORMS),
        "disjunction": partial(_norm, S_NORMS),
        "implication": partial(_norm, T_NORMS),
        "activation": lambda text: choice("activation", text or "none", {"General": None, "none": None}),
    },
}


def read(text: str, system: System) -> None:
    blocks: list[Block] = []
    for at, line in numbered_lines(re.sub("#.*", "", text)):
        with at_line(at):
            key, colon, value = (part.strip() for part in line.partition(":"))
            if colon and key.lower() in _KEYS:
                blocks.append(Block(at, key.lower(), value))
            elif not (colon and blocks):
                raise expected("KEY: VALUE" if blocks else "Engine:, InputVariable: or OutputVariable:", line)
            else:
                converted = choice("key", key, _KEYS[blocks[-1].kind])(value)
                if key.lower() in ("term", "rule"):
                    blocks[-1].entries.append((at, value))
                else:
                    blocks[-1].settings[key.lower()] = converted
    inputs = [block.name for block in blocks if block.kind == "inputvariable"]
    for block in sorted(blocks, key=lambda block: block.kind):
        with at_line(block.line):
            if block.kind == "ruleblock":
                _read_rules(block, system)
            elif block.kind != "engine":
                _read_variable(block, system, inputs)


def _read_variable(block: Block, system: System, inputs: list[str]) -> None:
    settings, terms = block.settings, list[Term]()
    if not settings.get("enabled", True):
        raise InputError(f"A disabled variable is not supported. Enable {block.name!r}, or take it out.")
    for at, entry in block.entries:
        with at_line(at):
            name, shape = [*entry.split(None, 1), "", ""][:2]
            terms.append(read_fuzzylite(name, shape, inputs))
    common = (block.name, settings.get("range"), terms)
    if block.kind == "inputvariable":
        system.input(*common, clipped=settings.get("lock-range", False))
        return
    if "defuzzifier" not in settings:
        raise expected(f"a defuzzifier for {block.name!r}", "")
    defuzzifier, detail = settings["defuzzifier"]
    is_sampled = isinstance(detail, int)
    if is_sampled and not settings.get("aggregation"):
        raise expected(f"an aggregation for the {defuzzifier} of {block.name!r}", "")
    for term in () if is_sampled else terms:
        if (detail == "TakagiSugeno" and term.shape not in CRISP) or (term.formula and "x" in term.reads):
            raise InputError(
                f"A conclusion that is a function of its strength, as {term.name!r} is, is not supported."
            )
    system.output(
        *common,
        defuzzifier=defuzzifier,
        aggregation=settings.get("aggregation"),
        default=settings.get("default"),
        resolution=detail if is_sampled else None,
        holds=settings.get("lock-previous", False),
        clipped=settings.get("lock-range", False),
    )


def _read_rules(block: Block, system: System) -> None:
    norms = {name: block.settings.get(name) for name in ("conjunction", "disjunction", "implication")}
    system.logic = replace(
        Logic(threshold=_THRESHOLD), **{name: norm for name, norm in norms.items() if norm}
    )
    for at, text in block.entries if block.settings.get("enabled", True) else ():
        with at_line(at):
            joins = system.sentence(text)
            is_cut = any(system.outputs[each.target].is_sampled for each in system.rules[-1].conclusions)
            for name, is_used in zip(norms, ("and" in joins, "or" in joins, is_cut), strict=True):
                if is_used and not norms[name]:
                    raise expected(f"the block's {name}, which this rule needs", "")


def write(model: Model) -> str:
    flat = flatten(model)
    flat.scale_weights_for_gaussians()
    lines = [f"Engine: {flat.name}"]
    for variable in flat.inputs:
        lines += [f"InputVariable: {variable.name}", *_opening(variable), *_terms(variable, flat, True)]
    for output, default in zip(flat.outputs, flat.defaults, strict=True):
        kind = output.kind(output.variable.terms)
        detail = {"mamdani": output.resolution, "tsukamoto": "Automatic"}.get(kind, "TakagiSugeno")
        is_joined = output.is_sampled or output.aggregation != "sum"
        lines += [f"OutputVariable: {output.name}", *_opening(output.variable)]
        lines += [
            f"  aggregation: {spelling('aggregation', output.aggregation, S_NORMS) if is_joined else 'none'}",
            f"  defuzzifier: {flat.defuzzifier(output, _DEFUZZIFIERS)} {detail}",
            f"  default: {number_text(default)}",
            f"  lock-previous: {str(output.holds).lower()}",
        ]
        lines += _terms(output.variable, flat, output.is_sampled)
    for at, (logic, rules) in enumerate(flat.blocks(), 1):
        lines += [f"RuleBlock: rules{at}", "  enabled: true"]
        lines += [
            f"  conjunction: {spelling('conjunction', logic.conjunction, T_NORMS)}",
            f"  disjunction: {spelling('disjunction', logic.disjunction, S_NORMS)}",
            f"  implication: {spelling('implication', logic.implication, T_NORMS)}",
        ]
        lines += ["  activation: General", *(f"  rule: {flat.sentence(rule)}" for rule in rules)]
    return "\n".join([*flat.comments("#", _THRESHOLD), *lines, ""])


def _opening(variable: Variable) -> list[str]:
    low, high = variable.span or (nan, nan)
    span = f"{number_text(low)} {number_text(high)}" if low < high else "-inf inf"
    return ["  enabled: true", f"  range: {span}", f"  lock-range: {str(variable.clipped).lower()}"]


def _terms(variable: Variable, flat: FlatSystem, are_sets: bool) -> list[str]:
    inputs = flat.input_names
    return [f"  term: {term.name} {write_fuzzylite(term, inputs, are_sets)}" for term in variable.terms]
