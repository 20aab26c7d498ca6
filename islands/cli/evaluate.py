"""The command that tests a finished result on cases that its search never saw."""

import json
import sys
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from fuzzycore.errors import InputError
from islands.cli import options as o

if TYPE_CHECKING:
    from fuzzycore.tasks.control.record import LoopRecord


class Format(StrEnum):
    text = "text"
    json = "json"


def evaluate(
    run: o.Run,
    cases: Annotated[
        str | None,
        Argument(
            metavar="[CASES]", help="For a controller: a job file with the keys that differ from the run's."
        ),
    ] = None,
    model: o.ModelNumber = None,
    format: Annotated[
        Format, Option("--format", case_sensitive=False, help="How to print it.")
    ] = Format.text,
) -> None:
    """Test a finished controller on other scenarios, and find how much more delay and gain it stands."""
    from islands.service.runs.opening import open_loop, open_model

    if not (loop := open_loop(run)):
        open_model(run, model)
        raise InputError(f"{run} is not the run of a controller, so it has no plant to simulate.")
    figures, text = _controller(run, loop, cases, model)
    print(json.dumps(figures, indent=1) if format is Format.json else text)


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
