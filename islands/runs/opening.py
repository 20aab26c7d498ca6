"""The model that a command's argument stands for."""

from pathlib import Path

from fuzzycore.errors import InputError
from fuzzycore.model.model import Model
from fuzzycore.model.storage import load
from islands.runs.folder import RunFolder


def is_model_file(source: str) -> bool:
    if not Path(source).exists():
        raise InputError(f"There is no run folder or model file {source}.")
    return not Path(source).is_dir()


def open_model(source: str, number: int | None) -> Model:
    """A model file, or a run's pick, or the model with this number on the run's front."""
    if is_model_file(source):
        if number is not None:
            raise InputError(f"--model chooses among the models of a run folder, but {source} is one model.")
        return load(source)
    if number is None and (Path(source) / "model.json").exists():
        return load(Path(source) / "model.json")
    front = RunFolder(source).front()
    if number is not None and not 0 <= number < len(front):
        raise InputError(f"{source} has the models 0 to {len(front) - 1}, not {number}.")
    return front[front.pick if number is None else number]
