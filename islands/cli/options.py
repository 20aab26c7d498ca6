"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from fuzzycore.errors import InputError
from islands.cli.flags import Flags

Run = Annotated[str, Argument(metavar="RUN", help="A run folder.")]
Source = Annotated[str, Argument(metavar="RUN", help="A run folder or a model file.")]
Table = Annotated[str, Argument(metavar="TABLE", help="CSV, TSV, Parquet, Excel, ARFF or KEEL.")]
JobFile = Annotated[Path, Argument(metavar="JOB.toml", help="A job file.")]
ModelNumber = Annotated[
    int | None, Option("--model", help="A model's number on the front, in place of the pick.")
]
Threshold = Annotated[
    float | None,
    Option(help="The least probability at which a row is of the positive class, in place of the model's."),
]
Interval = Annotated[
    float | None,
    Option(
        metavar="COVERAGE", help="Add a prediction interval that holds this share of outcomes, such as 0.9."
    ),
]
Times = Annotated[
    list[str] | None,
    Option(
        "--times", "--at", metavar="TIME,TIME...", help="For a survival model: add survival at these times."
    ),
]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace the run that is in that folder.")]
Resume = Annotated[
    bool, Option("--resume", help="Go on with this job's run in that folder, even if it is finished.")
]

Options = dict[str, Any]
Reading = Annotated[Options, Flags(model="fuzzycore.data.options:ReadOptions")]


def times_of(given: list[str] | None) -> list[float] | None:
    """The numbers that `Times` holds, each once."""
    if not given:
        return None
    try:
        return list(dict.fromkeys(float(time) for times in given for time in times.split(",")))
    except ValueError:
        raise InputError(f"--times takes numbers such as 365,730, not {','.join(given)!r}.") from None
