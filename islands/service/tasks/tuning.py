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
from islands.service.option_help import add_parameters, flattened, parameter_entry, plain_default
from islands.service.tasks.catalogue import own_options


def tuning_task(options: TuningOptions, search: SearchOptions) -> Task:
    if options.model is None or options.table is None:
        raise InputError("A tuning job names a model and a table.")
    return Tune(load(options.model), read_table(options.table, options.read, options.target), options)


def tune(model: Model, table: Any, **options: Any) -> Front:
    """Tune a model's membership functions and select among its rules, on a table in memory.

    Parameters
    ----------
    model : Model
        The model to tune, such as one from `fuzzycore.load`. It is not changed.
    table : DataFrame
        Rows with the model's input and output columns.
    **options
        The other parameters below, which are the options of a tuning job. The search runs in this process
        unless `workers` or `address` is set.

    Returns
    -------
    Front
        The tuned models, which trade error against size and distance from the original.
        `front[front.pick]` is the pick.
    """
    job = make_job({"task": "tuning", "workers": None if options.get("address") else 1} | options)
    coordinator = Coordinator(
        job.search_options, Tune(model, interpret(as_frame(table), job.read), job.task_options)
    )
    if not search(coordinator):
        raise KeyboardInterrupt
    return coordinator.front()


add_parameters(
    tune,
    (
        parameter_entry(key, field, plain_default(field))
        for key, field, _ in flattened(own_options("tuning") | SearchOptions.model_fields)
        if key not in ("model", "table")
    ),
    heading="Other Parameters",
)
