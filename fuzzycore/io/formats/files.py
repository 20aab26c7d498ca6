"""Read a model from a file or from text, in any of its formats."""

import re
from importlib import import_module
from os import PathLike
from pathlib import Path, PurePath

from fuzzycore.data.readers.encodings import decode
from fuzzycore.errors import InputError, unknown
from fuzzycore.io.formats.syntax import LineError
from fuzzycore.model.model import Model

SYSTEMS = ("rules", "fll", "fcl", "fis")
LARGEST_SYSTEM = 4_000_000  # bytes
LARGEST_MODEL = 64_000_000


def load(path: str | PathLike[str]) -> Model:
    """Read a model from a file. This runs no code from the file.

    Parameters
    ----------
    path : str or path-like
        A fuzzy system in a .rules or .txt file (our own text, also as exported), or in an .fll, .fcl or
        .fis file. A file with any other suffix is taken to be the JSON that `Model.save` writes.

    Returns
    -------
    Model

    Raises
    ------
    InputError
        If the file is damaged or too large, or uses something that is not supported.
    OSError
        If the file cannot be opened.
    """
    return from_bytes(_head(path), str(path))


def from_bytes(data: bytes, source: str) -> Model:
    """The model in a file's contents. `source` is the file's name, which gives the format and is used in messages."""
    suffix = PurePath(source).suffix.lower()
    format = "rules" if suffix == ".txt" else suffix.removeprefix(".")
    if format in SYSTEMS:
        return parse(_decoded(data, source), format, source)
    from fuzzycore.model.storage import from_json

    _check_size(len(data), LARGEST_MODEL, source)
    return from_json(data, source)


def text_of(path: str | PathLike[str]) -> str:
    return _decoded(_head(path), str(path))


def parse(text: str, format: str = "rules", source: str = "The text") -> Model:
    """Read a fuzzy system from text.

    Parameters
    ----------
    text : str
        The system's variables, terms and rules.
    format : {"rules", "fll", "fcl", "fis"}, default="rules"
        Our own text (see docs/models.md), the FuzzyLite Language, IEC 61131-7's Fuzzy Control Language, or
        MATLAB's format.
    source : str, default="The text"
        What error messages call the text, such as a file's name.

    Returns
    -------
    Model

    Raises
    ------
    InputError
        If the text has a fault. The message gives the line and what was expected there.
    """
    from fuzzycore.io.formats.metadata import SystemWithMetadata
    from fuzzycore.io.formats.printed.header import VERSION_LINE
    from fuzzycore.io.formats.printed.reading import read as read_printed

    if format.lower() not in SYSTEMS:
        raise unknown("format", format, SYSTEMS)
    _check_size(len(text), LARGEST_SYSTEM, source)
    if re.search("[\ud800-\udfff]", text):
        raise InputError(f"{source} holds characters that are not valid Unicode.")
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    try:
        if format.lower() == "rules" and VERSION_LINE.search(text):
            return read_printed(text)
        system = SystemWithMetadata(text)
        import_module(f"{__package__}.{format.lower()}").read(text, system)
        return system.model()
    except InputError as error:
        # A message quotes names, and a damaged file can have a name of any length.
        message = str(error) if len(str(error)) <= 600 else f"{str(error)[:300]} ... {str(error)[-295:]}"
        raise InputError(f"{source}{',' if isinstance(error, LineError) else ':'} {message}") from None


def _head(path: str | PathLike[str]) -> bytes:
    """The file, or enough of it to show that it is too large."""
    with Path(path).open("rb") as file:
        return file.read(LARGEST_MODEL + 1)


def _check_size(size: int, limit: int, source: str) -> None:
    if size > limit:
        raise InputError(f"{source} is larger than the limit of {limit // 10**6} MB.")


def _decoded(data: bytes, source: str) -> str:
    _check_size(len(data), LARGEST_SYSTEM, source)
    try:
        return decode(data, None)
    except InputError:
        raise InputError(f"{source} is not text. Save it as UTF-8.") from None
