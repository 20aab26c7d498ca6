"""Read a .rules file, which is our own text format for an expert's system."""

import re
from dataclasses import dataclass, field, replace
from typing import Any

from fuzzycore.errors import InputError
from fuzzycore.io.formats.shapes import parse_term
from fuzzycore.io.formats.syntax import at_line, choice, expected, number, numbered_lines, whole_number
from fuzzycore.io.formats.system import System
from fuzzycore.model.logic import DUALS

_VARIABLE = re.compile(r'(input|output) ("[^"]+"|[^:]+?)(?: from (\S+) to ([^\s:]+))? ?(?:: ?(.*))?', re.I)
_ENTRY = re.compile(r'("[^"]+"|[^:=]+)([:=])(.*)')
_COMMENT = re.compile(r'("[^"\n]*")|#.*')


def _yes(text: str) -> bool:
    return choice("answer", text, {"yes": True, "no": False, "true": True, "false": False})


_LOGIC = ("conjunction", "disjunction", "implication")
_SETTINGS: dict[str, dict[str, Any]] = {
    "input": {"gap": number, "clipped": _yes, "column": str},
    "output": {
        "defuzzifier": str.lower,
        "aggregation": str.lower,
        "default": str,
        "resolution": whole_number,
        "holds": _yes,
        "clipped": _yes,
    },
}


@dataclass
class _Block:
    line: int
    role: str
    name: str
    span: tuple[float, float] | None
    words: list[str]
    shapes: list[tuple[int, str, str]] = field(default_factory=list)
    settings: dict[str, Any] = field(default_factory=dict)


def uncommented(text: str) -> list[tuple[int, str]]:
    """The numbered lines that are not blank, without comments and with single spaces."""
    lines = numbered_lines(_COMMENT.sub(lambda found: found[1] or "", text))
    return [(at, " ".join(line.split())) for at, line in lines]


def read(text: str, system: System) -> None:
    blocks: list[_Block] = []
    rules, logic, is_chosen = [], system.logic, False
    for at, line in uncommented(text):
        with at_line(at):
            entry = _ENTRY.fullmatch(line)
            key = entry[1].strip().strip('"') if entry else ""
            if re.match(r"if\b", line, re.I):
                rules.append((at, line, logic))
            elif start := _VARIABLE.fullmatch(line):
                span = (number(start[3]), number(start[4])) if start[3] else None
                words = [word.strip().strip('"') for word in start[5].split(",")] if start[5] else []
                blocks.append(_Block(at, start[1].lower(), start[2].strip('"'), span, words))
            elif entry and entry[2] == "=" and key.lower() in _LOGIC:
                is_chosen |= key.lower() == "disjunction"
                chosen: dict[str, Any] = {key.lower(): entry[3].strip().lower()}
                logic = replace(logic, **chosen)
                logic = logic if is_chosen else replace(logic, disjunction=DUALS[logic.conjunction])
            elif not (entry and blocks):
                raise expected("input, output, a term (NAME: SHAPE), a setting (NAME = VALUE) or IF", line)
            elif entry[2] == "=":
                convert = choice(f"{blocks[-1].role} setting", key, _SETTINGS[blocks[-1].role])
                blocks[-1].settings[key.lower()] = convert(entry[3].strip().strip('"'))
            else:
                blocks[-1].shapes.append((at, key, entry[3].strip()))
    names = frozenset(block.name for block in blocks)
    for block in sorted(blocks, key=lambda block: block.role):
        with at_line(block.line):
            _declare(block, system, names)
    for at, line, system.logic in rules:
        with at_line(at):
            system.rule(line)


def _declare(block: _Block, system: System, names: frozenset[str]) -> None:
    if block.words and block.shapes:
        raise InputError(f"{block.name!r} lists its terms after a colon, so it takes no more of them.")
    terms = []
    for at, name, shape in block.shapes:
        with at_line(at):
            terms.append(parse_term(name, shape, names))
    if "default" in block.settings and (block.span or not block.words):
        block.settings["default"] = number(block.settings["default"])
    declare = system.input if block.role == "input" else system.output
    declare(block.name, block.span, block.words or terms, **block.settings)
