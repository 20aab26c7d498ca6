"""Models and fronts as HTML, for a notebook."""

from collections.abc import Iterable, Sequence
from html import escape

from fuzzycore.decision.front import Front
from fuzzycore.model.model import Model
from fuzzycore.model.text import default_text, score_text, size_text, threshold_text
from fuzzycore.plots.front_axes import column_words
from fuzzycore.quoting import printable


def model_html(model: Model) -> str:
    score = f"; {score_text(model.score)}" if model.score else ""
    title = f"<p><b>Model of {_text(model.target)}</b>: {_text(size_text(model) + score)}</p>"
    rules = [
        (number, rule.premise_text(), rule.conclusion, rule.covers)
        for number, rule in enumerate(model.rules, 1)
    ]
    table = _table(("rule", "IF", "THEN", "rows covered"), rules) if rules else ""
    whole = f"<details><summary>The whole model</summary><pre>{escape(str(printable(model)))}</pre></details>"
    threshold = f"<p>{_text(threshold_text(model))}</p>" * (model.threshold is not None)
    return _block(f"{title}<p>{_text(default_text(model))}</p>{table}{threshold}{whole}")


def front_html(front: Front) -> str:
    readable, consensus = front.readable_rows(), front.consensus_text()
    names = list(readable[0] if readable else front.header)
    header = ["model", *(" ".join(column_words(name)).strip() for name in names), ""]
    rows = [(at, *row.values(), "pick" * (at == front.pick)) for at, row in enumerate(readable)]
    return _block(_table(header, rows) + f"<p>{_text(consensus)}</p>" * bool(consensus))


def _block(html: str) -> str:
    """The classes keep MathJax away from dollar signs in names."""
    return f'<div class="tex2jax_ignore mathjax_ignore">{html}</div>'


def _text(cell: object) -> str:
    return escape(printable(f"{cell:.4g}" if isinstance(cell, float) else str(cell)))


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    def line(tag: str, cells: Sequence[object]) -> str:
        return "".join(f'<{tag} style="text-align: left">{_text(cell)}</{tag}>' for cell in cells)

    body = "".join(f"<tr>{line('td', row)}</tr>" for row in rows)
    return f"<table><thead><tr>{line('th', header)}</tr></thead><tbody>{body}</tbody></table>"
