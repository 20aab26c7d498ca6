"""Results that no other view fits, shown by their row of the front alone."""

from typing import Any

from islands.report.run import Run

NOUN = "result"


def fits(result: Any) -> bool:
    return True


def describe(run: Run) -> dict[str, Any]:
    return {"title": "Results of a search"}
