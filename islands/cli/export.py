"""The command that turns a model into code or a document."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Option

from fuzzycore.errors import InputError
from fuzzycore.io.exports import FORMATS
from fuzzycore.quoting import printable
from islands.cli import options as o
from islands.cli.output import check_destination, write_file


def export(
    source: o.Source,
    format: Annotated[
        str, Option("--format", metavar="FORMAT", help=f"{', '.join(FORMATS)} or module:function.")
    ],
    model: o.ModelNumber = None,
    out: Annotated[Path | None, Option(metavar="FILE", help="Write here, and not to stdout.")] = None,
    table: Annotated[str | None, Option(help="SQL: the table to read. [default: data]")] = None,
    keep: Annotated[list[str] | None, Option(help="SQL: a column to pass on, such as a key.")] = None,
    dialect: Annotated[
        str | None,
        Option(help="SQL: sqlite, duckdb, postgresql or mysql. [default: sqlite, which DuckDB runs too]"),
    ] = None,
    name: Annotated[str | None, Option(help="C: the prefix of each symbol. [default: model]")] = None,
    base_score: Annotated[
        float | None, Option(help="Scorecard: the points at the base odds. [default: 600]")
    ] = None,
    base_odds: Annotated[
        float | None,
        Option(help="Scorecard: the odds against the positive class at the base score. [default: 50]"),
    ] = None,
    points_to_double: Annotated[
        float | None,
        Option(
            "--points-to-double", "--pdo", help="Scorecard: the points that double the odds. [default: 20]"
        ),
    ] = None,
    threshold: o.Threshold = None,
    interval: o.Interval = None,
    times: o.Times = None,
) -> None:
    """Print a model as code that needs nothing of this package, or as a document."""
    from islands.service.runs.opening import open_loop, open_model

    if ":" in format:
        sys.path.append(str(Path.cwd()))
    chosen = open_model(source, model)
    chosen = chosen if threshold is None else chosen.with_threshold(threshold)
    points = {"base_score": base_score, "base_odds": base_odds, "points_to_double": points_to_double}
    more = {"interval": interval, "times": o.times_of(times), **points}
    text = chosen.export(format, table=table, keep=keep or None, dialect=dialect, name=name, **more)
    if isinstance(text, str) and (loop := open_loop(source)):
        from fuzzycore.tasks.control.exports import whole_controller
        from islands.service.runs.folder import RunFolder

        number = RunFolder(source).front().pick if model is None else model
        text = whole_controller(text, format.lower(), chosen, loop, number, name)
    if out:
        own_module = sys.modules.get(format.partition(":")[0]) if ":" in format else None
        check_destination(out, source, getattr(own_module, "__file__", None))
        write_file(out, text)
    elif isinstance(text, bytes):
        if sys.stdout.isatty():
            raise InputError(f"The format {format} is no text. Write it to a file with --out.")
        sys.stdout.buffer.write(text)
    elif sys.stdout.isatty() and any(printable(line) != line for line in text.replace("\t", " ").split("\n")):
        raise InputError("The code holds a name with a control character. Write it to a file with --out.")
    else:
        sys.stdout.buffer.write(text.encode())
