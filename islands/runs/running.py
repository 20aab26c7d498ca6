"""A job from its table to its run folder."""

from dataclasses import asdict
from typing import Any

import numpy as np

from fuzzycore.errors import InputError
from fuzzycore.tasks.front import Front
from islands.job import Job
from islands.runs.folder import RunFolder
from islands.search.coordinator import Coordinator
from islands.search.driver import Watcher, search
from islands.tasks import load_task


def run_job(job: Job, out: str, overwrite: bool = False, watch: Watcher | None = None) -> tuple[Front, bool]:
    """The front, and whether the search ran to its end."""
    folder = RunFolder(out)
    if folder.store.names(depth=1) and not (overwrite and folder.store.exists("job.json")):
        raise InputError(f"{out} holds another run. Choose a new folder, or add --overwrite.")
    coordinator = Coordinator(job, load_task(job))
    complete = search(coordinator, watch)
    front = coordinator.front()
    folder.write_job(job, coordinator.task.resolved())
    folder.write_results(front, final_metrics(coordinator))
    return front, complete


def final_metrics(coordinator: Coordinator) -> dict[str, Any]:
    state = coordinator.state
    held = np.bincount(
        np.concatenate([archive.origins for archive in state.archives]), minlength=len(state.tallies)
    )
    return {
        "objectives": coordinator.task.objectives,
        "epochs": [epoch._asdict() for epoch in state.history],
        "islands": [
            island._asdict() | asdict(tally) | {"in_archive": count}
            for island, tally, count in zip(coordinator.islands, state.tallies, held.tolist(), strict=True)
        ],
    }
