"""A document with the whole model: enough to work out any prediction by hand."""

import re
from collections.abc import Iterable, Sequence

from fuzzycore.model.model import Model
from fuzzycore.model.rule import value_text
from fuzzycore.model.text import default_text, model_text, score_text, size_text
from fuzzycore.model.variable import Variable
from fuzzycore.quoting import printable

# Markup, table bars, HTML, entities and mathematics, then what turns bare text into a link.
_MARKUP = re.compile(r"[\\`*_\[\]<>|&~$#@]|:(?=//)|(?<=www)\.")


def write(model: Model) -> str:
    model = printable(model)
    score = f"; {score_text(model.score)}" if model.score else ""
    blocks = [f"# Model of {_text(model.target)}", _text(f"{size_text(model)}{score}."), "## Rules"]
    blocks.append(_text(f"Default: {default_text(model)}."))
    if model.rules:
        rules = [
            (number, " AND ".join(map(str, rule.conditions)), rule.conclusion, rule.covers)
            for number, rule in enumerate(model.rules, 1)
        ]
        blocks.append(_table(("rule", "IF", "THEN", "training rows covered"), rules))
        blocks.append(_text(model_text(model).rpartition("\n\n")[2].replace("\n", " ")))
    if numbers := [_terms(variable) for variable in model.variables if variable.terms]:
        header = ("variable", "terms peak at", "training range", "a gap counts as")
        blocks += ["## Terms", _table(header, numbers)]
    return "\n\n".join(blocks) + "\n"


def _terms(variable: Variable) -> tuple[str, ...]:
    peaks = ", ".join(f"{term.name} {value_text(variable, term.peak)}" for term in variable.terms)
    span = " to ".join(value_text(variable, end) for end in variable.span or ())
    if variable.reading == "ordered":
        span = f"{' < '.join(variable.categories)}, each 1 apart"
    return variable.name, peaks, span, value_text(variable, variable.fill)


def _text(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text)


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(_text(str(cell)) for cell in line)} |" for line in lines)
