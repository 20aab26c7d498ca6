"""The command that gives the reasons for each prediction."""

import json
from typing import Annotated, Literal

from typer import Option

from islands.cli import options as o


def explain(
    source: o.Source,
    table: o.Table,
    model: o.ModelNumber = None,
    row: Annotated[list[int] | None, Option(help="Only this row of data, counted from 1.")] = None,
    format: Annotated[
        Literal["text", "csv", "json"], Option(help="text, csv, or json with a line for each row.")
    ] = "text",
    *,
    reading: o.Reading,
) -> None:
    """Print the rules that fired on each row, what each added, and anything odd about the row."""
    from fuzzycore.explain.tables import explained
    from islands.cli.streams import csv_printer, model_batches
    from islands.service.runs.opening import open_model

    chosen, print_csv = open_model(source, model), csv_printer()
    for first, explanation in explained(chosen, model_batches(chosen, table, reading), row):
        if format == "csv":
            print_csv(explanation.to_frame(first))
        elif format == "json":
            for record in explanation.records(first):
                print(json.dumps(record))
        else:
            for paragraph in explanation.paragraphs(first):
                print(paragraph, end="\n\n")
