"""The command that tests a finished result on cases that its search never saw."""

import json
import sys
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

from typer import Argument, Option

from fuzzycore.errors import InputError
from islands.cli import options as o
from islands.cli.flags import Flags

if TYPE_CHECKING:
    from fuzzycore.tasks.control.record import LoopRecord


class Format(StrEnum):
    text = "text"
    json = "json"


class ForTables(NamedTuple):
    by: Annotated[
        str | None, Option(metavar="COLUMN", help="Give all figures for each group of this column too.")
    ] = None
    target: Annotated[
        str | None,
        Option(metavar="COLUMN", help="The true outcomes. [default: the model's target, if it is there]"),
    ] = None
    weights: Annotated[
        str | None, Option(metavar="COLUMN", help="Sample weights. [default: the run's, if they are there]")
    ] = None
    threshold: o.Threshold = None
    reference: Annotated[
        str | None,
        Option(metavar="TABLE", help="The rows to measure drift against. [default: the training rows]"),
    ] = None


def evaluate(
    source: o.Source,
    cases: Annotated[
        str | None,
        Argument(
            metavar="[TABLE]",
            help="The rows to score. For a controller: a job file with the keys that differ from the run's.",
        ),
    ] = None,
    model: o.ModelNumber = None,
    format: Annotated[
        Format, Option("--format", case_sensitive=False, help="How to print it.")
    ] = Format.text,
    *,
    roles: ForTables,
    costs: Annotated[o.Options, Flags(("costs",), "fuzzycore.tasks.supervised.options:SupervisedOptions")],
    reading: o.Reading,
) -> None:
    """Measure a model's errors, calibration and drift on a table, or test a controller on other scenarios."""
    from islands.service.runs.opening import open_loop

    if loop := open_loop(source):
        if costs or reading or any(each is not None for each in roles):
            raise InputError("A controller is tested on its plant, so only --model and --format apply.")
        figures, text = _controller(source, loop, cases, model)
    else:
        figures = _table(source, cases, model, roles, costs.get("costs"), reading)
        text = str(figures)
    print(json.dumps(figures, indent=1) if format is Format.json else text)


def _table(
    source: str, table: str | None, number: int | None, roles: ForTables, costs: Any, reading: o.Options
) -> dict[str, Any]:
    from fuzzycore.evaluation.evaluator import Request
    from islands.service.runs.folder import RunFolder
    from islands.service.runs.opening import is_model_file, open_model
    from islands.service.table_evaluation import evaluate_table

    model = open_model(source, number)
    if table is None:
        raise InputError(f"{source} is not the run of a controller. Name a table to evaluate its model on.")
    model = model if roles.threshold is None else model.with_threshold(roles.threshold)
    job = None if is_model_file(source) else RunFolder(source).job()
    request = Request(roles.target, roles.by, roles.weights, costs)
    return evaluate_table(model, job, table, request, reading, roles.reference)


def _controller(
    run: str, loop: "LoopRecord", cases: str | None, number: int | None
) -> tuple[dict[str, Any], str]:
    """The figures and their text. The user's own modules may lie in the current folder or beside the job file."""
    from fuzzycore.tasks.control.evaluation import evaluation_text
    from islands.service.controller_evaluation import evaluate_run
    from islands.service.job import read_job_file

    changes = read_job_file(Path(cases)) if cases else {}
    sys.path += [str(Path.cwd()), str(Path(cases or ".").absolute().parent)][: 1 + bool(cases)]
    figures = evaluate_run(run, loop, number, changes)
    return figures, evaluation_text(figures, "steps" if loop.model_is_whole else "s")
