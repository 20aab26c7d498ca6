"""The model that a command's argument stands for."""

from fuzzycore.control.record import LOOP_FILE, Record, read_record
from fuzzycore.errors import InputError
from fuzzycore.formats.files import from_bytes, load
from fuzzycore.model.model import Model
from islands.runs.folder import RunFolder
from islands.runs.storage import Store


def is_model_file(source: str) -> bool:
    store = Store(source)
    if not store.exists():
        raise InputError(f"There is no run folder or model file {source}.")
    return store.is_file()


def open_loop(source: str) -> Record | None:
    """The loop that a run's controllers stand in. Other runs, and model files, have none."""
    store = Store(source)
    if store.is_file() or not store.exists(LOOP_FILE):
        return None
    return read_record(store.read(LOOP_FILE), store.shown(LOOP_FILE))


def open_model(source: str, number: int | None) -> Model:
    """A model file, or a run's pick, or the model with this number on the run's front."""
    if is_model_file(source):
        if number is not None:
            raise InputError(f"--model chooses among the models of a run folder, but {source} is one model.")
        return from_bytes(Store(source).read(), source) if "://" in source else load(source)
    folder = RunFolder(source)
    if number is None and folder.store.exists("model.json"):
        return folder.model()
    front = folder.front()
    if not front or not isinstance(front[0], Model):
        raise InputError(f"{source} holds no models. Its results are the rows of its front.csv.")
    if number is not None and not 0 <= number < len(front):
        raise InputError(f"{source} has the models 0 to {len(front) - 1}, not {number}.")
    return front[front.pick if number is None else number]
