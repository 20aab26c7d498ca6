"""Export a model as a Markdown document, which has enough to work out any prediction by hand."""

import re
from collections.abc import Iterable, Sequence

from fuzzycore.model.legend import legend
from fuzzycore.model.model import Model
from fuzzycore.model.number_text import value_text
from fuzzycore.model.text import default_text, notation_lines, score_text, size_text, threshold_text
from fuzzycore.model.variable import Variable
from fuzzycore.quoting import printable

# Markup, table bars, HTML, entities and mathematics, then what turns bare text into a link.
_MARKUP = re.compile(r"[\\`*_\[\]<>|&~$#@]|:(?=//)|(?<=www)\.")


def write(model: Model) -> str:
    model = printable(model)
    score = f"; {score_text(model.score)}" if model.score else ""
    blocks = [
        f"# Model of {escaped(', '.join(model.targets))}",
        escaped(f"{size_text(model)}{score}."),
        "## Rules",
    ]
    blocks.append(escaped(f"Default: {default_text(model)}.".replace("\n", ". ")))
    blocks += filter(None, [escaped(threshold_text(model))])
    if model.rules:
        rules = [
            (
                number,
                rule.premise_text(),
                rule.conclusion,
                rule.covers if model.score or rule.covers else "",
            )
            for number, rule in enumerate(model.rules, 1)
        ]
        blocks.append(table(("rule", "IF", "THEN", "training rows covered"), rules))
        blocks.append(escaped(legend(model).replace("\n    ", "; ").replace(":; ", ": ").replace("\n", " ")))
    shown = (each for each in model.variables if each.terms or (model.outputs and not each.is_category))
    if numbers := list(map(_terms, shown)):
        header = ("variable", "terms peak at", "training range", "a missing value counts as")
        blocks += ["## Terms", table(header, numbers)]
    if notations := notation_lines(model):
        blocks += ["## Columns", *map(escaped, notations)]
    return "\n\n".join(blocks) + "\n"


def _terms(variable: Variable) -> tuple[str, ...]:
    terms = variable.terms if variable.is_partition else ()  # the rules spell out any others
    peaks = ", ".join(f"{term.name} {value_text(variable, term.peak)}" for term in terms)
    span = " to ".join(value_text(variable, end) for end in variable.span or ())
    span += "; a value outside counts as the nearer end" * variable.clipped
    if variable.reading == "ordered":
        span = f"{' < '.join(variable.categories)}, each 1 apart"
    missing = (
        value_text(variable, variable.fill) if variable.fills_gaps else "nothing: no condition holds on it"
    )
    return variable.name, peaks, span, missing


def escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text)


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(escaped(str(cell)) for cell in line)} |" for line in lines)
