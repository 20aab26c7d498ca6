"""A front of mined rules as text."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from fuzzycore.model.number_text import short_text
from fuzzycore.quoting import printable

NOTHING_FOUND = "Nothing found: no rule was confirmed on the rows that were held out."


def are_findings(columns: Collection[str]) -> bool:
    """Whether a front with these columns holds mined rules."""
    return "rule" in columns and "p_value" in columns


def listing(rows: Sequence[Mapping[str, Any]], pick: int) -> str:
    """Each rule of a front on one line, and its figures on the next."""
    lines = []
    for number, row in enumerate(rows):
        figures = (
            f"{name.replace('_', ' ')} {short_text(value, 4) if isinstance(value, float) else value}"
            for name, value in row.items()
            if name not in ("rule", "conclusion", "dominated")
        )
        marks = ", dominated" * row.get("dominated", 0) + "  <- pick" * (number == pick)
        lines += [f"{number:3}. {printable(row['rule'])}", f"     {', '.join(figures)}{marks}"]
    return "\n".join(lines) or NOTHING_FOUND
