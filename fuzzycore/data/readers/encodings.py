"""Decode a file's bytes as text."""

from math import inf
from mmap import mmap

from fuzzycore.errors import InputError
from fuzzycore.model.notes import log

Content = bytes | mmap


def decode(content: Content, encoding: str | None) -> str:
    try:
        text = str(content, encoding or _encoding_of(content))
    except UnicodeError as error:
        raise InputError(f"it is not {encoding} text ({error}). Name another with --encoding.") from None
    return text.removeprefix("\ufeff")


def _encoding_of(content: Content) -> str:
    from charset_normalizer import from_bytes

    # Text that is valid UTF-8 is UTF-8, however odd its letters look to the library.
    matches = from_bytes(
        content[:], cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=inf, preemptive_behaviour=False
    )
    found = min(matches, key=lambda match: match.encoding == "cp1252", default=None)
    if found is None or "\0" in str(found)[:4]:
        raise InputError("it is not UTF-8, UTF-16 or cp1252 text. Name its encoding with --encoding.")
    if found.encoding == "cp1252":
        log.warning("The file is not UTF-8, so it is read as cp1252. If letters look wrong, pass --encoding.")
    return found.encoding
