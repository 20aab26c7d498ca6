"""Control jobs that were stored in format version 1, in the words that mean the same today."""

from typing import Any


def job_from_version_1(options: dict[str, Any]) -> dict[str, Any]:
    """A plain limit was on the mean, and a command started from 0. The job of any other task stays as it is."""
    if not isinstance(plant := options.get("plant"), dict):
        return options
    options = dict(options)
    if isinstance(limits := options.get("limits"), dict):
        options["limits"] = {
            name if name.startswith("worst_") or name in ("rules", "conditions") else f"mean_{name}": limit
            for name, limit in limits.items()
        }
    scenarios = options.get("scenarios", {})
    # The built-in plants still start from 0, but for a motor that is already turning.
    if isinstance(scenarios, dict) and (
        not plant.get("name") or (scenarios.get("initial") and "motor" in plant["name"].lower())
    ):
        options["scenarios"] = scenarios | {"initial_command": 0}
    return options
