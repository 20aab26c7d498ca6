"""The commands that use a finished model."""

from islands.cli import options as o


def show(source: o.Source, model: o.ModelNumber = None) -> None:
    """Print a run's front and its pick, or one model."""
    from fuzzycore.model.model import Model
    from fuzzycore.quoting import printable
    from islands.service.console.display import print_front
    from islands.service.runs.folder import RunFolder
    from islands.service.runs.opening import is_model_file, open_model

    if model is None and not is_model_file(source):
        front = RunFolder(source).front()
        # `predict` goes by model.json. Once that has been edited, the front's figures are not its own.
        if (
            front
            and isinstance(front[front.pick], Model)
            and open_model(source, None).score != front[front.pick].score
        ):
            print(printable(open_model(source, None)))
        else:
            print_front(front)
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
    from islands.service.runs.opening import open_model

    print_predictions(open_model(source, model), table, reading)
