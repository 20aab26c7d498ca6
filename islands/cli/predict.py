"""The command that predicts for each row of a table."""

from islands.cli import options as o


def predict(
    source: o.Source,
    table: o.Table,
    model: o.ModelNumber = None,
    *,
    reading: o.Reading,
) -> None:
    """Print CSV with the prediction for each row, and the probability of each class."""
    from islands.cli.predictions import print_predictions
    from islands.service.runs.opening import open_model

    print_predictions(open_model(source, model), table, reading)
