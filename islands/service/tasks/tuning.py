"""Tuning a model, from a job or from Python."""

from typing import Any

from fuzzycore.data.columns.interpretation import interpret
from fuzzycore.data.frames import as_frame
from fuzzycore.data.readers.tables import read_table
from fuzzycore.decision.front import Front
from fuzzycore.errors import InputError
from fuzzycore.io.formats.files import load
from fuzzycore.model.model import Model
from fuzzycore.tasks.task import Task
from fuzzycore.tasks.tuning.options import TuningOptions
from fuzzycore.tasks.tuning.task import Tune
from islands.archipelago.coordinator import Coordinator
from islands.archipelago.driver import search
from islands.archipelago.options import SearchOptions
from islands.service.job import make_job


def tuning_task(options: TuningOptions, search: SearchOptions) -> Task:
    if options.model is None or options.table is None:
        raise InputError("A tuning job names a model and a table.")
    return Tune(load(options.model), read_table(options.table, options.read, options.target), options)


def tune(model: Model, table: Any, **options: Any) -> Front:
    """The front of a model's tuned versions, from a frame that holds its inputs and outputs. Options are a job's."""
    job = make_job({"task": "tuning", "workers": None if options.get("address") else 1} | options)
    coordinator = Coordinator(
        job.search_options, Tune(model, interpret(as_frame(table), job.read), job.task_options)
    )
    if not search(coordinator):
        raise KeyboardInterrupt
    return coordinator.front()
