"""The command that prints a front or a model."""

from islands.cli import options as o


def show(source: o.Source, model: o.ModelNumber = None) -> None:
    """Print a run's front and its pick, or one model."""
    from fuzzycore.model.model import Model
    from fuzzycore.quoting import printable
    from islands.service.console.display import print_front
    from islands.service.runs.folder import RunFolder
    from islands.service.runs.opening import is_model_file, open_loop, open_model

    if model is None and not is_model_file(source):
        front = RunFolder(source).front()
        # `predict` uses model.json. If a user has edited that file, front.csv no longer describes it.
        if (
            front
            and isinstance(front[front.pick], Model)
            and open_model(source, None).score != front[front.pick].score
        ):
            print(printable(open_model(source, None)))
        else:
            print_front(front, source)
    else:
        print(printable(open_model(source, model)))
        if model is not None and (loop := open_loop(source)):
            from fuzzycore.tasks.control.summary import summary

            print(f"\n{summary(loop, RunFolder(source).front().rows[model], model, f'model {model}')}")
