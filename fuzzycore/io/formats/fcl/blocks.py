"""Split an .fcl file into its blocks, with their settings, terms and rules."""

import re
from collections.abc import Iterator
from typing import Any

from fuzzycore.errors import InputError
from fuzzycore.io.formats.fcl.dialects import FUZZYLITE, JFUZZYLOGIC, NAMES
from fuzzycore.io.formats.shapes import FAR
from fuzzycore.io.formats.syntax import Block, at_line, choice, expected, number, numbers

_ANY = {key: NAMES[JFUZZYLOGIC][key] | NAMES[FUZZYLITE][key] for key in NAMES[FUZZYLITE]}
_T_NORMS, _S_NORMS = _ANY["AND"], _ANY["OR"] | _ANY["ACCU"]
_SETTINGS: dict[str, dict[str, Any]] = {
    "FUZZIFY": {"TERM": None, "RANGE": None},
    "DEFUZZIFY": {"TERM": None, "RANGE": None, "METHOD": _ANY["METHOD"], "ACCU": _S_NORMS, "DEFAULT": None},
    "RULEBLOCK": {"RULE": None, "AND": _T_NORMS, "OR": _S_NORMS, "ACT": _T_NORMS, "ACCU": _S_NORMS},
}
_ENDS = {"VAR_INPUT": "END_VAR", "VAR_OUTPUT": "END_VAR"} | {kind: f"END_{kind}" for kind in _SETTINGS}
_COMMENT = re.compile(r"\(\*.*?(?:\*\)|\Z)|/\*.*?(?:\*/|\Z)|(?://|#)[^\n]*", re.S)
# A statement ends at a semicolon, or else before the next keyword: FuzzyLite leaves a rule's semicolon out.
_KEYWORD = r"(?:END_)?(?:FUNCTION_BLOCK|(?:DE)?FUZZIFY|RULEBLOCK)\b|END_VAR\b|VAR_(?:IN|OUT)PUT\b"
_BREAK = re.compile(
    rf";|(?<!\w)(?=RULE\s+[\w.]+\s*:|TERM\s+\w+\s*:=|(?:AND|OR|ACT|ACCU|METHOD)\s*:|{_KEYWORD})", re.I
)
_OPENING = re.compile(rf"(?:FUNCTION_BLOCK|RULEBLOCK)\b[ \t]*\S*|(?:DE)?FUZZIFY\s+\S+|{_KEYWORD}", re.I)


def code_and_comments(text: str) -> tuple[str, list[str]]:
    """The text without its comments, and the comments. The code keeps the file's line numbers."""
    return _COMMENT.sub(lambda found: " " + "\n" * found[0].count("\n"), text), _COMMENT.findall(text)


def read_range(text: str) -> tuple[float, ...] | None:
    """The ends in ":= (0 .. 10)", or None if one of them is open."""
    ends = numbers(text.strip(":=( )").replace("..", " "), 2)
    return ends if max(map(abs, ends)) < FAR else None


def read_blocks(code: str) -> list[Block]:
    blocks: list[Block] = []
    block, state, at = None, "before", 1
    for at, statement in _statements(code):
        with at_line(at):
            first = re.split(r"\W", statement, maxsplit=1)[0]
            word, rest = first.upper(), statement[len(first) :].strip()
            if state != "inside":
                if state == "after" and word == "FUNCTION_BLOCK":
                    raise InputError("A second FUNCTION_BLOCK is not supported. Give each a file of its own.")
                if state == "after" or word != "FUNCTION_BLOCK":
                    raise expected(
                        "FUNCTION_BLOCK" if state == "before" else "the end of the file", statement
                    )
                state = "inside"
            elif block is None and word == "END_FUNCTION_BLOCK":
                state = "after"
            elif block is None:
                if word not in _ENDS:
                    raise expected(f"{', '.join(_ENDS)} or END_FUNCTION_BLOCK", statement)
                blocks.append(block := Block(at, word, rest))
            elif word == _ENDS[block.kind]:
                block = None
            elif _OPENING.match(statement):
                raise expected(_ENDS[block.kind], statement)
            elif block.kind.startswith("VAR"):
                block.entries.append((at, statement))
            else:
                _add_statement(block, at, first or statement, rest)
    if state != "after":
        with at_line(at):
            raise expected(
                _ENDS[block.kind] if block else "END_" * (state == "inside") + "FUNCTION_BLOCK", ""
            )
    return blocks


def _statements(code: str) -> Iterator[tuple[int, str]]:
    line = 1
    for piece in _BREAK.split(code):
        opening = _OPENING.match(piece)
        for part in (piece[: opening.end()], piece[opening.end() :]) if opening else (piece,):
            if part.strip():
                yield line + part[: len(part) - len(part.lstrip())].count("\n"), " ".join(part.split())
            line += part.count("\n")


def _add_statement(block: Block, at: int, word: str, rest: str) -> None:
    meanings = choice(f"{block.kind} statement", word, _SETTINGS[block.kind])
    word, value = word.upper(), rest.lstrip(":= ")
    if word in ("TERM", "RULE"):
        block.entries.append((at, rest))
    elif word == "RANGE":
        block.settings[word] = read_range(rest)
    elif word == "DEFAULT":
        parts = [part.strip() for part in value.upper().split("|")]
        block.settings["NC"] = "NC" in parts
        block.settings[word] = next((number(part) for part in parts if part != "NC"), None)
    else:
        block.settings.pop(word, None)  # the order of AND and OR matters to jFuzzyLogic
        block.settings[word] = choice(word, value, meanings)
