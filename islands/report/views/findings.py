"""Association rules and subgroups."""

from typing import Any

from fuzzycore.tasks.mining.listing import are_findings
from islands.report.run import Run

NOUN = "finding"


def fits(result: Any) -> bool:
    return isinstance(result, dict) and are_findings(result)


def describe(run: Run) -> dict[str, Any]:
    target = run.job and run.job.target
    return {
        "title": f"Subgroups of {target}" if target else "Association rules",
        "header": run.front.header,
        "significance": run.job and run.job.significance,
    }
