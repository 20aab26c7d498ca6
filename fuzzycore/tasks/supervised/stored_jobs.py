"""Classification jobs that were stored in format version 1, in the words that mean the same today."""

from typing import Any

from fuzzycore.tasks.supervised.options import LAST_CLASS


def job_from_version_1(options: dict[str, Any]) -> dict[str, Any]:
    """Costs weighed the classes, and a monotone constraint was on the class that sorts last.

    The job of any other task stays as it is.
    """
    if options.get("costs") and not options.get("class_weight"):
        options = options | {"class_weight": "costs"}
    if options.get("monotone") and options.get("task") != "regression":
        return options | {"positive": LAST_CLASS}
    return options
