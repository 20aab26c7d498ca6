"""Opening the model that a command's argument names. A local one is read with few imports, to start quickly."""

from pathlib import Path
from typing import TYPE_CHECKING

from fuzzycore.errors import InputError
from fuzzycore.io.formats.files import from_bytes, load
from fuzzycore.model.model import Model

if TYPE_CHECKING:
    from fuzzycore.tasks.control.record import LoopRecord


def is_model_file(source: str) -> bool:
    if Path(source).exists():
        return not Path(source).is_dir()
    from islands.service.runs.storage import Store

    store = Store(source)
    if not store.exists():
        raise InputError(f"There is no run folder or model file {source}.")
    return store.is_file()


def open_loop(source: str) -> "LoopRecord | None":
    """The closed loop that a run's controllers were designed for. Other runs, and model files, have none."""
    from fuzzycore.tasks.control.record import LOOP_FILE, read_record
    from islands.service.runs.storage import Store

    store = Store(source)
    if store.is_file() or not store.exists(LOOP_FILE):
        return None
    return read_record(store.read(LOOP_FILE), store.shown(LOOP_FILE))


def open_model(source: str, number: int | None) -> Model:
    """A model file, or a run's pick, or the model with this number on the run's front."""
    for local in (Path(source), Path(source, "model.json")):
        if number is None and local.is_file():
            return load(local)
    from islands.service.runs.folder import RunFolder

    folder = RunFolder(source)
    if is_model_file(source):
        if number is not None:
            raise InputError(f"--model chooses among the models of a run folder, but {source} is one model.")
        return from_bytes(folder.store.read(), source)
    if number is None and folder.store.exists("model.json"):
        return folder.model()
    front = folder.front()
    if not front or not isinstance(front[0], Model):
        raise InputError(f"{source} holds no models. Its results are the rows of its front.csv.")
    folder.check_number(front, number := front.pick if number is None else number)
    return front[number]
