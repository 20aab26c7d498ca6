"""Reading a model from any of its formats."""

from importlib import import_module
from os import PathLike
from pathlib import Path, PurePath

from fuzzycore.errors import InputError, unknown
from fuzzycore.formats.remarks import RemarkedSystem
from fuzzycore.formats.syntax import LineError
from fuzzycore.model.model import Model
from fuzzycore.model.storage import from_json
from fuzzycore.tables.delimited import decode

SYSTEMS = ("rules", "fll", "fcl", "fis")
LARGEST_SYSTEM = 4_000_000  # bytes
LARGEST_MODEL = 64_000_000


def load(path: str | PathLike[str]) -> Model:
    """Read a saved model, or a system in a .rules, .fll, .fcl or .fis file."""
    with Path(path).open("rb") as file:
        return from_bytes(file.read(LARGEST_MODEL + 1), str(path))


def from_bytes(data: bytes, source: str) -> Model:
    """The model in a file's contents. The name `source` gives the format, and stands in messages."""
    format = PurePath(source).suffix.lower().removeprefix(".")
    limit = LARGEST_SYSTEM if format in SYSTEMS else LARGEST_MODEL
    if len(data) > limit:
        raise InputError(f"{source} is larger than the limit of {limit // 10**6} MB.")
    if format not in SYSTEMS:
        return from_json(data, source)
    try:
        text = decode(data, None)
    except InputError:
        raise InputError(f"{source} is not text. Save it as UTF-8.") from None
    return parse(text, format, source)


def parse(text: str, format: str = "rules", source: str = "The text") -> Model:
    """The system in `text`, which is in one of SYSTEMS."""
    if format.lower() not in SYSTEMS:
        raise unknown("format", format, SYSTEMS)
    if len(text) > LARGEST_SYSTEM:
        raise InputError(f"{source} is larger than the limit of {LARGEST_SYSTEM // 10**6} MB.")
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    try:
        system = RemarkedSystem(text)
        import_module(f"{__package__}.{format.lower()}").read(text, system)
        return system.model()
    except InputError as error:
        raise InputError(f"{source}{',' if isinstance(error, LineError) else ':'} {error}") from None
