"""The commands that use a finished model."""

from islands.cli import options as o


def show(source: o.Source, model: o.ModelNumber = None) -> None:
    """Print a run's front and its pick, or one model."""
    from fuzzycore.quoting import printable
    from islands.cli.display import print_front
    from islands.runs.folder import RunFolder
    from islands.runs.opening import is_model_file, open_model

    if model is None and not is_model_file(source):
        print_front(RunFolder(source).front())
    else:
        print(printable(open_model(source, model)))


def predict(
    source: o.Source,
    table: o.Table,
    model: o.ModelNumber = None,
    *,
    reading: o.Reading,
) -> None:
    """Print CSV with the prediction for each row, and the probability of each class."""
    from islands.cli.predicting import print_predictions
    from islands.runs.opening import open_model

    print_predictions(open_model(source, model), table, reading)
