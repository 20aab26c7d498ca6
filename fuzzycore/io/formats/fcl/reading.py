"""Read an .fcl file in the way that the tool it was written for does."""

import re
from typing import Any

from fuzzycore.errors import InputError
from fuzzycore.io.formats.fcl.blocks import code_and_comments, read_blocks, read_range
from fuzzycore.io.formats.fcl.dialects import FUZZYLITE, JFUZZYLOGIC, PAIRS, Dialects, dialects_of, undecided
from fuzzycore.io.formats.fcl.sums import restore_sums
from fuzzycore.io.formats.fcl.terms import extent, read_term
from fuzzycore.io.formats.sentences import MOST_WORDS
from fuzzycore.io.formats.shapes import FAR, straightened
from fuzzycore.io.formats.syntax import Block, at_line, choice, expected
from fuzzycore.io.formats.system import System
from fuzzycore.model.logic import DUALS, Logic

# The numbers of IEC 61131-3. A declaration's initial value has no effect on an answer.
_TYPES = dict.fromkeys(("REAL", "LREAL", "INT", "SINT", "DINT", "LINT", "UINT", "USINT", "UDINT", "ULINT"))
_RANGE = re.compile(r"RANGE ?(:=.*)", re.I)


def read(text: str, system: System) -> None:
    code, comments = code_and_comments(text)
    blocks = read_blocks(code)
    dialects = dialects_of(code, comments, blocks)
    variables = _variables(blocks)
    rule_blocks = [block for block in blocks if block.kind == "RULEBLOCK"]
    _share_accumulation(rule_blocks, variables)
    inputs = [block.name for block in variables.values() if block.kind == "FUZZIFY"]
    for block in sorted(variables.values(), key=lambda block: block.kind != "FUZZIFY"):
        with at_line(block.line):
            _read_variable(block, system, inputs, dialects)
    for block in rule_blocks:
        _read_rules(block, system, dialects)
    restore_sums(system)
    if dialects - {FUZZYLITE}:
        system.join_equal_singletons()


def _variables(blocks: list[Block]) -> dict[str, Block]:
    """The FUZZIFY or DEFUZZIFY block of each declared variable, under its name in lower case."""
    declared: dict[str, Block] = {}
    for block in (block for block in blocks if block.kind.startswith("VAR")):
        last = None
        for at, entry in block.entries:
            with at_line(at):
                if last and (found := _RANGE.fullmatch(entry)):
                    last.settings["RANGE"] = read_range(found[1])  # jFuzzyLogic's place for an input's range
                    continue
                names, _, kind = entry.partition(":")
                choice("type", kind.partition(":=")[0].strip(), _TYPES)
                for name in map(str.strip, names.split(",")):
                    if name.lower() in declared:
                        raise expected("a new name for a variable", name)
                    last = Block(at, "DE" * (block.kind == "VAR_OUTPUT") + "FUZZIFY", name)
                    declared[name.lower()] = last
    for block in (block for block in blocks if block.kind.endswith("FUZZIFY")):
        with at_line(block.line):
            known = declared.get(block.name.lower())
            if not known or known.kind != block.kind or known.entries:
                role = "VAR_INPUT" if block.kind == "FUZZIFY" else "VAR_OUTPUT"
                raise expected(f"a variable of {role} that has no terms yet", block.name)
            block.name, block.settings = known.name, known.settings | block.settings
            declared[block.name.lower()] = block
    return declared


def _share_accumulation(rule_blocks: list[Block], variables: dict[str, Block]) -> None:
    """Give each output the ACCU (aggregation) of the rule blocks that conclude it. With none, jFuzzyLogic sums."""
    own = {name: block.settings["ACCU"] for name, block in variables.items() if "ACCU" in block.settings}
    for block in rule_blocks:
        ends = " ".join(re.split(r"\bthen\b", entry.lower(), maxsplit=1)[-1] for _, entry in block.entries)
        for name in sorted(set(re.findall(r"(?<!\w)(\w+) is ", ends)) & variables.keys()):
            accumulation = block.settings.get("ACCU", own.get(name, "sum"))
            if variables[name].settings.setdefault("ACCU", accumulation) != accumulation:
                with at_line(block.line):
                    raise InputError(
                        f"Two ways to accumulate {variables[name].name!r} are not supported. "
                        "Give each rule block that concludes it the same ACCU."
                    )


def _read_variable(block: Block, system: System, inputs: list[str], dialects: Dialects) -> None:
    settings, terms = block.settings, []
    for at, entry in block.entries:
        with at_line(at):
            terms.append(read_term(entry, inputs, block.kind == "FUZZIFY", dialects))
    # The range is found before `straightened` drops the level stretches at the terms' ends.
    ends = [end for term in terms if term.shape != "constant" for end in extent(term) if abs(end) < FAR]
    span = settings.get("RANGE") or ((min(ends), max(ends)) if len(set(ends)) > 1 else None)
    terms = list(map(straightened, terms))
    if block.kind == "FUZZIFY":
        system.input(block.name, span, terms)
        return
    method = settings.get("METHOD")
    if method == "centroid" and all(term.shape == "constant" for term in terms):
        method = "weighted average"  # the centre of gravity of singletons
    system.output(
        block.name,
        span,
        terms,
        defuzzifier=method,
        aggregation=settings.get("ACCU"),
        default=settings.get("DEFAULT"),
        holds=settings.get("NC", False),
    )


def _read_rules(block: Block, system: System, dialects: Dialects) -> None:
    norms, disputed = _operators(block, dialects)
    system.logic = Logic(norms["AND"], norms["OR"], block.settings.get("ACT", "minimum"))
    for at, entry in block.entries:
        with at_line(at):
            joins = system.sentence(_with_brackets(entry.partition(":")[2], dialects))
            if any(word.upper() in disputed for word in joins):
                raise undecided("an AND and an OR that are no pair: jFuzzyLogic goes by the later one alone")
            tested = (each.variable.name for each in system.rules[-1].conditions)
            if dialects == {JFUZZYLOGIC} and any(name in system.outputs for name in tested):
                raise InputError("jFuzzyLogic tests an output before it has a value, which is not supported.")


def _operators(block: Block, dialects: Dialects) -> tuple[dict[str, Any], set[str]]:
    """The block's AND and OR, and those of the two on which the file's possible dialects disagree."""
    stated = {word: norm for word, norm in block.settings.items() if word in ("AND", "OR")}
    paired = {} if dialects == {FUZZYLITE} else _pair(stated, PAIRS)
    if paired and dialects == {JFUZZYLOGIC}:
        return paired, set()
    norms = {"AND": "minimum"} | (paired or _pair(stated, DUALS)) | stated
    return norms, {word for word in paired if paired[word] != norms[word] and JFUZZYLOGIC in dialects}


def _pair(stated: dict[str, Any], pairs: dict[Any, Any]) -> dict[str, Any]:
    """The AND and the OR of the pair, if any, that holds the last of the `stated` operators."""
    word, norm = [("AND", "minimum"), *stated.items()][-1]
    every = ({"AND": conjunction, "OR": disjunction} for conjunction, disjunction in pairs.items())
    return next((each for each in every if each[word] == norm), {})


def _with_brackets(rule: str, dialects: Dialects) -> str:
    """The rule with brackets added if it is for jFuzzyLogic, which takes AND and OR from left to right.

    In every other tool, and in our own grammar, AND binds more tightly than OR.
    """
    words = re.split(r"(\b(?:if|and|or|then)\b|[()])", rule, flags=re.I)
    is_too_long = len(words) > 2 * MOST_WORDS + 1  # `Sentence` refuses such a rule
    if is_too_long or (dialects and JFUZZYLOGIC not in dialects):
        return rule
    starts, has_or = [0], [False]  # for each open bracket
    for at, word in enumerate(map(str.lower, words[:])):
        if word == "then":
            break
        if word in ("if", "("):
            starts.append(at)
            has_or.append(False)
        elif word == ")" and len(starts) > 1:
            del starts[-1], has_or[-1]
        elif word == "and" and has_or[-1]:
            if dialects != {JFUZZYLOGIC}:
                raise InputError(
                    "jFuzzyLogic reads 'a OR b AND c' as '(a OR b) AND c', and other tools as 'a OR (b AND c)'. "
                    "The file does not show which it is for, so add brackets."
                )
            words[starts[-1]] += " ("
            words[at] = f") {words[at]}"
        if word in ("and", "or"):
            has_or[-1] = word == "or"
    return "".join(words)
