"""A search with checkpoints and metrics, from its table to the results in a locked run folder."""

import logging
from signal import SIGINT
from typing import TYPE_CHECKING

from fuzzycore.decision.front import Front
from fuzzycore.errors import InputError
from islands.archipelago.coordinator import Coordinator
from islands.archipelago.driver import Driver, RunStatistics
from islands.errors import SearchError
from islands.service.job import Job
from islands.service.metrics.monitor import final_metrics
from islands.service.runs.checkpoints import Checkpoint, Checkpoints
from islands.service.runs.folder import RunFolder
from islands.service.runs.inputs import data_fingerprint, named_files
from islands.service.runs.migration import from_version_1
from islands.service.tasks.catalogue import load_task

if TYPE_CHECKING:
    from islands.service.runs.running import Attempt

log = logging.getLogger(__name__)


def search_into(folder: RunFolder, attempt: "Attempt") -> tuple[Front, bool]:
    """Search from the folder's last checkpoint, if any. Returns the front, and whether the search ran to its end."""
    job, check_lock, request = attempt.job, attempt.check_lock, folder.pick_request()
    here = job.model_copy(update=attempt.copies)
    checkpoints = Checkpoints(folder.store, check_lock)
    if saved := checkpoints.latest():
        # A search that has begun has accepted its target, and format version 1 accepted any.
        here = here.model_copy(update={"keep_extremes": True})
    task, data = load_task(here), data_fingerprint(here)
    coordinator, statistics = Coordinator(job.search_options, task), RunStatistics()
    if saved:
        _check_can_go_on(folder, job, saved, data)
        state = from_version_1(saved.state, task, coordinator.plan) if saved.version == 1 else saved.state
        coordinator, statistics = Coordinator(job.search_options, task, state), saved.statistics

    def save() -> None:
        checkpoints.save(Checkpoint(data, statistics, coordinator.state))

    def after_epoch(coordinator: Coordinator) -> None:
        if checkpoints.due:
            save()
        if attempt.callback:
            attempt.callback(coordinator)

    driver = Driver(coordinator, statistics, attempt.stop, after_epoch)
    attempt.monitor.watch(driver, checkpoints)
    check_lock()
    if driver.finished and _has_results_of(folder, coordinator):
        log.info("The run ended at epoch %d. A larger --epochs or --time extends it.", coordinator.epoch)
        if attempt.submissions:
            folder.add_submissions(attempt.submissions)
        return folder.front(), True
    if saved:
        log.info("Going on from epoch %d.", coordinator.epoch)
    folder.write_job(job, task.resolved())
    try:
        complete = driver.search()
    except SearchError:
        if coordinator.epoch:
            save()
        raise
    with attempt.stop.on(SIGINT):
        save()
        front = coordinator.front()
        if request:
            front = request.applied_again(front, task.objectives)
        if job.test_fold is not None:
            from islands.service.tasks.testing import with_test_scores

            front = with_test_scores(front, here.table, here.task_options)
        metrics = final_metrics(driver, "finished" if complete else "stopped")
        check_lock()
        folder.write_results(front, metrics | {"data": data, "submissions": attempt.submissions})
    return front, complete


def _check_can_go_on(folder: RunFolder, job: Job, saved: Checkpoint, data: str) -> None:
    if saved.data != data:
        files = " or ".join(named_files(job).values())
        raise InputError(
            f"{files} is not the data that the run in {folder.location} began with: it has changed. "
            "Give the original table, or start a run in a new folder."
        )
    if job.epochs and job.epochs < (done := len(saved.state.history)):
        raise InputError(
            f"{folder.location} has run {done} epochs already. --epochs is the total: give more."
        )
    if job.evaluations and job.evaluations < (done := saved.state.history[-1].evaluations):
        raise InputError(
            f"{folder.location} has done {done} evaluations already. --evaluations is the total: give more."
        )


def _has_results_of(folder: RunFolder, coordinator: Coordinator) -> bool:
    metrics = folder.metrics() if folder.has_front else {}
    return metrics.get("state") == "finished" and [each["evaluations"] for each in metrics["epochs"]] == [
        each.evaluations for each in coordinator.state.history
    ]
