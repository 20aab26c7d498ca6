"""What a report is made from."""

from dataclasses import dataclass, field, replace
from typing import Any

from fuzzycore.decision.front import Front
from fuzzycore.tasks.control.record import LoopRecord
from islands.service.job import Job
from islands.service.runs.folder import RunFolder
from islands.service.runs.opening import is_model_file, open_loop, open_model


@dataclass(frozen=True)
class Run:
    """A run's results. `table` is one to show in place of the job's, and `reading` holds options for reading it."""

    source: str  # the run folder or the model file
    front: Front
    job: Job | None = None
    metrics: dict[str, Any] = field(default_factory=dict)
    table: str | None = None
    reading: dict[str, Any] = field(default_factory=dict)
    loop: LoopRecord | None = None  # the closed loop, for controllers
    all_figures: tuple[dict[str, Any], ...] = ()  # the front's rows, with the columns that are not printed


def open_run(source: str, table: str | None, reading: dict[str, Any]) -> Run:
    """A run folder, or a model file as a front of one."""
    if not is_model_file(source):
        folder = RunFolder(source)
        front, loop = folder.front(), open_loop(source)
        front = replace(front, printed=loop.printed) if loop else front
        return Run(
            source, front.as_printed(), folder.job(), folder.metrics(), table, reading, loop, front.rows
        )
    model = open_model(source, None)
    row = {"rules": model.n_rules, "conditions": model.n_conditions}
    return Run(source, Front((model,), (row,), 0), table=table, reading=reading)
