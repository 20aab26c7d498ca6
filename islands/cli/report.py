"""The command that writes a run's page."""

from pathlib import Path
from typing import Annotated

from typer import Option

from fuzzycore.errors import InputError
from islands.cli import options as o
from islands.cli.output import check_destination, write_file


def report(
    source: o.Source,
    out: Annotated[Path | None, Option(metavar="FILE", help="The page. [default: RUN/report.html]")] = None,
    table: Annotated[str | None, Option(help="The rows to show. [default: the run's own table]")] = None,
    *,
    reading: o.Reading,
) -> None:
    """Write one HTML page with the front, each model's rules, terms and errors, and the search."""
    from islands.report.page import render
    from islands.report.run import open_run

    if out is None and "://" in source:
        raise InputError(f"{source} is not on this machine. Name a file for the page with --out.")
    if out is not None and out.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"--out names the page, so it ends in .html, which {out} does not.")
    run = open_run(source, table, reading)
    out = out or (Path(source, "report.html") if run.job else Path(source).with_suffix(".html"))
    check_destination(out, source, table)
    write_file(out, render(run))
    print(out)
