"""Testing a run's controller on scenarios that differ from those of its job."""

from collections.abc import Mapping
from typing import Any

from fuzzycore.errors import InputError
from fuzzycore.tasks.control.evaluation import evaluate_controller
from fuzzycore.tasks.control.record import LoopRecord
from islands.service.job import make_job
from islands.service.runs.folder import RunFolder
from islands.service.runs.opening import open_model


def evaluate_run(
    run: str, loop: LoopRecord, number: int | None, changes: Mapping[str, Any]
) -> dict[str, Any]:
    """`changes` are keys of a job. In `scenarios` and its `parameters`, they replace only the keys that they name.

    With no changes, the scenarios are those that front.csv reports on.
    """
    folder = RunFolder(run)
    model, job = open_model(run, number), folder.job()
    options = folder.given_job().model_dump(exclude_unset=True)
    if not isinstance(changed := changes.get("scenarios", {}), dict):
        raise InputError("scenarios is a table: write its keys under [scenarios].")
    # The sample time and the load's time would otherwise follow a new duration.
    kept = () if loop.model_is_whole else ("sample_time", "disturbance_time")
    scenarios = {name: value for name, value in job.scenarios.given.items() if name in kept}
    scenarios |= options.get("scenarios", {})
    if changed.keys() & {"target", "profile"}:
        scenarios |= {"target": None, "profile": None}
    if isinstance(changed.get("parameters"), dict):
        changed = changed | {"parameters": (scenarios.get("parameters") or {}) | changed["parameters"]}
    settings = make_job(options | dict(changes) | {"scenarios": scenarios | changed}).task_options
    return evaluate_controller(model, loop, folder.front().pick if number is None else number, settings)
