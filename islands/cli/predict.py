"""The command that predicts for each row of a table."""

from typing import Annotated

from typer import Option

from islands.cli import options as o


def predict(
    source: o.Source,
    table: o.Table,
    model: o.ModelNumber = None,
    reasons: Annotated[
        int,
        Option(
            min=0, max=100, help="Add this many columns that moved each row's score most, with their amounts."
        ),
    ] = 0,
    interval: o.Interval = None,
    times: o.Times = None,
    keep: Annotated[
        list[str] | None,
        Option(metavar="COLUMN", help="A column to pass on after the predictions, such as an ID."),
    ] = None,
    threshold: o.Threshold = None,
    *,
    reading: o.Reading,
) -> None:
    """Print CSV with the prediction for each row, and the probability of each class."""
    from islands.cli.predictions import print_predictions
    from islands.service.runs.opening import open_model

    chosen = open_model(source, model)
    chosen = chosen if threshold is None else chosen.with_threshold(threshold)
    print_predictions(chosen, table, reading, reasons, interval, o.times_of(times), keep or [])
