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
    *,
    reading: o.Reading,
) -> None:
    """Print CSV with the prediction for each row, and the probability of each class."""
    from islands.cli.predictions import print_predictions
    from islands.service.runs.opening import open_model

    print_predictions(open_model(source, model), table, reading, reasons, interval, o.times_of(times))
